/* stencil2d: a four-point stencil on a dense or block-sparse grid, gathered or scattered. */
#include "workloads/data.h"
#include "workloads/grids/sparse.h"
#include "workloads/recipe.h"
#include "workloads/streaming/streaming.h"

enum { X, Y, TABLE };
enum { BLOCK = 8, LEAF_CELLS = BLOCK * BLOCK, NOWHERE = -1 };

static const int64_t offsets[][2] = {{0, 0}, {0, -1}, {0, 1}, {1, 0}};

static const struct ks_parameter_info parameters[] = {
    {.name = "mode",
     .words = "gather scatter",
     .default_value = "gather",
     .help = "read the neighbours, or add to them"},
    {.name = "layout",
     .words = "dense sparse",
     .default_value = "dense",
     .help = "sparse: a table of 8x8 blocks"},
    {KS_ACTIVE_OPTION, .needs = {"layout", "sparse"}, .checked = "100, 40"},
    {.name = "block_local",
     .words = "no yes",
     .default_value = "no",
     .keeps_answer = true,
     .help = "stage each tile in local memory"},
    {KS_CONTAINER_OPTION},
};

static bool is_sparse(const struct ks_problem *problem)
{
    return ks_problem_has(problem, "layout", "sparse");
}

static bool is_scatter(const struct ks_problem *problem)
{
    return ks_problem_has(problem, "mode", "scatter");
}

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    const uint64_t cell_bytes = 2 * ks_element_bytes(problem);

    if (!is_sparse(problem) || bytes < cell_bytes) {
        return ks_shape_of(2, bytes / cell_bytes);
    }

    const uint64_t bytes_per_hundred =
        100 * sizeof(int64_t) + ks_problem_integer(problem, "active") * LEAF_CELLS * cell_bytes;
    const uint64_t blocks = (uint64_t)((unsigned __int128)bytes * 100 / bytes_per_hundred);
    const struct ks_shape table = ks_shape_of(2, blocks > 0 ? blocks : 1);

    return (struct ks_shape){2, {table.extent[0] * BLOCK, table.extent[1] * BLOCK}};
}

static struct ks_sparse sparse_grid_of(const struct ks_problem *problem)
{
    return ks_sparse_thinned(ks_sparse_of(problem->shape, BLOCK, 1, 1), problem);
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_sparse sparse = sparse_grid_of(problem);
    const struct ks_shape table = {2, {sparse.blocks / sparse.blocks_across, sparse.blocks_across}};
    const struct ks_shape stored = is_sparse(problem) ? ks_sparse_pool(&sparse) : problem->shape;

    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, stored);
    ks_recipe_array(recipe, "y", is_scatter(problem) ? KS_INOUT : KS_OUT, problem->dtype, stored);
    if (is_sparse(problem)) {
        ks_recipe_array(recipe, "table", KS_IN, KS_I64, table);
    }
    ks_recipe_plain_step(recipe, "stencil2d", problem, "mode layout block_local container");
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    const struct ks_sparse sparse = sparse_grid_of(problem);

    ks_seed_all_addends(problem, recipe, data);
    if (is_sparse(problem)) {
        ks_sparse_seed(problem, &sparse, data[TABLE], data[X]);
    }
    return true;
}

struct grid {
    int64_t rows;
    int64_t columns;
    struct ks_sparse sparse;
    const int64_t *table; /* NULL if dense */
    bool scatters;
    uint64_t parity; /* of the bands in hand */
};

/* Where a cell is stored, or NOWHERE. */
static inline int64_t locate(const struct grid *grid, int64_t row, int64_t column)
{
    if (row >= grid->rows || column < 0 || column >= grid->columns) {
        return NOWHERE;
    }
    if (grid->table == NULL) {
        return row * grid->columns + column;
    }

    const uint64_t block = row / BLOCK * grid->sparse.blocks_across + column / BLOCK;
    const int64_t leaf = ks_sparse_find(&grid->sparse, grid->table, block);

    return leaf == KS_INACTIVE ? NOWHERE : leaf * LEAF_CELLS + row % BLOCK * BLOCK + column % BLOCK;
}

/* How many cells, from this one on, are stored next to each other or are all nowhere. */
static inline int64_t stretch_from(const struct grid *grid, int64_t column)
{
    const int64_t to_edge = grid->columns - column;
    const int64_t to_block = BLOCK - column % BLOCK;

    if (column < 0 || to_edge <= 0) {
        return 1;
    }
    return grid->table != NULL && to_block < to_edge ? to_block : to_edge;
}

static inline void add_cells(enum ks_dtype type, void *y, int64_t to, const void *x, int64_t from,
                             int64_t count)
{
    for (int64_t cell = 0; cell < count; cell++) {
        ks_add_addend(type, y, to + cell, x, from + cell);
    }
}

/* Applies the stencil, one offset at a time, to `count` cells of a row that are stored next to each
 * other. A gather too adds to y, which starts at zero. */
static inline void apply(const struct grid *grid, enum ks_dtype type, int64_t row, int64_t first,
                         int64_t count, void *const *data)
{
    const int64_t start = locate(grid, row, first);

#pragma GCC unroll 4
    for (size_t point = 0; point < sizeof offsets / sizeof *offsets; point++) {
        for (int64_t done = 0, length = 0; done < count; done += length) {
            const int64_t column = first + done + offsets[point][1];
            const int64_t here = start + done;
            const int64_t there = locate(grid, row + offsets[point][0], column);

            length = stretch_from(grid, column);
            length = length < count - done ? length : count - done;
            if (there != NOWHERE) {
                add_cells(type, data[Y], grid->scatters ? there : here, data[X],
                          grid->scatters ? here : there, length);
            }
        }
    }
}

static inline void apply_within(enum ks_dtype type, const struct grid *grid, struct ks_block area,
                                void *const *data)
{
    for (uint64_t row = area.row; row < area.row + area.rows; row++) {
        apply(grid, type, (int64_t)row, (int64_t)area.column, (int64_t)area.columns, data);
    }
}

/* A band is a row of blocks. A scatter also adds to the next band, so only every other band is
 * worked on at one time. */
static inline void apply_as(enum ks_dtype type, struct ks_part part)
{
    const struct grid grid = *(const struct grid *)part.context;
    const uint64_t across = grid.sparse.blocks_across;
    void *const data[] = {[X] = part.data[X], [Y] = part.data[Y]};

    for (uint64_t band = 2 * part.begin + grid.parity; band < 2 * part.end; band += 2) {
        if (grid.table == NULL) {
            struct ks_block whole = ks_sparse_block(&grid.sparse, band * across);

            whole.columns = (uint64_t)grid.columns;
            apply_within(type, &grid, whole, data);
        }
        for (uint64_t block = band * across; grid.table != NULL && block < (band + 1) * across;
             block++) {
            if (grid.table[block] != KS_INACTIVE) {
                apply_within(type, &grid, ks_sparse_block(&grid.sparse, block), data);
            }
        }
    }
}

__attribute__((flatten)) static void apply_to_bands(struct ks_part part)
{
    KS_FOR_SCALAR(part.problem->dtype, apply_as, part);
}

static uint64_t active_cells(const struct ks_sparse *sparse, const int64_t *table)
{
    uint64_t cells = 0;

    for (uint64_t block = ks_sparse_next(sparse, table, 0); block < sparse->blocks;
         block = ks_sparse_next(sparse, table, block + 1)) {
        const struct ks_block inside = ks_sparse_block(sparse, block);

        cells += inside.rows * inside.columns;
    }
    return cells;
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    struct grid grid = {
        .rows = (int64_t)problem->shape.extent[0],
        .columns = (int64_t)problem->shape.extent[1],
        .sparse = sparse_grid_of(problem),
        .table = is_sparse(problem) ? data[TABLE] : NULL,
        .scatters = is_scatter(problem),
    };
    const uint64_t bands = grid.sparse.blocks / grid.sparse.blocks_across;
    const uint64_t cells =
        grid.table != NULL ? active_cells(&grid.sparse, grid.table) : problem->elements;

    for (; grid.parity < 2; grid.parity++) {
        ks_in_parts((struct ks_part){.end = (bands + 1 - grid.parity) / 2,
                                     .step = ks_part_step(grid.sparse.blocks_across * LEAF_CELLS),
                                     .problem = problem,
                                     .data = data,
                                     .context = &grid},
                    apply_to_bands);
    }
    recipe->bytes_moved = cells * ks_element_bytes(problem) * (grid.scatters ? 3 : 2);
    ks_recipe_flops(recipe, problem, cells * (grid.scatters ? 4 : 3));
    return true;
}

/* Addends are never 0, so a 0 in x marks a cell beyond the grid. */
static bool is_unspecified(const struct ks_problem *problem, void *const *data, size_t array,
                           uint64_t element)
{
    return array == Y && ks_load_whole(problem->dtype, data[X], element) == 0;
}

const struct ks_workload ks_stencil2d = {
    .name = "stencil2d",
    .summary = "four-point stencil on a dense or sparse grid",
    .dtypes = KS_COMMON_DTYPES,
    .rank = 2,
    KS_STREAMING_EXTENT,
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
    .is_unspecified = is_unspecified,
};
