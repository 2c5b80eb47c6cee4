/* The references' stable sort. */
#ifndef KS_WORKLOADS_ORDER_H
#define KS_WORKLOADS_ORDER_H

#include "workloads/workload.h"

struct ks_ranked {
    uint64_t rank; /* of the element's first component, as ks_load_key gives it */
    uint64_t index;
};

/* The memory that ks_order takes. */
uint64_t ks_order_bytes(uint64_t count);

/* The elements of `data` in ascending order, or NULL if memory runs out. The caller frees it. */
struct ks_ranked *ks_order(enum ks_dtype dtype, const void *data, uint64_t count);

/* Compares `left[left_index]` with `right[right_index]` as strcmp would. */
int ks_compare(const struct ks_dtype_info *type, const void *left, uint64_t left_index,
               const void *right, uint64_t right_index);

#endif
