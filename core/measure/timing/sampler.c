#include "core/measure/timing/sampler.h"

#include <math.h>

#include "core/util/statistics.h"

enum {
    MOST_FIXED_SAMPLES = 30,
    FEWEST_FIXED_SAMPLES = 10 /* with this many, one outlier does not widen the interval */
};

static const double SHORTEST_SAMPLE = 50e-6; /* a thousand readings of the wall clock */

/* A clock that is still rising can hold one step for tens of milliseconds, and look steady. */
static const double SETTLING_SECONDS = 0.11;

/* A trend needs a Kendall's tau above TREND_TAU, and must lie TREND_DEVIATIONS standard deviations
 * from chance. */
static const double TREND_TAU = 0.5;
static const double TREND_DEVIATIONS = 3;

double ks_sample_seconds(const struct ks_effort *effort, double overhead)
{
    /* A fixed count of runs is soon used up, and few samples give a wide interval, so the samples
     * are kept short. */
    if (effort->runs > 0) {
        return fmax(30 * overhead, SHORTEST_SAMPLE / 10);
    }

    /* Ten samples must fit in max_time, even at the price of a little more overhead. */
    return fmax(fmin(100 * overhead, effort->max_seconds / KS_USUAL_SAMPLES),
                fmax(effort->max_seconds / 100, SHORTEST_SAMPLE));
}

void ks_sampler_start(struct ks_sampler *sampler, const struct ks_effort *effort,
                      double run_seconds, double sample_seconds, double warm_seconds)
{
    const double batch = fmax(1, ceil(sample_seconds / fmax(run_seconds, 1e-10)));

    sampler->effort = *effort;
    sampler->batch = (uint64_t)batch;
    sampler->samples.count = 0;
    sampler->runs = 0;
    sampler->elapsed = 0;
    sampler->fastest = run_seconds;
    sampler->least_seconds = SETTLING_SECONDS - warm_seconds;

    if (effort->runs == 0) {
        sampler->least_samples =
            run_seconds > effort->max_seconds ? KS_FEWEST_SAMPLES : effort->least_samples;
        return;
    }

    const double runs = (double)effort->runs;
    const double samples = fmin(fmax(runs / batch, FEWEST_FIXED_SAMPLES), MOST_FIXED_SAMPLES);

    sampler->least_samples = (size_t)fmin(samples, runs);
}

double ks_sampler_precision(const struct ks_sampler *sampler)
{
    const size_t rank = ks_interval_rank(sampler->samples.count);
    const double *sorted = sampler->sorted;

    if (rank == 0) {
        return INFINITY;
    }
    return (sorted[sampler->samples.count - rank] - sorted[rank - 1]) /
           ((sorted[(sampler->samples.count - 1) / 2] + sorted[sampler->samples.count / 2]) / 2);
}

bool ks_is_past_cutoff(const struct ks_effort *effort, double fastest, size_t samples)
{
    const double cutoff = effort->cutoffs[samples < KS_CUTOFFS ? samples : KS_CUTOFFS - 1];

    return cutoff > 0 && fastest > cutoff;
}

bool ks_sampler_is_cut_short(const struct ks_sampler *sampler)
{
    return sampler->samples.count > 0 &&
           ks_is_past_cutoff(&sampler->effort, sampler->fastest, sampler->samples.count);
}

uint64_t ks_sampler_next(const struct ks_sampler *sampler)
{
    const struct ks_effort *effort = &sampler->effort;

    if (ks_sampler_is_cut_short(sampler)) {
        return 0;
    }
    if (sampler->samples.count < sampler->least_samples) {
        return effort->runs == 0 ? sampler->batch
                                 : (effort->runs - sampler->runs) /
                                       (sampler->least_samples - sampler->samples.count);
    }
    if (effort->runs > 0 || sampler->samples.count == KS_MAX_SAMPLES ||
        sampler->elapsed >= effort->max_seconds ||
        (sampler->elapsed >= sampler->least_seconds && sampler->samples.count >= KS_USUAL_SAMPLES &&
         ks_sampler_precision(sampler) <= effort->precision)) {
        return 0;
    }
    return sampler->batch;
}

void ks_sampler_add(struct ks_sampler *sampler, struct ks_timed_sample sample, double elapsed)
{
    size_t place = sampler->samples.count;

    for (; place > 0 && sampler->sorted[place - 1] > sample.seconds; place--) {
        sampler->sorted[place] = sampler->sorted[place - 1];
    }
    sampler->sorted[place] = sample.seconds;
    sampler->samples.items[sampler->samples.count++] = sample;
    sampler->runs += sample.runs;
    sampler->elapsed = elapsed;
    sampler->fastest = fmin(sampler->fastest, sample.seconds);
}

void ks_sampler_use_wall_times(struct ks_sampler *sampler)
{
    struct ks_timed_sample *items = sampler->samples.items;

    for (size_t index = 0; index < sampler->samples.count; index++) {
        sampler->sorted[index] = items[index].seconds = items[index].wall_seconds;
    }
    ks_sort_numbers(sampler->sorted, sampler->samples.count);
}

static double median_of(const struct ks_timed_sample *items, size_t count)
{
    double times[KS_MAX_SAMPLES];

    for (size_t index = 0; index < count; index++) {
        times[index] = items[index].seconds;
    }
    return ks_median(times, count);
}

/* Mann and Kendall's test: it counts the pairs of samples that rise, less those that fall. */
double ks_sampler_trend(const struct ks_sampler *sampler)
{
    const struct ks_timed_sample *items = sampler->samples.items;
    const size_t third = sampler->samples.count / 3;
    const double count = (double)sampler->samples.count;
    const double pairs = count * (count - 1) / 2;
    double balance = 0;

    for (size_t later = 0; later < sampler->samples.count; later++) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            balance += (items[later].seconds > items[earlier].seconds) -
                       (items[later].seconds < items[earlier].seconds);
        }
    }
    if (fabs(balance) <= TREND_TAU * pairs ||
        fabs(balance) <= TREND_DEVIATIONS * sqrt(pairs * (2 * count + 5) / 9)) {
        return 0;
    }
    return median_of(items + sampler->samples.count - third, third) / median_of(items, third) - 1;
}
