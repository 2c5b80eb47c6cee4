/* Hands a recipe's program to a backend, and shows what its compiler says. */
#include <inttypes.h>

#include "core/input/kernel/languages.h"
#include "core/measure/instance.h"
#include "core/util/terminal.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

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

enum ks_status ks_program_prepare(const struct ks_instance *instance, struct ks_kernel **kernel)
{
    const struct ks_recipe *recipe = &instance->recipe;
    const struct ks_program *program = &recipe->program;
    struct ks_view views[KS_MAX_ARRAYS];
    char text[sizeof program->macros + PATH_MAX + 512];

    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        views[index] =
            (struct ks_view){array->name, instance->buffers[index], ks_lead_bytes(recipe),
                             ks_array_bytes(array), array->role == KS_IN};
    }

    /* The digest is a macro, since some drivers key their caches by the text without its
     * comments. */
    snprintf(text, sizeof text, "%s#define KS_SOURCE_DIGEST 0x%016" PRIx64 "\n%s#include \"%s\"\n",
             preamble(instance), program->code->digest, program->macros, program->code->path);

    const struct ks_source_request request = {
        .size = sizeof request,
        .path = program->code->path,
        .text = text,
        .flags = program->code->flags,
        .flag_count = program->code->flag_count,
        .views = views,
        .view_count = recipe->array_count,
        .launches = program->launches,
        .launch_count = program->launch_count,
        .log = instance->session->log,
    };

    return instance->backend->prepare_source(instance->device, &request, kernel, instance->error);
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

void ks_program_report(const struct ks_order *order, char *log, struct ks_message *message)
{
    const char *error = first_error(log = ks_trim(ks_sanitize_text(log, "\t\n")));

    ks_append(message->text, sizeof message->text, ": %.*s", (int)strcspn(error, "\n"), error);

    const uint64_t hash = ks_hash(0, message->text, strlen(message->text));

    for (size_t index = 0; index < KS_SHOWN_ERRORS; index++) {
        if (order->shown_errors[index] == hash) {
            return;
        }
    }

    /* With --in-process, a terminal may be showing the bar of progress. */
    fprintf(stderr, "%s%s\n", ks_stderr_takes_escapes() ? KS_CLEAR_LINE : "", log);
}
