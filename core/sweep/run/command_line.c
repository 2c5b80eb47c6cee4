#include "core/sweep/run/command_line.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

const char *ks_shell_word(struct ks_arena *arena, const char *word)
{
    bool is_plain = *word != '\0';
    const char *quoted = "";

    for (const char *character = word; *character != '\0'; character++) {
        is_plain &= isalnum((unsigned char)*character) || strchr("%+,-./:=_", *character) != NULL;
    }
    if (is_plain) {
        return word;
    }

    for (char *rest = ks_arena_copy(arena, word); rest != NULL;) {
        const char *piece = strsep(&rest, "'");

        quoted = ks_arena_format(arena, "%s'%s'%s", quoted, piece, rest != NULL ? "\\'" : "");
    }
    return quoted;
}

const char *ks_shell_path(struct ks_arena *arena, const char *path)
{
    return ks_shell_word(arena, *path == '-' ? ks_arena_format(arena, "./%s", path) : path);
}

static void print_setting(struct ks_arena *arena, const char *key, const char *value)
{
    fprintf(stderr, " --set %s", ks_shell_word(arena, ks_arena_format(arena, "%s=%s", key, value)));
}

/* Refers to a backend by its name if the name finds it, and otherwise by its path. */
static const char *backend_of(struct ks_supervisor *supervisor, const struct ks_target *target)
{
    const struct ks_found *found = ks_supervisor_find(supervisor, target->library->name);
    char real[PATH_MAX];
    const bool is_found = found != NULL && found->path != NULL &&
                          realpath(found->path, real) != NULL &&
                          strcmp(real, target->library->path) == 0;

    return ks_arena_format(supervisor->arena, "%s:%u",
                           is_found ? found->name : target->library->path, target->index);
}

void ks_print_how_to_repeat(struct ks_supervisor *supervisor, const struct ks_case *subject)
{
    struct ks_arena *arena = supervisor->arena;
    const struct ks_point *point = subject->point;
    const struct ks_workload *workload = point->problem.workload;
    const struct ks_variant *variant = subject->variant;

    fprintf(stderr, "  %s run %s --in-process -o -", ks_shell_word(arena, program_invocation_name),
            ks_shell_path(arena, workload->sources->path));
    print_setting(arena, "backend", backend_of(supervisor, variant->target));
    print_setting(arena, "dtype", ks_dtype_describe(point->problem.dtype).name);
    print_setting(arena, point->study->extents.entry->key, point->extent->text);
    print_setting(arena, "seed", ks_arena_format(arena, "%" PRIu64, point->problem.seed));
    if (point->is_cold) {
        print_setting(arena, "cache", "cold");
    }

    for (size_t index = 0; index < workload->parameter_count; index++) {
        const char *text = point->problem.parameters[index].text;

        if (text != NULL && strcmp(text, workload->parameters[index].default_value) != 0) {
            print_setting(arena, workload->parameters[index].name, text);
        }
    }
    for (size_t index = 0; index < variant->option_count; index++) {
        if (!variant->options[index].is_default) {
            print_setting(arena, variant->options[index].column, variant->options[index].value);
        }
    }
    fputc('\n', stderr);
}
