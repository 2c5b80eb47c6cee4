/* A search: tries the candidates that core/sweep/search suggests, until the budget is spent. */
#ifndef KS_RUN_TUNING_H
#define KS_RUN_TUNING_H

#include "core/sweep/run/candidates.h"
#include "core/sweep/run/step.h"

/* The rows that are there already count against the budget, and are not measured again. */
enum ks_status ks_tune(struct ks_steps *steps, const struct ks_candidates *candidates,
                       struct ks_message *error);

#endif
