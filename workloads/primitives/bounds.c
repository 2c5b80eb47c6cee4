/* lower_bounds and upper_bounds: k searches in a sorted array. */
#include "workloads/primitives/ladder.h"
#include "workloads/primitives/order.h"

enum { X, QUERIES, INDEX };

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    const uint64_t percent = ks_problem_integer(problem, "percent");

    return ks_line_for(problem, bytes, 100 + percent, percent);
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe, const char *kernel)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "queries", KS_IN, problem->dtype, ks_line(ks_share(problem)));
    ks_recipe_array(recipe, "index", KS_OUT, KS_I64, ks_line(ks_share(problem)));
    ks_recipe_plain_step(recipe, kernel, problem, "");
    recipe->bytes_moved = ks_recipe_bytes(recipe);
    recipe->host_bytes = ks_order_bytes(ks_share(problem));
}

static void plan_lower(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    plan(problem, recipe, "lower_bounds");
}

static void plan_upper(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    plan(problem, recipe, "upper_bounds");
}

/* The values of x are the odd rungs of a ladder, each about twice. A query may be any rung, so half
 * of the queries are absent from x. The first and the last query lie beyond the ends of x. */
static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    const uint64_t wanted = 2 * ks_divide_up(problem->elements, 2) + 1;
    const struct ks_ladder ladder = ks_ladder_of(problem, problem->dtype, wanted);
    const uint64_t distinct = (ladder.rungs - 1) / 2;
    const uint64_t last = recipe->arrays[QUERIES].count - 1;
    const uint64_t stream = ks_stream(problem, "queries");
    const bool ascends = ks_problem_has(problem, "pattern", "regular");

    ks_ladder_fill(&ladder, problem, distinct, 1, 2, data[X]);
    for (uint64_t query = 0; query <= last; query++) {
        const bool is_placed = last > 0 && (ascends || query == 0 || query == last);
        const uint64_t rung = is_placed ? (uint64_t)((unsigned __int128)query * 2 * distinct / last)
                                        : ks_draw_up_to(stream, query, 2 * distinct);

        ks_ladder_store(&ladder, data[QUERIES], query, rung);
    }
    return true;
}

/* No bisection: the queries are taken in order, in one walk along x. */
static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const struct ks_dtype_info type = ks_dtype_describe(problem->dtype);
    const int passes_below = strcmp(recipe->steps[0].kernel, "upper_bounds") == 0 ? 1 : 0;
    const uint64_t count = recipe->arrays[QUERIES].count;
    struct ks_ranked *order = ks_order(problem->dtype, data[QUERIES], count);
    uint64_t place = 0;

    if (order == NULL) {
        return false;
    }
    for (uint64_t next = 0; next < count; next++) {
        while (place < problem->elements &&
               ks_compare(&type, data[X], place, data[QUERIES], order[next].index) < passes_below) {
            place++;
        }
        ks_store_whole(KS_I64, data[INDEX], order[next].index, place);
    }
    free(order);
    return true;
}

const struct ks_workload ks_lower_bounds = {
    .name = "lower_bounds",
    .summary = "for each of k queries, the first place in sorted x that is not below it",
    KS_PRIMITIVE,
    KS_PARAMETERS(ks_share_parameters),
    .shape_for_size = shape_for_size,
    .plan = plan_lower,
    .seed = seed,
    .reference = reference,
};

const struct ks_workload ks_upper_bounds = {
    .name = "upper_bounds",
    .summary = "for each of k queries, the first place in sorted x that is above it",
    KS_PRIMITIVE,
    KS_PARAMETERS(ks_share_parameters),
    .shape_for_size = shape_for_size,
    .plan = plan_upper,
    .seed = seed,
    .reference = reference,
};
