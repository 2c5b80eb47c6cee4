/* The built-in workloads of list.h, for the runner. */
#ifndef KS_WORKLOADS_REGISTRY_H
#define KS_WORKLOADS_REGISTRY_H

#include "workloads/workload.h"

/* Ends in NULL. */
extern const struct ks_workload *const ks_workloads[];

/* NULL for a name that it does not know. */
const struct ks_workload *ks_workload_find(const char *name);

/* What pct_of_copy is measured against. */
const struct ks_workload *ks_copy_workload(void);

#endif
