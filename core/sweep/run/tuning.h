/* A search: tries the rivals that core/sweep/search suggests, until the budget is spent. */
#ifndef KS_RUN_TUNING_H
#define KS_RUN_TUNING_H

#include "core/sweep/run/rivals.h"
#include "core/sweep/run/step.h"

/* What the ledger already has counts against the budget, and is not measured again. */
enum ks_status ks_tune(struct ks_steps *steps, const struct ks_rivals *rivals,
                       struct ks_message *error);

#endif
