/* Sparse grids in a recipe: their arrays, and the launches that list and activate blocks. */
#ifndef KS_WORKLOADS_GRIDS_STEPS_H
#define KS_WORKLOADS_GRIDS_STEPS_H

#include "workloads/fusion/schedule.h"
#include "workloads/grids/sparse.h"

/* A list of nodes, as ksweep/backend.h defines it. */
struct ks_list {
    int64_t count;
    int64_t unused;
    struct {
        int64_t number;
        int64_t place;
    } items[];
};

/* For an input that names the blocks which a loop writes. */
static inline void ks_list_append(struct ks_list *list, uint64_t block)
{
    list->items[list->count++].number = (int64_t)block;
}

/* A `shape_for_size`: the largest grid of whole blocks of side `leaf` whose recipe fits in `bytes`,
 * and at least one block. */
struct ks_shape ks_sparse_shape_for_size(const struct ks_workload *workload,
                                         const struct ks_problem *problem, uint64_t leaf,
                                         uint64_t bytes);

/* ---- Arrays -------------------------------------------------------------------------------- */

size_t ks_recipe_list(struct ks_recipe *recipe, const char *name, enum ks_role role,
                      uint64_t capacity);

/* The two scratch lists that ks_recipe_generate_list needs: `list`, and `parents` right after it. */
size_t ks_recipe_lists(struct ks_recipe *recipe, const struct ks_sparse *grid);

/* The table of a grid that the run activates, and a pool under it; ks_sparse_judge compares them. */
size_t ks_recipe_judged_table(struct ks_recipe *recipe, const char *name, enum ks_role role,
                              const struct ks_sparse *grid);
size_t ks_recipe_judged_pool(struct ks_recipe *recipe, const char *name, enum ks_dtype dtype,
                             const struct ks_sparse *grid);

/* ---- Steps --------------------------------------------------------------------------------- */

/* One launch of `kernel`, with the grid's shape and parameters and as yet no arrays. */
struct ks_step *ks_recipe_grid_step(struct ks_recipe *recipe, const char *kernel,
                                    enum ks_dtype dtype, const struct ks_sparse *grid);

/* A launch for each level. It leaves the active blocks in `list`, and the tables that hold them in
 * the array after it. */
void ks_recipe_generate_list(struct ks_recipe *recipe, const struct ks_sparse *grid, size_t table,
                             size_t list);

/* Two launches, which activate node m >> shift of that level for each number m in `list`. */
void ks_recipe_activate_level(struct ks_recipe *recipe, const struct ks_sparse *grid, size_t table,
                              uint64_t level, size_t list, uint64_t shift);

/* Two launches for each level, which activate block m >> shift for each number m in `list`. */
void ks_recipe_activate(struct ks_recipe *recipe, const struct ks_sparse *grid, size_t table,
                        size_t list, uint64_t shift);

#endif
