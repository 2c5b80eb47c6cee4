/* fma: as many multiply-adds as the device can do, each of which feeds the result. */
#include "workloads/data.h"
#include "workloads/machine.h"
#include "workloads/recipe.h"

enum { X, Y };

/* -(-y + 2) + 3 is y + 1, so the values stay whole and small, and every pair shows in the result. */
enum { ALPHA = -1, FIRST = 2, SECOND = 3, FLOPS_IN_PAIR = 4 };

static const struct ks_parameter_info parameters[] = {
    {.name = "times",
     .minimum = 1,
     .maximum = 1000000,
     .default_value = "1024",
     .help = "pairs of multiply-adds on each element",
     .checked = "1, 9"},
};

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line(bytes / 2 / ks_element_bytes(problem));
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);

    struct ks_step *step = ks_recipe_plain_step(recipe, "fma", problem, "times");

    ks_step_integer(step, "alpha", ALPHA);
    ks_step_integer(step, "first", FIRST);
    ks_step_integer(step, "second", SECOND);
    recipe->bytes_moved = ks_recipe_bytes(recipe);
    ks_recipe_flops(
        recipe, problem,
        ks_times(problem->elements, FLOPS_IN_PAIR * ks_problem_integer(problem, "times")));
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const uint64_t gain = (SECOND - FIRST) * ks_problem_integer(problem, "times");

    (void)recipe;
    ks_add_to_each(problem->dtype, problem->elements, data[X], gain, data[Y]);
    return true;
}

const struct ks_workload ks_fma = {
    .name = "fma",
    .summary = "chains of multiply-adds in registers; the peak of pct_of_roof",
    .dtypes = "f32 f64",
    .rank = 1,
    .default_extent = {"elements", "2^20"},
    .checked_shapes = "1, 7, 65, 1025, 100003",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = ks_seed_all_addends,
    .reference = reference,
};

struct ks_problem ks_peak_problem(size_t level, struct ks_given given[KS_MAX_PARAMETERS])
{
    static const struct {
        uint64_t elements;
        const char *times;
    } levels[KS_PEAK_LEVELS] = {
        {1 << 10, "64"}, {1 << 14, "256"}, {1 << 17, "1024"}, {1 << 20, "1024"}, {1 << 22, "2048"},
    };

    given[0] = ks_given_of(levels[level].times);
    return (struct ks_problem){
        .workload = &ks_fma, .shape = ks_line(levels[level].elements), .parameters = given};
}
