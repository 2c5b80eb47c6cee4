/* Binary searches without branches, a batch at a time, so that their cache misses overlap. */
#include "plugins/cpu-omp/primitives/order_tmpl.h"

/* A query, in the form that is quickest to compare. */
#if ORDER_WORDS == 1 && COMPONENTS > 1

typedef order_word TYPED(key);

INLINE order_word TYPED(key_of)(const element *value)
{
    return TYPED(to_order)((const scalar *)value);
}

INLINE bool TYPED(key_less)(order_word left, order_word right)
{
    return left < right;
}

#else

typedef element TYPED(key);

INLINE element TYPED(key_of)(const element *value)
{
    return *value;
}

INLINE bool TYPED(key_less)(element left, element right)
{
    return element_less(left, right);
}

#endif

/* Whether the bound of `query` lies beyond `value`. */
INLINE bool TYPED(precedes)(const element *value, TYPED(key) query, bool upper)
{
    return upper ? !TYPED(key_less)(query, TYPED(key_of)(value))
                 : TYPED(key_less)(TYPED(key_of)(value), query);
}

/* Finds up to BATCH bounds, all known to lie from window.begin to window.end inclusive. */
INLINE void TYPED(search_batch)(const element *x, struct range window, const element *queries,
                                uint64_t count, int64_t *found, bool upper)
{
    TYPED(key) keys[BATCH];
    const element *places[BATCH];

    for (uint64_t index = 0; index < count; index++) {
        keys[index] = TYPED(key_of)(&queries[index]);
        places[index] = x + window.begin;
    }

    /* The first cut is off centre. Halving a power of two would put all the probes that searches
     * share into the same few sets of the cache. */
    uint64_t candidates = range_length(window) + 1;
    uint64_t step = candidates / 2 - candidates / 37;

    while (step > 0) {
        candidates -= step;
        const uint64_t next_step = candidates / 2;

#pragma GCC unroll 4
        for (uint64_t index = 0; index < count; index++) {
            const bool beyond = TYPED(precedes)(places[index] + step - 1, keys[index], upper);

            /* The offset is in bytes, which saves a multiplication in each search. */
            places[index] = (const element *)((const char *)places[index] +
                                              (step * sizeof *x & (0 - (uint64_t)beyond)));
            prefetch_ahead(places[index], (next_step - 1) * sizeof *x);
        }
        step = next_step;
    }
    for (uint64_t index = 0; index < count; index++) {
        found[index] = places[index] - x;
    }
}

static void TYPED(search)(const element *x, struct range window, const element *queries,
                          uint64_t count, int64_t *found, bool upper)
{
    for (uint64_t index = 0; index < count; index += BATCH) {
        const uint64_t batch = smaller(BATCH, count - index);

        if (upper) {
            TYPED(search_batch)(x, window, queries + index, batch, found + index, true);
        } else {
            TYPED(search_batch)(x, window, queries + index, batch, found + index, false);
        }
    }
}

static bool TYPED(ascends)(const element *queries, uint64_t count)
{
    for (uint64_t index = 1; index < count; index++) {
        if (element_less(queries[index], queries[index - 1])) {
            return false;
        }
    }
    return true;
}

/* Searches for up to STRETCH ascending queries. The first query of each batch is found first, and
 * those results narrow the search for the other queries. */
static void TYPED(search_ascending)(const element *x, struct range window, const element *queries,
                                    uint64_t count, int64_t *found, bool upper)
{
    const uint64_t batches = (count + BATCH - 1) / BATCH;
    element posts[STRETCH / BATCH + 1];
    int64_t fence[STRETCH / BATCH + 1];

    for (uint64_t post = 0; post <= batches; post++) {
        posts[post] = queries[smaller(post * BATCH, count - 1)];
    }
    TYPED(search)(x, window, posts, batches + 1, fence, upper);

    for (uint64_t post = 0; post < batches; post++) {
        const struct range between = {(uint64_t)fence[post], (uint64_t)fence[post + 1]};
        const uint64_t first = post * BATCH;

        TYPED(search)
        (x, between, queries + first, smaller(BATCH, count - first), found + first, upper);
    }
}

static void TYPED(search_share)(const struct ks_kernel *kernel, struct member member, bool upper)
{
    const element *x = kernel->buffer[0];
    const element *queries = kernel->buffer[1];
    int64_t *found = kernel->buffer[2];
    const struct range all = {0, kernel->elements};
    const struct range share = team_share(member, kernel->buffer_bytes[2] / sizeof *found, BATCH);

    for (uint64_t index = share.begin; index < share.end; index += STRETCH) {
        const uint64_t count = smaller(STRETCH, share.end - index);

        if (count > BATCH && TYPED(ascends)(queries + index, count)) {
            TYPED(search_ascending)(x, all, queries + index, count, found + index, upper);
        } else {
            TYPED(search)(x, all, queries + index, count, found + index, upper);
        }
    }
}

static void TYPED(lower_bounds)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(search_share)(kernel, member, false);
}

static void TYPED(upper_bounds)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(search_share)(kernel, member, true);
}

static const struct bounds_tasks TYPED(tasks) = {TYPED(lower_bounds), TYPED(upper_bounds)};
