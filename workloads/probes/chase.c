/* chase: loads that each wait for the one before, along a random cycle. */
#include "workloads/data.h"
#include "workloads/recipe.h"

enum { NEXT, AT, SUM };

/* The cycle has one stop in each cache line, so that no load finds a line that another has fetched. */
enum { STOP_ELEMENTS = 8 };

/* The default is a prime, so that a run does not end where it began. */
static const struct ks_parameter_info parameters[] = {
    {.name = "loads",
     .minimum = 1,
     .maximum = INT32_MAX,
     .default_value = "250007",
     .help = "in one run, which goes on where the last one stopped",
     .checked = "1, 1000"},
};

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line(bytes / ks_element_bytes(problem));
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "next", KS_IN, KS_I64, problem->shape);
    ks_recipe_array(recipe, "at", KS_INOUT, KS_I64, ks_line(1));
    ks_recipe_array(recipe, "sum", KS_OUT, KS_I64, ks_line(1));
    ks_recipe_plain_step(recipe, "chase", problem, "loads");
    recipe->delays = ks_problem_integer(problem, "loads");
    recipe->bytes_moved = recipe->delays * sizeof(int64_t);
    recipe->is_unlike_copy = true;
}

/* Each stop in turn is put in after a random earlier one, which makes every cycle equally likely. */
static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    const uint64_t stream = ks_stream(problem, "next");
    const uint64_t stops = ks_divide_up(problem->elements, STOP_ELEMENTS);
    uint64_t *next = data[NEXT];
    uint64_t *at = data[AT];

    (void)recipe;
    for (uint64_t stop = 1; stop < stops; stop++) {
        const uint64_t earlier = ks_draw_up_to(stream, stop, stop - 1);

        next[stop * STOP_ELEMENTS] = next[earlier * STOP_ELEMENTS];
        next[earlier * STOP_ELEMENTS] = stop * STOP_ELEMENTS;
    }
    *at = ks_draw_up_to(stream, 0, stops - 1) * STOP_ELEMENTS;
    return true;
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const uint64_t *next = data[NEXT];
    uint64_t *at = data[AT];
    uint64_t *sum = data[SUM];

    (void)problem;
    *sum = 0;
    for (uint64_t load = 0; load < recipe->delays; load++) {
        *at = next[*at];
        *sum += *at;
    }
    return true;
}

const struct ks_workload ks_chase = {
    .name = "chase",
    .summary = "dependent loads along one random cycle; the latency of a cache or of memory",
    .dtypes = "i64",
    .rank = 1,
    .default_extent = {"size", "256MiB"},
    .checked_shapes = "1, 9, 65, 1025, 100003",
    KS_PARAMETERS(parameters),
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
};
