#include "core/sweep/check/shrink.h"

#include <inttypes.h>

#include "core/util/clock.h"
#include "workloads/recipe.h"

/* Extents up to this are tried one by one. Beyond it, a search by halves finds an extent that fails
 * just above one that does not. */
enum { FEW = 9 };

struct search {
    struct ks_attempts *attempts;
    const struct ks_attempt *faulty;
    double deadline;
};

/* NULL if the file does not take that shape, or there is no time. */
static const struct ks_attempt *try_shape(const struct search *search, struct ks_shape shape)
{
    const double left = search->deadline - ks_now();

    return left > 0 && ks_shape_is_taken(&search->attempts->shapes, shape)
               ? ks_attempt(search->attempts, search->faulty->probe, shape, left)
               : NULL;
}

static struct ks_shape with_extent(struct ks_shape shape, size_t axis, uint64_t extent)
{
    shape.extent[axis] = extent;
    return shape;
}

/* ---- Shrinking ----------------------------------------------------------------------------- */

static bool shrinks_to(struct search *search, struct ks_shape wanted)
{
    const struct ks_attempt *faulty = search->faulty;
    const struct ks_shape shape = ks_nearest_shape(&search->attempts->shapes, wanted);
    const struct ks_attempt *attempt = ks_shape_elements(&shape) < ks_shape_elements(&faulty->shape)
                                           ? try_shape(search, shape)
                                           : NULL;

    if (attempt == NULL || attempt->verdict != KS_FAULTY ||
        strcmp(attempt->fault.kind, faulty->fault.kind) != 0 ||
        attempt->fault.place.line != faulty->fault.place.line) {
        return false;
    }
    search->faulty = attempt;
    return true;
}

static void shrink_axis(struct search *search, size_t axis)
{
    for (uint64_t passed = 0;
         passed + 1 < search->faulty->shape.extent[axis] && ks_now() < search->deadline;) {
        const uint64_t failed = search->faulty->shape.extent[axis];
        const uint64_t half = passed + (failed - passed) / 2;
        const uint64_t extent = passed < FEW            ? passed + 1
                                : 2 * passed - 1 < half ? 2 * passed - 1
                                                        : half;

        if (!shrinks_to(search, with_extent(search->faulty->shape, axis, extent)) ||
            search->faulty->shape.extent[axis] > extent) {
            passed = extent;
        }
    }
}

const struct ks_attempt *ks_shrink(struct ks_attempts *attempts, const struct ks_attempt *faulty,
                                   double deadline)
{
    struct search search = {attempts, faulty, deadline};

    shrinks_to(&search, ks_cube(faulty->shape.rank, 1));
    for (const struct ks_attempt *before = NULL; before != search.faulty;) {
        before = search.faulty;
        for (size_t axis = 0; axis < faulty->shape.rank; axis++) {
            shrink_axis(&search, axis);
        }
    }
    return search.faulty;
}

/* ---- Conditions ---------------------------------------------------------------------------- */

static bool has_verdict(const struct search *search, struct ks_shape shape,
                        enum ks_attempt_verdict verdict)
{
    const struct ks_attempt *attempt =
        ks_shape_is_quick(&search->attempts->shapes, shape) ? try_shape(search, shape) : NULL;

    return attempt != NULL && attempt->verdict == verdict;
}

static bool passes(const struct search *search, struct ks_shape shape, size_t axis, uint64_t extent)
{
    return has_verdict(search, with_extent(shape, axis, extent), KS_PASSED);
}

static bool fails(const struct search *search, struct ks_shape shape, size_t axis, uint64_t extent)
{
    return has_verdict(search, with_extent(shape, axis, extent), KS_FAULTY);
}

static const char *name_of(const struct search *search, size_t axis)
{
    return search->attempts->shapes.problem.workload->sources->axes[axis];
}

/* Odd extents must pass where the two axes are equal, and round ones must fail where they are
 * not. */
static bool needs_equal(const struct search *search, size_t axis, size_t other)
{
    const struct ks_shape *faulty = &search->faulty->shape;
    const struct ks_shape odd = ks_cube(faulty->rank, 5);
    const struct ks_shape round = ks_cube(faulty->rank, 16);

    return faulty->extent[axis] != faulty->extent[other] &&
           passes(search, with_extent(odd, axis, 7), other, 7) &&
           passes(search, with_extent(odd, axis, 33), other, 33) &&
           passes(search, round, axis, 16) && fails(search, round, axis, 32) &&
           fails(search, round, other, 32);
}

/* Extents between the multiples must fail too, or else the kernel only needs a least size. */
static bool has_period(const struct search *search, struct ks_shape base, size_t axis,
                       uint64_t period)
{
    return passes(search, base, axis, period) && passes(search, base, axis, 3 * period) &&
           passes(search, base, axis, 2 * period) && passes(search, base, axis, 5 * period) &&
           (period == 1 ? passes(search, base, axis, search->faulty->shape.extent[axis])
                        : fails(search, base, axis, 3 * period + 1) &&
                              fails(search, base, axis, 4 * period - 1));
}

/* The least number whose multiples pass on that axis, or 0. */
static uint64_t period_of(const struct search *search, struct ks_shape base, size_t axis)
{
    static const uint64_t usual[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 3, 6, 12, 5, 512, 1024};
    const struct ks_shapes *shapes = &search->attempts->shapes;

    for (size_t index = 0; index < KS_COUNT(usual) + shapes->tile_count; index++) {
        const uint64_t period =
            index < KS_COUNT(usual) ? usual[index] : shapes->tiles[index - KS_COUNT(usual)];

        if (has_period(search, base, axis, period)) {
            return period;
        }
    }
    return 0;
}

static bool needs_powers_of_two(const struct search *search, struct ks_shape base, size_t axis)
{
    return passes(search, base, axis, 4) && passes(search, base, axis, 16) &&
           fails(search, base, axis, 12) && passes(search, base, axis, 128) &&
           fails(search, base, axis, 96) && fails(search, base, axis, 384);
}

/* The other axes keep the extents of a shape that passes. */
static bool find_base(const struct search *search, struct ks_shape *base)
{
    static const uint64_t sides[] = {16, 64, 32, 48, 128, 256};

    for (size_t index = 0; index < KS_COUNT(sides); index++) {
        *base = ks_cube(search->faulty->shape.rank, sides[index]);
        if (base->rank == 1 || has_verdict(search, *base, KS_PASSED)) {
            return true;
        }
    }
    return false;
}

/* A fault that begins beyond the file's own extent, and stays, shows a limit of the kernel. */
static bool is_past_limit(const struct search *search, size_t axis)
{
    const struct ks_shape shape = search->faulty->shape;
    const uint64_t extent = shape.extent[axis];

    return extent > search->attempts->shapes.problem.shape.extent[axis] &&
           passes(search, shape, axis, extent - 1) && passes(search, shape, axis, extent - 2) &&
           fails(search, shape, axis, extent + 1) && fails(search, shape, axis, 2 * (extent - 1));
}

struct ks_message ks_suggest_condition(struct ks_attempts *attempts,
                                       const struct ks_attempt *faulty, double deadline)
{
    const struct search search = {attempts, faulty, deadline};
    const uint64_t rank = faulty->shape.rank;
    struct ks_message condition = {""};
    struct ks_shape base;
    bool explains = false;

    for (size_t axis = 0; axis < rank; axis++) {
        if (is_past_limit(&search, axis)) {
            ks_say(&condition, KS_OK, "%s <= %" PRIu64, name_of(&search, axis),
                   faulty->shape.extent[axis] - 1);
            return condition;
        }
    }
    for (size_t pair = 0; pair < rank * rank; pair++) {
        if (pair / rank < pair % rank && needs_equal(&search, pair / rank, pair % rank)) {
            ks_say(&condition, KS_OK, "%s == %s", name_of(&search, pair / rank),
                   name_of(&search, pair % rank));
            return condition;
        }
    }
    for (size_t axis = 0; axis < rank && find_base(&search, &base); axis++) {
        const char *name = name_of(&search, axis);
        const char *joint = condition.text[0] != '\0' ? ", " : "";
        const uint64_t extent = faulty->shape.extent[axis];
        const bool is_power = needs_powers_of_two(&search, base, axis);
        const uint64_t period = is_power ? 1 : period_of(&search, base, axis);

        if (period == 0) {
            return (struct ks_message){""};
        }
        if (is_power) {
            ks_append(condition.text, sizeof condition.text, "%s(%s & (%s - 1)) == 0", joint, name,
                      name);
        } else if (period > 1) {
            ks_append(condition.text, sizeof condition.text, "%s%s %% %u == 0", joint, name,
                      (unsigned)period);
        }
        explains |= (is_power ? extent & (extent - 1) : extent % period) != 0;
    }
    return explains ? condition : (struct ks_message){""};
}
