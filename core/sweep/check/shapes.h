/* The awkward shapes at which a kernel file's configuration is checked. */
#ifndef KS_CHECK_SHAPES_H
#define KS_CHECK_SHAPES_H

#include "core/util/arena.h"
#include "workloads/workload.h"

struct ks_shapes {
    struct ks_arena *arena;
    struct ks_problem problem; /* at the file's own shape, in the backend's language */
    struct ks_recipe *recipe;  /* of the shape that was last planned */
    uint64_t least_elements;   /* and bytes, of the smallest shape that the file takes */
    uint64_t least_bytes;

    struct ks_shape *items; /* small ones, each once, with the most telling first */
    size_t count;
    uint64_t *tiles; /* the sizes of its groups, and its tunables' values */
    size_t tile_count;
};

/* ks_shapes_start leaves both lists empty. */
void ks_shapes_start(struct ks_shapes *shapes, struct ks_arena *arena, struct ks_problem problem);
void ks_shapes_choose(struct ks_shapes *shapes);

struct ks_problem ks_problem_at(const struct ks_shapes *shapes, struct ks_shape shape);
bool ks_is_same_shape(const struct ks_shape *shape, const struct ks_shape *other);

/* Whether the file's conditions hold and its expressions can be worked out. If so, the recipe is
 * that shape's. The second also asks that the shape be small. */
bool ks_shape_is_taken(const struct ks_shapes *shapes, struct ks_shape shape);
bool ks_shape_is_quick(const struct ks_shapes *shapes, struct ks_shape shape);

/* The shape nearest to `wanted` at which the conditions hold. */
struct ks_shape ks_nearest_shape(const struct ks_shapes *shapes, struct ks_shape wanted);

/* A small shape of powers of two, which most code takes. */
struct ks_shape ks_round_shape(const struct ks_shapes *shapes);

/* Of all the recipe's launches together. */
uint64_t ks_count_work_items(const struct ks_recipe *recipe);

#endif
