/* sparse_saxpy: two fields on a quarter of a 2D grid's blocks are added to each other in turn. */
#include "workloads/data.h"
#include "workloads/grids/steps.h"

extern const struct ks_workload ks_sparse_saxpy;

enum { TABLE, A, B, WRITTEN, LIST };
enum { LEAF = 32, RAMP_PERIOD = 4096 };

/* A block is active where its row and column add up to a multiple of this. */
enum { DIAGONALS = 4 };

/* to += halves / 2 * from. The largest value, 33.5 times a ramp's, is exact in f32. */
static const struct {
    size_t from;
    size_t to;
    int64_t halves;
} updates[] = {{A, B, 4}, {B, A, 3}, {B, A, 3}, {A, B, 3}, {A, B, 3}, {A, B, 3}};

enum { UPDATES = sizeof updates / sizeof *updates };

static const struct ks_parameter_info parameters[] = {{KS_SCHEDULE_OPTION}};

/* How many numbers below `count` leave that remainder. */
static uint64_t with_remainder(uint64_t count, uint64_t remainder)
{
    return count / DIAGONALS + (remainder < count % DIAGONALS);
}

static uint64_t first_active_column(uint64_t block_row)
{
    return (DIAGONALS - block_row % DIAGONALS) % DIAGONALS;
}

static struct ks_sparse grid_of(const struct ks_problem *problem)
{
    const struct ks_sparse full = ks_sparse_of(problem->shape, LEAF, 1, 1);
    uint64_t leaves = 0;

    for (uint64_t row = 0; row < DIAGONALS; row++) {
        leaves += with_remainder(full.blocks / full.blocks_across, row) *
                  with_remainder(full.blocks_across, first_active_column(row));
    }
    return ks_sparse_holding(full, leaves);
}

static uint64_t traffic(const struct ks_problem *problem, uint64_t cells)
{
    const uint64_t passes = ks_is_fused(problem) ? 2 : 2 + 3 * UPDATES;

    return ks_times(cells, passes * ks_element_bytes(problem));
}

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_sparse_shape_for_size(&ks_sparse_saxpy, problem, LEAF, bytes);
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_sparse grid = grid_of(problem);
    const char *first_loop = ks_is_fused(problem) ? "grid_ramp_axpys" : "grid_ramp";

    ks_recipe_judged_table(recipe, "table", KS_INOUT, &grid);
    ks_recipe_judged_pool(recipe, "a", problem->dtype, &grid);
    ks_recipe_judged_pool(recipe, "b", problem->dtype, &grid);
    ks_recipe_list(recipe, "written", KS_IN, grid.leaves);
    recipe->bytes_moved = traffic(problem, recipe->arrays[A].count);

    ks_recipe_activate(recipe, &grid, TABLE, WRITTEN, 0);
    KS_ON(ks_recipe_grid_step(recipe, first_loop, problem->dtype, &grid), WRITTEN, TABLE, A, B);
    if (ks_is_fused(problem)) {
        return;
    }

    ks_recipe_list(recipe, "list", KS_SCRATCH, grid.leaves);
    for (size_t index = 0; index < UPDATES; index++) {
        ks_recipe_generate_list(recipe, &grid, TABLE, LIST);

        struct ks_step *step = ks_recipe_grid_step(recipe, "grid_axpy", problem->dtype, &grid);

        KS_ON(step, LIST, updates[index].from, updates[index].to);
        ks_step_integer(step, "halves", updates[index].halves);
    }
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    const struct ks_sparse grid = grid_of(problem);

    (void)recipe;
    ks_sparse_empty(&grid, data[TABLE]);
    for (uint64_t row = 0; row < grid.blocks / grid.blocks_across; row++) {
        for (uint64_t column = first_active_column(row); column < grid.blocks_across;
             column += DIAGONALS) {
            ks_list_append(data[WRITTEN], row * grid.blocks_across + column);
        }
    }
    return true;
}

static void compute_cell(enum ks_dtype type, void *const *data, uint64_t place, uint64_t ramp)
{
    double field[] = {[A] = (double)(ramp % RAMP_PERIOD), [B] = 0};

    for (size_t index = 0; index < UPDATES; index++) {
        field[updates[index].to] += (double)updates[index].halves / 2 * field[updates[index].from];
    }
    ks_store_real(type, data[A], place, field[A]);
    ks_store_real(type, data[B], place, field[B]);
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const struct ks_sparse grid = grid_of(problem);
    const struct ks_list *written = data[WRITTEN];
    uint64_t cells = 0;

    for (int64_t item = 0; item < written->count; item++) {
        const uint64_t block = (uint64_t)written->items[item].number;
        const uint64_t leaf = ks_sparse_activate(&grid, data[TABLE], block);
        const struct ks_block inside = ks_sparse_block(&grid, block);

        for (uint64_t row = 0; row < inside.rows; row++) {
            for (uint64_t column = 0; column < inside.columns; column++) {
                compute_cell(problem->dtype, data, (leaf * LEAF + row) * LEAF + column,
                             inside.row + row + inside.column + column);
            }
        }
        cells += inside.rows * inside.columns;
    }
    recipe->bytes_moved = traffic(problem, cells);
    ks_recipe_flops(recipe, problem, cells * 6 * 2);
    return true;
}

static bool judge(const struct ks_problem *problem, const struct ks_recipe *recipe,
                  void *const *expected, void *const *got, struct ks_message *message)
{
    const struct ks_sparse grid = grid_of(problem);

    return ks_sparse_judge(&grid, recipe, TABLE, 2, expected, got, message);
}

const struct ks_workload ks_sparse_saxpy = {
    .name = "sparse_saxpy",
    .summary = "six saxpys between two fields of a sparse grid",
    .dtypes = "f32 f64",
    .rank = 2,
    .default_extent = {"shape", "2048x2048"},
    .checked_shapes = "1x2, 33x31, 1x300, 300x1, 97x131, 3x4201, 521x1031",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
    .judge = judge,
};
