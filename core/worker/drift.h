/* Repeated runs may drive a kernel file's `inout` floats to infinity or through the denormals, on which
 * arithmetic may take another time. */
#ifndef KS_WORKER_DRIFT_H
#define KS_WORKER_DRIFT_H

#include "core/worker/trial.h"

/* After the timed runs: adds a warning to the trial's notes if that has happened. */
enum ks_status ks_warn_of_drift(struct ks_trial *trial);

#endif
