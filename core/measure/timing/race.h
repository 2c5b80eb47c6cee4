/* In a search, a configuration gets less time the further it is behind the leader. */
#ifndef KS_TIMING_RACE_H
#define KS_TIMING_RACE_H

#include "core/measure/worker/trial.h"

/* Whether a configuration is too far behind the leader to need more than `samples` samples.
 * `fastest` is the time of its fastest run. */
bool ks_race_is_lost(const struct ks_effort *effort, double fastest, size_t samples);

/* Like ks_trial_run, but the supervisor stops the worker if the run takes a hundred times as long
 * as the leader's. `compile_seconds` is the CPU time that this process spent in preparing the
 * trial. */
enum ks_status ks_race_first_run(const struct ks_trial *trial, double compile_seconds,
                                 double *seconds);

#endif
