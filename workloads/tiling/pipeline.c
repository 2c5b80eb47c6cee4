/* pipeline: two or three image stages with no input, for comparing where the producers are kept. */
#include "workloads/data.h"
#include "workloads/recipe.h"

/* A backend may pad the rows of a stage by up to a cache line, and keeps a tile for each thread. */
enum { PADDING_CELLS = 16, MANY_THREADS = 256 };

static const struct ks_parameter_info parameters[] = {
    {.name = "stages",
     .minimum = 2,
     .maximum = 3,
     .default_value = "3",
     .help = "how many functions feed one another",
     .checked = "3, 2"},
    {.name = "schedule",
     .words = "tiled staged inline",
     .default_value = "tiled",
     .keeps_answer = true,
     .help = "producers are kept for each tile, stored whole, or not stored"},
    {.name = "tile",
     .words = "auto",
     .default_value = "auto",
     .keeps_answer = true,
     .help = "rows by columns of the output",
     .needs = {"schedule", "tiled"},
     .tile_rank = 2,
     .smallest_tile = 1,
     .checked = "auto, 3x5, 5x47"},
    {.name = "producer_tile",
     .words = "auto",
     .default_value = "auto",
     .keeps_answer = true,
     .help = "the pieces of a tile's producer",
     .needs = {"schedule", "tiled"},
     .tile_rank = 2,
     .smallest_tile = 1,
     .checked = "auto, 2x3, 8x23"},
};

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_shape_of(2, bytes / ks_element_bytes(problem));
}

static uint64_t stage_cells(uint64_t rows, uint64_t columns, uint64_t halo)
{
    return ks_times(ks_plus(rows, 2 * halo), ks_plus(columns, 2 * halo + PADDING_CELLS));
}

static uint64_t producer_cells(const struct ks_problem *problem)
{
    const uint64_t *extent = problem->shape.extent;
    const bool has_three = ks_problem_integer(problem, "stages") == 3;
    const uint64_t last = stage_cells(extent[0], extent[1], has_three);

    if (ks_problem_has(problem, "schedule", "staged")) {
        return ks_plus(last, has_three ? stage_cells(extent[0], extent[1], 2) : 0);
    }

    const char *tile = ks_problem_text(problem, "tile");
    const char *cross = strchr(tile, 'x');

    if (cross == NULL) {
        return 0;
    }

    const uint64_t one =
        stage_cells(strtoull(tile, NULL, 10), strtoull(cross + 1, NULL, 10), has_three);

    return one < last / MANY_THREADS ? one * MANY_THREADS : last;
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "out", KS_OUT, problem->dtype, problem->shape);
    ks_recipe_plain_step(recipe, "pipeline", problem, "stages schedule tile producer_tile");
    recipe->bytes_moved = ks_recipe_bytes(recipe);
    recipe->scratch_bytes = ks_times(producer_cells(problem), ks_element_bytes(problem));
}

/* The reference uses the closed form of all stages together. The backends compute them one by
 * one. */
static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const bool has_three = ks_problem_integer(problem, "stages") == 3;
    const uint64_t columns = problem->shape.extent[1];

    (void)recipe;
    for (uint64_t y = 0; y < problem->shape.extent[0]; y++) {
        for (uint64_t x = 0; x < columns; x++) {
            ks_store_whole(KS_I32, data[0], y * columns + x, has_three ? 6 * x + 5 * y : 2 * x + y);
        }
    }
    return true;
}

const struct ks_workload ks_pipeline = {
    .name = "pipeline",
    .summary = "producer-consumer image pipeline under three schedules",
    .dtypes = "i32",
    .rank = 2,
    .default_extent = {"shape", "1024x1024"},
    .checked_shapes = "1x1, 1x67, 67x1, 7x9, 8x8, 16x64, 17x34, 3x4099, 261x517",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .reference = reference,
};
