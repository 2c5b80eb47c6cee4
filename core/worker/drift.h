/* A kernel file's `inout` data carry over from one timed run to the next, and may drift into a state in
 * which a run takes another time. Both functions add a warning to the trial if they see that. */
#ifndef KS_WORKER_DRIFT_H
#define KS_WORKER_DRIFT_H

#include "core/worker/trial.h"

/* After the timed runs: looks for floats that went to infinity, or through the denormals. */
enum ks_status ks_warn_of_drift(struct ks_trial *trial);

/* After the last run: holds the two runs on fresh data against the timed ones, which may have found an
 * array sorted or a queue empty. */
void ks_warn_of_easy_runs(struct ks_trial *trial, double last_microseconds);

#endif
