/* launch: a kernel on the whole team or device that only counts itself. */
#include "workloads/data.h"
#include "workloads/machine.h"
#include "workloads/recipe.h"

static const struct ks_parameter_info parameters[] = {
    {.name = "wait",
     .words = "each last",
     .default_value = "each",
     .help = "for each launch before the next is made, or for the last of a batch"},
};

static const char *caption(const char *wait)
{
    return strcmp(wait, "each") == 0 ? "waiting for each" : "waiting for the last";
}

const struct ks_card_line ks_launch_line = {.title = "launch", .key = "wait", .caption = caption};

static struct ks_shape one_element(const struct ks_problem *problem, uint64_t bytes)
{
    (void)problem;
    (void)bytes;
    return ks_line(1);
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "count", KS_INOUT, KS_I64, ks_line(1));
    ks_recipe_plain_step(recipe, "launch", problem, "");
    recipe->is_awaited = ks_problem_has(problem, "wait", "each");
    recipe->delays = 1;
    recipe->bytes_moved = 2 * sizeof(int64_t);
    recipe->is_unlike_copy = true;
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    uint64_t *count = data[0];

    (void)problem;
    (void)recipe;
    ++*count;
    return true;
}

const struct ks_workload ks_launch = {
    .name = "launch",
    .summary = "an empty kernel on the whole team or device; the cost of a launch",
    .dtypes = "i64",
    .rank = 1,
    .default_extent = {"elements", "1"},
    .checked_shapes = "1",
    KS_PARAMETERS(parameters),
    .shape_for_size = one_element,
    .plan = plan,
    .seed = ks_seed_all_addends,
    .reference = reference,
};
