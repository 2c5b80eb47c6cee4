/* fill2d: one constant written to a 2D grid, in each memory layout and loop order. */
#include "workloads/data.h"
#include "workloads/grids/steps.h"

enum { FILL_VALUE = 2 };

/* The sparse layout's arrays. The others have y first. */
enum { TABLE, POOL, WRITTEN };

static const struct ks_parameter_info parameters[] = {
    {.name = "layout",
     .words = "flat blocked sparse",
     .default_value = "flat",
     .help = "row-major; square blocks; blocks behind a table"},
    {.name = "block",
     .words = "8 16",
     .default_value = "8",
     .help = "the side of a block",
     .needs = {"layout", "blocked|sparse"}},
    {.name = "order",
     .words = "storage rows columns blocks list",
     .default_value = "storage",
     .help = "of the loop; blocks and list need blocks"},
};

static bool has_layout(const struct ks_problem *problem, const char *layout)
{
    return ks_problem_has(problem, "layout", layout);
}

static bool has_order(const struct ks_problem *problem, const char *order)
{
    return ks_problem_has(problem, "order", order);
}

static const char *undefined(const struct ks_problem *problem)
{
    const bool needs_blocks = has_order(problem, "blocks") || has_order(problem, "list");

    return needs_blocks && has_layout(problem, "flat")
               ? "order = blocks and list take layout = blocked or sparse"
               : NULL;
}

/* The flat layout is the blocked one with blocks of one cell. */
static struct ks_sparse grid_of(const struct ks_problem *problem)
{
    const uint64_t side = has_layout(problem, "flat") ? 1 : ks_problem_integer(problem, "block");

    return ks_sparse_of(problem->shape, side, 1, 1);
}

/* Only y counts toward the size, so that a size gives the same shape in every layout and order. */
static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_shape_of(2, bytes / ks_element_bytes(problem));
}

static void plan_loop(const struct ks_problem *problem, struct ks_recipe *recipe,
                      const struct ks_sparse *grid, size_t y, size_t table)
{
    if (has_order(problem, "storage")) {
        ks_recipe_fill(recipe, y, FILL_VALUE);
        return;
    }

    /* The array after y that tells the kernel where blocks are, if it needs one. */
    size_t guide = table;

    if (has_order(problem, "list")) {
        guide = ks_recipe_list(recipe, "list", KS_SCRATCH, grid->leaves);
        ks_recipe_generate_list(recipe, grid, table, guide);
    }

    struct ks_step *step = KS_ON(ks_recipe_step(recipe, "fill2d", problem), y);

    if (has_layout(problem, "sparse") || has_order(problem, "list")) {
        ks_step_array(step, guide);
    }
    ks_step_integer(step, "value", FILL_VALUE);
    ks_step_integer(step, "leaf", (int64_t)grid->leaf);
    ks_step_text(step, "layout", ks_problem_text(problem, "layout"));
    ks_step_text(step, "order", ks_problem_text(problem, "order"));
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_sparse grid = grid_of(problem);
    size_t table = TABLE;
    size_t y = POOL;

    if (has_layout(problem, "sparse")) {
        ks_recipe_judged_table(recipe, "table", KS_INOUT, &grid);
        ks_recipe_judged_pool(recipe, "y", problem->dtype, &grid);
        ks_recipe_list(recipe, "written", KS_IN, grid.blocks);
        ks_recipe_activate(recipe, &grid, TABLE, WRITTEN, 0);
    } else {
        y = ks_recipe_array(recipe, "y", KS_OUT, problem->dtype,
                            has_layout(problem, "flat") ? problem->shape : ks_sparse_pool(&grid));
    }

    /* The list of a dense grid's blocks is generated from a table in which block b has leaf b. */
    if (has_layout(problem, "blocked") && has_order(problem, "list")) {
        table = ks_recipe_array(recipe, "table", KS_IN, KS_I64, ks_line(grid.blocks));
    }

    plan_loop(problem, recipe, &grid, y, table);
    recipe->bytes_moved = ks_times(problem->elements, ks_element_bytes(problem));
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    const struct ks_sparse grid = grid_of(problem);

    (void)recipe;
    if (has_layout(problem, "sparse")) {
        ks_sparse_empty(&grid, data[TABLE]);
        for (uint64_t block = 0; block < grid.blocks; block++) {
            ks_list_append(data[WRITTEN], block);
        }
    } else if (has_order(problem, "list")) {
        for (uint64_t block = 0; block < grid.blocks; block++) {
            ks_store_whole(KS_I64, data[1], block, block);
        }
    }
    return true;
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const struct ks_sparse grid = grid_of(problem);
    const bool is_sparse = has_layout(problem, "sparse");
    const size_t y = is_sparse ? POOL : 0;

    for (uint64_t block = 0; is_sparse && block < grid.blocks; block++) {
        ks_sparse_activate(&grid, data[TABLE], block);
    }
    ks_add_to_each(problem->dtype, recipe->arrays[y].count, NULL, FILL_VALUE, data[y]);
    return true;
}

/* The cells of a block that lie beyond the grid. */
static bool is_unspecified(const struct ks_problem *problem, void *const *data, size_t array,
                           uint64_t element)
{
    const struct ks_sparse grid = grid_of(problem);
    const struct ks_block inside = ks_sparse_block(&grid, element / grid.leaf_cells);
    const uint64_t cell = element % grid.leaf_cells;

    (void)data;
    (void)array;
    return cell / grid.leaf >= inside.rows || cell % grid.leaf >= inside.columns;
}

static bool judge(const struct ks_problem *problem, const struct ks_recipe *recipe,
                  void *const *expected, void *const *got, struct ks_message *message)
{
    const struct ks_sparse grid = grid_of(problem);

    return ks_sparse_judge(&grid, recipe, TABLE, 1, expected, got, message);
}

const struct ks_workload ks_fill2d = {
    .name = "fill2d",
    .summary = "y[i,j] = 2, in each layout and loop order",
    .dtypes = KS_COMMON_DTYPES,
    .rank = 2,
    .default_extent = {"shape", "4096x4096"},
    .checked_shapes = "1x1, 1x67, 67x1, 17x33, 32x64, 261x515",
    KS_PARAMETERS(parameters),
    .undefined = undefined,
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
    .is_unspecified = is_unspecified,
    .judge = judge,
};
