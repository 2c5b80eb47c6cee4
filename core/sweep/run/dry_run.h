/* `--dry-run`: prints the cases, their number and the most memory that one needs. */
#ifndef KS_RUN_DRY_RUN_H
#define KS_RUN_DRY_RUN_H

#include "core/sweep/plan/plan.h"

void ks_dry_run(struct ks_arena *arena, const struct ks_plan *plan, bool lists_cases);

#endif
