/* sparse_stencil_reduce: a 1D sparse grid is loaded, passed through a stencil and summed, twice. */
#include "workloads/data.h"
#include "workloads/grids/steps.h"

extern const struct ks_workload ks_sparse_stencil_reduce;

enum { TABLE, A, B, SOURCE, TOTAL, WRITTEN, LIST };
enum { LEAF = 1024, ROUNDS = 2 };

/* Each value counts six times in the total, so f32 takes smaller addends than elsewhere. */
enum { LARGEST_F32 = 3 };

static const struct ks_parameter_info parameters[] = {{KS_SCHEDULE_OPTION}};

/* The first active block. All blocks but the first and the last are active; of one or two blocks,
 * only the first is. */
static uint64_t first_block(const struct ks_sparse *grid)
{
    return grid->blocks > 2 ? 1 : 0;
}

static struct ks_sparse grid_of(const struct ks_problem *problem)
{
    const struct ks_sparse full = ks_sparse_of(problem->shape, LEAF, 1, 1);

    return ks_sparse_holding(full, full.blocks > 2 ? full.blocks - 2 : 1);
}

static uint64_t active_cells(const struct ks_problem *problem, const struct ks_sparse *grid)
{
    return problem->elements < LEAF ? problem->elements : grid->leaves * LEAF;
}

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_sparse_shape_for_size(&ks_sparse_stencil_reduce, problem, LEAF, bytes);
}

static void plan_eager(struct ks_recipe *recipe, enum ks_dtype dtype, const struct ks_sparse *grid)
{
    ks_recipe_list(recipe, "list", KS_SCRATCH, grid->leaves);
    for (int round = 0; round < ROUNDS; round++) {
        ks_recipe_activate(recipe, grid, TABLE, WRITTEN, 0);
        KS_ON(ks_recipe_grid_step(recipe, "grid_load", dtype, grid), WRITTEN, TABLE, SOURCE, A);
        ks_recipe_generate_list(recipe, grid, TABLE, LIST);
        KS_ON(ks_recipe_grid_step(recipe, "grid_stencil", dtype, grid), LIST, TABLE, A, B);
        ks_recipe_generate_list(recipe, grid, TABLE, LIST);
        KS_ON(ks_recipe_grid_step(recipe, "grid_sum", dtype, grid), LIST, B, TOTAL);
    }
}

static void plan_fused(struct ks_recipe *recipe, enum ks_dtype dtype, const struct ks_sparse *grid)
{
    ks_recipe_activate(recipe, grid, TABLE, WRITTEN, 0);

    struct ks_step *step = ks_recipe_grid_step(recipe, "grid_load_stencil_sum", dtype, grid);

    ks_step_integer(KS_ON(step, WRITTEN, TABLE, SOURCE, A, B, TOTAL), "times", ROUNDS);
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_sparse grid = grid_of(problem);
    const uint64_t passes = ks_is_fused(problem) ? 3 : ROUNDS * (2 + 2 + 1);

    ks_recipe_judged_table(recipe, "table", KS_INOUT, &grid);
    ks_recipe_judged_pool(recipe, "a", problem->dtype, &grid);
    ks_recipe_judged_pool(recipe, "b", problem->dtype, &grid);
    ks_recipe_array(recipe, "src", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "total", KS_OUT, problem->dtype, ks_line(1));
    ks_recipe_list(recipe, "written", KS_IN, grid.leaves);

    ks_recipe_fill(recipe, TOTAL, 0);
    (ks_is_fused(problem) ? plan_fused : plan_eager)(recipe, problem->dtype, &grid);
    recipe->bytes_moved =
        ks_times(active_cells(problem, &grid), passes * ks_element_bytes(problem));
    ks_recipe_flops(recipe, problem,
                    ks_times(active_cells(problem, &grid), ks_is_fused(problem) ? 3 : 3 * ROUNDS));
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    const struct ks_sparse grid = grid_of(problem);
    const uint64_t stream = ks_stream(problem, "src");

    ks_sparse_empty(&grid, data[TABLE]);
    for (uint64_t leaf = 0; leaf < grid.leaves; leaf++) {
        ks_list_append(data[WRITTEN], first_block(&grid) + leaf);
    }

    if (problem->dtype != KS_F32) {
        ks_seed_addends(problem, &recipe->arrays[SOURCE], data[SOURCE]);
        return true;
    }
    for (uint64_t index = 0; index < problem->elements; index++) {
        const uint64_t draw = ks_draw_up_to(stream, index, 2 * LARGEST_F32 - 1);

        ks_store_whole(KS_F32, data[SOURCE], index, draw - LARGEST_F32 + (draw >= LARGEST_F32));
    }
    return true;
}

/* a[index], which is 0 in an inactive block and beyond either end. */
static uint64_t read_a(const struct ks_problem *problem, const struct ks_sparse *grid,
                       void *const *data, uint64_t index)
{
    const int64_t leaf = ks_sparse_find(grid, data[TABLE], index / LEAF);

    if (leaf == KS_INACTIVE) {
        return 0;
    }
    return ks_load_whole(problem->dtype, data[A], (uint64_t)leaf * LEAF + index % LEAF);
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const struct ks_sparse grid = grid_of(problem);
    const enum ks_dtype type = problem->dtype;
    const uint64_t first = first_block(&grid) * LEAF;
    const uint64_t end = first + active_cells(problem, &grid);
    uint64_t sum = 0;

    (void)recipe;
    for (uint64_t index = first; index < end; index++) {
        const uint64_t leaf = ks_sparse_activate(&grid, data[TABLE], index / LEAF);

        ks_store_whole(type, data[A], leaf * LEAF + index % LEAF,
                       ks_load_whole(type, data[SOURCE], index));
    }

    for (uint64_t index = first; index < end; index++) {
        const uint64_t leaf = (uint64_t)ks_sparse_find(&grid, data[TABLE], index / LEAF);
        const uint64_t b = read_a(problem, &grid, data, index - 1) +
                           read_a(problem, &grid, data, index) +
                           read_a(problem, &grid, data, index + 1);

        ks_store_whole(type, data[B], leaf * LEAF + index % LEAF, b);
        sum += b;
    }

    /* Each round writes the same a and b. */
    ks_store_whole(type, data[TOTAL], 0, ROUNDS * sum);
    return true;
}

static bool judge(const struct ks_problem *problem, const struct ks_recipe *recipe,
                  void *const *expected, void *const *got, struct ks_message *message)
{
    const struct ks_sparse grid = grid_of(problem);

    return ks_sparse_judge(&grid, recipe, TABLE, 2, expected, got, message);
}

const struct ks_workload ks_sparse_stencil_reduce = {
    .name = "sparse_stencil_reduce",
    .summary = "load a sparse grid, apply a three-point stencil and sum it, twice",
    .dtypes = "f32 f64",
    .rank = 1,
    .default_extent = {"elements", "2^20"},
    .checked_shapes = "1, 7, 1023, 1025, 2049, 5000, 300007",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
    .judge = judge,
};
