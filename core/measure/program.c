/* Hands a recipe's program to a backend, and shows what its compiler says. */
#include <inttypes.h>

#include "core/input/kernel/languages.h"
#include "core/measure/instance.h"
#include "core/util/memory_file.h"
#include "core/util/terminal.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

#define MACRO_PLACE "the kernel file's "

/* The lines that a language needs before it accepts doubles or 16-bit floats. */
static const char *preamble(const struct ks_instance *instance)
{
    const struct ks_language_info *language = &ks_languages[instance->backend->language];
    bool has_short_floats = ks_dtype_describe(instance->problem.dtype).kind == 'f' &&
                            ks_element_bytes(&instance->problem) == 2;

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        has_short_floats |= instance->recipe.arrays[index].dtype == KS_F16 ||
                            instance->recipe.arrays[index].dtype == KS_BF16;
    }
    if (has_short_floats && language->short_float_preamble != NULL) {
        return language->short_float_preamble;
    }
    return language->preamble != NULL ? language->preamble : "";
}

/* The compiler never saw a file with these lines, so #line names each after what it comes from. The
 * digest is a macro, since some drivers key their caches by the text without its comments. */
static void write_text(FILE *text, const struct ks_instance *instance, uint64_t digest)
{
    const struct ks_program *program = &instance->recipe.program;
    const char *name = basename(program->code->path);
    char macro[KS_NAME_BYTES];

    fprintf(text, "#line 1 \"the kernel file\"\n%s#define KS_SOURCE_DIGEST 0x%016" PRIx64 "\n",
            preamble(instance), digest);
    for (const char *line = program->macros; sscanf(line, "#define %63s", macro) == 1;
         line = strchr(line, '\n') + 1) {
        fprintf(text, "#line 1 \"" MACRO_PLACE "%s\"\n%.*s\n", macro, (int)strcspn(line, "\n"),
                line);
    }
    fprintf(text, "#line 1 \"the kernel file\"\n#include \"%s\"\n#line 1 \"the end of %s\"\n",
            program->code->path, strchr(name, '\\') == NULL ? name : "the source");
}

/* The kernel file's flags, and then those of a device's tool. */
static size_t list_flags(const struct ks_instance *instance, const char **flags)
{
    const struct ks_code *code = instance->recipe.program.code;
    size_t count = 0;

    for (; count < code->flag_count; count++) {
        flags[count] = code->flags[count];
    }
    for (const char *const *flag = ks_tools[instance->session->job->tool].flags;
         instance->recipe.is_bare && *flag != NULL; flag++) {
        flags[count++] = *flag;
    }
    return count;
}

enum ks_status ks_program_prepare(const struct ks_instance *instance, struct ks_kernel **kernel)
{
    const struct ks_recipe *recipe = &instance->recipe;
    const struct ks_program *program = &recipe->program;
    const uint64_t digest = ks_program_digest(program);
    struct ks_view views[KS_MAX_ARRAYS];
    const char *flags[KS_MAX_FLAGS + KS_MOST_TOOL_FLAGS];
    const size_t flag_count = list_flags(instance, flags);
    struct ks_memory_file text;

    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        views[index] =
            (struct ks_view){array->name, instance->buffers[index], ks_lead_bytes(recipe),
                             ks_array_bytes(array), array->role == KS_IN};
    }

    ks_memory_open(&text);
    write_text(text.stream, instance, digest);
    ks_memory_close(&text);

    const struct ks_source_request request = {
        .size = sizeof request,
        .path = program->code->path,
        .text = text.content,
        .flags = flags,
        .flag_count = flag_count,
        .views = views,
        .view_count = recipe->array_count,
        .launches = program->launches,
        .launch_count = program->launch_count,
        .log = instance->session->log,
    };

    const enum ks_status status =
        instance->backend->prepare_source(instance->device, &request, kernel, instance->error);

    free(text.content);
    if (status == KS_OK) {
        ks_program_has_compiled(program, digest);
    } else if (status == KS_CANNOT_WRITE) {
        instance->session->result->is_output_failure = true;
        return KS_FAILED;
    }
    return status;
}

/* A linker's errors lack the word "error", and come before the compiler's note that linking
 * failed. */
static const char *first_error(const char *log)
{
    static const char *const signs[] = {"undefined reference", "cannot find -l",
                                        "error:", "error :", "error"};
    const char *found = NULL;

    for (size_t index = 0; found == NULL && index < KS_COUNT(signs); index++) {
        found = strstr(log, signs[index]);
    }
    while (found != NULL && found > log && found[-1] != '\n') {
        found--;
    }
    return found != NULL ? found : log;
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');

    return end + (*end != '\0');
}

/* The word of the source that the error is about, if that may be a macro of the kernel file; or else
 * "". GCC and PoCL name the macro's definition in the error's own line, and Clang does so in a note
 * under the line of source and its caret. NVRTC gives only that caret. */
static struct ks_label word_at_fault(const char *error)
{
    const char *source = next_line(error);
    const char *caret = next_line(source);
    const char *place = strstr(error, MACRO_PLACE);
    const size_t column = strspn(caret, " \t|~");
    const char *word = "";
    struct ks_label label;

    if (place != NULL && place < next_line(next_line(caret))) {
        word = place + strlen(MACRO_PLACE);
    } else if (caret[column] == '^' && source + column < caret) {
        word = source + column;
    }
    snprintf(label.text, sizeof label.text, "%.*s", (int)strspn(word, KS_WORD_CHARACTERS), word);
    return label;
}

/* GCC's error stands at the macro's definition, and a note tells where the macro was used. */
static void describe_error(const struct ks_workload *workload, const char *error,
                           struct ks_message *message)
{
    const struct ks_label word = word_at_fault(error);
    const struct ks_parameter_info *tunable = ks_workload_parameter(workload, word.text);
    const char *place = error;

    while (strncmp(place, MACRO_PLACE, strlen(MACRO_PLACE)) == 0) {
        place = next_line(place);
    }

    const char *note = place != error ? strstr(place, ": note: ") : NULL;
    const char *words = strstr(error, ": error");

    if (note != NULL && note < next_line(place) && words != NULL && words < place) {
        ks_append(message->text, sizeof message->text, ": %.*s%.*s", (int)(note - place), place,
                  (int)strcspn(words, "\n"), words);
    } else {
        ks_append(message->text, sizeof message->text, ": %.*s", (int)strcspn(error, "\n"), error);
    }
    if (tunable != NULL && strcmp(tunable->name, word.text) == 0) {
        ks_note(message,
                "the tunable %s is a macro there, so rename it if that line means another %s",
                word.text, word.text);
    }
}

void ks_program_report(const struct ks_workload *workload, const struct ks_order *order, char *log,
                       struct ks_message *message)
{
    describe_error(workload, first_error(log = ks_trim(ks_sanitize_text(log, "\t\n"))), message);

    const uint64_t hash = ks_hash(0, message->text, strlen(message->text));

    for (size_t index = 0; index < KS_SHOWN_ERRORS; index++) {
        if (order->shown_errors[index] == hash) {
            return;
        }
    }

    /* With --in-process, a terminal may be showing the bar of progress. */
    fprintf(stderr, "%s%s\n", ks_stderr_takes_escapes() ? KS_CLEAR_LINE : "", log);
}
