#include "core/sweep/run/baseline.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "core/analysis/results/series.h"
#include "core/sweep/plan/case.h"
#include "core/sweep/plan/rules.h"
#include "workloads/machine.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

/* A baseline that was disturbed is measured again for later cases, up to this many times in all. */
enum { MOST_TRIES = 3 };

/* The peak's work grows from level to level until a run takes this long. A run must be long enough
 * to swamp its launch and its traffic, but a fixed large amount would be too much for an
 * emulator. */
static const double LONG_MICROSECONDS = 500;

/* These bound the effort for one level. The peak is steady, and a `repeat` that suits a small case
 * would take minutes. */
static const double BRIEF_SECONDS = 0.05;
enum { MOST_RUNS = 10 };

struct baseline {
    double rate;
    double threads;      /* that it used, or NAN */
    const char *trouble; /* why there is no rate: `was disturbed` */
    int tries_left;      /* above 0 if it is to be measured */
    size_t level;        /* how much work a peak has been found to need */
};

/* The measuring of one case's baselines. */
struct request {
    struct ks_baselines *baselines;
    const struct ks_case *subject;
    struct ks_message *error;
    struct ks_order order;
    struct ks_reply reply;
    double roof_threads[2]; /* of the copy [0] and the peak [1], if they have a rate */
};

/* The baseline for the case's device, settings and options, and for whatever else `kind` names. */
static struct baseline *find(const struct request *request, const char *kind)
{
    struct ks_arena *arena = request->baselines->supervisor->arena;
    const struct ks_variant *variant = request->subject->variant;
    struct ks_case_text key;

    snprintf(key.text, sizeof key.text, "%p %s %s", (void *)variant->target, kind,
             request->subject->point->study->settings);
    for (size_t index = 0; index < variant->option_count; index++) {
        ks_append(key.text, sizeof key.text, " %s", variant->options[index].value);
    }

    void **slot = ks_map_slot(arena, &request->baselines->known, key.text);

    if (*slot == NULL) {
        struct baseline *added = KS_NEW(arena, struct baseline, 1);

        added->tries_left = MOST_TRIES;
        *slot = added;
    }
    return *slot;
}

/* A baseline that had to wait for CPUs is too slow, and would flatter every row that is held
 * against it. */
static void take(const struct request *request, const struct ks_result *result, double rate,
                 struct baseline *baseline)
{
    const unsigned slowing = result->warnings & (KS_DISTURBED | KS_OVERSUBSCRIBED);

    baseline->rate = NAN;
    baseline->threads = result->figures[KS_COLUMN_THREADS_USED];
    baseline->trouble = NULL;
    baseline->tries_left = slowing == KS_DISTURBED ? baseline->tries_left - 1 : 0;
    if (result->outcome != KS_OUTCOME_OK) {
        baseline->trouble =
            ks_arena_format(request->baselines->supervisor->arena, "gave %s (%s)",
                            ks_outcome_names[result->outcome], result->message.text);
    } else if (slowing != 0) {
        baseline->trouble = slowing == KS_DISTURBED ? "was disturbed" : "was oversubscribed";
    } else {
        baseline->rate = rate;
    }
}

/* Sends the request's order with another problem. It comes between two cases that may share their
 * expectations, so it leaves those in the cache. No data change its work. */
static enum ks_status measure(struct request *request, const struct ks_problem *problem)
{
    const struct ks_case *subject = request->subject;

    ks_job_set_problem(&request->order.job, problem);
    request->order.job.uses_cache = false;
    request->order.job.may_renew_inputs = false;
    request->order.job.needs_new_data = false;
    return ks_supervisor_run(request->baselines->supervisor, subject->variant->target,
                             &request->order, subject->point->study->measuring.timeout,
                             &request->reply, request->error);
}

/* ---- The copy ------------------------------------------------------------------------------ */

static bool is_plain_copy(const struct ks_problem *problem)
{
    const struct ks_workload *copy = ks_copy_workload();
    bool is_plain = problem->workload == copy;

    for (size_t index = 0; is_plain && index < copy->parameter_count; index++) {
        is_plain = ks_problem_has(problem, copy->parameters[index].name,
                                  copy->parameters[index].default_value);
    }
    return is_plain;
}

static enum ks_status measure_copy(struct request *request, enum ks_dtype dtype)
{
    const struct ks_point *point = request->subject->point;
    struct ks_problem copy = {ks_copy_workload(), dtype, .seed = point->problem.seed};
    struct ks_given defaults[KS_MAX_PARAMETERS];

    ks_problem_take_defaults(&copy, defaults);
    copy.shape = copy.workload->shape_for_size(&copy, point->size_bytes);
    copy.shape = copy.shape.rank > 0 ? copy.shape : ks_line(1);
    ks_case_order(request->subject, &request->order);
    return measure(request, &copy);
}

static enum ks_status find_copy(struct request *request, struct ks_result *result)
{
    const struct ks_point *point = request->subject->point;
    const struct ks_result *measured = &request->reply.result;
    struct baseline own = {.tries_left = MOST_TRIES};
    struct ks_label kind;

    /* The dtype is not part of the key, because a copy only moves bytes. */
    snprintf(kind.text, sizeof kind.text, "%" PRIu64 " %d", point->size_bytes, point->is_cold);

    struct baseline *copy = find(request, kind.text);

    if (is_plain_copy(&point->problem)) {
        take(request, result, result->figures[KS_COLUMN_GB_PER_S], &own);
        *copy = copy->tries_left > 0 ? own : *copy;
        copy = &own;
    } else if (copy->tries_left > 0) {
        const enum ks_dtype usual = ks_dtype_named(ks_default_dtype(ks_copy_workload()).text);
        const enum ks_dtype dtype = point->problem.dtype;

        KS_TRY(measure_copy(request, usual));
        if (measured->outcome == KS_OUTCOME_SKIPPED && dtype != usual &&
            dtype < KS_CATALOGUE_DTYPES) {
            KS_TRY(measure_copy(request, dtype));
        }
        take(request, measured, measured->figures[KS_COLUMN_GB_PER_S], copy);
    }

    if (copy->trouble != NULL) {
        ks_note(&result->message, "no pct_of_copy: copy %s", copy->trouble);
    }
    result->figures[KS_COLUMN_COPY_GB_PER_S] = copy->rate;
    request->roof_threads[0] = copy->rate > 0 ? copy->threads : 0;
    return KS_OK;
}

/* ---- The peak ------------------------------------------------------------------------------ */

static enum ks_status measure_peak(struct request *request, enum ks_dtype dtype, size_t *level)
{
    const struct ks_result *measured = &request->reply.result;
    struct ks_order *order = &request->order;
    struct ks_given given[KS_MAX_PARAMETERS];

    ks_case_order(request->subject, order);
    order->job.inputs = 1;
    order->job.is_cold = false;
    order->effort = ks_case_effort(request->subject, UINT64_MAX);
    order->effort.max_seconds = fmin(order->effort.max_seconds, BRIEF_SECONDS);
    order->effort.warm_up_seconds = fmin(order->effort.warm_up_seconds, BRIEF_SECONDS);
    order->effort.runs = MIN(order->effort.runs, MOST_RUNS);

    for (;; ++*level) {
        struct ks_problem peak = ks_peak_problem(*level, given);

        peak.dtype = dtype;
        peak.seed = request->subject->point->problem.seed;
        KS_TRY(measure(request, &peak));
        if (measured->outcome != KS_OUTCOME_OK || *level + 1 == KS_PEAK_LEVELS ||
            measured->figures[KS_COLUMN_MIN_US] >= LONG_MICROSECONDS) {
            return KS_OK;
        }
    }
}

/* A backend that has no such kernel gets no peak, and no complaint. */
static enum ks_status find_peak(struct request *request, struct ks_result *result)
{
    const enum ks_dtype scalar = ks_dtype_describe(request->subject->point->problem.dtype).scalar;
    const enum ks_dtype dtype = scalar == KS_F64 ? KS_F64 : KS_F32;
    const struct ks_result *measured = &request->reply.result;
    const double *figures = measured->figures;
    struct baseline *peak = find(request, ks_dtype_describe(dtype).name);

    if (peak->tries_left > 0) {
        KS_TRY(measure_peak(request, dtype, &peak->level));

        /* The peak is a limit, so its rate comes from the fastest sample and not from the
         * median. */
        take(request, measured,
             figures[KS_COLUMN_GFLOP_PER_S] * figures[KS_COLUMN_MEDIAN_US] /
                 figures[KS_COLUMN_MIN_US],
             peak);
        peak->trouble = measured->outcome == KS_OUTCOME_SKIPPED ? NULL : peak->trouble;
    }
    if (peak->trouble != NULL) {
        ks_note(&result->message, "no pct_of_roof: " KS_PEAK_WORKLOAD " %s", peak->trouble);
    }
    result->figures[KS_COLUMN_PEAK_GFLOP_PER_S] = peak->rate;
    request->roof_threads[1] = peak->rate > 0 ? peak->threads : 0;
    return KS_OK;
}

enum ks_status ks_hold_against_baselines(struct ks_baselines *baselines,
                                         const struct ks_case *subject, struct ks_result *result,
                                         struct ks_message *error)
{
    struct request request = {.baselines = baselines, .subject = subject, .error = error};
    double *figures = result->figures;

    KS_TRY(find_copy(&request, result));
    figures[KS_COLUMN_PCT_OF_COPY] =
        100 * figures[KS_COLUMN_GB_PER_S] / figures[KS_COLUMN_COPY_GB_PER_S];
    KS_TRY(isnan(figures[KS_COLUMN_FLOPS]) ? KS_OK : find_peak(&request, result));

    const struct ks_roof roof =
        ks_roof_of(figures[KS_COLUMN_GFLOP_PER_S] / figures[KS_COLUMN_PEAK_GFLOP_PER_S],
                   figures[KS_COLUMN_PCT_OF_COPY] / 100);
    const double used = figures[KS_COLUMN_THREADS_USED];
    const double of_roof = request.roof_threads[roof.is_arithmetic];

    figures[KS_COLUMN_PCT_OF_ROOF] = 100 * roof.share;

    /* A driver's count includes the thread that launches. */
    if (subject->point->problem.workload->sources != NULL &&
        subject->variant->target->library->language == KS_LANGUAGE_C && used < of_roof) {
        ks_note(&result->message, "it %s",
                ks_cores_text((struct ks_cores){(uint16_t)used, (uint16_t)of_roof}).text);
    }
    return KS_OK;
}
