/* Loops of the host whose turns are independent, shared among its CPUs. The threads have ended when
 * the call returns, so none is left to run beside a sample. */
#ifndef KS_WORKLOADS_PARTS_H
#define KS_WORKLOADS_PARTS_H

#include <sched.h>

#include "workloads/workload.h"

/* The items from `begin` up to `end`. The other members are passed on as they are, and may be left out. */
struct ks_part {
    uint64_t begin;
    uint64_t end;
    uint64_t weight; /* about how many elements an item stands for, if more than one */
    const struct ks_problem *problem;
    void *const *data;
    const void *context;
};

/* Calls `work` on parts that cover `whole` once, in any order and perhaps at the same time. */
void ks_in_parts(struct ks_part whole, void (*work)(struct ks_part part));

/* The same for the elements of a problem. Returns true, so that a reference can end with it. */
bool ks_each_element(const struct ks_problem *problem, void *const *data,
                     void (*work)(struct ks_part part));

/* As memcpy. */
void ks_copy_in_parts(void *to, const void *from, uint64_t bytes);

/* Lets later calls use up to so many threads, on these CPUs. Until then the caller works alone. */
void ks_parts_allow(const cpu_set_t *cpus, unsigned threads);

#endif
