/* In a search, a configuration gets less time the further it is behind the leader. */
#ifndef KS_WORKER_RACE_H
#define KS_WORKER_RACE_H

#include "core/worker/trial.h"

/* Whether a configuration needs no more than these samples, given the fastest that a run of it has been. */
bool ks_race_is_lost(const struct ks_effort *effort, double fastest, size_t samples);

/* Like ks_trial_run, but has the worker stopped if the run outlasts the leader's a hundredfold.
 * `compile_seconds` is the CPU time that this process spent in preparing the trial. */
enum ks_status ks_race_first_run(const struct ks_trial *trial, double compile_seconds,
                                 double *seconds);

#endif
