/* The baselines that a row is held against: the same backend's `copy` at the same size, options and
 * cache mode, and for a row with flops its `fma`. Each is measured once a round, when a case first
 * needs it, or again if it was disturbed. */
#ifndef KS_RUN_BASELINE_H
#define KS_RUN_BASELINE_H

#include "core/sweep/plan/plan.h"

/* Start each round with `{.supervisor = supervisor}`. */
struct ks_baselines {
    struct ks_supervisor *supervisor;
    struct ks_map known;
};

/* Adds the baselines' rates, and the shares of them, to the result of a case that was ok. Where a
 * rate cannot be trusted it is NAN, and the result's message says why. */
enum ks_status ks_hold_against_baselines(struct ks_baselines *baselines,
                                         const struct ks_case *subject, struct ks_result *result,
                                         struct ks_message *error);

#endif
