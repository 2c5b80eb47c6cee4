#include "core/sweep/run/command_line.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "core/sweep/plan/case.h"
#include "workloads/recipe.h"

enum { DEFAULT_SEED = 1 };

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

static void add_setting(struct ks_arena *arena, const char **line, const char *key,
                        const char *value)
{
    *line = ks_join(arena, *line, " --set ",
                    ks_shell_word(arena, ks_arena_format(arena, "%s=%s", key, value)));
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

/* Adds all that chooses the case, but for its extent and its seed. */
static void add_configuration(struct ks_supervisor *supervisor, const struct ks_case *subject,
                              bool with_defaults, const char **line)
{
    struct ks_arena *arena = supervisor->arena;
    const struct ks_problem *problem = &subject->point->problem;
    const struct ks_workload *workload = problem->workload;
    const struct ks_variant *variant = subject->variant;

    for (size_t index = 0; index < workload->parameter_count; index++) {
        const char *text = problem->parameters[index].text;

        if (text != NULL &&
            (with_defaults || strcmp(text, workload->parameters[index].default_value) != 0)) {
            add_setting(arena, line, workload->parameters[index].name, text);
        }
    }
    for (size_t index = 0; index < variant->option_count; index++) {
        if (!variant->options[index].is_default) {
            add_setting(arena, line, variant->options[index].column, variant->options[index].value);
        }
    }
}

static const char *start_line(struct ks_supervisor *supervisor, const char *command,
                              const char *path, const char *flags, const struct ks_case *subject)
{
    struct ks_arena *arena = supervisor->arena;
    const char *line =
        ks_arena_format(arena, "%s %s %s%s", ks_shell_word(arena, program_invocation_name), command,
                        ks_shell_path(arena, path), flags);

    add_setting(arena, &line, "backend", backend_of(supervisor, subject->variant->target));
    add_setting(arena, &line, "dtype", ks_dtype_describe(subject->point->problem.dtype).name);
    return line;
}

void ks_print_how_to_repeat(struct ks_supervisor *supervisor, const struct ks_case *subject)
{
    struct ks_arena *arena = supervisor->arena;
    const struct ks_point *point = subject->point;
    const char *line = start_line(supervisor, "run", point->problem.workload->sources->path,
                                  " --in-process -o -", subject);

    add_setting(arena, &line, point->study->extents.entry->key, point->extent->text);
    add_setting(arena, &line, "seed", ks_arena_format(arena, "%" PRIu64, point->problem.seed));
    if (point->is_cold) {
        add_setting(arena, &line, "cache", "cold");
    }
    add_configuration(supervisor, subject, false, &line);
    fprintf(stderr, "  %s\n", line);
}

const char *ks_short_path(const char *path)
{
    char here[PATH_MAX];
    const size_t length = getcwd(here, sizeof here) != NULL ? strlen(here) : 0;

    return length > 0 && strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1
                                                                                 : path;
}

/* Without a tunable, `check` would choose configurations of its own. */
const char *ks_command_to_check(struct ks_supervisor *supervisor, const struct ks_case *subject,
                                const struct ks_shape *shape)
{
    struct ks_arena *arena = supervisor->arena;
    const struct ks_problem *problem = &subject->point->problem;
    const char *line = start_line(supervisor, "check",
                                  ks_short_path(problem->workload->sources->path), "", subject);

    if (shape != NULL) {
        add_setting(arena, &line, shape->rank > 1 ? "shape" : "elements",
                    ks_format_shape(shape).text);
    }
    if (problem->seed != DEFAULT_SEED) {
        add_setting(arena, &line, "seed", ks_arena_format(arena, "%" PRIu64, problem->seed));
    }
    add_configuration(supervisor, subject, true, &line);
    return line;
}

/* `check` starts from the file's own shape. A winner that does not take it is checked at its
 * own. */
static bool takes_own_shape(const struct ks_case *subject)
{
    struct ks_problem problem = ks_case_problem(subject);

    problem.shape = ks_shape_of_extent(&problem, problem.workload->default_extent);
    problem.elements = ks_shape_elements(&problem.shape);
    return problem.shape.rank > 0 && ks_problem_is_admitted(&problem);
}

void ks_print_how_to_check(struct ks_supervisor *supervisor, const struct ks_plan *plan,
                           struct ks_contests contests, FILE *stream)
{
    struct ks_arena *arena = supervisor->arena;
    struct ks_map winners = {0}; /* the experiments, by case */
    struct ks_map printed = {0};

    for (size_t index = 0; index < contests.count; index++) {
        const struct ks_candidate *ranking = contests.items[index]->ranking;

        if (ranking != NULL) {
            *ks_map_slot(arena, &winners, ranking->series->case_text) =
                (void *)ranking->series->experiment;
        }
    }
    for (const struct ks_case *subject = plan->cases; subject < plan->cases + plan->case_count;
         subject++) {
        const struct ks_point *point = subject->point;
        const char *experiment = ks_map_get(&winners, ks_case_text(subject).text);

        if (point->study->has_tunables && experiment != NULL &&
            strcmp(experiment, point->study->experiment) == 0) {
            const char *command = ks_command_to_check(
                supervisor, subject, takes_own_shape(subject) ? NULL : &point->problem.shape);

            if (ks_map_add(arena, &printed, command)) {
                fprintf(stream, "To check the winner for hidden bugs: %s\n", command);
            }
        }
    }
}
