/* Taking a job's samples, and deciding how far they can be trusted. */
#ifndef KS_TIMING_TIMING_H
#define KS_TIMING_TIMING_H

#include "core/measure/instance.h"

/* Fills in the times, counts and warnings of the session's result, and explains the warnings in its
 * message. `run_seconds` is the least time per run that a batch took, by the wall clock. */
enum ks_status ks_take_samples(struct ks_rotation *rotation, const struct ks_effort *effort,
                               struct ks_timed_samples *samples, double *run_seconds);

/* The same without samples, so that the only possible warning is `timer`. */
enum ks_status ks_check_timer(struct ks_rotation *rotation, double *run_seconds);

#endif
