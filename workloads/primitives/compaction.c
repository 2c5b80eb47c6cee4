/* copy_if, unique and reduce_by_key: each produces `count` elements, and leaves the rest open. */
#include "workloads/primitives/ladder.h"

/* The outputs are as long as the inputs, since a kernel cannot know the count beforehand. */
static void finish_plan(const struct ks_problem *problem, struct ks_recipe *recipe,
                        const char *kernel)
{
    ks_recipe_array(recipe, "count", KS_OUT, KS_I64, ks_line(1));
    ks_recipe_plain_step(recipe, kernel, problem, "");
}

static bool finish_reference(struct ks_recipe *recipe, void *const *data, uint64_t count)
{
    const size_t last = recipe->array_count - 1;

    ks_store_whole(KS_I64, data[last], 0, count);
    recipe->bytes_moved = 0;
    for (size_t index = 0; index <= last; index++) {
        struct ks_array *array = &recipe->arrays[index];

        array->compared = array->role == KS_OUT && index < last ? count : array->count;
        recipe->bytes_moved += array->compared * ks_dtype_describe(array->dtype).bytes;
    }
    return true;
}

static struct ks_shape size_copy_if(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line_for(problem, bytes, 200, 100);
}

static void plan_copy_if(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "flags", KS_IN, KS_I64, problem->shape);
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    finish_plan(problem, recipe, "copy_if");
}

static bool seed_copy_if(const struct ks_problem *problem, const struct ks_recipe *recipe,
                         void *const *data)
{
    struct ks_picker picker = ks_picker_of(problem, problem->elements, ks_share(problem));
    const uint64_t stream = ks_stream(problem, "flags");
    uint64_t *flags = data[1];

    /* A set flag has one bit at a random place, so that a kernel has to look at the whole flag. */
    ks_seed_keys(problem, &recipe->arrays[0], data[0]);
    for (uint64_t index = 0; index < problem->elements; index++) {
        flags[index] = (uint64_t)ks_pick_next(&picker) << ks_draw_up_to(stream, index, 63);
    }
    return true;
}

static bool copy_if(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const uint64_t bytes = ks_element_bytes(problem);
    const char *x = data[0];
    const int64_t *flags = data[1];
    char *y = data[2];
    uint64_t count = 0;

    for (uint64_t index = 0; index < problem->elements; index++) {
        if (flags[index] != 0) {
            memcpy(y + count++ * bytes, x + index * bytes, bytes);
        }
    }
    return finish_reference(recipe, data, count);
}

const struct ks_workload ks_copy_if = {
    .name = "copy_if",
    .summary = "the k elements whose flag is set, in order",
    KS_PRIMITIVE,
    KS_PARAMETERS(ks_share_parameters),
    .shape_for_size = size_copy_if,
    .plan = plan_copy_if,
    .seed = seed_copy_if,
    .reference = copy_if,
};

static void plan_unique(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    finish_plan(problem, recipe, "unique");
}

/* The first array: sorted, with k distinct values. */
static bool seed_runs(const struct ks_problem *problem, const struct ks_recipe *recipe,
                      void *const *data)
{
    const struct ks_ladder ladder =
        ks_ladder_of(problem, recipe->arrays[0].dtype, ks_share(problem));

    ks_ladder_fill(&ladder, problem, ladder.rungs, 0, 1, data[0]);
    return true;
}

static bool unique(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const uint64_t bytes = ks_element_bytes(problem);
    const char *x = data[0];
    char *y = data[1];
    uint64_t count = 0;

    for (uint64_t index = 0; index < problem->elements; index++, x += bytes) {
        if (index == 0 || memcmp(x, x - bytes, bytes) != 0) {
            memcpy(y + count++ * bytes, x, bytes);
        }
    }
    return finish_reference(recipe, data, count);
}

const struct ks_workload ks_unique = {
    .name = "unique",
    .summary = "the first of each of k runs of equal elements",
    KS_PRIMITIVE,
    KS_PARAMETERS(ks_share_parameters),
    .shape_for_size = ks_in_and_out_for_size,
    .plan = plan_unique,
    .seed = seed_runs,
    .reference = unique,
};

static void plan_reduce_by_key(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_add_pairs(problem, recipe);
    finish_plan(problem, recipe, "reduce_by_key");
    ks_recipe_flops(recipe, problem, problem->elements);
}

static bool seed_reduce_by_key(const struct ks_problem *problem, const struct ks_recipe *recipe,
                               void *const *data)
{
    ks_seed_addends(problem, &recipe->arrays[VALUES], data[VALUES]);
    return seed_runs(problem, recipe, data);
}

static bool reduce_by_key(const struct ks_problem *problem, struct ks_recipe *recipe,
                          void *const *data)
{
    const struct ks_dtype_info type = ks_dtype_describe(problem->dtype);
    const int64_t *keys = data[KEYS];
    int64_t *out_keys = data[OUT_KEYS];
    uint64_t count = 0;

    for (uint64_t index = 0; index < problem->elements; index++) {
        if (index == 0 || keys[index] != keys[index - 1]) {
            out_keys[count++] = keys[index];
        }
        for (uint64_t lane = 0; lane < type.lanes; lane++) {
            ks_add_addend(type.scalar, data[OUT_VALUES], (count - 1) * type.lanes + lane,
                          data[VALUES], index * type.lanes + lane);
        }
    }
    return finish_reference(recipe, data, count);
}

const struct ks_workload ks_reduce_by_key = {
    .name = "reduce_by_key",
    .summary = "a sum for each of k runs of equal keys",
    KS_PRIMITIVE,
    KS_PARAMETERS(ks_share_parameters),
    .shape_for_size = ks_pairs_for_size,
    .plan = plan_reduce_by_key,
    .seed = seed_reduce_by_key,
    .reference = reduce_by_key,
};
