/* sort and sort_by_key. */
#include "workloads/primitives/ladder.h"
#include "workloads/primitives/order.h"

enum { X, Y };
enum { TIE_SPACING = 16 };

static void finish_plan(const struct ks_problem *problem, struct ks_recipe *recipe,
                        const char *kernel)
{
    ks_recipe_plain_step(recipe, kernel, problem, "");
    recipe->bytes_moved = ks_recipe_bytes(recipe);
    recipe->scratch_bytes = recipe->bytes_moved / 2;
    recipe->host_bytes = ks_order_bytes(problem->elements);
}

/* Puts the elements of `data[0]` into `data[1]`, in the order that `context` has. */
static void gather_part(struct ks_part part)
{
    const struct ks_ranked *order = part.context;
    const struct ks_dtype_info type = ks_dtype_describe(part.problem->dtype);

    for (uint64_t place = part.begin; place < part.end; place++) {
        memcpy((char *)part.data[1] + place * type.bytes,
               (const char *)part.data[0] + order[place].index * type.bytes, type.bytes);
    }
}

static void gather(const struct ks_problem *problem, enum ks_dtype dtype,
                   const struct ks_ranked *order, void *from, void *to)
{
    const struct ks_problem of_dtype = {.dtype = dtype};

    ks_in_parts((struct ks_part){.end = problem->elements,
                                 .problem = &of_dtype,
                                 .data = (void *[]){from, to},
                                 .context = order},
                gather_part);
}

static const struct ks_parameter_info sort_parameters[] = {
    {.name = "pattern",
     .words = "random sorted reversed",
     .default_value = "random",
     .help = "the order of the input"},
    {.name = "distinct",
     .words = "any",
     .minimum = 1,
     .maximum = INT64_MAX,
     .default_value = "any",
     .help = "how many different keys there are",
     .checked = "any, 3"},
};

static void plan_sort(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "y", KS_OUT, problem->dtype, problem->shape);
    finish_plan(problem, recipe, "sort");
}

/* Random vectors hardly ever tie in a component, so a sort by the first alone would pass. */
static void plant_ties(const struct ks_problem *problem, char *x)
{
    const struct ks_dtype_info type = ks_dtype_describe(problem->dtype);

    for (uint64_t index = 1; type.lanes > 1 && index < problem->elements; index += TIE_SPACING) {
        const uint64_t shared_lanes = 1 + index / TIE_SPACING % (type.lanes - 1);

        memcpy(x + index * type.bytes, x + index / 2 * type.bytes,
               shared_lanes * (type.bytes / type.lanes));
    }
}

/* Fills x with the ladder's rungs, repeated in turn, and shuffles them by Fisher and Yates's
 * method. */
static void shuffle_rungs(const struct ks_problem *problem, const struct ks_ladder *ladder, char *x)
{
    const uint64_t stream = ks_stream(problem, "x");
    const uint64_t bytes = ladder->type.bytes;

    for (uint64_t index = 0; index < problem->elements; index++) {
        const uint64_t place = ks_draw_up_to(stream, index, index);

        memmove(x + index * bytes, x + place * bytes, bytes);
        ks_ladder_store(ladder, x, place, index % ladder->rungs);
    }
}

static bool seed_sort(const struct ks_problem *problem, const struct ks_recipe *recipe,
                      void *const *data)
{
    const uint64_t count = problem->elements;
    const bool is_random = ks_problem_has(problem, "pattern", "random");
    const bool is_reversed = ks_problem_has(problem, "pattern", "reversed");
    const bool takes_any = ks_problem_has(problem, "distinct", "any");
    const uint64_t distinct = takes_any ? count : ks_problem_integer(problem, "distinct");
    const struct ks_ladder ladder =
        ks_ladder_of(problem, problem->dtype, distinct < count ? distinct : count);

    if (is_random && takes_any) {
        ks_seed_keys(problem, &recipe->arrays[X], data[X]);
        plant_ties(problem, data[X]);
    } else if (is_random) {
        shuffle_rungs(problem, &ladder, data[X]);
    }
    for (uint64_t index = 0; !is_random && index < count; index++) {
        ks_ladder_store(&ladder, data[X], is_reversed ? count - 1 - index : index,
                        (uint64_t)((unsigned __int128)index * ladder.rungs / count));
    }
    return true;
}

static bool sort(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    struct ks_ranked *order = ks_order(problem->dtype, data[X], problem->elements);

    (void)recipe;
    if (order == NULL) {
        return false;
    }
    gather(problem, problem->dtype, order, data[X], data[Y]);
    free(order);
    return true;
}

const struct ks_workload ks_sort = {
    .name = "sort",
    .summary = "y = x, ascending",
    KS_PRIMITIVE,
    KS_PARAMETERS(sort_parameters),
    .shape_for_size = ks_in_and_out_for_size,
    .plan = plan_sort,
    .seed = seed_sort,
    .reference = sort,
};

static const struct ks_parameter_info by_key_parameters[] = {
    KS_PERCENT_PARAMETER,
    {.name = "pattern",
     .words = "random regular wide",
     .default_value = "random",
     .help = "keys below k, shuffled or in turn; wide: shuffled, with all 64 bits in use"},
};

static void plan_sort_by_key(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_add_pairs(problem, recipe);
    finish_plan(problem, recipe, "sort_by_key");
}

static bool seed_sort_by_key(const struct ks_problem *problem, const struct ks_recipe *recipe,
                             void *const *data)
{
    const uint64_t distinct = ks_share(problem);
    const uint64_t stream = ks_stream(problem, "keys");
    const bool shuffles = !ks_problem_has(problem, "pattern", "regular");

    /* An odd factor keeps different keys different. */
    const uint64_t factor = ks_problem_has(problem, "pattern", "wide") ? 0x9e3779b97f4a7c15 : 1;
    uint64_t *keys = data[KEYS];

    /* Fisher and Yates's shuffle, from the inside out. */
    for (uint64_t index = 0; index < problem->elements; index++) {
        const uint64_t place = shuffles ? ks_draw_up_to(stream, index, index) : index;

        keys[index] = keys[place];
        keys[place] = index % distinct * factor;
    }
    ks_seed_keys(problem, &recipe->arrays[VALUES], data[VALUES]);
    return true;
}

static bool sort_by_key(const struct ks_problem *problem, struct ks_recipe *recipe,
                        void *const *data)
{
    struct ks_ranked *order = ks_order(KS_I64, data[KEYS], problem->elements);

    (void)recipe;
    if (order == NULL) {
        return false;
    }
    gather(problem, KS_I64, order, data[KEYS], data[OUT_KEYS]);
    gather(problem, problem->dtype, order, data[VALUES], data[OUT_VALUES]);
    free(order);
    return true;
}

const struct ks_workload ks_sort_by_key = {
    .name = "sort_by_key",
    .summary = "pairs in the stable order of their keys, of which k are distinct",
    KS_PRIMITIVE,
    KS_PARAMETERS(by_key_parameters),
    .shape_for_size = ks_pairs_for_size,
    .plan = plan_sort_by_key,
    .seed = seed_sort_by_key,
    .reference = sort_by_key,
};
