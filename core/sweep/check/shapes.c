#include "core/sweep/check/shapes.h"

#include <sys/param.h>

#include "workloads/recipe.h"

/* A case of this size takes a few hundredths of a second longer than the smallest. */
enum { QUICK_BYTES = 2 << 20, QUICK_ELEMENTS = 1 << 20 };

/* The work may grow much faster than the buffers, so no extent is beyond both this and the file's
 * own, unless a tile is. */
enum { MODEST_EXTENT = 4099 };

enum { LARGEST_TILE = 1 << 16, LARGEST_HALO = 8, FARTHEST_MOVE = 1 << 16 };

/* Vectors and tiles that only the source knows of. */
static const uint64_t usual_extents[] = {17,  15, 33,  31,   65,  63,   8,    4,     129,  127,
                                         257, 9,  255, 1025, 513, 1023, 4099, 16411, 65537};
static const uint64_t primes[KS_MAX_RANK + 1] = {7, 5, 3, 11, 13};

struct ks_problem ks_problem_at(const struct ks_shapes *shapes, struct ks_shape shape)
{
    struct ks_problem problem = shapes->problem;

    problem.shape = shape;
    problem.elements = ks_shape_elements(&shape);
    return problem;
}

bool ks_is_same_shape(const struct ks_shape *shape, const struct ks_shape *other)
{
    return memcmp(shape->extent, other->extent, shape->rank * sizeof *shape->extent) == 0;
}

/* ---- The shapes that a file takes ---------------------------------------------------------- */

static bool meets_conditions(const struct ks_shapes *shapes, struct ks_shape shape)
{
    const struct ks_problem problem = ks_problem_at(shapes, shape);

    return problem.elements > 0 && problem.elements <= INT64_MAX &&
           ks_problem_is_admitted(&problem);
}

static bool plan(const struct ks_shapes *shapes, struct ks_shape shape)
{
    const struct ks_problem problem = ks_problem_at(shapes, shape);

    ks_recipe_plan(shapes->recipe, &problem);
    return shapes->recipe->fault.text[0] == '\0';
}

bool ks_shape_is_taken(const struct ks_shapes *shapes, struct ks_shape shape)
{
    return meets_conditions(shapes, shape) && plan(shapes, shape);
}

bool ks_shape_is_quick(const struct ks_shapes *shapes, struct ks_shape shape)
{
    return ks_shape_elements(&shape) <= ks_plus(QUICK_ELEMENTS, shapes->least_elements) &&
           ks_shape_is_taken(shapes, shape) &&
           ks_recipe_bytes(shapes->recipe) <= ks_plus(QUICK_BYTES, shapes->least_bytes);
}

/* Gives the `axes`, a set of bits, the extent nearest to `wanted` at which the conditions hold. */
static void move(const struct ks_shapes *shapes, struct ks_shape *shape, unsigned axes,
                 uint64_t wanted)
{
    const uint64_t now = shape->extent[__builtin_ctz(axes)];
    const uint64_t farthest = MIN(FARTHEST_MOVE, MAX(now, wanted) - MIN(now, wanted));

    for (uint64_t step = 0; step <= 2 * farthest; step++) {
        const uint64_t distance = (step + 1) / 2;
        struct ks_shape tried = *shape;

        for (size_t axis = 0; axis < shape->rank; axis++) {
            if ((axes >> axis & 1) != 0) {
                tried.extent[axis] =
                    step % 2 == 1 ? wanted + distance : wanted - MIN(wanted, distance);
            }
        }
        if (meets_conditions(shapes, tried)) {
            *shape = tried;
            return;
        }
    }
}

/* The file's own shape meets the conditions, so this starts there. Axes that a condition ties
 * together can only move together. */
struct ks_shape ks_nearest_shape(const struct ks_shapes *shapes, struct ks_shape wanted)
{
    const struct ks_shape *own = &shapes->problem.shape;
    struct ks_shape shape = *own;

    for (int pass = 0; pass < 2 && !meets_conditions(shapes, wanted); pass++) {
        unsigned stuck = 0;

        for (size_t axis = 0; axis < shape.rank; axis++) {
            move(shapes, &shape, 1U << axis, wanted.extent[axis]);
            if (shape.extent[axis] == own->extent[axis] &&
                own->extent[axis] != wanted.extent[axis]) {
                stuck |= 1U << axis;
            }
        }
        if (__builtin_popcount(stuck) > 1) {
            move(shapes, &shape, stuck, wanted.extent[__builtin_ctz(stuck)]);
        }
    }
    return meets_conditions(shapes, wanted) ? wanted : shape;
}

void ks_shapes_start(struct ks_shapes *shapes, struct ks_arena *arena, struct ks_problem problem)
{
    *shapes = (struct ks_shapes){arena, problem, .recipe = KS_NEW(arena, struct ks_recipe, 1)};

    /* A buffer with a halo may be empty at the first few. */
    for (uint64_t side = 1; side <= LARGEST_HALO && shapes->least_bytes == 0; side++) {
        const struct ks_shape least = ks_nearest_shape(shapes, ks_cube(problem.shape.rank, side));

        if (!ks_is_same_shape(&least, &problem.shape) && ks_shape_is_taken(shapes, least)) {
            shapes->least_elements = ks_shape_elements(&least);
            shapes->least_bytes = ks_recipe_bytes(shapes->recipe);
        }
    }
}

struct ks_shape ks_round_shape(const struct ks_shapes *shapes)
{
    static const uint64_t sides[KS_MAX_RANK + 1] = {0, 256, 64, 32, 16};
    const uint64_t rank = shapes->problem.shape.rank;

    return ks_nearest_shape(shapes, ks_cube(rank, sides[rank]));
}

/* ---- Tiles --------------------------------------------------------------------------------- */

uint64_t ks_count_work_items(const struct ks_recipe *recipe)
{
    uint64_t count = 0;

    for (size_t index = 0; index < recipe->program.launch_count; index++) {
        const uint64_t *grid = recipe->program.launches[index].grid;

        count = ks_plus(count, ks_times(grid[0], ks_times(grid[1], grid[2])));
    }
    return count;
}

static uint64_t work_items_at(const struct ks_shapes *shapes, size_t axis, uint64_t extent)
{
    struct ks_shape shape = shapes->problem.shape;

    shape.extent[axis] = extent;
    return plan(shapes, shape) ? ks_count_work_items(shapes->recipe) : 0;
}

/* How much of an axis one work-group covers, or 0. */
static uint64_t span_of_group(const struct ks_shapes *shapes, size_t axis)
{
    const uint64_t least = work_items_at(shapes, axis, 1);
    uint64_t span = 0;

    for (uint64_t bit = LARGEST_TILE; bit > 0; bit /= 2) {
        span += work_items_at(shapes, axis, span + bit) == least ? bit : 0;
    }
    return span > 1 && span <= LARGEST_TILE ? span : 0;
}

static void add_tile(struct ks_shapes *shapes, uint64_t tile)
{
    for (size_t index = 0; index < shapes->tile_count; index++) {
        tile = shapes->tiles[index] == tile ? 0 : tile;
    }
    if (tile > 1 && tile <= LARGEST_TILE) {
        *KS_APPEND(shapes->arena, shapes->tiles, shapes->tile_count) = tile;
    }
}

static void find_tiles(struct ks_shapes *shapes)
{
    const struct ks_problem *problem = &shapes->problem;
    const struct ks_program *program = &shapes->recipe->program;

    plan(shapes, problem->shape);
    for (size_t index = 0; index < program->launch_count; index++) {
        for (size_t axis = 0; axis < 3; axis++) {
            add_tile(shapes, program->launches[index].group[axis]);
        }
    }
    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        add_tile(shapes, (uint64_t)problem->parameters[index].number);
    }
}

/* ---- The list ------------------------------------------------------------------------------ */

static void add(struct ks_shapes *shapes, struct ks_shape wanted)
{
    const struct ks_shape shape = ks_nearest_shape(shapes, wanted);
    bool is_new = !ks_is_same_shape(&shape, &shapes->problem.shape);

    for (size_t index = 0; index < shapes->count; index++) {
        is_new &= !ks_is_same_shape(&shape, &shapes->items[index]);
    }
    if (is_new && ks_shape_is_quick(shapes, shape)) {
        *KS_APPEND(shapes->arena, shapes->items, shapes->count) = shape;
    }
}

/* The other extents are small primes. */
static void add_on_each_axis(struct ks_shapes *shapes, uint64_t extent, uint64_t most)
{
    const struct ks_shape *own = &shapes->problem.shape;

    for (size_t axis = own->rank; axis-- > 0;) {
        struct ks_shape shape = {.rank = own->rank};

        memcpy(shape.extent, primes, own->rank * sizeof *primes);
        shape.extent[axis] = extent;
        if (extent <= MAX(own->extent[axis], most)) {
            add(shapes, shape);
        }
    }
}

/* The extents are `first`, and on from there by `step`. */
static void add_unequal(struct ks_shapes *shapes, uint64_t first, int64_t step)
{
    struct ks_shape shape = {.rank = shapes->problem.shape.rank};

    for (size_t axis = 0; axis < shape.rank; axis++) {
        shape.extent[axis] = (uint64_t)MAX(1, (int64_t)first + step * (int64_t)axis);
    }
    add(shapes, shape);
}

/* More than one group along each axis, and a part of another. */
static void add_telling(struct ks_shapes *shapes)
{
    static const uint64_t usual[KS_MAX_RANK + 1] = {0, 1031, 37, 19, 9};
    struct ks_shape shape = {.rank = shapes->problem.shape.rank};

    for (size_t axis = 0; axis < shape.rank; axis++) {
        const uint64_t span = span_of_group(shapes, axis);

        add_tile(shapes, span);
        shape.extent[axis] = 2 * axis + (span == 0         ? usual[shape.rank]
                                         : shape.rank == 1 ? 3 * span + 1
                                                           : MAX(span + 1, usual[shape.rank] / 2));
    }
    add(shapes, shape);
}

void ks_shapes_choose(struct ks_shapes *shapes)
{
    static const uint64_t long_sides[KS_MAX_RANK + 1] = {0, MODEST_EXTENT, 131, 41, 17};
    const uint64_t rank = shapes->problem.shape.rank;

    add_telling(shapes);
    find_tiles(shapes);
    add_unequal(shapes, 13, -2);
    add_unequal(shapes, 1, 0);
    add(shapes, ks_round_shape(shapes));
    add_unequal(shapes, long_sides[rank], -(int64_t)long_sides[rank] / 4);
    add_unequal(shapes, 2, 1);
    for (size_t index = 0; index < shapes->tile_count; index++) {
        add_on_each_axis(shapes, shapes->tiles[index] + 1, UINT64_MAX);
        add_on_each_axis(shapes, shapes->tiles[index] - 1, UINT64_MAX);
    }
    for (uint64_t extent = 1; extent <= 3; extent++) {
        add_on_each_axis(shapes, extent, MODEST_EXTENT);
    }
    add_unequal(shapes, 7, 0);
    for (size_t index = 0; index < shapes->tile_count; index++) {
        add_unequal(shapes, shapes->tiles[index], 0);
        add_unequal(shapes, 2 * shapes->tiles[index] + 1, 2);
    }
    for (size_t index = 0; index < sizeof usual_extents / sizeof *usual_extents; index++) {
        add_on_each_axis(shapes, usual_extents[index], MODEST_EXTENT);
    }
}
