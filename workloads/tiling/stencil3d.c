/* stencil3d: a seven-point stencil in three dimensions, for comparing ways to cut up its loops. */
#include "workloads/data.h"
#include "workloads/recipe.h"

enum { B, A };
enum { HALO = 2 };

/* ---- The tiles of a search ----------------------------------------------------------------- */

enum { CPU_SHORTEST_EDGE = 8, GPU_SHORTEST_EDGE = 2, GPU_LONGEST_EDGE = 32, GPU_CELL_LIMIT = 1024 };

static bool is_left(const struct ks_problem *problem)
{
    return ks_problem_has(problem, "layout", "left");
}

static struct ks_shape reversed(struct ks_shape shape)
{
    return (struct ks_shape){3, {shape.extent[2], shape.extent[1], shape.extent[0]}};
}

/* Tiles of fewer than `limit` cells that grow longer from one end to the other, both ways round. */
static size_t list_graded_tiles(uint64_t shortest, uint64_t longest, uint64_t limit,
                                struct ks_shape *tiles)
{
    size_t count = 0;

    for (uint64_t last = longest; last >= shortest; last /= 2) {
        for (uint64_t middle = shortest; middle < last; middle *= 2) {
            const struct ks_shape tile = {3, {shortest, middle, last}};

            if (ks_shape_elements(&tile) < limit) {
                tiles[count++] = tile;
                tiles[count++] = reversed(tile);
            }
        }
    }
    return count;
}

/* Tiles that leave the contiguous axis whole. */
static size_t list_whole_row_tiles(const struct ks_problem *problem, uint64_t side,
                                   struct ks_shape *tiles)
{
    const uint64_t longest = is_left(problem) ? side : side - 1;
    size_t count = 0;

    for (uint64_t slow = CPU_SHORTEST_EDGE; slow <= longest; slow *= 2) {
        for (uint64_t middle = CPU_SHORTEST_EDGE; middle <= longest; middle *= 2) {
            const struct ks_shape tile = {3, {slow, middle, 0}};

            tiles[count++] = is_left(problem) ? reversed(tile) : tile;
        }
    }
    return count;
}

/* The shortest side of a shape is at most 2^21, which gives some 700 tiles. */
static size_t search(const struct ks_problem *problem, enum ks_device_kind kind,
                     struct ks_shape tiles[KS_MAX_TILES])
{
    if (kind != KS_DEVICE_CPU) {
        return list_graded_tiles(GPU_SHORTEST_EDGE, GPU_LONGEST_EDGE, GPU_CELL_LIMIT, tiles);
    }

    uint64_t side = UINT64_MAX;

    for (int axis = 0; axis < 3; axis++) {
        side = problem->shape.extent[axis] < side ? problem->shape.extent[axis] : side;
    }

    const size_t graded = list_graded_tiles(CPU_SHORTEST_EDGE, side, UINT64_MAX, tiles);

    return graded + list_whole_row_tiles(problem, side, tiles + graded);
}

/* ---- The workload -------------------------------------------------------------------------- */

static const struct ks_parameter_info parameters[] = {
    {.name = "layout",
     .words = "right left",
     .default_value = "right",
     .help = "k or i is contiguous"},
    {.name = "policy",
     .words = "auto tiled collapse2 collapse3",
     .default_value = "auto",
     .keeps_answer = true,
     .help = "the backend's best, tiles, or two or three loops flattened"},
    {.name = "tile",
     .words = "auto search",
     .default_value = "auto",
     .keeps_answer = true,
     .help = "along i, j and k; 0 is the whole extent",
     .needs = {"policy", "tiled"},
     .tile_rank = 3,
     .search = search,
     .checked = "auto, 3x5x19, 2x3x0, 0x4x1, 2x0x3"},
};

static struct ks_shape with_halo(struct ks_shape shape)
{
    for (int axis = 0; axis < 3; axis++) {
        shape.extent[axis] = ks_plus(shape.extent[axis], HALO);
    }
    return shape;
}

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    const uint64_t cells = bytes / ks_element_bytes(problem);

    for (uint64_t side = ks_shape_of(3, cells / 2).extent[0]; side > 0; side--) {
        const struct ks_shape inner = {3, {side, side, side}};
        const struct ks_shape outer = with_halo(inner);

        if (ks_shape_elements(&inner) + ks_shape_elements(&outer) <= cells) {
            return inner;
        }
    }
    return ks_line(0);
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_shape stored = is_left(problem) ? reversed(problem->shape) : problem->shape;

    ks_recipe_array(recipe, "b", KS_IN, problem->dtype, with_halo(stored));
    ks_recipe_array(recipe, "a", KS_OUT, problem->dtype, stored);
    ks_recipe_plain_step(recipe, "stencil3d", problem, "layout policy tile");
    recipe->bytes_moved = ks_recipe_bytes(recipe);
    ks_recipe_flops(recipe, problem, ks_times(7, problem->elements));
}

/* The stencil treats its three axes alike, so it can be applied in the order of memory. */
static void apply_to_rows(struct ks_part part)
{
    const struct ks_recipe *recipe = part.context;
    const enum ks_dtype type = part.problem->dtype;
    const uint64_t *inner = recipe->arrays[A].shape.extent;
    const uint64_t *outer = recipe->arrays[B].shape.extent;
    const uint64_t strides[] = {outer[1] * outer[2], outer[2], 1};

    for (uint64_t row = part.begin; row < part.end; row++) {
        const uint64_t start = row / inner[1] * strides[0] + row % inner[1] * strides[1];

        for (uint64_t column = 0; column < inner[2]; column++) {
            const uint64_t corner = start + column;
            double sum = ks_load_real(type, part.data[B], corner);

            for (int axis = 0; axis < 3; axis++) {
                sum += ks_load_real(type, part.data[B], corner + strides[axis]);
                sum += ks_load_real(type, part.data[B], corner + 2 * strides[axis]);
            }
            ks_store_real(type, part.data[A], row * inner[2] + column, 0.25 * sum);
        }
    }
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const uint64_t *inner = recipe->arrays[A].shape.extent;

    ks_in_parts(
        (struct ks_part){0, inner[0] * inner[1], ks_part_step(inner[2]), problem, data, recipe},
        apply_to_rows);
    return true;
}

const struct ks_workload ks_stencil3d = {
    .name = "stencil3d",
    .summary = "seven-point stencil in 3D, tiled or with flattened loops",
    .dtypes = "f64 f32",
    .rank = 3,
    .default_extent = {"shape", "128x128x128"},
    .checked_shapes = "1x1x1, 1x2x61, 61x2x1, 7x5x9, 8x8x8, 16x3x48, 18x9x34, 59x131x63",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = ks_seed_all_addends,
    .reference = reference,
};
