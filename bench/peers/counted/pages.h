/* Finds out which thread touches each page of a buffer first, and which uses it later, from the
 * faults on a sample of its pages. */
#ifndef KS_BENCH_PAGES_H
#define KS_BENCH_PAGES_H

#include "plugins/cpu-omp/device/memory.h"

struct page_uses {
    uint64_t all;
    uint64_t remote; /* by the other half of the team than the one that touched the page first */
};

/* For a buffer of small pages that are yet to be touched. */
void pages_watch(const struct ks_buffer *buffer);

/* Between these two calls, the first use of each watched page is added to `uses`. */
void pages_begin(struct page_uses *uses);
void pages_end(void);

#endif
