/* The runs before the samples. They warm the device up, find how long a run takes, and hold the
 * device's timer against the wall clock. */
#ifndef KS_TIMING_WARM_UP_H
#define KS_TIMING_WARM_UP_H

#include "core/measure/timing/batch.h"

struct ks_pace {
    double run_seconds;    /* by the wall clock, in the fastest batch, with hot caches */
    double sample_seconds; /* how long a sample should last */
    bool is_timer_off;
    struct ks_span judged;     /* the batch by which the timer was judged */
    struct ks_sensors sensors; /* when the device was warm */
};

/* The seconds that the effort's warm-up stands for. */
double ks_warm_up_seconds(const struct ks_session *session, const struct ks_effort *effort);

/* Runs for at least `seconds`. */
enum ks_status ks_warm_up(struct ks_rotation *rotation, const struct ks_effort *effort,
                          double seconds, struct ks_pace *pace);

/* Only finds a run's time and judges the timer. No samples follow that could expose the timer
 * later, so this judges it more strictly. */
enum ks_status ks_try_timer(struct ks_rotation *rotation, struct ks_pace *pace);

#endif
