/* The stopping rule: how many runs the next sample has, and when there are enough samples. It reads
 * no clock. */
#ifndef KS_TIMING_SAMPLER_H
#define KS_TIMING_SAMPLER_H

#include "core/measure/protocol.h"

struct ks_sampler {
    struct ks_effort effort;
    uint64_t batch;       /* `auto`: the runs of a sample */
    size_t least_samples; /* exact for a fixed count */
    uint64_t runs;        /* in the samples so far */
    double elapsed;       /* seconds since the first sample began */
    double fastest;       /* the fastest run, in the warm-up or a sample */
    double least_seconds; /* `auto`: the precision does not count as reached before this */
    struct ks_timed_samples samples;
    double sorted[KS_MAX_SAMPLES]; /* their `seconds` */
};

/* How long a sample should last. `overhead` is the time that timing itself adds to a sample. */
double ks_sample_seconds(const struct ks_effort *effort, double overhead);

/* `run_seconds` is the time of one run in the warm-up, and `warm_seconds` is the warm-up's
 * length. */
void ks_sampler_start(struct ks_sampler *sampler, const struct ks_effort *effort,
                      double run_seconds, double sample_seconds, double warm_seconds);

/* Whether a job whose fastest run took `fastest` seconds needs no more than `samples` samples. */
bool ks_is_past_cutoff(const struct ks_effort *effort, double fastest, size_t samples);

/* Whether sampling stops for that reason. */
bool ks_sampler_is_cut_short(const struct ks_sampler *sampler);

/* The runs of the next sample; 0 when it is time to stop. */
uint64_t ks_sampler_next(const struct ks_sampler *sampler);

/* Adds the sample that ks_sampler_next asked for. */
void ks_sampler_add(struct ks_sampler *sampler, struct ks_timed_sample sample, double elapsed);

/* Gives the samples their wall times in place of the timer's. */
void ks_sampler_use_wall_times(struct ks_sampler *sampler);

/* The width of the median's 95% interval, relative to the median; INFINITY with too few samples. */
double ks_sampler_precision(const struct ks_sampler *sampler);

/* How much longer the last third of the samples took than the first, such as -0.2; or 0 if they
 * show no steady trend. */
double ks_sampler_trend(const struct ks_sampler *sampler);

#endif
