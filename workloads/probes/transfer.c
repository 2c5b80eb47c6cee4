/* transfer: y = x, where one of them is in the host's memory. It has no kernel. */
#include "workloads/data.h"
#include "workloads/machine.h"
#include "workloads/recipe.h"

enum { X, Y };

static const struct ks_parameter_info parameters[] = {
    {.name = "direction",
     .words = "to_device from_device",
     .default_value = "to_device",
     .help = "by the backend's write, or its read"},
    {.name = "memory",
     .words = "pageable pinned",
     .default_value = "pageable",
     .help = "of the host: from malloc, or locked by the backend"},
};

const struct ks_card_line ks_to_device_line = {
    .title = "to device", .key = "memory", .only = {"direction", "to_device"}};
const struct ks_card_line ks_from_device_line = {
    .title = "from device", .key = "memory", .only = {"direction", "from_device"}};

/* Both sides hold the same bytes, which count once. */
static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line(bytes / ks_element_bytes(problem));
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const size_t on_host = ks_problem_has(problem, "direction", "to_device") ? X : Y;

    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    recipe->arrays[on_host].place =
        ks_problem_has(problem, "memory", "pinned") ? KS_IN_PINNED_MEMORY : KS_IN_PAGEABLE_MEMORY;
    recipe->is_transfer = true;
    recipe->is_awaited = true;
    recipe->bytes_moved = ks_array_bytes(&recipe->arrays[X]);
    recipe->is_unlike_copy = true;
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    ks_seed_keys(problem, &recipe->arrays[X], data[X]);
    return true;
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    (void)problem;
    ks_copy_in_parts(data[Y], data[X], ks_array_bytes(&recipe->arrays[X]));
    return true;
}

const struct ks_workload ks_transfer = {
    .name = "transfer",
    .summary = "y = x, from the host's memory to the device or back",
    .dtypes = KS_COMMON_DTYPES,
    .rank = 1,
    .default_extent = {"size", "64MiB"},
    .checked_shapes = "1, 1025, 1000003",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
};
