/* Sparse grids and their lists, in the format of ksweep/backend.h. */
#ifndef KS_CPU_OMP_SPARSE_H
#define KS_CPU_OMP_SPARSE_H

#include "plugins/cpu-omp/kernel.h"
#include "plugins/sparse_grid.h"

enum { INACTIVE = -1, MARKED = -2 };

struct listed {
    uint64_t number;
    uint64_t place;
};

struct list {
    uint64_t count;
    uint64_t unused;
    struct listed item[];
};

static inline uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

/* Where `table` has the entry for a node of that level, or INACTIVE if a table above is missing. */
static inline int64_t table_entry(const int64_t *table, unsigned fanout_bits, unsigned level,
                                  uint64_t node)
{
    uint64_t entry = node >> (fanout_bits * level);

    while (level-- > 0) {
        if (table[entry] < 0) {
            return INACTIVE;
        }
        entry = (uint64_t)table[entry] +
                ((node >> (fanout_bits * level)) & ((UINT64_C(1) << fanout_bits) - 1));
    }
    return (int64_t)entry;
}

/* The leaf of a block, or INACTIVE, also for a block beyond the grid. */
static inline int64_t grid_leaf(const struct sparse_grid *grid, const int64_t *table,
                                uint64_t block)
{
    if (block >= grid->blocks) {
        return INACTIVE;
    }

    const int64_t entry = table_entry(table, grid->fanout_bits, grid->levels - 1, block);

    return entry < 0 ? INACTIVE : table[entry];
}

#endif
