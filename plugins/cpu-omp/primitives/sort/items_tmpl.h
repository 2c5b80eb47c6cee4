/* The functions of a struct item_type, for items of ITEM_BYTES. Names are written SIZED(name). */

#define item     SIZED(item)
#define key_word SIZED(key_word)
#define key_of   SIZED(key_of)

#define STAGE_ITEMS (ITEM_BYTES == 4 ? 64 : ITEM_BYTES <= 12 ? 32 : ITEM_BYTES <= 24 ? 16 : 8)

#if ITEM_BYTES == 4
typedef uint32_t key_word;
#else
typedef uint64_t key_word;
#endif

#if ITEM_BYTES <= 8
typedef key_word item;
#else
typedef struct {
    unsigned char bytes[ITEM_BYTES];
} item;
#endif

INLINE key_word key_of(const item *from, unsigned word)
{
    key_word key;

    memcpy(&key, (const unsigned char *)from + (ITEM_BYTES < 16 ? 0 : word * sizeof key),
           sizeof key);
    return key;
}

/* ---- Partitioning -------------------------------------------------------------------------- */

static void SIZED(widen_span)(const void *source, uint64_t count, unsigned word,
                              struct key_span *span)
{
    const item *items = source;
    key_word lowest = (key_word)span->lowest;
    key_word highest = (key_word)span->highest;

#pragma GCC unroll 2
    for (uint64_t index = 0; index < count; index++) {
        const key_word key = key_of(&items[index], word);

        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
    }
    *span = (struct key_span){lowest, highest};
}

INLINE uint64_t SIZED(bucket_of)(const item *from, struct digit digit)
{
    return (key_word)(key_of(from, digit.word) - digit.base) >> digit.shift & digit.mask;
}

static void SIZED(count)(const void *source, uint64_t count, struct digit digit, uint64_t *counts)
{
    const item *items = source;

#pragma GCC unroll 4
    for (uint64_t index = 0; index < count; index++) {
        counts[SIZED(bucket_of)(&items[index], digit)]++;
    }
}

static void SIZED(scatter)(const void *source, uint64_t count, struct digit digit,
                           void *destination, struct workspace *workspace)
{
    const item *items = source;

#pragma GCC unroll 4
    for (uint64_t index = 0; index < count; index++) {
        item *place =
            (item *)destination + workspace->places[SIZED(bucket_of)(&items[index], digit)]++;

        *place = items[index];
        prefetch_ahead(place, larger(16, 2 * sizeof(item)));
    }
}

/* Writes a full stage, which ends at `end`. What lies before `start` is not this thread's. */
static void SIZED(empty_stage)(item *destination, const item *stage, uint64_t start, uint64_t end)
{
    if (end - start >= STAGE_ITEMS) {
        put_lines(destination + end - STAGE_ITEMS, stage, STAGE_ITEMS * sizeof(item), true);
    } else {
        memcpy(destination + start, stage + start % STAGE_ITEMS, (end - start) * sizeof(item));
    }
}

static void SIZED(scatter_staged)(const void *source, uint64_t count, struct digit digit,
                                  void *destination, struct workspace *workspace)
{
    const item *items = source;
    item *stages = (item *)workspace->tables;

#pragma GCC unroll 2
    for (uint64_t index = 0; index < count; index++) {
        const uint64_t bucket = SIZED(bucket_of)(&items[index], digit);
        const uint64_t place = workspace->places[bucket]++;
        item *stage = stages + bucket * STAGE_ITEMS;

        stage[place % STAGE_ITEMS] = items[index];
        if (__builtin_expect(place % STAGE_ITEMS == STAGE_ITEMS - 1, 0)) {
            SIZED(empty_stage)(destination, stage, workspace->starts[bucket], place + 1);
        }
    }
}

/* ---- Sorting within the cache -------------------------------------------------------------- */

INLINE bool SIZED(less)(const item *left, const item *right, unsigned word, unsigned words)
{
    while (ITEM_BYTES >= 16 && word + 1 < words && key_of(left, word) == key_of(right, word)) {
        word++;
    }
    return key_of(left, word) < key_of(right, word);
}

/* `sorted` may be `items`. */
INLINE void SIZED(insert_each)(const item *items, uint64_t count, unsigned word, unsigned words,
                               item *sorted)
{
    for (uint64_t index = 0; index < count; index++) {
        const item moved = items[index];
        uint64_t place = index;

        for (; place > 0 && SIZED(less)(&moved, &sorted[place - 1], word, words); place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = moved;
    }
}

static void SIZED(distribute)(const item *items, uint64_t count, struct digit digit,
                              uint32_t *restrict places, item *restrict destination)
{
#pragma GCC unroll 4
    for (uint64_t index = 0; index < count; index++) {
        destination[places[SIZED(bucket_of)(&items[index], digit)]++] = items[index];
    }
}

/* Sorts by the bits of `passes`, the lower bits first. `sorted` may be `items`. While it counts, it
 * prefetches the next bucket, which follows `items` in memory. */
static void SIZED(run_passes)(const item *items, uint64_t count, unsigned word,
                              struct passes passes, item *sorted, item *spare,
                              struct workspace *workspace)
{
    const struct digit low = {passes.base, (1U << passes.bits[0]) - 1, passes.shift, word};
    const struct digit high = {passes.base, UINT64_MAX, passes.shift + passes.bits[0], word};
    uint32_t *low_counters = (uint32_t *)workspace->tables;
    uint32_t *high_counters = low_counters + low.mask + 1;

    memset(low_counters, 0, sizeof *low_counters << passes.bits[0]);
    if (passes.bits[1] == 0) {
        const item *unsorted = items != sorted ? items : memcpy(spare, items, count * sizeof(item));

#pragma GCC unroll 4
        for (uint64_t index = 0; index < count; index++) {
            low_counters[SIZED(bucket_of)(&unsorted[index], low)]++;
            prefetch_to_l2(&items[index], count * sizeof(item));
        }
        counts_to_places(low_counters, passes.bits[0]);
        SIZED(distribute)(unsorted, count, low, low_counters, sorted);
        return;
    }

    memset(high_counters, 0, sizeof *high_counters << passes.bits[1]);
#pragma GCC unroll 4
    for (uint64_t index = 0; index < count; index++) {
        const item counted = items[index];

        low_counters[SIZED(bucket_of)(&counted, low)]++;
        high_counters[SIZED(bucket_of)(&counted, high)]++;
        prefetch_to_l2(&items[index], count * sizeof(item));
    }
    counts_to_places(low_counters, passes.bits[0]);
    counts_to_places(high_counters, passes.bits[1]);
    SIZED(distribute)(items, count, low, low_counters, spare);
    SIZED(distribute)(spare, count, high, high_counters, sorted);
}

/* The first item from `index` on that belongs before its predecessor, or `count`. */
INLINE uint64_t SIZED(next_descent)(const item *items, uint64_t index, uint64_t count,
                                    unsigned word, unsigned words)
{
    for (; ITEM_BYTES <= 8 && index + CHECKED_TOGETHER <= count; index += CHECKED_TOGETHER) {
        key_word descents = 0;

#pragma GCC unroll 1
        for (uint64_t lane = 0; lane < CHECKED_TOGETHER; lane++) {
            descents |= key_of(&items[index + lane], 0) < key_of(&items[index + lane - 1], 0);
        }
        if (descents != 0) {
            break;
        }
    }
    while (index < count && !SIZED(less)(&items[index], &items[index - 1], word, words)) {
        index++;
    }
    return index;
}

static void SIZED(sort_cached)(const void *source, uint64_t count, unsigned word, unsigned words,
                               void *destination, void *spare, struct workspace *workspace);

/* Sorts each run of items that `passes` could not tell apart, unless it is in order already. */
static void SIZED(settle_ties)(item *items, uint64_t count, unsigned word, unsigned words,
                               struct passes passes, item *spare, struct workspace *workspace)
{
    const struct digit seen = {passes.base, UINT64_MAX, passes.shift, word};
    uint64_t end = 1;

    while ((end = SIZED(next_descent)(items, end, count, word, words)) < count) {
        const uint64_t tie = SIZED(bucket_of)(&items[end], seen);
        uint64_t begin = end - 1;

        while (begin > 0 && SIZED(bucket_of)(&items[begin - 1], seen) == tie) {
            begin--;
        }
        while (end < count && SIZED(bucket_of)(&items[end], seen) == tie) {
            end++;
        }
        SIZED(sort_cached)
        (items + begin, end - begin, word, words, items + begin, spare, workspace);
    }
}

static void SIZED(sort_cached)(const void *source, uint64_t count, unsigned word, unsigned words,
                               void *destination, void *spare, struct workspace *workspace)
{
    if (count <= MOST_INSERTED_ITEMS && word < words) {
        SIZED(insert_each)(source, count, word, words, destination);
        return;
    }

    for (; word < words; word++) {
        struct key_span span = {UINT64_MAX, 0};

        SIZED(widen_span)(source, count, word, &span);
        if (span.lowest < span.highest) {
            const struct passes passes = plan_passes(span, count);

            SIZED(run_passes)(source, count, word, passes, destination, spare, workspace);
            if (passes.shift > 0 || word + 1 < words) {
                SIZED(settle_ties)(destination, count, word, words, passes, spare, workspace);
            }
            return;
        }
    }
    memmove(destination, source, count * sizeof(item));
}

/* ---- Items that are in order already ------------------------------------------------------- */

static bool SIZED(ascends)(const void *source, uint64_t count, unsigned words)
{
    const item *items = source;
    key_word descents = 0;

#pragma GCC unroll 2
    for (uint64_t index = 1; index < count; index++) {
        descents |= SIZED(less)(&items[index], &items[index - 1], 0, words);
    }
    return descents == 0;
}

static void SIZED(reverse)(const void *source, uint64_t count, void *destination)
{
    const item *restrict items = source;
    item *restrict reversed = destination;

    for (uint64_t index = 0; index < count; index++) {
        reversed[index] = items[count - 1 - index];
    }
}

#if ITEM_BYTES <= 8
#include "plugins/cpu-omp/primitives/sort/keys_tmpl.h"
#endif

static const struct item_type SIZED(type) = {
    .bytes = ITEM_BYTES,
    .stage_items = STAGE_ITEMS,
#if ITEM_BYTES <= 8
    .keys = &SIZED(keys),
#endif
    .ascends = SIZED(ascends),
    .reverse = SIZED(reverse),
    .widen_span = SIZED(widen_span),
    .count = SIZED(count),
    .scatter = SIZED(scatter),
    .scatter_staged = SIZED(scatter_staged),
    .sort_cached = SIZED(sort_cached),
};

#undef item
#undef key_word
#undef key_of
#undef STAGE_ITEMS
#undef ITEM_BYTES
#undef SIZED
