/* Single runs on new data, held against single runs on old data.
 *
 * A run after a load must be timed alone, and then it also pays for the clock, for waking threads
 * and for the caches that the load has stirred. A run after a load of the old data pays the same.
 * What that one takes beyond a run in a batch is the overhead, which the samples leave out. */
#ifndef KS_TIMING_TRIAL_H
#define KS_TIMING_TRIAL_H

#include "core/measure/instance.h"

/* Two times are alike if neither is this many times the other. */
#define KS_ALIKE 1.1

static inline bool ks_are_alike(double seconds, double other, double factor)
{
    return seconds < factor * other && other < factor * seconds;
}

struct ks_finding {
    bool differs;         /* from the time on old data */
    double seconds;       /* of a single run on new data */
    double overhead;      /* of those; below 0 if a run in a batch takes longer */
    double least_seconds; /* that a run on new data can take in a batch */
};

/* Both take the rotation's new data, add to its stock if that is open, and set its `turn_seconds`.
 * `batch` or `run_seconds` tells about what a run takes. The first leaves the old data in the
 * buffers. The second makes no run on old data, so the only overhead that it finds is the clock's. */
enum ks_status ks_try_against_old_data(struct ks_rotation *rotation,
                                       const struct ks_timed_sample *batch,
                                       struct ks_finding *finding);
enum ks_status ks_try_without_old_data(struct ks_rotation *rotation, double run_seconds,
                                       struct ks_finding *finding);

#endif
