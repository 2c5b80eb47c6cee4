/* reduce: all elements folded into one. */
#include <stdatomic.h>

#include "workloads/data.h"
#include "workloads/machine.h"
#include "workloads/recipe.h"
#include "workloads/streaming/streaming.h"

#define OPERATIONS "add min max and or xor"

enum operation { ADD, MIN, MAX, AND, OR, XOR };
enum { X, TOTAL };
enum { PLACES = 3, MOST_LANES = 4 };

/* With `passes = auto`, a run reads about so many bytes, which takes far longer than a launch. */
enum { MOST_PASSES = 65536, AUTO_BYTES = 256 << 20 };

static const struct ks_parameter_info parameters[] = {
    {.name = "op",
     .words = OPERATIONS,
     .default_value = "add",
     .help = "and, or and xor take integers"},
    {.name = "method",
     .words = "tree atomic",
     .default_value = "tree",
     .keeps_answer = true,
     .help = "atomic: one atomic update per element"},
    {KS_CONTAINER_OPTION},
    {.name = "passes",
     .words = "auto",
     .minimum = 1,
     .maximum = MOST_PASSES,
     .default_value = "1",
     .help = "how often one launch reads x, for a cache's bandwidth; auto reads 256 MiB",
     .checked = "1, 3"},
};

const char *const ks_bandwidth_dtypes = "i32 i64";
const char *const ks_bandwidth_parameter = "passes";

static enum operation operation_of(const struct ks_problem *problem)
{
    return (enum operation)ks_word_index(OPERATIONS, ' ', ks_problem_text(problem, "op"));
}

static const char *undefined(const struct ks_problem *problem)
{
    const struct ks_dtype_info type = ks_dtype_describe(problem->dtype);
    const enum operation operation = operation_of(problem);

    if (operation >= AND && problem->dtype != KS_I32 && problem->dtype != KS_I64) {
        return "op = and, or and xor take i32 and i64";
    }
    if (operation != ADD && ks_word_index(KS_COMMON_DTYPES, ' ', type.name) < 0) {
        return "op = min and max take f32, f64, i32 and i64";
    }
    if (ks_problem_has(problem, "method", "atomic") && (type.lanes > 1 || type.bytes < 4)) {
        return "method = atomic takes scalars of 4 or 8 bytes";
    }
    if (!ks_problem_has(problem, "passes", "1") &&
        (operation != ADD || !ks_problem_has(problem, "method", "tree") ||
         ks_word_index(ks_bandwidth_dtypes, ' ', ks_dtype_describe(problem->dtype).name) < 0)) {
        return "several passes take op = add and method = tree, on i32 or i64";
    }
    return NULL;
}

static uint64_t passes_of(const struct ks_problem *problem)
{
    const uint64_t wanted =
        ks_problem_has(problem, "passes", "auto")
            ? ks_divide_up(AUTO_BYTES, ks_times(problem->elements, ks_element_bytes(problem)))
            : ks_problem_integer(problem, "passes");

    return wanted < MOST_PASSES ? wanted : MOST_PASSES;
}

/* `total` is left out, so that a round size is a round number of elements. */
static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line(bytes / ks_element_bytes(problem));
}

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "x", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "total", KS_OUT, problem->dtype, ks_line(1));

    struct ks_step *step = ks_recipe_plain_step(recipe, "reduce", problem, "op method container");
    const uint64_t passes = passes_of(problem);

    if (passes > 1) {
        ks_step_integer(step, "passes", (int64_t)passes);
    }
    recipe->is_unlike_copy = !ks_problem_has(problem, "passes", "1");
    recipe->bytes_moved = ks_times(passes, ks_array_bytes(&recipe->arrays[X]));
    ks_recipe_flops(recipe, problem, operation_of(problem) == ADD ? problem->elements : 0);
}

/* Where deciding values are planted, so that a part that a kernel skips shows. */
static uint64_t deciding_place(const struct ks_problem *problem, uint64_t which)
{
    const uint64_t last = problem->elements - 1;
    const uint64_t places[PLACES] = {0, last, ks_draw_up_to(ks_stream(problem, "place"), 0, last)};

    return places[which % PLACES];
}

/* The extreme has either sign, so that a kernel which starts from 0 is caught as well. */
static void seed_extreme(const struct ks_problem *problem, bool is_maximum, void *x)
{
    const uint64_t stream = ks_stream(problem, "x");
    const uint64_t last = ks_last_key(problem->dtype);
    const uint64_t lowest = ks_draw_up_to(stream, problem->elements, last / 4 * 3);
    const uint64_t place = deciding_place(problem, problem->elements + problem->seed);

    for (uint64_t index = 0; index < problem->elements; index++) {
        const uint64_t above = 1 + ks_draw_up_to(stream, index, last - lowest - 1);
        const uint64_t rank = lowest + (index == place ? 0 : above);

        ks_store_key(problem->dtype, x, index, is_maximum ? last - rank : rank);
    }
}

/* For `or`, some bits are clear in all elements but one, each at its own place. `and` gets the
 * complement. */
static void seed_bits(const struct ks_problem *problem, uint64_t complement, void *x)
{
    const uint64_t stream = ks_stream(problem, "x");
    const uint64_t width = 8 * ks_element_bytes(problem);
    const uint64_t shift = ks_draw_up_to(stream, problem->elements, width - PLACES);
    const uint64_t deciding = (uint64_t)((1 << PLACES) - 1) << shift;
    const uint64_t varying = ks_draw(stream, problem->elements + 1) & ~deciding;

    for (uint64_t index = 0; index < problem->elements; index++) {
        ks_store_whole(problem->dtype, x, index, (ks_draw(stream, index) & varying) ^ complement);
    }
    for (uint64_t which = 0; which < PLACES; which++) {
        const uint64_t place = deciding_place(problem, which);
        const uint64_t bit = UINT64_C(1) << (shift + which);

        ks_store_whole(problem->dtype, x, place, ks_load_whole(problem->dtype, x, place) ^ bit);
    }
}

static bool seed(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data)
{
    const enum operation operation = operation_of(problem);

    if (operation == MIN || operation == MAX) {
        seed_extreme(problem, operation == MAX, data[X]);
    } else if (operation == AND || operation == OR) {
        seed_bits(problem, operation == AND ? UINT64_MAX : 0, data[X]);
    } else {
        ks_seed_addends(problem, &recipe->arrays[X], data[X]);
    }
    return true;
}

static uint64_t combine(enum operation operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case MIN:
        return left < right ? left : right;
    case MAX:
        return left > right ? left : right;
    case AND:
        return left & right;
    case OR:
        return left | right;
    case XOR:
        return left ^ right;
    default:
        return left + right;
    }
}

static uint64_t identity_of(enum operation operation)
{
    return operation == MIN || operation == AND ? UINT64_MAX : 0;
}

/* Folds the part into `data[TOTAL]`, which has an atomic total for each lane. */
static void fold_part(struct ks_part part)
{
    const struct ks_dtype_info type = ks_dtype_describe(part.problem->dtype);
    const enum operation operation = operation_of(part.problem);
    const bool on_keys = operation == MIN || operation == MAX;
    _Atomic uint64_t *totals = part.data[TOTAL];

    for (uint64_t lane = 0; lane < type.lanes; lane++) {
        uint64_t own = identity_of(operation);
        uint64_t total = totals[lane];

        for (uint64_t element = part.begin; element < part.end; element++) {
            const uint64_t index = element * type.lanes + lane;

            own = combine(operation, own,
                          on_keys ? ks_load_key(type.scalar, part.data[X], index)
                                  : ks_load_whole(type.scalar, part.data[X], index));
        }
        while (
            !atomic_compare_exchange_weak(&totals[lane], &total, combine(operation, total, own))) {
        }
    }
}

static bool reference(const struct ks_problem *problem, struct ks_recipe *recipe, void *const *data)
{
    const struct ks_dtype_info type = ks_dtype_describe(problem->dtype);
    const enum operation operation = operation_of(problem);
    const uint64_t start = identity_of(operation);
    _Atomic uint64_t totals[MOST_LANES] = {start, start, start, start};

    (void)recipe;
    ks_each_element(problem, (void *[]){[X] = data[X], [TOTAL] = (void *)totals}, fold_part);
    for (uint64_t lane = 0; lane < type.lanes; lane++) {
        (operation == MIN || operation == MAX ? ks_store_key : ks_store_whole)(
            type.scalar, data[TOTAL], lane, totals[lane] * passes_of(problem));
    }
    return true;
}

const struct ks_workload ks_reduce = {
    .name = "reduce",
    .summary = "total = op over x",
    .dtypes = KS_ALL_DTYPES,
    .rank = 1,
    KS_STREAMING_EXTENT,
    KS_PARAMETERS(parameters),
    .undefined = undefined,
    .shape_for_size = shape_for_size,
    .plan = plan,
    .seed = seed,
    .reference = reference,
};
