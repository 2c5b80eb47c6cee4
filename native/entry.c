#include "native/entry.h"

#include <inttypes.h>

#include "native/arguments.h"
#include "native/calls.h"

__asm__(".pushsection .rodata\n"
        "made_of_text: .incbin \"native/fit/made_of.h\"\n.byte 0\n"
        "conversions_text: .incbin \"native/fit/conversions.hpp\"\n.byte 0\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char made_of_text[];
extern __attribute__((visibility("hidden"))) const char conversions_text[];

/* Conversions of sign are allowed, since `i32 n` is fine for a size_t. */
static const char *const HEAD =
    "#pragma GCC diagnostic error \"-Wconversion\"\n"
    "#pragma GCC diagnostic error \"-Wfloat-conversion\"\n"
    "#pragma GCC diagnostic ignored \"-Wsign-conversion\"\n"
    "#pragma GCC diagnostic ignored \"-Wpedantic\"\n"
    "#ifdef __cplusplus\n"
    "#define KS_EXTERN extern \"C\"\n"
    "#undef _Static_assert\n"
    "#define _Static_assert static_assert\n"
    "#define KS_AUTO auto\n"
    "#else\n"
    "#define KS_EXTERN extern\n"
    "#define KS_AUTO __auto_type\n"
    "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
    "#pragma GCC diagnostic error \"-Wincompatible-pointer-types\"\n"
    "#pragma GCC diagnostic error \"-Wint-conversion\"\n"
    "#endif\n"
    "KS_EXTERN int ks_print(int, const char *, ...) __asm__(\"dprintf\");\n";

#define PARAMETERS "(const __UINT64_TYPE__ *ks_words, void *const *ks_buffers)"
#define EXPORTED   "KS_EXTERN __attribute__((visibility(\"default\")))"

struct ks_message native_place_of_call(const struct ks_launch *launch)
{
    const size_t count = launch->argument_count;
    struct ks_message place;

    (void)ks_say(&place, KS_OK, "the call of %.200s with %zu arguments", launch->function,
                 count - (count > 0 && launch->arguments[count - 1].kind == KS_ARGUMENT_RESULT));
    return place;
}

struct ks_message native_place_of_argument(const struct ks_launch *launch, size_t index)
{
    struct ks_message place;

    (void)ks_say(&place, KS_OK, "argument %zu of %.200s (%.200s)", index + 1, launch->function,
                 launch->arguments[index].text);
    return place;
}

/* ---- A launch ------------------------------------------------------------------------------ */

/* One launch, while its text is written. */
struct launch {
    FILE *text;
    const struct ks_launch *given;
    size_t number;
    bool is_undeclared;
    struct native_argument arguments[KS_MAX_ARGUMENTS];
    size_t count;          /* of those that are parameters; the result comes next */
    uint64_t result_bytes; /* 0 if there is none */
    bool is_converted;     /* some argument is, or the result takes several elements */
};

/* Returns false if the unit does not make that launch. */
static bool take_launch(FILE *text, const struct ks_source_request *request,
                        const struct native_wiring *wiring, size_t number, struct launch *launch)
{
    const struct ks_launch *given = &request->launches[number];

    *launch = (struct launch){text, given, number,
                              .is_undeclared = (wiring->undeclared >> number & 1) != 0};
    for (size_t index = 0, word = 0; index < given->argument_count; index++) {
        const struct ks_argument *own = &given->arguments[index];
        const struct native_conversion *conversion = &wiring->conversions[number][index];
        struct native_argument *argument = &launch->arguments[index];
        const bool is_result = own->kind == KS_ARGUMENT_RESULT;

        *argument = (struct native_argument){text,
                                             own,
                                             conversion->type,
                                             wiring->is_cxx,
                                             false,
                                             ks_value_of(request, own),
                                             word,
                                             native_place_of_argument(given, index),
                                             ""};
        (void)snprintf(argument->name, sizeof argument->name, "ks_%zu_%zu", number, index);
        launch->result_bytes = is_result ? request->views[own->value].bytes : 0;
        argument->is_converted =
            !launch->is_undeclared &&
            (is_result ? launch->result_bytes > argument->value.bytes && own->dtype != KS_U8
                       : conversion->is_needed || (wiring->is_cxx && ks_is_struct(own)));
        launch->is_converted |= argument->is_converted;
        launch->count += !is_result;
        word += native_words_of(request, own);
    }
    return (wiring->launches >> number & 1) != 0;
}

static void write_declaration(const struct launch *launch)
{
    const struct native_argument *result = &launch->arguments[launch->count];
    const uint64_t elements =
        launch->result_bytes > 0 ? launch->result_bytes / result->value.bytes : 0;
    const size_t number = launch->number;
    FILE *text = launch->text;

    if (elements > 1) {
        (void)fprintf(text, "typedef struct { %s ks_parts[%" PRIu64 "]; }",
                      native_type_of(result->given), elements);
    } else {
        (void)fprintf(text, "typedef %s", elements == 1 ? native_type_of(result->given) : "void");
    }
    (void)fprintf(text, " ks_%zu_result; KS_EXTERN ks_%zu_result ks_%zu_function(%s", number,
                  number, number, launch->count == 0 ? "void" : "");
    for (size_t index = 0; index < launch->count; index++) {
        const struct ks_argument *given = launch->arguments[index].given;

        (void)fprintf(text, "%s%s%s", index > 0 ? ", " : "",
                      given->kind == KS_ARGUMENT_SCALAR   ? native_type_of(given)
                      : given->kind == KS_ARGUMENT_STRUCT ? launch->arguments[index].name
                                                          : "void *",
                      given->kind == KS_ARGUMENT_STRUCT ? "_type" : "");
    }
    (void)fprintf(text, ") __asm__(\"%s\");\n", launch->given->function);
}

/* #line names each line after its call or argument, so that the compiler's errors carry that
 * name. */
static void write_call(const struct launch *launch, const char *lead)
{
    const struct ks_message place = native_place_of_call(launch->given);
    FILE *text = launch->text;

    for (size_t index = 0; index < launch->count; index++) {
        native_write_copy(&launch->arguments[index]);
    }
    (void)fprintf(text, "(void)ks_words, (void)ks_buffers;\n#line 1 \"%s\"\n%s", place.text, lead);
    if (launch->is_undeclared) {
        (void)fprintf(text, "ks_%zu_function(\n", launch->number);
    } else {
        (void)fprintf(text, "%s(\n", launch->given->function);
    }
    for (size_t index = 0; index < launch->count; index++) {
        native_write_value(&launch->arguments[index]);
        (void)fputs(index + 1 < launch->count ? ",\n" : "\n", text);
    }
    (void)fprintf(text, "#line 1 \"%s\"\n);\n", place.text);
}

static void write_launch(const struct launch *launch, bool is_static)
{
    for (size_t index = 0; index < launch->count; index++) {
        native_write_type(&launch->arguments[index]);
    }
    if (launch->is_undeclared) {
        write_declaration(launch);
    }
    (void)fprintf(launch->text, "%s void ks_launch_%zu" PARAMETERS "\n{\n",
                  is_static ? "static" : "KS_EXTERN", launch->number);
    write_call(launch, launch->result_bytes > 0 ? "const KS_AUTO " NATIVE_RESULT " = " : "");
    if (launch->result_bytes > 0) {
        native_write_result(&launch->arguments[launch->count], launch->result_bytes,
                            launch->given->function);
    }
    (void)fputs("}\n", launch->text);
}

/* ---- The whole unit ------------------------------------------------------------------------ */

static void write_dispatch(FILE *text, const struct ks_source_request *request,
                           const struct native_wiring *wiring)
{
    (void)fputs("#line 1 \"the launches\"\n", text);
    for (size_t number = 0; number < request->launch_count; number++) {
        if ((wiring->launches >> number & 1) == 0) {
            (void)fprintf(text, "KS_EXTERN void ks_launch_%zu" PARAMETERS ";\n", number);
        }
    }
    (void)fputs(EXPORTED " void " NATIVE_ENTRY PARAMETERS "\n{\nfor (;;) switch (*ks_words++) {\n",
                text);
    for (size_t number = 0; number < request->launch_count; number++) {
        const struct ks_launch *launch = &request->launches[number];
        size_t words = 0;

        for (size_t index = 0; index < launch->argument_count; index++) {
            words += native_words_of(request, &launch->arguments[index]);
        }
        (void)fprintf(text,
                      "case %zu: ks_launch_%zu(ks_words, ks_buffers); ks_words += %zu; break;\n",
                      number, number, words);
    }
    (void)fputs("default: return;\n}\n}\n", text);
}

static void write_probes(const struct launch *launch)
{
    const struct native_argument *result = &launch->arguments[launch->count];
    struct ks_message complaint;

    for (const struct native_argument *argument = launch->arguments; argument < result;
         argument++) {
        if (argument->is_converted && !ks_is_struct(argument->given)) {
            (void)ks_say(
                &complaint, KS_OK,
                "%.500s points to %s, but its parameter points to %s, which is not made of those",
                argument->place.text, ks_dtype_describe(argument->given->dtype).name,
                argument->type);
            native_write_probe(argument, complaint.text);
        }
    }
    if (launch->result_bytes > 0 && result->is_converted) {
        (void)fputs("typedef __typeof__(({\n", launch->text);
        write_call(launch, "");
        (void)fprintf(launch->text, "})) %s_type;\n", result->name);
        native_write_probe(result, native_misfit_of_result(result, launch->given->function).text);
    }
}

/* Its initializers are too long on purpose, so it passes for a system header, which gets no warning. */
static void write_misfit(FILE *text, const struct ks_source_request *request,
                         const struct native_wiring *wiring)
{
    struct launch launch;

    (void)fprintf(text, "# 1 \"the test of the buffers' types\" 3\n%s", made_of_text);
    (void)fprintf(text,
                  EXPORTED " const char *" NATIVE_MISFIT "_%d(void)\n{\n"
                           "const __UINT64_TYPE__ *ks_words = 0; void *const *ks_buffers = 0;\n",
                  __builtin_ctz(wiring->launches));
    for (size_t number = 0; number < request->launch_count; number++) {
        if (take_launch(text, request, wiring, number, &launch)) {
            write_probes(&launch);
        }
    }
    (void)fputs("return 0;\n}\n", text);
}

void native_write_entry(FILE *text, const struct ks_source_request *request,
                        const struct native_wiring *wiring)
{
    struct launch launch;
    bool converts = false;

    for (size_t number = 0; number < request->launch_count; number++) {
        converts |= take_launch(text, request, wiring, number, &launch) && launch.is_converted;
    }
    (void)fprintf(text, "%s%s", converts && wiring->is_cxx ? conversions_text : "", HEAD);
    for (size_t number = 0; number < request->launch_count; number++) {
        if (take_launch(text, request, wiring, number, &launch)) {
            write_launch(&launch, wiring->has_entry);
        }
    }
    if (wiring->has_entry) {
        write_dispatch(text, request, wiring);
    }
    if (converts && !wiring->is_cxx) {
        write_misfit(text, request, wiring);
    }
}
