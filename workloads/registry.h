/* The workloads of list.h, for the runner. */
#ifndef KS_WORKLOADS_REGISTRY_H
#define KS_WORKLOADS_REGISTRY_H

#include "workloads/workload.h"

/* Ends in NULL. */
extern const struct ks_workload *const ks_workloads[];

/* Both give NULL for a name that they do not know. */
const struct ks_workload *ks_workload_find(const char *name);
const struct ks_parameter_info *ks_workload_parameter(const struct ks_workload *workload,
                                                      const char *name);

/* What pct_of_copy is measured against. */
const struct ks_workload *ks_yardstick(void);

#endif
