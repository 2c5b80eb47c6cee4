#include "core/worker/timing.h"

#include <math.h>

#include "core/util/clock.h"
#include "core/util/text.h"
#include "core/worker/sampler.h"

/* A batch this long hides the launch latency of any real device, so its two clocks should agree. */
static const double LONG_BATCH_SECONDS = 1e-3;
/* In a batch shorter than this, reading the wall clock is several percent of the time. */
static const double SHORT_BATCH_SECONDS = 1e-6;
/* With a fixed count the user has asked for so many runs, and the warm-up stays small beside them. */
static const double FIXED_WARM_UP_SECONDS = 0.5e-3;

struct span {
    double wall;
    double device; /* the wall's, where there is no device timer */
};

static enum ks_status time_batch(const struct ks_trial *trial, uint64_t runs, struct span *span)
{
    const struct ks_backend *backend = trial->backend;
    const bool has_timer = backend->start_timer != NULL;
    const double start = ks_now();

    if (has_timer) {
        KS_TRY(backend->start_timer(trial->device, trial->message));
    }
    KS_TRY(ks_trial_launch(trial, runs));
    if (has_timer) {
        KS_TRY(backend->stop_timer(trial->device, &span->device, trial->message));
    }
    KS_TRY(ks_trial_wait(trial));

    span->wall = ks_now() - start;
    span->device = has_timer ? span->device : span->wall;
    return KS_OK;
}

/* The mean over `runs`: of one batch or, when cold, of single runs with an eviction before each. */
static enum ks_status time_sample(const struct ks_trial *trial, uint64_t runs, struct span *mean)
{
    const uint64_t batch = trial->job->is_cold ? 1 : runs;

    *mean = (struct span){0, 0};
    for (uint64_t done = 0; done < runs; done += batch) {
        struct span span = {0, 0};

        if (trial->job->is_cold) {
            KS_TRY(ks_trial_evict(trial));
        }
        KS_TRY(time_batch(trial, batch, &span));
        mean->wall += span.wall / (double)runs;
        mean->device += span.device / (double)runs;
    }
    return KS_OK;
}

/* Doubles the batch until it is as long as a sample. What a single run takes beyond its share of
 * the last batch is the cost of timing and synchronising, which a sample has to swamp. */
static enum ks_status warm_up(const struct ks_trial *trial, struct ks_sampler *sampler)
{
    const struct ks_effort *effort = &trial->job->effort;
    struct span single = {0, 0};

    KS_TRY(time_sample(trial, 1, &single));
    if (trial->job->is_cold) {
        ks_sampler_start(sampler, effort, single.wall, 0);
        return KS_OK;
    }

    double fastest = single.wall;
    double wanted = ks_sample_seconds(effort, 0);
    double lasted = single.wall;

    /* A second look, so that one interrupted run does not pass for a slow kernel. */
    if (single.wall < effort->max_seconds / 10) {
        struct span again = {0, 0};

        KS_TRY(time_sample(trial, 1, &again));
        single.wall = fmin(single.wall, again.wall);
        lasted = fastest = single.wall;
    }

    for (uint64_t runs = 2; lasted < (effort->runs > 0 ? FIXED_WARM_UP_SECONDS : wanted);
         runs *= 2) {
        struct span mean = {0, 0};

        KS_TRY(time_sample(trial, runs, &mean));
        fastest = fmin(fastest, mean.wall);
        lasted = mean.wall * (double)runs;
        wanted = ks_sample_seconds(effort, single.wall - fastest);
    }
    ks_sampler_start(sampler, effort, fastest, wanted);
    return KS_OK;
}

static void warn(struct ks_trial *trial, const struct ks_sampler *sampler, double median,
                 double wall)
{
    const double batch = trial->job->is_cold ? 1 : (double)sampler->runs / (double)sampler->count;
    const double ratio = median / wall;
    const double precision = ks_sampler_precision(sampler);

    if (wall * batch >= LONG_BATCH_SECONDS && (ratio < 0.5 || ratio > 1.1)) {
        ks_note(&trial->notes, "warning: the device timer gives %s a run and the wall clock %s",
                ks_format_seconds(median).text, ks_format_seconds(wall).text);
    }
    if (wall * batch < SHORT_BATCH_SECONDS) {
        ks_note(&trial->notes, "warning: samples under 1 us include the cost of the clock");
    }

    if (sampler->effort.runs > 0 || precision <= sampler->effort.precision) {
        return;
    }
    if (isfinite(precision)) {
        ks_note(&trial->notes, "precision not met: %s%% after max_time",
                ks_format_number(100 * precision, 2).text);
    } else {
        ks_note(&trial->notes, "precision not met: a run outlasts max_time");
    }
}

static void record(double *figures, const struct ks_sampler *sampler, const struct ks_spread *time,
                   double wall)
{
    figures[KS_COLUMN_SAMPLES] = (double)sampler->count;
    figures[KS_COLUMN_REPEATS] = (double)sampler->runs;
    figures[KS_COLUMN_WALL_US] = 1e6 * wall;
    figures[KS_COLUMN_MEDIAN_US] = 1e6 * time->median;
    figures[KS_COLUMN_MIN_US] = 1e6 * time->minimum;
    figures[KS_COLUMN_MAX_US] = 1e6 * time->maximum;
    figures[KS_COLUMN_MEAN_US] = 1e6 * time->mean;
    figures[KS_COLUMN_STDDEV_US] = 1e6 * time->stddev;
    figures[KS_COLUMN_MAD_US] = 1e6 * time->mad;
    figures[KS_COLUMN_CI_LOW_US] = 1e6 * time->ci_low;
    figures[KS_COLUMN_CI_HIGH_US] = 1e6 * time->ci_high;
}

enum ks_status ks_time_trial(struct ks_trial *trial)
{
    struct ks_sampler sampler;
    double walls[KS_MAX_SAMPLES];
    double times[KS_MAX_SAMPLES];
    bool is_timer_sound = true;

    KS_TRY(warm_up(trial, &sampler));

    const double start = ks_now();

    for (uint64_t runs = 0; (runs = ks_sampler_next(&sampler)) > 0;) {
        struct span mean = {0, 0};

        KS_TRY(time_sample(trial, runs, &mean));
        is_timer_sound &= isfinite(mean.device) && mean.device > 0;
        walls[sampler.count] = mean.wall;
        times[sampler.count] = mean.device;
        ks_sampler_add(&sampler, is_timer_sound ? mean.device : mean.wall, ks_now() - start);
    }

    const double wall = ks_median(walls, sampler.count);
    const struct ks_spread time = ks_spread_of(is_timer_sound ? times : walls, sampler.count);

    if (!(time.minimum > 0)) {
        return ks_fail(trial->message, "a sample was shorter than a tick of the clock; "
                                       "raise repeat, or set it to auto");
    }
    if (!is_timer_sound) {
        ks_note(&trial->notes, "warning: the device timer gave no time; these are wall times");
    }
    warn(trial, &sampler, time.median, wall);
    record(trial->result->figures, &sampler, &time, wall);
    return KS_OK;
}
