/* Taking a case's samples, and deciding how far they can be trusted. */
#ifndef KS_TIMING_TIMING_H
#define KS_TIMING_TIMING_H

#include "core/measure/worker/trial.h"

/* Fills in the result's times, counts and warnings, and explains the warnings in the trials' notes.
 * A check takes no samples, and can only get the warning `timer`. Either way, `run_seconds` is the
 * least time per run that a batch took, by the wall clock. */
enum ks_status ks_time_trials(struct ks_rotation *rotation, double *run_seconds);

#endif
