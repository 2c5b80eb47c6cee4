/* What each kind of key accepts, and the canonical spelling of each value: the `accept` of a
 * ks_rule. */
#ifndef KS_PLAN_RULES_H
#define KS_PLAN_RULES_H

#include "core/sweep/plan/choices.h"

ks_accept ks_accept_workload;  /* gives an index into the workloads of the scope's `ini` */
ks_accept ks_accept_dtype;     /* of the rule's study */
ks_accept ks_accept_extent;    /* `size`, `elements` or `shape`, for the rule's study */
ks_accept ks_accept_parameter; /* the rule's parameter, which may stand for a backend's option */
ks_accept ks_accept_anything;  /* an option of a backend that is not here */

struct ks_parameter_info ks_parameter_of_option(const struct ks_option *option);

/* What a parameter takes, for people: `auto, 1..64, AxB`. */
const char *ks_allowed_values(struct ks_arena *arena, const struct ks_parameter_info *parameter);

/* The first of a workload's dtypes. */
struct ks_label ks_default_dtype(const struct ks_workload *workload);

#endif
