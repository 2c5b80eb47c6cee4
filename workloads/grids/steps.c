#include "workloads/grids/steps.h"

static struct ks_shape shape_of_blocks(uint64_t rank, uint64_t blocks, uint64_t leaf)
{
    struct ks_shape shape = ks_shape_of(rank, blocks);

    for (uint64_t axis = 0; axis < rank; axis++) {
        shape.extent[axis] *= leaf;
    }
    return shape;
}

struct ks_shape ks_sparse_shape_for_size(const struct ks_workload *workload,
                                         const struct ks_problem *problem, uint64_t leaf,
                                         uint64_t bytes)
{
    const uint64_t leaf_cells = workload->rank == 2 ? leaf * leaf : leaf;
    struct ks_problem tried = *problem;
    struct ks_recipe recipe;
    uint64_t blocks = 0;

    if (bytes < ks_element_bytes(problem)) {
        return ks_line(0);
    }

    for (uint64_t bit = (UINT64_C(1) << 62) / leaf_cells; bit > 0; bit /= 2) {
        tried.shape = shape_of_blocks(workload->rank, blocks + bit, leaf);
        tried.elements = ks_shape_elements(&tried.shape);
        ks_recipe_plan(&recipe, &tried);
        blocks += ks_recipe_bytes(&recipe) <= bytes ? bit : 0;
    }
    return shape_of_blocks(workload->rank, blocks > 0 ? blocks : 1, leaf);
}

size_t ks_recipe_list(struct ks_recipe *recipe, const char *name, enum ks_role role,
                      uint64_t capacity)
{
    return ks_recipe_array(recipe, name, role, KS_I64,
                           (struct ks_shape){2, {ks_plus(capacity, 1), 2}});
}

size_t ks_recipe_lists(struct ks_recipe *recipe, const struct ks_sparse *grid)
{
    const uint64_t parents = grid->levels > 1 ? ks_divide_up(grid->blocks, grid->fanout) : 0;
    const size_t list = ks_recipe_list(recipe, "list", KS_SCRATCH, grid->leaves);

    ks_recipe_list(recipe, "parents", KS_SCRATCH, parents < grid->leaves ? parents : grid->leaves);
    return list;
}

static size_t judged(struct ks_recipe *recipe, size_t array)
{
    recipe->arrays[array].is_judged = true;
    return array;
}

size_t ks_recipe_judged_table(struct ks_recipe *recipe, const char *name, enum ks_role role,
                              const struct ks_sparse *grid)
{
    const struct ks_shape shape = ks_line(ks_plus(ks_sparse_entries(grid), KS_COUNTERS));

    recipe->host_bytes = ks_plus(recipe->host_bytes, grid->leaves);
    return judged(recipe, ks_recipe_array(recipe, name, role, KS_I64, shape));
}

size_t ks_recipe_judged_pool(struct ks_recipe *recipe, const char *name, enum ks_dtype dtype,
                             const struct ks_sparse *grid)
{
    return judged(recipe, ks_recipe_array(recipe, name, KS_OUT, dtype, ks_sparse_pool(grid)));
}

struct ks_step *ks_recipe_grid_step(struct ks_recipe *recipe, const char *kernel,
                                    enum ks_dtype dtype, const struct ks_sparse *grid)
{
    const struct ks_problem whole = {.dtype = dtype, .shape = grid->shape};
    struct ks_step *step = ks_recipe_step(recipe, kernel, &whole);

    ks_step_integer(step, "leaf", (int64_t)grid->leaf);
    ks_step_integer(step, "levels", (int64_t)grid->levels);
    ks_step_integer(step, "fanout", (int64_t)grid->fanout);
    return step;
}

static struct ks_step *level_step(struct ks_recipe *recipe, const char *kernel,
                                  const struct ks_sparse *grid, uint64_t level)
{
    struct ks_step *step = ks_recipe_grid_step(recipe, kernel, KS_I64, grid);

    ks_step_integer(step, "level", (int64_t)level);
    return step;
}

void ks_recipe_generate_list(struct ks_recipe *recipe, const struct ks_sparse *grid, size_t table,
                             size_t list)
{
    for (uint64_t level = 0; level < grid->levels; level++) {
        /* The two lists take turns, so that the last level lands in the first. */
        const size_t turn = (grid->levels - 1 - level) % 2;
        struct ks_step *step = level_step(recipe, "grid_list", grid, level);

        KS_ON(step, list + turn, table);
        if (level > 0) {
            ks_step_array(step, list + 1 - turn);
        }
    }
}

void ks_recipe_activate_level(struct ks_recipe *recipe, const struct ks_sparse *grid, size_t table,
                              uint64_t level, size_t list, uint64_t shift)
{
    struct ks_step *mark = KS_ON(level_step(recipe, "grid_mark", grid, level), list, table);
    struct ks_step *allocate = KS_ON(level_step(recipe, "grid_allocate", grid, level), table);

    ks_step_integer(mark, "shift", (int64_t)shift);
    ks_step_integer(allocate, "leaves", (int64_t)grid->leaves);
}

void ks_recipe_activate(struct ks_recipe *recipe, const struct ks_sparse *grid, size_t table,
                        size_t list, uint64_t shift)
{
    for (uint64_t level = 0; level < grid->levels; level++) {
        ks_recipe_activate_level(recipe, grid, table, level, list,
                                 shift + ks_sparse_reach(grid, level));
    }
}
