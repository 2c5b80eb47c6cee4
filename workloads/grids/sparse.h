/* Sparse grids on the host, in the format that ksweep/backend.h defines: for seeding, for the
 * references, and for judging what a backend has built. No backend shares this code. */
#ifndef KS_WORKLOADS_GRIDS_SPARSE_H
#define KS_WORKLOADS_GRIDS_SPARSE_H

#include "workloads/workload.h"

enum { KS_INACTIVE = -1 };

#define KS_ACTIVE_OPTION                                                                           \
    .name = "active", .minimum = 1, .maximum = 100, .default_value = "100",                        \
    .help = "percent of the blocks"

/* A grid's geometry. Its table and its pools are arrays of the recipe. */
struct ks_sparse {
    struct ks_shape shape;
    uint64_t leaf; /* cells along each axis */
    uint64_t levels;
    uint64_t fanout; /* a power of two; 1 where the root is the only level */

    uint64_t leaf_cells;
    uint64_t blocks_across; /* the last axis */
    uint64_t blocks;
    uint64_t roots; /* entries of the root table */

    /* What the pools hold. */
    uint64_t tables;
    uint64_t leaves;
};

/* The part of a block that lies inside the grid. A 1D grid is one row. */
struct ks_block {
    uint64_t row;
    uint64_t column;
    uint64_t rows;
    uint64_t columns;
};

/* A grid with room for every block. */
struct ks_sparse ks_sparse_of(struct ks_shape shape, uint64_t leaf, uint64_t levels,
                              uint64_t fanout);

/* The same grid, with room for any `leaves` of its blocks. */
struct ks_sparse ks_sparse_holding(struct ks_sparse grid, uint64_t leaves);

/* The same grid, with room for the share of its blocks that the parameter `active` names. */
struct ks_sparse ks_sparse_thinned(struct ks_sparse grid, const struct ks_problem *problem);

/* The root and the pool of tables. A grid that is activated has two counters behind them. */
uint64_t ks_sparse_entries(const struct ks_sparse *grid);
enum { KS_LAST_TABLE, KS_LAST_LEAF, KS_COUNTERS };

struct ks_shape ks_sparse_pool(const struct ks_sparse *grid);
struct ks_block ks_sparse_block(const struct ks_sparse *grid, uint64_t block);

/* How many blocks lie under an entry of that level, as a power of two. */
static inline uint64_t ks_sparse_reach(const struct ks_sparse *grid, uint64_t level)
{
    return (uint64_t)__builtin_ctzll(grid->fanout) * (grid->levels - 1 - level);
}

/* The leaf of a block, or KS_INACTIVE, also for a block beyond the grid. */
static inline int64_t ks_sparse_find(const struct ks_sparse *grid, const int64_t *table,
                                     uint64_t block)
{
    int64_t child = block < grid->blocks ? 0 : KS_INACTIVE;

    for (uint64_t level = 0; level < grid->levels && child != KS_INACTIVE; level++) {
        const uint64_t reach = ks_sparse_reach(grid, level);

        child = table[(uint64_t)child + (block >> reach)];
        block &= (UINT64_C(1) << reach) - 1;
    }
    return child;
}

/* The first active block from `block` on, or `grid->blocks` if there is none. */
uint64_t ks_sparse_next(const struct ks_sparse *grid, const int64_t *table, uint64_t block);

/* For a table with counters. Activation returns the leaf; the pools must have room. */
void ks_sparse_empty(const struct ks_sparse *grid, int64_t *table);
uint64_t ks_sparse_activate(const struct ks_sparse *grid, int64_t *table, uint64_t block);

/* Makes an input: activates as many seeded blocks as the pool holds, in a table without counters,
 * and sets the cells of `pool` that lie beyond the grid to 0. */
void ks_sparse_seed(const struct ks_problem *problem, const struct ks_sparse *grid, int64_t *table,
                    void *pool);

/* For a workload's `judge`: compares two grids as logical ones, whatever the order of their pools.
 * `table` is the array of a table with counters, and the `pools` arrays after it share it. Cells
 * beyond the grid are not compared. It takes one byte of memory a leaf. */
bool ks_sparse_judge(const struct ks_sparse *grid, const struct ks_recipe *recipe, size_t table,
                     size_t pools, void *const *expected, void *const *got,
                     struct ks_message *message);

#endif
