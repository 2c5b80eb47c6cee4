/* Binary searches, BATCH per work-item. They take the same steps whatever the data, so they run in
 * lockstep with no branch, and their cache misses overlap. */

/* On a GPU, unrolling keeps the searches in registers. On a CPU, their loads would become vector
 * gathers, which are slower than plain loads. */
#if TUNING_CPU
#define EACH_SEARCH _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define EACH_SEARCH UNROLL
#endif

DEVICE bool lies_before(element value, element query, bool is_upper)
{
    return is_upper ? !element_less(query, value) : element_less(value, query);
}

/* Returns a little under half of `length`. Exact halves of a power of two would put the probes that
 * all searches share into one set of the cache. */
DEVICE i64 step_within(i64 length)
{
    return (length >> 1) - (length >> 7);
}

DEVICE void search(const GLOBAL element *x, const GLOBAL element *queries, GLOBAL i64 *found,
                   i64 count, i64 query_count, bool is_upper)
{
    const span mine = work_span(query_count);

    for (i64 next = mine.first; next < mine.end; next += BATCH * mine.step) {
        element query[BATCH];
        i64 base[BATCH];

        EACH_SEARCH
        for (int slot = 0; slot < BATCH; slot++) {
            query[slot] = queries[smaller(next + slot * mine.step, mine.end - 1)];
            base[slot] = 0;
        }

        /* The answer lies from base to base + length. */
        for (i64 length = count; length > 1; length -= step_within(length)) {
            const i64 step = step_within(length);
            i64 advances[BATCH];

            /* If these two loops were merged, compilers for x86 would turn their bodies into a
             * branch. */
            EACH_SEARCH
            for (int slot = 0; slot < BATCH; slot++) {
                advances[slot] = lies_before(x[base[slot] + step], query[slot], is_upper);
            }
            for (int slot = 0; slot < BATCH; slot++) {
                base[slot] += step & -advances[slot];
            }
        }

        EACH_SEARCH
        for (int slot = 0; slot < BATCH; slot++) {
            const i64 index = next + slot * mine.step;

            if (index < mine.end) {
                found[index] = base[slot] + lies_before(x[base[slot]], query[slot], is_upper);
            }
        }
    }
}

KERNEL void lower_bounds(const GLOBAL element *restrict x, const GLOBAL element *restrict queries,
                         GLOBAL i64 *restrict found, i64 count, i64 query_count)
{
    search(x, queries, found, count, query_count, false);
}

KERNEL void upper_bounds(const GLOBAL element *restrict x, const GLOBAL element *restrict queries,
                         GLOBAL i64 *restrict found, i64 count, i64 query_count)
{
    search(x, queries, found, count, query_count, true);
}
