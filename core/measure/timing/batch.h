/* Timing some runs in a row, by the wall clock and by the device's timer. */
#ifndef KS_TIMING_BATCH_H
#define KS_TIMING_BATCH_H

#include "core/measure/instance.h"

/* Seconds. */
struct ks_span {
    double wall;
    double device; /* equal to `wall` where there is no device timer */
    double held;   /* the part of `wall` spent in making launches, if the backend holds them back */
};

static inline struct ks_span ks_span_times(struct ks_span span, double factor)
{
    return (struct ks_span){span.wall * factor, span.device * factor, span.held * factor};
}

/* Whether the runs are timed by the device's own clock. */
bool ks_has_timer(const struct ks_rotation *rotation);

/* Every reading is NaN for a backend without sensors. */
struct ks_sensors ks_read_sensors(const struct ks_session *session);

/* The mean over `runs` runs, which are launched together and waited for once. */
enum ks_status ks_time_batch(struct ks_rotation *rotation, uint64_t runs, struct ks_span *mean);

/* Like ks_time_batch, but with `cache = cold` it gives the mean of single runs, with an eviction
 * before each. */
enum ks_status ks_time_sample(struct ks_rotation *rotation, uint64_t runs, struct ks_span *mean);

/* Whether the device timer's reading is plausible. `batch` holds total times, not means. */
bool ks_clocks_agree(struct ks_span batch);

/* A batch this long hides the launch latency of any real device, so its two clocks should agree. */
#define KS_LONG_BATCH_SECONDS 1e-3

#endif
