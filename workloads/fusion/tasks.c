/* chain, increments, repeated_fill and autodiff: sequences of loops over dense arrays. */
#include "workloads/data.h"
#include "workloads/fusion/schedule.h"

#define INTEGERS_FIRST "i32 i64 f32 f64"
#define CHECKED_SHAPES "1, 7, 65, 1025, 100003"

/* An f32 addend stays exact under this many increments. */
enum { MOST_TIMES = 1000000 };

/* `chain` takes only the first of these. */
static const struct ks_parameter_info parameters[] = {
    {KS_SCHEDULE_OPTION},
    {.name = "times",
     .minimum = 1,
     .maximum = MOST_TIMES,
     .default_value = "10",
     .help = "how often one run repeats the steps",
     .checked = "1, 10"},
};

static uint64_t times_of(const struct ks_problem *problem)
{
    return ks_problem_integer(problem, "times");
}

/* The traffic of reading or writing a whole array `passes` times. */
static uint64_t traffic(const struct ks_problem *problem, uint64_t passes)
{
    return ks_times(problem->elements, passes * ks_element_bytes(problem));
}

static struct ks_shape one_array(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line(bytes / ks_element_bytes(problem));
}

static struct ks_shape three_arrays(const struct ks_problem *problem, uint64_t bytes)
{
    return one_array(problem, bytes / 3);
}

/* ---- chain --------------------------------------------------------------------------------- */

enum { X, Y, Z };
enum { FIRST_ADDEND = 1, SECOND_ADDEND = 4 };

static void plan_chain(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "z", KS_OUT, problem->dtype, problem->shape);
    recipe->bytes_moved = traffic(problem, ks_is_fused(problem) ? 3 : 4);
    ks_recipe_flops(recipe, problem, ks_times(2, problem->elements));

    if (ks_is_fused(problem)) {
        struct ks_step *both = KS_ON(ks_recipe_step(recipe, "add_chain", problem), X, Y, Z);

        ks_step_integer(both, "first", FIRST_ADDEND);
        ks_step_integer(both, "second", SECOND_ADDEND);
        return;
    }
    ks_step_integer(KS_ON(ks_recipe_step(recipe, "add", problem), X, Y), "value", FIRST_ADDEND);
    ks_step_integer(KS_ON(ks_recipe_step(recipe, "add", problem), Y, Z), "value", SECOND_ADDEND);
}

static bool chain(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    (void)recipe;
    ks_add_to_each(problem->dtype, problem->elements, data[X], FIRST_ADDEND, data[Y]);
    ks_add_to_each(problem->dtype, problem->elements, data[Y], SECOND_ADDEND, data[Z]);
    return true;
}

const struct ks_workload ks_chain = {
    .name = "chain",
    .summary = "y = x + 1, then z = y + 4",
    .dtypes = INTEGERS_FIRST,
    .rank = 1,
    .default_extent = {"elements", "2^21"},
    .checked_shapes = CHECKED_SHAPES,
    .parameters = parameters,
    .parameter_count = 1,
    .shape_for_size = three_arrays,
    .plan = plan_chain,
    .seed = ks_seed_all_addends,
    .reference = chain,
};

/* ---- increments ---------------------------------------------------------------------------- */

static void plan_increments(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_INOUT, problem->dtype, problem->shape);

    struct ks_step *step = KS_ON(ks_recipe_step(recipe, "increment", problem), X);

    step->count = ks_is_fused(problem) ? 1 : times_of(problem);
    ks_step_integer(step, "times", (int64_t)(times_of(problem) / step->count));
    recipe->bytes_moved = traffic(problem, 2 * step->count);
    ks_recipe_flops(recipe, problem, ks_times(problem->elements, times_of(problem)));
}

static bool increments(const struct ks_problem *problem, struct ks_recipe *recipe,
                       void *const *data)
{
    (void)recipe;
    ks_add_to_each(problem->dtype, problem->elements, data[X], times_of(problem), data[X]);
    return true;
}

const struct ks_workload ks_increments = {
    .name = "increments",
    .summary = "x = x + 1, several times",
    .dtypes = INTEGERS_FIRST,
    .rank = 1,
    .default_extent = {"elements", "2^21"},
    .checked_shapes = CHECKED_SHAPES,
    KS_PARAMETERS(parameters),
    .shape_for_size = one_array,
    .plan = plan_increments,
    .seed = ks_seed_all_addends,
    .reference = increments,
};

/* ---- repeated_fill ------------------------------------------------------------------------- */

enum { FILL_VALUE = 2 };

static void plan_repeated_fill(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const size_t y = ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    struct ks_step *step = ks_recipe_fill(recipe, y, FILL_VALUE);

    step->count = ks_is_fused(problem) ? 1 : times_of(problem);
    recipe->bytes_moved = traffic(problem, step->count);
}

static bool repeated_fill(const struct ks_problem *problem, struct ks_recipe *recipe,
                          void *const *data)
{
    (void)recipe;
    ks_add_to_each(problem->dtype, problem->elements, NULL, FILL_VALUE, data[0]);
    return true;
}

const struct ks_workload ks_repeated_fill = {
    .name = "repeated_fill",
    .summary = "y = 2, several times",
    .dtypes = INTEGERS_FIRST,
    .rank = 1,
    .default_extent = {"elements", "20Mi"},
    .checked_shapes = CHECKED_SHAPES,
    KS_PARAMETERS(parameters),
    .shape_for_size = one_array,
    .plan = plan_repeated_fill,
    .reference = repeated_fill,
};

/* ---- autodiff ------------------------------------------------------------------------------ */

enum { A, GRAD, B, LOSS };

static void plan_autodiff(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "a", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "grad", KS_OUT, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "b", KS_INOUT, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "loss", KS_OUT, problem->dtype, ks_line(1));

    if (ks_is_fused(problem)) {
        ks_recipe_fill(recipe, LOSS, 0);
        ks_recipe_plain_step(recipe, "autodiff", problem, "times");
        recipe->bytes_moved = traffic(problem, 4);
        ks_recipe_flops(recipe, problem, ks_times(problem->elements, 1 + times_of(problem)));
        return;
    }

    ks_recipe_fill(recipe, GRAD, 0);
    ks_recipe_fill(recipe, LOSS, 0);
    KS_ON(ks_recipe_step(recipe, "sum_into", problem), A, LOSS);
    ks_step_integer(KS_ON(ks_recipe_step(recipe, "increment", problem), GRAD), "times", 1);
    KS_ON(ks_recipe_step(recipe, "add_into", problem), GRAD, B);
    recipe->loops = times_of(problem);
    recipe->bytes_moved = traffic(problem, (1 + 1 + 2 + 3) * recipe->loops);
    ks_recipe_flops(recipe, problem, ks_times(problem->elements, 3 * recipe->loops));
}

static bool autodiff(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    uint64_t loss = 0;

    (void)recipe;
    for (uint64_t index = 0; index < problem->elements; index++) {
        loss += ks_load_whole(problem->dtype, data[A], index);
        ks_store_whole(problem->dtype, data[GRAD], index, 1);
    }
    ks_store_whole(problem->dtype, data[LOSS], 0, loss);
    ks_add_to_each(problem->dtype, problem->elements, data[B], times_of(problem), data[B]);
    return true;
}

const struct ks_workload ks_autodiff = {
    .name = "autodiff",
    .summary = "a sum, its gradient, and b += gradient, several times",
    .dtypes = "f32 f64",
    .rank = 1,
    .default_extent = {"elements", "2^21"},
    .checked_shapes = CHECKED_SHAPES,
    KS_PARAMETERS(parameters),
    .shape_for_size = three_arrays,
    .plan = plan_autodiff,
    .seed = ks_seed_all_addends,
    .reference = autodiff,
};
