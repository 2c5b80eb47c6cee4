#include "core/run/best.h"

#include <math.h>
#include <strings.h>

#include "core/plan/case.h"
#include "core/run/contest.h"
#include "core/run/progress.h"
#include "core/run/summary.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

/* The rematch has the leaders, then the best of each value of the first key that they lack. */
enum { LEADERS = 4, MOST_CONTENDERS = 10 };

struct entrant {
    size_t case_index;
    double seconds;
};

/* Cases that differ only in the keys of `best_of`. */
struct group {
    const char *label;
    struct entrant *entrants; /* those that were ok */
    size_t entrant_count;
    struct ks_contender contenders[MOST_CONTENDERS];
    size_t contender_count;
};

struct study {
    struct ks_supervisor *supervisor;
    const struct ks_ledger *ledger;
    const struct ks_sweep *sweep;
    struct group **groups;
    size_t group_count;
    struct ks_progress progress;
    bool has_failure;
    unsigned warnings; /* of the lines that were printed */
};

/* A parameter that hangs on a free one, as `tile` does on `policy`, is free as well. */
static bool is_free(const struct ks_sweep *sweep, const char *key)
{
    const struct ks_parameter_info *parameter = ks_workload_parameter(sweep->workload, key);
    const char *needs =
        parameter != NULL && parameter->needs.name != NULL ? parameter->needs.name : "";

    for (size_t index = 0; index < sweep->best_of.count; index++) {
        const char *named = sweep->best_of.items[index].text;

        if (strcasecmp(named, key) == 0 || strcmp(named, needs) == 0) {
            return true;
        }
    }
    return false;
}

/* `key=value ...` for the free keys, or for the others that were swept. */
static struct ks_case_text settings_of(const struct ks_case *subject, bool free_ones)
{
    const struct ks_sweep *sweep = subject->point->sweep;
    const struct ks_variant *variant = subject->variant;
    struct ks_case_text text = {""};

    for (size_t index = 0; index < sweep->workload->parameter_count; index++) {
        const struct ks_parameter_info *parameter = &sweep->workload->parameters[index];
        const char *name = parameter->name;
        const char *value = subject->point->problem.parameters[index].text;
        const bool varies = sweep->parameters[index].count > 1 || parameter->search != NULL;

        if (value != NULL && is_free(sweep, name) == free_ones && (free_ones || varies)) {
            ks_append(text.text, sizeof text.text, " %s=%s", name, value);
        }
    }
    for (size_t index = 0; index < variant->option_count; index++) {
        const struct ks_variant_option *option = &variant->options[index];

        if (is_free(sweep, option->column) == free_ones && (free_ones || option->varies)) {
            ks_append(text.text, sizeof text.text, " %s=%s", option->name, option->value);
        }
    }
    return text;
}

static void gather(struct study *study, size_t first, size_t end)
{
    struct ks_arena *arena = study->ledger->arena;
    struct ks_map by_label = {0};

    for (size_t index = first; index < end; index++) {
        const struct ks_case *subject = &study->ledger->plan->cases[index];
        const struct ks_point *point = subject->point;
        const struct ks_mark mark = ks_ledger_overall(study->ledger, index);
        const char *label =
            ks_arena_format(arena, "%s %s%s%s on %s", ks_dtype_describe(point->problem.dtype).name,
                            ks_extent_label(arena, point), point->is_cold ? " cache=cold" : "",
                            settings_of(subject, false).text, subject->variant->target->title);
        void **slot = ks_map_slot(arena, &by_label,
                                  ks_arena_format(arena, "%s %s", point->extent->text, label));
        struct group *group = *slot;

        if (group == NULL) {
            *slot = group = KS_NEW(arena, struct group, 1);
            group->label = label;
            *KS_APPEND(arena, study->groups, study->group_count) = group;
        }
        if (mark.outcome == KS_OUTCOME_OK) {
            *KS_APPEND(arena, group->entrants, group->entrant_count) =
                (struct entrant){index, mark.figures[KS_KEPT_MICROSECONDS] / 1e6};
        }
    }
}

static const struct ks_case *case_at(const struct study *study, size_t index)
{
    return &study->ledger->plan->cases[index];
}

static const char *first_value(const struct study *study, size_t case_index)
{
    return ks_case_setting(case_at(study, case_index), study->sweep->best_of.items[0].text);
}

/* Whether one of the first `count` contenders has this case's value of the first key. */
static bool is_represented(const struct study *study, const struct group *group, size_t count,
                           size_t case_index)
{
    for (size_t index = 0; index < count; index++) {
        if (strcmp(first_value(study, group->contenders[index].case_index),
                   first_value(study, case_index)) == 0) {
            return true;
        }
    }
    return false;
}

static int by_seconds(const void *left, const void *right)
{
    const double first = ((const struct entrant *)left)->seconds;
    const double second = ((const struct entrant *)right)->seconds;

    return (first > second) - (first < second);
}

static void pick_contenders(const struct study *study, struct group *group)
{
    qsort(group->entrants, group->entrant_count, sizeof *group->entrants, by_seconds);
    for (size_t index = 0; index < group->entrant_count && group->contender_count < MOST_CONTENDERS;
         index++) {
        const size_t case_index = group->entrants[index].case_index;

        if (index < LEADERS || !is_represented(study, group, group->contender_count, case_index)) {
            group->contenders[group->contender_count++].case_index = case_index;
        }
    }
}

/* One that is not ok this time takes for ever. */
static enum ks_status run_heat(struct study *study, struct ks_contender *contender, size_t heat,
                               struct ks_message *error)
{
    const struct ks_case *subject = case_at(study, contender->case_index);
    struct ks_result result;
    struct ks_job job;

    ks_case_job(subject, &job);
    KS_TRY(ks_supervisor_run(study->supervisor, subject->variant->target, &job,
                             study->sweep->measuring.timeout, &result, error));

    contender->seconds[heat] = result.figures[KS_COLUMN_MEDIAN_US] / 1e6;
    contender->warnings |= result.warnings;
    if (result.outcome != KS_OUTCOME_OK) {
        contender->seconds[heat] = INFINITY;
        study->has_failure |= result.outcome != KS_OUTCOME_SKIPPED;
        ks_progress_clear(&study->progress);
        fprintf(stderr, "%s when measured again: [%s] %s: %s\n", ks_outcome_names[result.outcome],
                study->sweep->experiment, ks_case_text(subject).text, result.message.text);
    }
    return KS_OK;
}

static enum ks_status rematch(struct study *study, struct group *group, struct ks_message *error)
{
    struct ks_contender *contenders = group->contenders;

    for (size_t heat = 0; heat < KS_HEATS; heat++) {
        const size_t count = group->contender_count;

        for (size_t turn = 0; turn < count; turn++) {
            KS_TRY(
                run_heat(study, &contenders[heat % 2 == 0 ? turn : count - 1 - turn], heat, error));
        }

        group->contender_count = 0;
        for (size_t index = 0; index < count; index++) {
            if (isfinite(contenders[index].seconds[heat])) {
                contenders[group->contender_count++] = contenders[index];
            }
        }
    }
    ks_contest_rank(contenders, group->contender_count);
    return KS_OK;
}

static struct ks_label marked(struct study *study, const struct ks_contender *contender,
                              const char *figure)
{
    study->warnings |= contender->warnings;
    return ks_warnings_mark(contender->warnings, figure);
}

static void print_group(struct study *study, const struct group *group)
{
    const struct ks_contender *winner = &group->contenders[0];
    const double precision = study->sweep->measuring.precision;
    bool is_tied = false;

    printf("  %s\n", group->label);
    if (group->contender_count == 0) {
        printf("    no case was ok\n");
        return;
    }

    for (size_t index = 1; index < group->contender_count; index++) {
        is_tied |= ks_contest_is_tie(winner, &group->contenders[index], precision);
    }
    printf("    %-7s %10s%s (of %zu)\n", is_tied ? "tie" : "fastest",
           marked(study, winner, ks_format_seconds(ks_contender_seconds(winner)).text).text,
           settings_of(case_at(study, winner->case_index), true).text, group->entrant_count);

    /* Every tie is shown, so is the runner-up, and so is the best of each other first value. */
    for (size_t index = 1; index < group->contender_count; index++) {
        const struct ks_contender *other = &group->contenders[index];
        const bool is_tie = ks_contest_is_tie(winner, other, precision);

        if (is_tie || index == 1 || !is_represented(study, group, index, other->case_index)) {
            const char *margin = ks_arena_format(study->ledger->arena, "%+.1f%%",
                                                 100 * ks_contest_margin(winner, other));

            printf("    %-7s %10s%s\n", is_tie ? "tie" : "slower",
                   marked(study, other, margin).text,
                   settings_of(case_at(study, other->case_index), true).text);
        }
    }
}

static enum ks_status hold_rematches(struct study *study, struct ks_message *error)
{
    for (size_t index = 0; index < study->group_count; index++) {
        struct group *group = study->groups[index];

        if (group->entrant_count == 0) {
            continue;
        }
        ks_progress_step(&study->progress, ks_arena_format(study->ledger->arena,
                                                           "the leaders again: %s", group->label));
        pick_contenders(study, group);
        KS_TRY(rematch(study, group, error));
    }
    return KS_OK;
}

enum ks_status ks_best_print(struct ks_supervisor *supervisor, const struct ks_ledger *ledger,
                             size_t first, size_t end, bool *has_failure, struct ks_message *error)
{
    struct study study = {supervisor, ledger, .sweep = ledger->plan->cases[first].point->sweep};

    gather(&study, first, end);
    fflush(stdout);
    ks_progress_start(&study.progress, study.group_count, false);

    const enum ks_status status = hold_rematches(&study, error);

    ks_progress_clear(&study.progress);
    *has_failure |= study.has_failure;
    KS_TRY(status);

    ks_summary_print_title(study.sweep);
    for (size_t index = 0; index < study.group_count; index++) {
        print_group(&study, study.groups[index]);
    }
    ks_warnings_explain(study.warnings, "  ", stdout);
    putchar('\n');
    return KS_OK;
}
