/* fill, copy, scale and saxpy: one element out for each element in. */
#include "workloads/data.h"
#include "workloads/recipe.h"
#include "workloads/streaming/streaming.h"

enum { FILL_VALUE = 2, SCALE_ALPHA = -1, SAXPY_ALPHA = 17 };

static const struct ks_parameter_info parameters[] = {{KS_CONTAINER_OPTION}};

static struct ks_shape one_array(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line(bytes / ks_element_bytes(problem));
}

static struct ks_shape two_arrays(const struct ks_problem *problem, uint64_t bytes)
{
    return one_array(problem, bytes / 2);
}

static struct ks_shape three_arrays(const struct ks_problem *problem, uint64_t bytes)
{
    return one_array(problem, bytes / 3);
}

static void plan_fill(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    ks_step_integer(ks_recipe_plain_step(recipe, "fill", problem, "container"), "value",
                    FILL_VALUE);
    recipe->bytes_moved = ks_recipe_bytes(recipe);
}

static bool fill(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    (void)recipe;
    ks_add_to_each(problem->dtype, problem->elements, NULL, FILL_VALUE, data[0]);
    return true;
}

const struct ks_workload ks_fill = {
    .name = "fill",
    .summary = "y = 2",
    .dtypes = KS_COMMON_DTYPES,
    .rank = 1,
    KS_STREAMING_EXTENT,
    KS_PARAMETERS(parameters),
    .shape_for_size = one_array,
    .plan = plan_fill,
    .reference = fill,
};

static void plan_copy(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    ks_recipe_plain_step(recipe, "copy", problem, "container");
    recipe->bytes_moved = ks_recipe_bytes(recipe);
}

static bool seed_copy(const struct ks_problem *problem, const struct ks_recipe *recipe,
                      void *const *data)
{
    ks_seed_keys(problem, &recipe->arrays[0], data[0]);
    return true;
}

static bool copy(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    (void)problem;
    ks_copy_in_parts(data[1], data[0], ks_array_bytes(&recipe->arrays[0]));
    return true;
}

const struct ks_workload ks_copy = {
    .name = "copy",
    .summary = "y = x; the baseline of pct_of_copy",
    .dtypes = KS_ALL_DTYPES,
    .rank = 1,
    KS_STREAMING_EXTENT,
    KS_PARAMETERS(parameters),
    .shape_for_size = two_arrays,
    .plan = plan_copy,
    .seed = seed_copy,
    .reference = copy,
};

static void plan_scale(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_INOUT, problem->dtype, problem->shape);
    ks_step_integer(ks_recipe_plain_step(recipe, "scale", problem, "container"), "alpha",
                    SCALE_ALPHA);
    recipe->bytes_moved = ks_times(2, ks_recipe_bytes(recipe));
    ks_recipe_flops(recipe, problem, problem->elements);
}

static void scale_part(struct ks_part part)
{
    const enum ks_dtype type = part.problem->dtype;

    for (uint64_t index = part.begin; index < part.end; index++) {
        ks_store_whole(type, part.data[0], index,
                       SCALE_ALPHA * ks_load_whole(type, part.data[0], index));
    }
}

static bool scale(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    (void)recipe;
    return ks_each_element(problem, data, scale_part);
}

const struct ks_workload ks_scale = {
    .name = "scale",
    .summary = "x = alpha * x, in place",
    .dtypes = KS_COMMON_DTYPES,
    .rank = 1,
    KS_STREAMING_EXTENT,
    KS_PARAMETERS(parameters),
    .shape_for_size = one_array,
    .plan = plan_scale,
    .seed = ks_seed_all_addends,
    .reference = scale,
};

static void plan_saxpy(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "y", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "z", KS_OUT, problem->dtype, problem->shape);
    ks_step_integer(ks_recipe_plain_step(recipe, "saxpy", problem, "container"), "alpha",
                    SAXPY_ALPHA);
    recipe->bytes_moved = ks_recipe_bytes(recipe);
    ks_recipe_flops(recipe, problem, ks_times(2, problem->elements));
}

static void saxpy_part(struct ks_part part)
{
    const enum ks_dtype type = part.problem->dtype;

    for (uint64_t index = part.begin; index < part.end; index++) {
        const uint64_t x = ks_load_whole(type, part.data[0], index);
        const uint64_t y = ks_load_whole(type, part.data[1], index);

        ks_store_whole(type, part.data[2], index, SAXPY_ALPHA * x + y);
    }
}

static bool saxpy(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    (void)recipe;
    return ks_each_element(problem, data, saxpy_part);
}

const struct ks_workload ks_saxpy = {
    .name = "saxpy",
    .summary = "z = 17 x + y",
    .dtypes = KS_COMMON_DTYPES,
    .rank = 1,
    KS_STREAMING_EXTENT,
    KS_PARAMETERS(parameters),
    .shape_for_size = three_arrays,
    .plan = plan_saxpy,
    .seed = ks_seed_all_addends,
    .reference = saxpy,
};
