#include "workloads/registry.h"

#define KS_WORKLOAD(descriptor) extern const struct ks_workload descriptor;
#include "workloads/list.h"
#undef KS_WORKLOAD

const struct ks_workload *const ks_workloads[] = {
#define KS_WORKLOAD(descriptor) &(descriptor),
#include "workloads/list.h"
    NULL,
};

const struct ks_workload *ks_workload_find(const char *name)
{
    const struct ks_workload *const *workload = ks_workloads;

    while (*workload != NULL && strcmp((*workload)->name, name) != 0) {
        workload++;
    }
    return *workload;
}

const struct ks_workload *ks_copy_workload(void)
{
    return &ks_copy;
}
