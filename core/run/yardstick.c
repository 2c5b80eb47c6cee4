#include "core/run/yardstick.h"

#include <inttypes.h>
#include <math.h>

#include "core/plan/case.h"
#include "core/plan/rules.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

/* A disturbed copy is measured again for later cases, up to this many times in all. */
enum { MOST_TRIES = 3 };

struct yardstick {
    double gb_per_s;
    const char *trouble; /* why there is none */
    int tries_left;
};

/* A copy that had to wait for CPUs is too slow, and would flatter every row that is held against it. */
static void take_result(struct ks_arena *arena, const struct ks_result *copy,
                        struct yardstick *yardstick)
{
    const unsigned slowing = copy->warnings & (KS_DISTURBED | KS_OVERSUBSCRIBED);

    yardstick->gb_per_s = NAN;
    yardstick->trouble = NULL;
    yardstick->tries_left = slowing == KS_DISTURBED ? yardstick->tries_left - 1 : 0;
    if (copy->outcome != KS_OUTCOME_OK) {
        yardstick->trouble = ks_arena_format(arena, "no pct_of_copy: copy gave %s (%s)",
                                             ks_outcome_names[copy->outcome], copy->message.text);
    } else if (slowing != 0) {
        yardstick->trouble =
            ks_arena_format(arena, "no pct_of_copy: copy was %s",
                            slowing == KS_DISTURBED ? "disturbed" : "oversubscribed");
    } else {
        yardstick->gb_per_s = copy->figures[KS_COLUMN_GB_PER_S];
    }
}

/* The dtype is left out: a copy moves bytes. */
static struct ks_case_text key_of(const struct ks_case *subject)
{
    const struct ks_variant *variant = subject->variant;
    struct ks_case_text key;

    snprintf(key.text, sizeof key.text, "%p %" PRIu64 " %d %s", (void *)variant->target,
             subject->point->size_bytes, subject->point->is_cold, subject->point->sweep->settings);
    for (size_t index = 0; index < variant->option_count; index++) {
        ks_append(key.text, sizeof key.text, " %s", variant->options[index].value);
    }
    return key;
}

static bool is_plain_copy(const struct ks_point *point)
{
    const struct ks_workload *copy = ks_yardstick();
    bool is_plain = point->sweep->workload == copy;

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
    struct ks_sweep sweep = *subject->point->sweep;
    struct ks_point point = *subject->point;
    const struct ks_case copy = {&point, subject->variant};
    struct ks_job job;

    sweep.workload = ks_yardstick();
    point.sweep = &sweep;
    point.problem.dtype = dtype;
    point.problem.workload = sweep.workload;
    ks_problem_take_defaults(&point.problem, defaults);
    point.problem.shape = sweep.workload->shape_for_size(&point.problem, point.size_bytes);
    if (point.problem.shape.rank == 0) {
        point.problem.shape = ks_line(1);
    }

    ks_case_job(&copy, &job);
    return ks_supervisor_run(supervisor, subject->variant->target, &job, sweep.measuring.timeout,
                             result, error);
}

static enum ks_status measure(struct ks_arena *arena, struct ks_supervisor *supervisor,
                              const struct ks_case *subject, struct yardstick *yardstick,
                              struct ks_message *error)
{
    const enum ks_dtype usual = ks_dtype_named(ks_default_dtype(ks_yardstick()).text);
    const enum ks_dtype own = subject->point->problem.dtype;
    struct ks_result result;

    KS_TRY(run_copy(supervisor, subject, usual, &result, error));
    if (result.outcome == KS_OUTCOME_SKIPPED && own != usual && own < KS_CATALOGUE_DTYPES) {
        KS_TRY(run_copy(supervisor, subject, own, &result, error));
    }
    take_result(arena, &result, yardstick);
    return KS_OK;
}

enum ks_status ks_yardstick_rate(struct ks_yardsticks *yardsticks, struct ks_supervisor *supervisor,
                                 const struct ks_case *subject, struct ks_result *result,
                                 double *gb_per_s, struct ks_message *error)
{
    void **slot = ks_map_slot(yardsticks->arena, &yardsticks->known, key_of(subject).text);
    struct yardstick *yardstick = *slot;
    struct yardstick own = {.tries_left = MOST_TRIES};

    if (yardstick == NULL) {
        *slot = yardstick = KS_NEW(yardsticks->arena, struct yardstick, 1);
        *yardstick = own;
    }

    if (is_plain_copy(subject->point)) {
        take_result(yardsticks->arena, result, &own);
        *yardstick = yardstick->tries_left > 0 ? own : *yardstick;
        yardstick = &own;
    } else if (yardstick->tries_left > 0) {
        KS_TRY(measure(yardsticks->arena, supervisor, subject, yardstick, error));
    }

    if (yardstick->trouble != NULL) {
        ks_note(&result->message, "%s", yardstick->trouble);
    }
    *gb_per_s = yardstick->gb_per_s;
    return KS_OK;
}
