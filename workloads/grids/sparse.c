#include "workloads/grids/sparse.h"

#include "workloads/data.h"
#include "workloads/recipe.h"

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

/* How many entries of that level have a block under them. */
static uint64_t entries_in_use(const struct ks_sparse *grid, uint64_t level)
{
    return ks_divide_up(grid->blocks, UINT64_C(1) << ks_sparse_reach(grid, level));
}

struct ks_sparse ks_sparse_of(struct ks_shape shape, uint64_t leaf, uint64_t levels,
                              uint64_t fanout)
{
    struct ks_sparse grid = {.shape = shape, .leaf = leaf, .levels = levels, .fanout = fanout};

    grid.leaf_cells = 1;
    grid.blocks = 1;
    for (uint64_t axis = 0; axis < shape.rank; axis++) {
        grid.blocks_across = ks_divide_up(shape.extent[axis], leaf);
        grid.blocks = ks_times(grid.blocks, grid.blocks_across);
        grid.leaf_cells *= leaf;
    }
    grid.roots = entries_in_use(&grid, 0);
    return ks_sparse_holding(grid, grid.blocks);
}

struct ks_sparse ks_sparse_holding(struct ks_sparse grid, uint64_t leaves)
{
    grid.leaves = smaller(leaves, grid.blocks);
    grid.tables = 0;
    for (uint64_t level = 0; level + 1 < grid.levels; level++) {
        grid.tables = ks_plus(grid.tables, smaller(entries_in_use(&grid, level), grid.leaves));
    }
    return grid;
}

struct ks_sparse ks_sparse_thinned(struct ks_sparse grid, const struct ks_problem *problem)
{
    return ks_sparse_holding(grid,
                             ks_percent_of(grid.blocks, ks_problem_integer(problem, "active")));
}

uint64_t ks_sparse_entries(const struct ks_sparse *grid)
{
    return ks_plus(grid->roots, ks_times(grid->tables, grid->fanout));
}

struct ks_shape ks_sparse_pool(const struct ks_sparse *grid)
{
    return (struct ks_shape){grid->shape.rank + 1,
                             {grid->leaves, grid->leaf, grid->shape.rank == 2 ? grid->leaf : 0}};
}

struct ks_block ks_sparse_block(const struct ks_sparse *grid, uint64_t block)
{
    const uint64_t rows = grid->shape.rank == 2 ? grid->shape.extent[0] : 1;
    const uint64_t columns = grid->shape.extent[grid->shape.rank - 1];
    const uint64_t row = block / grid->blocks_across * grid->leaf;
    const uint64_t column = block % grid->blocks_across * grid->leaf;

    return (struct ks_block){row, column, smaller(grid->leaf, rows - row),
                             smaller(grid->leaf, columns - column)};
}

uint64_t ks_sparse_next(const struct ks_sparse *grid, const int64_t *table, uint64_t block)
{
    int64_t child = 0;

    for (uint64_t level = 0; level < grid->levels && block < grid->blocks;) {
        const uint64_t reach = ks_sparse_reach(grid, level);
        const uint64_t node = block >> reach;

        child = table[(uint64_t)child + (level > 0 ? node & (grid->fanout - 1) : node)];
        level++;

        /* Nothing is active under this entry: start again from the root, just past it. */
        if (child == KS_INACTIVE) {
            block = (node + 1) << reach;
            child = 0;
            level = 0;
        }
    }
    return smaller(block, grid->blocks);
}

/* The entry that names the leaf of `block`. Tables that are missing on the way are taken. */
static int64_t *entry_for(const struct ks_sparse *grid, int64_t *table, uint64_t block,
                          int64_t *last_table)
{
    int64_t *entry = &table[block >> ks_sparse_reach(grid, 0)];

    for (uint64_t level = 1; level < grid->levels; level++) {
        const uint64_t digit = (block >> ks_sparse_reach(grid, level)) & (grid->fanout - 1);

        if (*entry == KS_INACTIVE) {
            *last_table += 1;
            *entry = (int64_t)(grid->roots + (uint64_t)*last_table * grid->fanout);
        }
        entry = &table[(uint64_t)*entry + digit];
    }
    return entry;
}

static void deactivate(int64_t *entries, uint64_t count)
{
    for (uint64_t index = 0; index < count; index++) {
        entries[index] = KS_INACTIVE;
    }
}

void ks_sparse_empty(const struct ks_sparse *grid, int64_t *table)
{
    deactivate(table, ks_sparse_entries(grid) + KS_COUNTERS);
}

uint64_t ks_sparse_activate(const struct ks_sparse *grid, int64_t *table, uint64_t block)
{
    int64_t *counters = table + ks_sparse_entries(grid);
    int64_t *entry = entry_for(grid, table, block, &counters[KS_LAST_TABLE]);

    if (*entry == KS_INACTIVE) {
        *entry = ++counters[KS_LAST_LEAF];
    }
    return (uint64_t)*entry;
}

static void clear_beyond_grid(const struct ks_sparse *grid, enum ks_dtype dtype, uint64_t block,
                              uint64_t leaf, void *pool)
{
    const struct ks_block inside = ks_sparse_block(grid, block);

    if (inside.rows * inside.columns == grid->leaf_cells) {
        return;
    }
    for (uint64_t cell = 0; cell < grid->leaf_cells; cell++) {
        if (cell / grid->leaf >= inside.rows || cell % grid->leaf >= inside.columns) {
            ks_store_whole(dtype, pool, leaf * grid->leaf_cells + cell, 0);
        }
    }
}

void ks_sparse_seed(const struct ks_problem *problem, const struct ks_sparse *grid, int64_t *table,
                    void *pool)
{
    struct ks_selection active = {ks_stream(problem, "active"), grid->blocks, grid->leaves};
    int64_t last_table = KS_INACTIVE;

    /* Leaves lie in the order of their blocks, as activation would leave them, but from a seeded
     * start: a kernel cannot do without the table even when all are active. */
    uint64_t leaf = ks_draw_up_to(ks_stream(problem, "start"), grid->blocks, grid->leaves - 1);

    deactivate(table, ks_sparse_entries(grid));
    for (uint64_t block = 0; active.wanted > 0; block++) {
        if (ks_select_next(&active)) {
            *entry_for(grid, table, block, &last_table) = (int64_t)leaf;
            clear_beyond_grid(grid, problem->dtype, block, leaf, pool);
            leaf = leaf + 1 < grid->leaves ? leaf + 1 : 0;
        }
    }
}
