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

const struct ks_parameter_info *ks_workload_parameter(const struct ks_workload *workload,
                                                      const char *name)
{
    for (size_t index = 0; index < workload->parameter_count; index++) {
        if (strcmp(workload->parameters[index].option.name, name) == 0) {
            return &workload->parameters[index];
        }
    }
    return NULL;
}

const struct ks_workload *ks_yardstick(void)
{
    return &ks_copy;
}
