#include "core/sweep/run/roof.h"

#include <inttypes.h>
#include <math.h>

#include "core/sweep/plan/case.h"
#include "core/util/text.h"
#include "workloads/machine.h"

/* The work grows from rung to rung until a run takes this long. A run must be long enough to swamp
 * its launch and its traffic, but a fixed large amount would be too much for an emulator. */
static const double LONG_MICROSECONDS = 500;

/* These bound the effort for one rung. The peak is steady, and a `repeat` that suits a small case
 * would take minutes. */
static const double BRIEF_SECONDS = 0.05;
enum { MOST_RUNS = 10 };

static enum ks_dtype precision_of(const struct ks_case *subject)
{
    return ks_dtype_describe(subject->point->problem.dtype).scalar == KS_F64 ? KS_F64 : KS_F32;
}

static enum ks_status run_rung(struct ks_supervisor *supervisor, const struct ks_case *subject,
                               size_t rung, struct ks_result *result, struct ks_message *error)
{
    struct ks_given given[KS_MAX_PARAMETERS];
    struct ks_study study = *subject->point->study;
    struct ks_point point = {.study = &study, .size_bytes = UINT64_MAX};
    const struct ks_case peak = {&point, subject->variant};
    struct ks_job job;

    point.problem = ks_peak_problem(rung, given);
    point.problem.dtype = precision_of(subject);
    point.problem.seed = subject->point->problem.seed;
    study.workload = point.problem.workload;
    study.measuring.inputs = 1;
    ks_case_job(&peak, &job);
    job.is_yardstick = true;
    job.effort.max_seconds = fmin(job.effort.max_seconds, BRIEF_SECONDS);
    job.effort.warm_up_seconds = fmin(job.effort.warm_up_seconds, BRIEF_SECONDS);
    job.effort.runs = job.effort.runs < MOST_RUNS ? job.effort.runs : MOST_RUNS;
    return ks_supervisor_run(supervisor, subject->variant->target, &job, study.measuring.timeout,
                             result, error);
}

static enum ks_status measure(struct ks_supervisor *supervisor, const struct ks_case *subject,
                              struct ks_yardstick *peak, struct ks_result *result,
                              struct ks_message *error)
{
    for (;; peak->rung++) {
        KS_TRY(run_rung(supervisor, subject, peak->rung, result, error));
        if (result->outcome != KS_OUTCOME_OK || peak->rung + 1 == KS_PEAK_RUNGS ||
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

        /* The peak is a limit, so its rate comes from the fastest sample and not from the
         * median. */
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
