/* Warming up, and timing samples. */
#ifndef KS_WORKER_TIMING_H
#define KS_WORKER_TIMING_H

#include "core/worker/trial.h"

/* Fills in the result's times and counts, and adds any warning to the trial's notes. */
enum ks_status ks_time_trial(struct ks_trial *trial);

#endif
