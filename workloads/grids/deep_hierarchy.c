/* deep_hierarchy: a light loop over a grid with many levels, so that list generation dominates. */
#include "workloads/data.h"
#include "workloads/grids/steps.h"

extern const struct ks_workload ks_deep_hierarchy;

enum { X, TABLE, LIST };
enum { FANOUT = 4, SMALLEST_LEAF = 8, PASSES = 5 };

static const struct ks_parameter_info parameters[] = {
    {KS_SCHEDULE_OPTION},
    {.name = "levels",
     .minimum = 1,
     .maximum = 24,
     .default_value = "8",
     .help = "tables of fan-out 4 above the leaves",
     .checked = "1, 3, 8"},
    {KS_ACTIVE_OPTION, .checked = "100, 40, 1"},
};

/* The size of a leaf is the smallest power of two that leaves the root, like the other tables, at
 * most FANOUT entries. */
static struct ks_sparse grid_of(const struct ks_problem *problem)
{
    const uint64_t levels = ks_problem_integer(problem, "levels");
    const uint64_t most_blocks = UINT64_C(1) << (2 * levels);
    uint64_t leaf = SMALLEST_LEAF;

    while (leaf < ks_divide_up(problem->elements, most_blocks)) {
        leaf *= 2;
    }
    return ks_sparse_thinned(ks_sparse_of(problem->shape, leaf, levels, FANOUT), problem);
}

/* A pass reads every cell and writes every other one. */
static uint64_t traffic(const struct ks_problem *problem, uint64_t cells)
{
    const uint64_t passes = ks_is_fused(problem) ? 1 : PASSES;

    return ks_times(ks_plus(cells, ks_divide_up(cells, 2)), passes * ks_element_bytes(problem));
}

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_sparse_shape_for_size(&ks_deep_hierarchy, problem, SMALLEST_LEAF, bytes);
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_sparse grid = grid_of(problem);

    ks_recipe_array(recipe, "x", KS_INOUT, problem->dtype, ks_sparse_pool(&grid));
    ks_recipe_array(recipe, "table", KS_IN, KS_I64, ks_line(ks_sparse_entries(&grid)));
    ks_recipe_lists(recipe, &grid);
    recipe->loops = ks_is_fused(problem) ? 1 : PASSES;
    recipe->bytes_moved = traffic(problem, recipe->arrays[X].count);

    ks_recipe_generate_list(recipe, &grid, TABLE, LIST);

    struct ks_step *step = ks_recipe_grid_step(recipe, "grid_pairs", problem->dtype, &grid);

    ks_step_integer(KS_ON(step, LIST, X), "times", (int64_t)(PASSES / recipe->loops));
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    const struct ks_sparse grid = grid_of(problem);

    ks_seed_addends(problem, &recipe->arrays[X], data[X]);
    ks_sparse_seed(problem, &grid, data[TABLE], data[X]);
    return true;
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const struct ks_sparse grid = grid_of(problem);
    const enum ks_dtype type = problem->dtype;
    const int64_t *table = data[TABLE];
    uint64_t cells = 0;

    for (uint64_t block = ks_sparse_next(&grid, table, 0); block < grid.blocks;
         block = ks_sparse_next(&grid, table, block + 1)) {
        const uint64_t first = (uint64_t)ks_sparse_find(&grid, table, block) * grid.leaf;
        const uint64_t inside = ks_sparse_block(&grid, block).columns;

        /* No pass changes an odd cell. */
        for (uint64_t even = first; even + 1 < first + inside; even += 2) {
            const uint64_t gain = PASSES * ks_load_whole(type, data[X], even + 1);

            ks_store_whole(type, data[X], even, ks_load_whole(type, data[X], even) + gain);
        }
        cells += inside;
    }
    recipe->bytes_moved = traffic(problem, cells);
    ks_recipe_flops(recipe, problem, cells / 2 * PASSES);
    return true;
}

const struct ks_workload ks_deep_hierarchy = {
    .name = "deep_hierarchy",
    .summary = "x[i] += x[i+1] for even i, five times, under many levels of tables",
    .dtypes = "f32 f64",
    .rank = 1,
    .default_extent = {"elements", "2^19"},
    .checked_shapes = "2, 7, 31, 509, 300007",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
};
