/* scan_inclusive and scan_exclusive: prefix sums. */
#include "workloads/primitives/primitives.h"

enum { X, Y };

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe, const char *kernel)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    ks_recipe_plain_step(recipe, kernel, problem, "");
    recipe->bytes_moved = ks_recipe_bytes(recipe);
    ks_recipe_flops(recipe, problem, problem->elements);
}

static void plan_inclusive(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    plan(problem, recipe, "scan_inclusive");
}

static void plan_exclusive(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    plan(problem, recipe, "scan_exclusive");
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const struct ks_dtype_info type = ks_dtype_describe(problem->dtype);
    const bool is_inclusive = strcmp(recipe->steps[0].kernel, "scan_inclusive") == 0;

    for (uint64_t lane = 0; lane < type.lanes; lane++) {
        uint64_t sum = 0;

        for (uint64_t index = lane; index < problem->elements * type.lanes; index += type.lanes) {
            const uint64_t before = sum;

            sum += ks_load_whole(type.scalar, data[X], index);
            ks_store_whole(type.scalar, data[Y], index, is_inclusive ? sum : before);
        }
    }
    return true;
}

const struct ks_workload ks_scan_inclusive = {
    .name = "scan_inclusive",
    .summary = "y[i] = x[0] + ... + x[i]",
    KS_PRIMITIVE,
    .shape_for_size = ks_in_and_out_for_size,
    .plan = plan_inclusive,
    .seed = ks_seed_all_addends,
    .reference = reference,
};

const struct ks_workload ks_scan_exclusive = {
    .name = "scan_exclusive",
    .summary = "y[i] = x[0] + ... + x[i-1], from 0",
    KS_PRIMITIVE,
    .shape_for_size = ks_in_and_out_for_size,
    .plan = plan_exclusive,
    .seed = ks_seed_all_addends,
    .reference = reference,
};
