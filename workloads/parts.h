/* Loops of the host whose turns are independent, shared among its CPUs. The threads have ended when
 * the call returns, so none is left to run beside a sample. */
#ifndef KS_WORKLOADS_PARTS_H
#define KS_WORKLOADS_PARTS_H

#include <sched.h>

#include "workloads/workload.h"

/* A part takes several times as long as starting a thread. A part of bytes is one huge page,
 * because two threads that shared a page would both clear it at its first touch. */
enum { KS_PART_ELEMENTS = 1 << 17, KS_PART_BYTES = 2 << 20 };

/* The items from `begin` up to `end`. The other members are passed on as they are, and may be left out. */
struct ks_part {
    uint64_t begin;
    uint64_t end;
    uint64_t step; /* items in a part; 0 for KS_PART_ELEMENTS */
    const struct ks_problem *problem;
    void *const *data;
    const void *context;
};

/* Calls `work` on parts that cover `whole` once, in any order and perhaps at the same time. */
void ks_in_parts(struct ks_part whole, void (*work)(struct ks_part part));

/* The `step` for items of so many elements each. */
uint64_t ks_part_step(uint64_t elements);

/* ks_in_parts for the elements of a problem. Returns true, so that a reference can end with it. */
bool ks_each_element(const struct ks_problem *problem, void *const *data,
                     void (*work)(struct ks_part part));

/* As memcpy. */
void ks_copy_in_parts(void *to, const void *from, uint64_t bytes);

/* Lets later calls use up to so many threads, on these CPUs. Until then the caller works alone. */
void ks_parts_allow(const cpu_set_t *cpus, unsigned threads);

/* Those CPUs, or an empty set. */
const cpu_set_t *ks_parts_cpus(void);

#endif
