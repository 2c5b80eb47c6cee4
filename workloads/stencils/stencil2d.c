/* stencil2d: a four-point stencil on a dense or block-sparse grid, gathered or scattered. */
#include "workloads/data.h"
#include "workloads/recipe.h"
#include "workloads/streaming/streaming.h"

enum { X, Y, TABLE };
enum { BLOCK = 8, LEAF_CELLS = BLOCK * BLOCK, NOWHERE = -1 };

static const int64_t offsets[][2] = {{0, 0}, {0, -1}, {0, 1}, {1, 0}};

static const struct ks_parameter_info parameters[] = {
    {.option = {"mode", "gather scatter", 0, 0, "gather", "read the neighbours, or add to them"}},
    {.option = {"layout", "dense sparse", 0, 0, "dense", "sparse: a table of 8x8 blocks"}},
    {.option = {"active", NULL, 1, 100, "100", "percent of the blocks"},
     .needs = "layout=sparse",
     .checked = "100, 40"},
    {.option = {"block_local", "no yes", 0, 0, "no", "stage each tile in local memory"}},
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

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const uint64_t *extent = problem->shape.extent;
    const struct ks_shape table = {
        2, {ks_divide_up(extent[0], BLOCK), ks_divide_up(extent[1], BLOCK)}};
    const uint64_t leaves =
        ks_percent_of(ks_shape_elements(&table), ks_problem_integer(problem, "active"));
    const struct ks_shape pool = {3, {leaves, BLOCK, BLOCK}};
    const struct ks_shape stored = is_sparse(problem) ? pool : problem->shape;

    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, stored);
    ks_recipe_array(recipe, "y", is_scatter(problem) ? KS_INOUT : KS_OUT, problem->dtype, stored);
    if (is_sparse(problem)) {
        ks_recipe_array(recipe, "table", KS_IN, KS_I64, table);
    }
    ks_recipe_plain_step(recipe, "stencil2d", problem, "mode layout block_local container");
}

struct grid {
    int64_t rows;
    int64_t columns;
    int64_t block_columns;
    const int64_t *table; /* NULL if dense */
};

static struct grid grid_of(const struct ks_problem *problem, void *const *data)
{
    return (struct grid){
        .rows = (int64_t)problem->shape.extent[0],
        .columns = (int64_t)problem->shape.extent[1],
        .block_columns = (int64_t)ks_divide_up(problem->shape.extent[1], BLOCK),
        .table = is_sparse(problem) ? data[TABLE] : NULL,
    };
}

/* Where a cell is stored, or NOWHERE. */
static inline int64_t locate(const struct grid *grid, int64_t row, int64_t column)
{
    if (row >= grid->rows || column < 0 || column >= grid->columns) {
        return NOWHERE;
    }
    if (grid->table == NULL) {
        return row * grid->columns + column;
    }

    const int64_t leaf = grid->table[row / BLOCK * grid->block_columns + column / BLOCK];

    return leaf == NOWHERE ? NOWHERE : leaf * LEAF_CELLS + row % BLOCK * BLOCK + column % BLOCK;
}

static void clear_beyond_grid(const struct ks_problem *problem, const struct grid *grid,
                              int64_t block, void *x)
{
    const int64_t rows = grid->rows - block / grid->block_columns * BLOCK;
    const int64_t columns = grid->columns - block % grid->block_columns * BLOCK;

    for (int64_t cell = 0; (rows < BLOCK || columns < BLOCK) && cell < LEAF_CELLS; cell++) {
        if (cell / BLOCK >= rows || cell % BLOCK >= columns) {
            ks_store_whole(problem->dtype, x, grid->table[block] * LEAF_CELLS + cell, 0);
        }
    }
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    ks_seed_all_addends(problem, recipe, data);
    if (!is_sparse(problem)) {
        return true;
    }

    const struct grid grid = grid_of(problem, data);
    const uint64_t blocks = recipe->arrays[TABLE].count;
    const uint64_t leaves = recipe->arrays[X].count / LEAF_CELLS;
    struct ks_selection active = {ks_stream(problem, "active"), blocks, leaves};
    int64_t *table = data[TABLE];

    /* Leaves lie in the order of their blocks, as activation would leave them, but from a seeded
     * start: a kernel cannot do without the table even when all are active. */
    uint64_t next = ks_draw_up_to(ks_stream(problem, "start"), blocks, leaves - 1);

    for (uint64_t block = 0; block < blocks; block++) {
        table[block] = NOWHERE;
        if (ks_select_next(&active)) {
            table[block] = (int64_t)next;
            next = next + 1 < leaves ? next + 1 : 0;
            clear_beyond_grid(problem, &grid, (int64_t)block, data[X]);
        }
    }
    return true;
}

/* Applies the stencil at one cell, and says whether that cell exists. */
static inline bool apply(const struct grid *grid, enum ks_dtype type, bool scatters, int64_t row,
                         int64_t column, void *const *data)
{
    const int64_t here = locate(grid, row, column);
    uint64_t sum = 0;

    if (here == NOWHERE) {
        return false;
    }
    for (size_t point = 0; point < sizeof offsets / sizeof *offsets; point++) {
        const int64_t there = locate(grid, row + offsets[point][0], column + offsets[point][1]);

        if (there != NOWHERE && scatters) {
            const uint64_t old = ks_load_whole(type, data[Y], there);

            ks_store_whole(type, data[Y], there, old + ks_load_whole(type, data[X], here));
        } else if (there != NOWHERE) {
            sum += ks_load_whole(type, data[X], there);
        }
    }
    if (!scatters) {
        ks_store_whole(type, data[Y], here, sum);
    }
    return true;
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const struct grid grid = grid_of(problem, data);
    const bool scatters = is_scatter(problem);
    uint64_t cells = 0;

    for (int64_t row = 0; row < grid.rows; row++) {
        for (int64_t column = 0; column < grid.columns;) {
            const bool exists = apply(&grid, problem->dtype, scatters, row, column, data);

            cells += exists;
            column += exists ? 1 : BLOCK;
        }
    }
    recipe->bytes_moved = cells * ks_element_bytes(problem) * (scatters ? 3 : 2);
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
    .dtypes = KS_THE_FOUR,
    .rank = 2,
    KS_STREAMING_EXTENT,
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
    .is_unspecified = is_unspecified,
};
