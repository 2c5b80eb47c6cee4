#include "core/sweep/run/yardstick.h"

#include <inttypes.h>
#include <math.h>

#include "core/sweep/plan/case.h"
#include "core/sweep/plan/rules.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

/* A yardstick that was disturbed is measured again for later cases, up to this many times in
 * all. */
enum { MOST_TRIES = 3 };

/* A yardstick that had to wait for CPUs is too slow, and would flatter every row that is held
 * against it. */
void ks_yardstick_take(struct ks_arena *arena, const struct ks_result *result,
                       enum ks_column column, struct ks_yardstick *yardstick)
{
    const unsigned slowing = result->warnings & (KS_DISTURBED | KS_OVERSUBSCRIBED);

    yardstick->rate = NAN;
    yardstick->trouble = NULL;
    yardstick->tries_left = slowing == KS_DISTURBED ? yardstick->tries_left - 1 : 0;
    if (result->outcome != KS_OUTCOME_OK) {
        yardstick->trouble = ks_arena_format(
            arena, "gave %s (%s)", ks_outcome_names[result->outcome], result->message.text);
    } else if (slowing != 0) {
        yardstick->trouble = slowing == KS_DISTURBED ? "was disturbed" : "was oversubscribed";
    } else {
        yardstick->rate = result->figures[column];
    }
}

struct ks_yardstick *ks_yardstick_find(struct ks_yardsticks *yardsticks,
                                       const struct ks_case *subject, const char *kind)
{
    const struct ks_variant *variant = subject->variant;
    struct ks_case_text key;

    snprintf(key.text, sizeof key.text, "%p %s %s", (void *)variant->target, kind,
             subject->point->study->settings);
    for (size_t index = 0; index < variant->option_count; index++) {
        ks_append(key.text, sizeof key.text, " %s", variant->options[index].value);
    }

    void **slot = ks_map_slot(yardsticks->arena, &yardsticks->known, key.text);

    if (*slot == NULL) {
        struct ks_yardstick *added = KS_NEW(yardsticks->arena, struct ks_yardstick, 1);

        added->tries_left = MOST_TRIES;
        *slot = added;
    }
    return *slot;
}

static bool is_plain_copy(const struct ks_point *point)
{
    const struct ks_workload *copy = ks_yardstick();
    bool is_plain = point->study->workload == copy;

    for (size_t index = 0; is_plain && index < copy->parameter_count; index++) {
        is_plain = ks_problem_has(&point->problem, copy->parameters[index].name,
                                  copy->parameters[index].default_value);
    }
    return is_plain;
}

static enum ks_status run_copy(struct ks_supervisor *supervisor, const struct ks_case *subject,
                               enum ks_dtype dtype, struct ks_result *result,
                               struct ks_message *error)
{
    struct ks_given defaults[KS_MAX_PARAMETERS];
    struct ks_study study = *subject->point->study;
    struct ks_point point = *subject->point;
    const struct ks_case copy = {&point, subject->variant};
    struct ks_job job;

    study.workload = ks_yardstick();
    point.study = &study;
    point.problem.dtype = dtype;
    point.problem.workload = study.workload;
    ks_problem_take_defaults(&point.problem, defaults);
    point.problem.shape = study.workload->shape_for_size(&point.problem, point.size_bytes);
    if (point.problem.shape.rank == 0) {
        point.problem.shape = ks_line(1);
    }

    ks_case_job(&copy, &job);
    job.is_yardstick = true;
    return ks_supervisor_run(supervisor, subject->variant->target, &job, study.measuring.timeout,
                             result, error);
}

static enum ks_status measure(struct ks_arena *arena, struct ks_supervisor *supervisor,
                              const struct ks_case *subject, struct ks_yardstick *yardstick,
                              struct ks_message *error)
{
    const enum ks_dtype usual = ks_dtype_named(ks_default_dtype(ks_yardstick()).text);
    const enum ks_dtype own = subject->point->problem.dtype;
    struct ks_result result;

    KS_TRY(run_copy(supervisor, subject, usual, &result, error));
    if (result.outcome == KS_OUTCOME_SKIPPED && own != usual && own < KS_CATALOGUE_DTYPES) {
        KS_TRY(run_copy(supervisor, subject, own, &result, error));
    }
    ks_yardstick_take(arena, &result, KS_COLUMN_GB_PER_S, yardstick);
    return KS_OK;
}

enum ks_status ks_yardstick_rate(struct ks_yardsticks *yardsticks, struct ks_supervisor *supervisor,
                                 const struct ks_case *subject, struct ks_result *result,
                                 double *gb_per_s, struct ks_message *error)
{
    struct ks_yardstick own = {.tries_left = MOST_TRIES};
    struct ks_label kind;

    /* The dtype is not part of the key, because a copy only moves bytes. */
    snprintf(kind.text, sizeof kind.text, "%" PRIu64 " %d", subject->point->size_bytes,
             subject->point->is_cold);

    struct ks_yardstick *yardstick = ks_yardstick_find(yardsticks, subject, kind.text);

    if (is_plain_copy(subject->point)) {
        ks_yardstick_take(yardsticks->arena, result, KS_COLUMN_GB_PER_S, &own);
        *yardstick = yardstick->tries_left > 0 ? own : *yardstick;
        yardstick = &own;
    } else if (yardstick->tries_left > 0) {
        KS_TRY(measure(yardsticks->arena, supervisor, subject, yardstick, error));
    }

    if (yardstick->trouble != NULL) {
        ks_note(&result->message, "no pct_of_copy: copy %s", yardstick->trouble);
    }
    *gb_per_s = yardstick->rate;
    return KS_OK;
}
