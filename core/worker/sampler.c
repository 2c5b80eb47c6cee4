#include "core/worker/sampler.h"

#include <math.h>

enum {
    AUTO_SAMPLES = 10,
    AUTO_SAMPLES_OF_LONG_RUNS = 3,
    MOST_FIXED_SAMPLES = 30,
    FEWEST_FIXED_SAMPLES = 6 /* the fewest that give an interval */
};

static const double SHORTEST_SAMPLE = 50e-6; /* a thousand readings of the wall clock */

double ks_sample_seconds(const struct ks_effort *effort, double overhead)
{
    const double swamping = fmax(100 * overhead, SHORTEST_SAMPLE);

    if (effort->runs > 0) {
        return swamping;
    }

    /* Ten samples must fit in max_time, even at the price of a little more overhead. */
    return fmax(fmin(swamping, effort->max_seconds / AUTO_SAMPLES),
                fmax(effort->max_seconds / 100, SHORTEST_SAMPLE));
}

void ks_sampler_start(struct ks_sampler *sampler, const struct ks_effort *effort,
                      double run_seconds, double sample_seconds)
{
    const double batch = fmax(1, ceil(sample_seconds / fmax(run_seconds, 1e-10)));

    sampler->effort = *effort;
    sampler->batch = (uint64_t)batch;
    sampler->count = 0;
    sampler->runs = 0;
    sampler->elapsed = 0;

    if (effort->runs == 0) {
        sampler->least_samples =
            run_seconds > effort->max_seconds ? AUTO_SAMPLES_OF_LONG_RUNS : AUTO_SAMPLES;
        return;
    }

    const double runs = (double)effort->runs;
    const double samples = fmin(fmax(runs / batch, FEWEST_FIXED_SAMPLES), MOST_FIXED_SAMPLES);

    sampler->least_samples = (size_t)fmin(samples, runs);
}

double ks_sampler_precision(const struct ks_sampler *sampler)
{
    const size_t rank = ks_interval_rank(sampler->count);
    const double *sorted = sampler->sorted;

    if (rank == 0) {
        return INFINITY;
    }
    return (sorted[sampler->count - rank] - sorted[rank - 1]) /
           ((sorted[(sampler->count - 1) / 2] + sorted[sampler->count / 2]) / 2);
}

uint64_t ks_sampler_next(const struct ks_sampler *sampler)
{
    const struct ks_effort *effort = &sampler->effort;

    if (sampler->count < sampler->least_samples) {
        return effort->runs == 0
                   ? sampler->batch
                   : (effort->runs - sampler->runs) / (sampler->least_samples - sampler->count);
    }
    if (effort->runs > 0 || sampler->count == KS_MAX_SAMPLES ||
        sampler->elapsed >= effort->max_seconds ||
        ks_sampler_precision(sampler) <= effort->precision) {
        return 0;
    }
    return sampler->batch;
}

void ks_sampler_add(struct ks_sampler *sampler, double run_seconds, double elapsed)
{
    size_t place = sampler->count;

    sampler->runs += ks_sampler_next(sampler);
    for (; place > 0 && sampler->sorted[place - 1] > run_seconds; place--) {
        sampler->sorted[place] = sampler->sorted[place - 1];
    }
    sampler->sorted[place] = run_seconds;
    sampler->count++;
    sampler->elapsed = elapsed;
}
