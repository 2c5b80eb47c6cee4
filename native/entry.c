#include "native/entry.h"

#include <inttypes.h>
#include <stdbool.h>

/* C has no way to ask for a parameter's type. So a buffer that the compiler objects to is offered in the
 * next of these forms, which all hold the same elements. */
enum { FORMS = 6, MOST_ARGUMENTS = 16 * 32 };

/* Conversions of sign are allowed, since `i32 n` is fine for a size_t. */
static const char *const ENTRY_HEAD =
    "#pragma GCC diagnostic error \"-Wconversion\"\n"
    "#pragma GCC diagnostic error \"-Wfloat-conversion\"\n"
    "#pragma GCC diagnostic ignored \"-Wsign-conversion\"\n"
    "#ifdef __cplusplus\n"
    "extern \"C\"\n"
    "#else\n"
    "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
    "#pragma GCC diagnostic error \"-Wincompatible-pointer-types\"\n"
    "#pragma GCC diagnostic error \"-Wint-conversion\"\n"
    "#endif\n"
    "__attribute__((visibility(\"default\"))) void " NATIVE_ENTRY "(void *const *ks_given)\n{\n"
    "__attribute__((unused)) int ks_any = 1;\n";

static void write_buffer_type(FILE *text, enum ks_dtype dtype, unsigned form)
{
    static const char *const namesakes[sizeof(int64_t) + 1][4] = {
        [1] = {"char", "unsigned char", "signed char"},
        [2] = {"short", "unsigned short"},
        [4] = {"int", "unsigned"},
        [8] = {"long long", "unsigned long long", "long", "unsigned long"},
    };
    static const char *const arrays[] = {"(*)[ks_any]", "(*)[ks_any][ks_any]",
                                         "(*)[ks_any][ks_any][ks_any]"};
    const struct ks_dtype_info type = ks_dtype_describe(dtype);
    const char *own = type.in[KS_LANGUAGE_C];

    for (size_t index = 0; form > 0 && type.kind != 'f' && index < 4; index++) {
        const char *namesake = namesakes[type.bytes][index];

        if (namesake != NULL && strcmp(namesake, own) != 0 && --form == 0) {
            own = namesake;
        }
    }
    (void)fprintf(text, "(%s %s)", own, form == 0 ? "*" : arrays[form < 3 ? form - 1 : 2]);
}

static struct ks_message place_of(const struct ks_launch *launch, size_t index)
{
    struct ks_message place;

    (void)ks_say(&place, KS_OK, "argument %zu of %s (%s)", index + 1, launch->function,
                 launch->arguments[index].text);
    return place;
}

/* #line names each line after its call or argument, so that the compiler's errors carry that
 * name. */
static void write_launch(FILE *text, const struct ks_launch *launch, size_t first,
                         const unsigned char *forms)
{
    struct ks_message call;

    (void)ks_say(&call, KS_OK, "#line 1 \"the call of %.200s with %" PRIu64 " arguments\"\n",
                 launch->function, launch->argument_count);
    (void)fprintf(text, "%s%s(\n", call.text, launch->function);
    for (size_t index = 0; index < launch->argument_count; index++) {
        const struct ks_argument *argument = &launch->arguments[index];

        (void)fprintf(text, "#line 1 \"%s\"\n%s", place_of(launch, index).text,
                      argument->kind == KS_ARGUMENT_SCALAR ? "*" : "");
        write_buffer_type(text, argument->dtype, forms[first + index]);
        (void)fprintf(text, "ks_given[%zu]%s\n", first + index,
                      index + 1 < launch->argument_count ? "," : "");
    }
    (void)fprintf(text, "%s);\n", call.text);
}

/* Returns NULL if there is no memory. */
static char *with_entry(const struct ks_source_request *request, const unsigned char *forms)
{
    char *whole = NULL;
    size_t bytes = 0;
    FILE *text = open_memstream(&whole, &bytes);

    if (text == NULL) {
        return NULL;
    }
    (void)fprintf(text, "%s%s", request->text, ENTRY_HEAD);
    for (size_t index = 0, first = 0; index < request->launch_count; index++) {
        write_launch(text, &request->launches[index], first, forms);
        first += request->launches[index].argument_count;
    }
    (void)fputs("}\n", text);
    if (fclose(text) != 0) {
        free(whole);
        return NULL;
    }
    return whole;
}

/* Moves each buffer that the log objects to on to its next form. Returns whether any had a form
 * left. */
static bool advance_forms(const struct ks_source_request *request, const char *log,
                          unsigned char *forms)
{
    bool has_another = false;

    for (const struct ks_launch *launch = request->launches;
         launch < request->launches + request->launch_count; launch++) {
        for (size_t index = 0; index < launch->argument_count; index++, forms++) {
            struct ks_message place;

            (void)ks_say(&place, KS_OK, "%.1000s:1:", place_of(launch, index).text);
            if (launch->arguments[index].kind == KS_ARGUMENT_BUFFER && *forms < FORMS &&
                strstr(log, place.text) != NULL) {
                ++*forms;
                has_another = true;
            }
        }
    }
    return has_another;
}

/* The caller frees `log`, which holds what the compiler said. */
static enum ks_status attempt(struct ks_source_request request, const unsigned char *forms,
                              const struct native_build *how, struct native_entry *entry,
                              char **log, struct ks_message *message)
{
    static const unsigned char declared[MOST_ARGUMENTS];
    char *key_text = with_entry(&request, declared);
    char *text = with_entry(&request, forms);
    size_t bytes = 0;

    request.log = open_memstream(log, &bytes);

    const enum ks_status status =
        key_text != NULL && text != NULL && request.log != NULL
            ? native_compile(&request, key_text, text, how, entry, message)
            : ks_say(message, KS_DECLINED, "out of host memory");

    if (request.log != NULL) {
        (void)fclose(request.log);
    }
    free(text);
    free(key_text);
    return status;
}

enum ks_status native_compile_with_entry(const struct ks_source_request *request,
                                         const struct native_build *how, struct native_entry *entry,
                                         struct ks_message *message)
{
    unsigned char forms[MOST_ARGUMENTS] = {0};
    char *first_log = NULL;
    enum ks_status status = attempt(*request, forms, how, entry, &first_log, message);

    for (bool goes_on = status == KS_FAILED && advance_forms(request, first_log, forms); goes_on;) {
        char *log = NULL;

        status = attempt(*request, forms, how, entry, &log, message);
        goes_on = status == KS_FAILED && advance_forms(request, log, forms);
        free(log);
    }

    /* The first log is the one to show, since it speaks of the types that the kernel file
     * declares. */
    if (status == KS_FAILED && first_log != NULL) {
        (void)fputs(first_log, request->log);
    }
    free(first_log);
    return status;
}
