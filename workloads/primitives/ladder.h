/* Sorted data without sorting. A ladder is a seeded, strictly ascending sequence of keys that is
 * spread over a dtype's whole range. Neighbouring vectors share their leading components. */
#ifndef KS_WORKLOADS_LADDER_H
#define KS_WORKLOADS_LADDER_H

#include "workloads/primitives/primitives.h"

struct ks_ladder {
    struct ks_dtype_info type;
    uint64_t stream;
    uint64_t rungs;  /* as many as were asked for, or all that the dtype has */
    uint64_t base;   /* a rung's digits in this base are its components' places */
    uint64_t stride; /* keys from one place to the next */
};

struct ks_ladder ks_ladder_of(const struct ks_problem *problem, enum ks_dtype dtype,
                              uint64_t rungs);

void ks_ladder_store(const struct ks_ladder *ladder, void *data, uint64_t element, uint64_t rung);

/* Fills the problem's elements with `runs` runs of equal keys, on the rungs `first`,
 * `first + step` and so on. Their lengths follow `pattern`. */
void ks_ladder_fill(const struct ks_ladder *ladder, const struct ks_problem *problem, uint64_t runs,
                    uint64_t first, uint64_t step, void *data);

#endif
