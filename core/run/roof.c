#include "core/run/roof.h"

#include <inttypes.h>
#include <math.h>

#include "core/plan/case.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

/* A run must be long enough to swamp its launch and its traffic, and an emulator must get through it. So
 * the work grows until a run takes this long. */
static const double LONG_MICROSECONDS = 500;

/* The most for one rung. The peak is steady, and a `repeat` that suits a small case would take minutes. */
static const double BRIEF_SECONDS = 0.05;
enum { MOST_RUNS = 10 };

static const struct rung {
    uint64_t elements;
    const char *times;
} ladder[] = {
    {1 << 10, "64"}, {1 << 14, "256"}, {1 << 17, "1024"}, {1 << 20, "1024"}, {1 << 22, "2048"},
};

static enum ks_dtype precision_of(const struct ks_case *subject)
{
    return ks_dtype_describe(subject->point->problem.dtype).scalar == KS_F64 ? KS_F64 : KS_F32;
}

static enum ks_status run_rung(struct ks_supervisor *supervisor, const struct ks_case *subject,
                               const struct rung *rung, struct ks_result *result,
                               struct ks_message *error)
{
    const struct ks_given times = ks_given_of(rung->times);
    struct ks_sweep sweep = *subject->point->sweep;
    struct ks_point point = {.sweep = &sweep, .size_bytes = UINT64_MAX};
    const struct ks_case peak = {&point, subject->variant};
    struct ks_job job;

    sweep.workload = ks_workload_find(KS_PEAK_WORKLOAD);
    sweep.measuring.inputs = 1;
    point.problem = (struct ks_problem){.workload = sweep.workload,
                                        .dtype = precision_of(subject),
                                        .shape = ks_line(rung->elements),
                                        .seed = subject->point->problem.seed,
                                        .parameters = &times};
    ks_case_job(&peak, &job);
    job.is_yardstick = true;
    job.effort.max_seconds = fmin(job.effort.max_seconds, BRIEF_SECONDS);
    job.effort.warm_up_seconds = fmin(job.effort.warm_up_seconds, BRIEF_SECONDS);
    job.effort.runs = job.effort.runs < MOST_RUNS ? job.effort.runs : MOST_RUNS;
    return ks_supervisor_run(supervisor, subject->variant->target, &job, sweep.measuring.timeout,
                             result, error);
}

static enum ks_status measure(struct ks_supervisor *supervisor, const struct ks_case *subject,
                              struct ks_yardstick *peak, struct ks_result *result,
                              struct ks_message *error)
{
    for (;; peak->rung++) {
        KS_TRY(run_rung(supervisor, subject, &ladder[peak->rung], result, error));
        if (result->outcome != KS_OUTCOME_OK || peak->rung + 1 == KS_COUNT(ladder) ||
            result->figures[KS_COLUMN_MIN_US] >= LONG_MICROSECONDS) {
            return KS_OK;
        }
    }
}

enum ks_status ks_roof_peak(struct ks_yardsticks *yardsticks, struct ks_supervisor *supervisor,
                            const struct ks_case *subject, struct ks_result *result,
                            double *gflop_per_s, struct ks_message *error)
{
    struct ks_yardstick *peak =
        ks_yardstick_find(yardsticks, subject, ks_dtype_describe(precision_of(subject)).name);

    if (peak->tries_left > 0) {
        struct ks_result measured;

        KS_TRY(measure(supervisor, subject, peak, &measured, error));

        /* A limit is what the device did at its best. */
        measured.figures[KS_COLUMN_GFLOP_PER_S] *=
            measured.figures[KS_COLUMN_MEDIAN_US] / measured.figures[KS_COLUMN_MIN_US];
        ks_yardstick_take(yardsticks->arena, &measured, KS_COLUMN_GFLOP_PER_S, peak);
        peak->trouble = measured.outcome == KS_OUTCOME_SKIPPED ? NULL : peak->trouble;
    }
    if (peak->trouble != NULL) {
        ks_note(&result->message, "no pct_of_roof: " KS_PEAK_WORKLOAD " %s", peak->trouble);
    }
    *gflop_per_s = peak->rate;
    return KS_OK;
}
