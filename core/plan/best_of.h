/* The keys `best_of` and `budget`: what a sweep chooses among, and how much of that it tries. */
#ifndef KS_PLAN_BEST_OF_H
#define KS_PLAN_BEST_OF_H

#include "core/plan/sweep.h"

/* A search of a kernel file with more valid configurations plans a sample of this many. */
enum { KS_MOST_SEARCHED = 100000 };

/* Fills in `best_of`, for a sweep that has its parameters and variants. */
void ks_best_of_choose(const struct ks_scope *scope, struct ks_sweep *sweep);

/* Leaves a budget only to a sweep with `best_of`. For `runner tune`, refuses any other. */
enum ks_status ks_best_of_settle_budget(const struct ks_scope *scope, struct ks_sweep *sweep,
                                        bool has_all_sections, struct ks_message *error);

/* Whether `best_of` has this parameter, or this column of an option. */
bool ks_best_of_has(const struct ks_sweep *sweep, const char *key);

/* Whether a search could never try all the combinations of the sweep's parameters, and they all
 * compete with each other, so that the plan may keep a sample of them. */
bool ks_best_of_may_sample(const struct ks_sweep *sweep);

#endif
