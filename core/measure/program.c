/* Hands a recipe's program to a backend, and shows what its compiler says. */
#include <inttypes.h>

#include "core/input/kernel/languages.h"
#include "core/measure/instance.h"
#include "core/util/memory_file.h"
#include "core/util/terminal.h"
#include "core/util/text.h"
#include "native/dialects.h"
#include "workloads/recipe.h"

#define MACRO_PLACE "the kernel file's "
#define TRACEBACK   "Traceback "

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
static const char *write_macros(struct ks_arena *arena, const struct ks_instance *instance,
                                uint64_t digest)
{
    char macro[KS_NAME_BYTES];
    struct ks_memory_file text;

    ks_memory_open(&text);
    fprintf(text.stream,
            "#line 1 \"the kernel file\"\n%s#define KS_SOURCE_DIGEST 0x%016" PRIx64 "\n",
            preamble(instance), digest);
    for (const char *line = instance->recipe.program.macros;
         sscanf(line, "#define %63s", macro) == 1; line = strchr(line, '\n') + 1) {
        fprintf(text.stream, "#line 1 \"" MACRO_PLACE "%s\"\n%.*s\n", macro,
                (int)strcspn(line, "\n"), line);
    }
    fputs("#line 1 \"the kernel file\"\n", text.stream);
    return ks_memory_keep(&text, arena);
}

static const char *write_text(struct ks_arena *arena, const char *macros, const char *path)
{
    const char *name = basename(path);

    return native_is_fortran(path)
               ? macros
               : ks_arena_format(arena, "%s#include \"%s\"\n#line 1 \"the end of %s\"\n", macros,
                                 path, strchr(name, '\\') == NULL ? name : "the source");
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

/* What the request needs that a backend without launch_untimed cannot do, or NULL. */
static const char *find_need(const struct ks_source_request *request)
{
    if (request->path_count > 1 || native_is_fortran(request->path)) {
        return "several sources or Fortran";
    }
    if (request->call_count > KS_MAX_LAUNCHES || request->call_count == 0) {
        return "a run of more than 16 launches, or of none";
    }
    for (const struct ks_call *call = request->calls; call < request->calls + request->call_count;
         call++) {
        if (call->when != KS_WHEN_TIMED) {
            return "a launch with 'when'";
        }
        for (size_t index = 0; index < call->launch.argument_count; index++) {
            if (call->launch.arguments[index].kind > KS_ARGUMENT_LOCAL) {
                return "a struct, a pointer to a scalar or a result";
            }
        }
    }
    return NULL;
}

/* A backend without launch_untimed takes the calls themselves as the launches. */
static enum ks_status hand_over(const struct ks_instance *instance,
                                struct ks_source_request request, struct ks_kernel **kernel)
{
    struct ks_launch launches[KS_MAX_LAUNCHES];

    if (instance->backend->launch_untimed == NULL) {
        if (find_need(&request) != NULL) {
            return ks_decline(instance->error,
                              "this backend cannot take %s: it has no launch_untimed",
                              find_need(&request));
        }
        for (request.launch_count = 0; request.launch_count < request.call_count;
             request.launch_count++) {
            launches[request.launch_count] = request.calls[request.launch_count].launch;
        }
        request.launches = launches;
    }
    return instance->backend->prepare_source(instance->device, &request, kernel, instance->error);
}

/* The program is planned again, this time with every turn of its loops. */
static enum ks_status prepare_unrolled(struct ks_instance *instance, struct ks_arena *arena,
                                       uint64_t digest, struct ks_kernel **kernel)
{
    const struct ks_recipe *recipe = &instance->recipe;
    const struct ks_code *code = recipe->program.code;
    struct ks_recipe *whole = obstack_alloc(&arena->stack, sizeof *whole);
    struct ks_unrolled unrolled = {.arena = arena};
    struct ks_view views[KS_MAX_ARRAYS];
    const char *flags[KS_MAX_FLAGS + KS_MOST_TOOL_FLAGS];

    ks_recipe_clear(whole);
    whole->program.unrolled = &unrolled;
    instance->plan(&instance->problem, whole);
    if (whole->fault.text[0] != '\0') {
        return ks_fail(instance->error, "%s", whole->fault.text);
    }
    instance->recipe.program.call_counts[KS_WHEN_TIMED] = whole->program.call_counts[KS_WHEN_TIMED];

    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        views[index] =
            (struct ks_view){array->name, instance->buffers[index], ks_lead_bytes(recipe),
                             ks_array_bytes(array), array->role == KS_IN};
    }

    const char *macros = write_macros(arena, instance, digest);
    const struct ks_source_request request = {
        .size = sizeof request,
        .path = code->path,
        .text = write_text(arena, macros, code->path),
        .flags = flags,
        .flag_count = list_flags(instance, flags),
        .views = views,
        .view_count = recipe->array_count,
        .launches = whole->program.launches,
        .launch_count = whole->program.launch_count,
        .log = instance->session->log,
        .calls = unrolled.calls,
        .call_count = unrolled.call_count,
        .structs = unrolled.structs,
        .paths = code->paths,
        .path_count = code->path_count,
        .macros = macros,
    };

    return hand_over(instance, request, kernel);
}

enum ks_status ks_program_prepare(struct ks_instance *instance, struct ks_kernel **kernel)
{
    const struct ks_program *program = &instance->recipe.program;
    const uint64_t digest = ks_program_digest(program);
    struct ks_arena arena;

    ks_arena_init(&arena);

    const enum ks_status status = prepare_unrolled(instance, &arena, digest, kernel);

    ks_arena_free(&arena);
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
    static const char *const signs[] = {"undefined reference",
                                        "multiple definition",
                                        "cannot find -l",
                                        "Error:",
                                        "error:",
                                        "error :",
                                        "error"};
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
    log = ks_trim(ks_sanitize_text(log, "\t\n"));
    if (strncmp(log, TRACEBACK, strlen(TRACEBACK)) != 0) {
        describe_error(workload, first_error(log), message);
    }

    const uint64_t hash = ks_identity_of_error(message);

    for (size_t index = 0; index < KS_SHOWN_ERRORS; index++) {
        if (order->shown_errors[index] == hash) {
            return;
        }
    }

    /* With --in-process, a terminal may be showing the bar of progress. */
    fprintf(stderr, "%s%s\n", ks_stderr_takes_escapes() ? KS_CLEAR_LINE : "", log);
}
