/* The stopping rule: how many runs the next sample has, and when there are enough samples. It reads
 * no clock. */
#ifndef KS_WORKER_SAMPLER_H
#define KS_WORKER_SAMPLER_H

#include "core/worker/protocol.h"

struct ks_sampler {
    struct ks_effort effort;
    uint64_t batch;       /* `auto`: the runs of a sample */
    size_t least_samples; /* exact for a fixed count */
    size_t count;         /* samples so far */
    uint64_t runs;        /* in them */
    double elapsed;       /* since the first began */
    double fastest;       /* run, of the warm-up or a sample */
    double least_seconds; /* `auto`: before which no precision counts as reached */
    double in_order[KS_MAX_SAMPLES];
    double sorted[KS_MAX_SAMPLES];
};

/* How long a sample should last. `overhead` is what timing one adds to it. */
double ks_sample_seconds(const struct ks_effort *effort, double overhead);

/* `run_seconds` is what the warm-up found one run to take, and `warm_seconds` how long it lasted. */
void ks_sampler_start(struct ks_sampler *sampler, const struct ks_effort *effort,
                      double run_seconds, double sample_seconds, double warm_seconds);

/* Whether it stops because it is too far behind a search's leader. */
bool ks_sampler_is_pruned(const struct ks_sampler *sampler);

/* The runs of the next sample; 0 when it is time to stop. */
uint64_t ks_sampler_next(const struct ks_sampler *sampler);

/* Adds that sample, by its time for one run. */
void ks_sampler_add(struct ks_sampler *sampler, double run_seconds, double elapsed);

/* Gives the samples other times, in the order in which they were taken. */
void ks_sampler_replace(struct ks_sampler *sampler, const double *run_seconds);

/* The width of the median's 95% interval, relative to the median; INFINITY with too few samples. */
double ks_sampler_precision(const struct ks_sampler *sampler);

/* How much longer the last third of the samples took than the first, such as -0.2; or 0 if they show
 * no steady trend. */
double ks_sampler_trend(const struct ks_sampler *sampler);

#endif
