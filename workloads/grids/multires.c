/* multires: a sparse grid is sampled down into three coarser ones, which each run builds anew. */
#include "workloads/data.h"
#include "workloads/grids/steps.h"

extern const struct ks_workload ks_multires;

enum { GRIDS = 4, LEAF = 16, LEVELS = 2, FANOUT = 16 };

/* Each grid has a table and then a pool; the lists come last. */
#define TABLE(grid) (2 * (size_t)(grid))
#define POOL(grid)  (TABLE(grid) + 1)
enum { LIST = 2 * GRIDS, PARENTS };

static const struct ks_parameter_info parameters[] = {
    {KS_SCHEDULE_OPTION},
    {KS_ACTIVE_OPTION, .checked = "100, 40, 1"},
};

/* A coarse grid has room for as many leaves as the finest, since they may lie far apart. */
static void describe_grids(const struct ks_problem *problem, struct ks_sparse grids[GRIDS])
{
    grids[0] = ks_sparse_thinned(ks_sparse_of(problem->shape, LEAF, LEVELS, FANOUT), problem);
    for (size_t index = 1; index < GRIDS; index++) {
        const struct ks_shape half = ks_line(ks_divide_up(grids[index - 1].shape.extent[0], 2));

        grids[index] = ks_sparse_holding(ks_sparse_of(half, LEAF, LEVELS, FANOUT), grids[0].leaves);
    }
}

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_sparse_shape_for_size(&ks_multires, problem, LEAF, bytes);
}

static void plan_eager(struct ks_recipe *recipe, enum ks_dtype dtype, const struct ks_sparse *grids)
{
    for (size_t coarse = 1; coarse < GRIDS; coarse++) {
        const size_t fine = coarse - 1;

        ks_recipe_fill(recipe, TABLE(coarse), KS_INACTIVE);
        ks_recipe_fill(recipe, POOL(coarse), 0);
        ks_recipe_generate_list(recipe, &grids[fine], TABLE(fine), LIST);
        ks_recipe_activate(recipe, &grids[coarse], TABLE(coarse), LIST, 1);
        KS_ON(ks_recipe_grid_step(recipe, "grid_halve", dtype, &grids[fine]), LIST, POOL(fine),
              TABLE(coarse), POOL(coarse));
    }
}

/* The finest grid's lists activate all the others, and one loop then writes whole leaves. */
static void plan_fused(struct ks_recipe *recipe, enum ks_dtype dtype, const struct ks_sparse *grids)
{
    ks_recipe_generate_list(recipe, &grids[0], TABLE(0), LIST);
    for (size_t coarse = 1; coarse < GRIDS; coarse++) {
        ks_recipe_fill(recipe, TABLE(coarse), KS_INACTIVE);
        ks_recipe_activate_level(recipe, &grids[coarse], TABLE(coarse), 0, PARENTS, coarse);
        ks_recipe_activate_level(recipe, &grids[coarse], TABLE(coarse), 1, LIST, coarse);
    }
    ks_recipe_generate_list(recipe, &grids[GRIDS - 1], TABLE(GRIDS - 1), LIST);

    KS_ON(ks_recipe_grid_step(recipe, "grid_halve_thrice", dtype, &grids[0]), LIST, TABLE(0),
          POOL(0), TABLE(1), POOL(1), TABLE(2), POOL(2), POOL(3));
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    static const char *const tables[GRIDS] = {"table0", "table1", "table2", "table3"};
    static const char *const pools[GRIDS] = {"x0", "x1", "x2", "x3"};
    struct ks_sparse grids[GRIDS];

    describe_grids(problem, grids);
    ks_recipe_array(recipe, tables[0], KS_IN, KS_I64, ks_line(ks_sparse_entries(&grids[0])));
    ks_recipe_array(recipe, pools[0], KS_IN, problem->dtype, ks_sparse_pool(&grids[0]));
    for (size_t coarse = 1; coarse < GRIDS; coarse++) {
        ks_recipe_judged_table(recipe, tables[coarse], KS_OUT, &grids[coarse]);
        ks_recipe_judged_pool(recipe, pools[coarse], problem->dtype, &grids[coarse]);
    }
    ks_recipe_lists(recipe, &grids[0]);

    (ks_is_fused(problem) ? plan_fused : plan_eager)(recipe, problem->dtype, grids);
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    struct ks_sparse grids[GRIDS];

    describe_grids(problem, grids);
    ks_seed_addends(problem, &recipe->arrays[POOL(0)], data[POOL(0)]);
    ks_sparse_seed(problem, &grids[0], data[TABLE(0)], data[POOL(0)]);
    return true;
}

static void halve(enum ks_dtype type, const struct ks_sparse *grids, size_t fine, void *const *data)
{
    const struct ks_sparse *grid = &grids[fine];
    const int64_t *table = data[TABLE(fine)];
    const size_t coarse = fine + 1;

    ks_sparse_empty(&grids[coarse], data[TABLE(coarse)]);
    for (uint64_t block = ks_sparse_next(grid, table, 0); block < grid->blocks;
         block = ks_sparse_next(grid, table, block + 1)) {
        const uint64_t from = (uint64_t)ks_sparse_find(grid, table, block) * LEAF;
        const uint64_t to = ks_sparse_activate(&grids[coarse], data[TABLE(coarse)], block / 2);

        for (uint64_t index = block * LEAF; index < (block + 1) * LEAF; index += 2) {
            ks_store_whole(type, data[POOL(coarse)], to * LEAF + index / 2 % LEAF,
                           ks_load_whole(type, data[POOL(fine)], from + index % LEAF));
        }
    }
}

static uint64_t active_cells(const struct ks_sparse *grid, const int64_t *table)
{
    uint64_t cells = 0;

    for (uint64_t block = ks_sparse_next(grid, table, 0); block < grid->blocks;
         block = ks_sparse_next(grid, table, block + 1)) {
        cells += ks_sparse_block(grid, block).columns;
    }
    return cells;
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    struct ks_sparse grids[GRIDS];
    uint64_t moved = 0;

    describe_grids(problem, grids);

    /* Fused, the samples are read from the finest grid alone, and no cell is cleared first. */
    uint64_t cells = active_cells(&grids[0], data[TABLE(0)]);

    for (size_t fine = 0; fine + 1 < GRIDS; fine++) {
        const uint64_t samples = ks_divide_up(cells, 2);

        halve(problem->dtype, grids, fine, data);
        cells = active_cells(&grids[fine + 1], data[TABLE(fine + 1)]);
        moved += cells + (!ks_is_fused(problem) ? 2 * samples : fine == 0 ? samples : 0);
    }
    recipe->bytes_moved = moved * ks_element_bytes(problem);
    return true;
}

static bool judge(const struct ks_problem *problem, const struct ks_recipe *recipe,
                  void *const *expected, void *const *got, struct ks_message *message)
{
    struct ks_sparse grids[GRIDS];

    describe_grids(problem, grids);
    for (size_t coarse = 1; coarse < GRIDS; coarse++) {
        if (!ks_sparse_judge(&grids[coarse], recipe, TABLE(coarse), 1, expected, got, message)) {
            return false;
        }
    }
    return true;
}

const struct ks_workload ks_multires = {
    .name = "multires",
    .summary = "sample a sparse grid down into three coarser ones",
    .dtypes = "f32 f64",
    .rank = 1,
    .default_extent = {"elements", "2^20"},
    .checked_shapes = "1, 17, 255, 257, 4099, 300007",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
    .judge = judge,
};
