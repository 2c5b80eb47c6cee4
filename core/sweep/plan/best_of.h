/* The keys `best_of` and `budget`: what a study chooses among, and how much of that it tries. */
#ifndef KS_PLAN_BEST_OF_H
#define KS_PLAN_BEST_OF_H

#include "core/sweep/plan/study.h"

/* If a kernel file has more valid configurations, a search plans a random subset of this many. */
enum { KS_MOST_SEARCHED = 100000 };

/* Fills in `best_of`. The study must have its parameters and variants. */
void ks_best_of_choose(const struct ks_scope *scope, struct ks_study *study);

/* Clears the budget of a study without `best_of`. For `runner tune`, refuses such a study. */
enum ks_status ks_best_of_settle_budget(const struct ks_scope *scope, struct ks_study *study);

/* Whether `best_of` has this parameter, or this column of an option. */
bool ks_best_of_has(const struct ks_study *study, const char *key);

/* Whether the plan may keep a random subset of the combinations of the parameters. It may if a
 * search could never try them all, and they all compete with each other. */
bool ks_best_of_may_sample(const struct ks_study *study);

#endif
