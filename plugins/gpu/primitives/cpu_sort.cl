/* The CPU's stable radix sort, from the most significant digit. All work-items together split the
 * input into buckets that fit a core's cache, and one work-item then splits each bucket further. A
 * digit covers the actual range of the keys being split, so bits that they share cost nothing. */
#include "primitives/key.cl"
#include "primitives/piece.cl"

typedef struct {
    GLOBAL element *keys;
    GLOBAL payload *values;
} records;

DEVICE records records_from(GLOBAL element *keys, GLOBAL payload *values, i64 first)
{
    records from;

    from.keys = keys + first;
    from.values = values + (VALUE_BYTES ? first : 0);
    return from;
}

/* ---- Digits -------------------------------------------------------------------------------- */

/* For each word of the key, its least and greatest value among some keys. */
typedef struct {
    u64 low[KEY_WORDS];
    u64 high[KEY_WORDS];
} extremes;

typedef struct {
    int word;
    int shift;
    key_word low;
    i64 buckets;
    bool is_last; /* keys with the same digit are equal */
} digit_rule;

DEVICE extremes find_extremes(const GLOBAL element *keys, i64 count)
{
    key_word low[KEY_WORDS];
    key_word high[KEY_WORDS];
    extremes found;

    UNROLL
    for (int word = 0; word < KEY_WORDS; word++) {
        low[word] = ~(key_word)0;
        high[word] = 0;
    }
    for (i64 index = 0; index < count; index++) {
        UNROLL
        for (int word = 0; word < KEY_WORDS; word++) {
            const key_word bits = word_of(keys[index], word);

            low[word] = bits < low[word] ? bits : low[word];
            high[word] = bits > high[word] ? bits : high[word];
        }
    }

    UNROLL
    for (int word = 0; word < KEY_WORDS; word++) {
        found.low[word] = low[word];
        found.high[word] = high[word];
    }
    return found;
}

/* Spreads the first key word that varies over at most `most_buckets` buckets, which is 2 or
 * more. */
DEVICE digit_rule choose_digit(extremes range, i64 most_buckets)
{
    digit_rule rule = {0};

    while (rule.word < KEY_WORDS - 1 && range.low[rule.word] == range.high[rule.word]) {
        rule.word++;
    }

    const u64 spread = range.high[rule.word] - range.low[rule.word];
    while (spread >> rule.shift >= (u64)most_buckets) {
        rule.shift++;
    }

    rule.low = (key_word)range.low[rule.word];
    rule.buckets = (i64)(spread >> rule.shift) + 1;
    rule.is_last = rule.shift == 0 && rule.word == KEY_WORDS - 1;
    return rule;
}

DEVICE i64 digit_of(element key, digit_rule rule)
{
    return (i64)((word_of(key, rule.word) - rule.low) >> rule.shift);
}

DEVICE void count_keys(const GLOBAL element *restrict keys, i64 count, digit_rule rule,
                       GLOBAL i64 *restrict counts)
{
    for (i64 bucket = 0; bucket < rule.buckets; bucket++) {
        counts[bucket] = 0;
    }
    for (i64 index = 0; index < count; index++) {
        counts[digit_of(keys[index], rule)]++;
    }
}

DEVICE void distribute(records source, i64 count, digit_rule rule, GLOBAL i64 *restrict next,
                       records target)
{
    for (i64 index = 0; index < count; index++) {
        const element key = source.keys[index];
        const i64 place = next[digit_of(key, rule)]++;

        target.keys[place] = key;
        if (VALUE_BYTES) {
            target.values[place] = source.values[index];
        }
    }
}

/* ---- The first split, by all work-items ---------------------------------------------------- */

KERNEL void survey(const GLOBAL element *restrict keys, GLOBAL extremes *restrict ranges, i64 count,
                   i64 share)
{
    const piece mine = own_piece(count, share);

    ranges[mine.number] = find_extremes(keys + mine.first, mine.end - mine.first);
}

DEVICE digit_rule first_digit(const GLOBAL extremes *ranges, i64 pieces, i64 buckets)
{
    extremes all = ranges[0];

    for (i64 number = 1; number < pieces; number++) {
        for (int word = 0; word < KEY_WORDS; word++) {
            const u64 low = ranges[number].low[word];
            const u64 high = ranges[number].high[word];

            all.low[word] = low < all.low[word] ? low : all.low[word];
            all.high[word] = high > all.high[word] ? high : all.high[word];
        }
    }
    return choose_digit(all, buckets);
}

/* `tables` has a row of `table_length` counters for each piece. */
KERNEL void count_buckets(const GLOBAL element *restrict keys,
                          const GLOBAL extremes *restrict ranges, GLOBAL i64 *restrict tables,
                          i64 count, i64 share, i64 buckets, i64 table_length)
{
    const piece mine = own_piece(count, share);

    count_keys(keys + mine.first, mine.end - mine.first,
               first_digit(ranges, global_size(0), buckets), tables + mine.number * table_length);
}

/* Turns the counts into places within each bucket, and leaves the buckets' sizes. */
KERNEL void size_buckets(const GLOBAL extremes *restrict ranges, GLOBAL i64 *restrict tables,
                         GLOBAL i64 *restrict sizes, i64 buckets, i64 table_length)
{
    const span mine = work_span(first_digit(ranges, global_size(0), buckets).buckets);

    for (i64 bucket = mine.first; bucket < mine.end; bucket++) {
        i64 size = 0;

        for (i64 number = 0; number < global_size(0); number++) {
            const i64 here = tables[number * table_length + bucket];

            tables[number * table_length + bucket] = size;
            size += here;
        }
        sizes[bucket] = size;
    }
}

KERNEL void fill_buckets(GLOBAL element *input, GLOBAL payload *input_values,
                         GLOBAL element *output, GLOBAL payload *output_values,
                         const GLOBAL extremes *restrict ranges, GLOBAL i64 *restrict tables,
                         const GLOBAL i64 *restrict sizes, i64 count, i64 share, i64 buckets,
                         i64 table_length)
{
    const piece mine = own_piece(count, share);
    const digit_rule rule = first_digit(ranges, global_size(0), buckets);
    GLOBAL i64 *next = tables + mine.number * table_length;
    i64 start = 0;

    for (i64 bucket = 0; bucket < rule.buckets; bucket++) {
        next[bucket] += start;
        start += sizes[bucket];
    }
    distribute(records_from(input, input_values, mine.first), mine.end - mine.first, rule, next,
               records_from(output, output_values, 0));
}

/* ---- One bucket, by one work-item ---------------------------------------------------------- */

typedef struct {
    i64 first;
    i64 count;
} stretch;

typedef struct {
    records spare;
    GLOBAL i64 *table;
    i64 table_length;
    GLOBAL stretch *pending; /* a stack of disjoint stretches, each longer than SHORT_STRETCH */
    i64 pending_count;
} workspace;

DEVICE void put_off(PRIVATE workspace *work, i64 first, i64 count)
{
    if (count > SHORT_STRETCH) {
        const stretch later = {first, count};

        work->pending[work->pending_count++] = later;
    }
}

/* Orders a stretch by one digit, with up to two buckets for each key. Returns whether that sorted it. */
DEVICE bool split(PRIVATE workspace *work, records bucket, stretch part)
{
    const records own = records_from(bucket.keys, bucket.values, part.first);
    const digit_rule rule = choose_digit(find_extremes(own.keys, part.count),
                                         smaller(2 * part.count, work->table_length));
    i64 start = 0;

    if (rule.buckets == 1) {
        return true;
    }
    for (i64 index = 0; index < part.count; index++) {
        work->spare.keys[index] = own.keys[index];
    }
    for (i64 index = 0; VALUE_BYTES && index < part.count; index++) {
        work->spare.values[index] = own.values[index];
    }

    count_keys(own.keys, part.count, rule, work->table);
    for (i64 digit = 0; digit < rule.buckets; digit++) {
        const i64 here = work->table[digit];

        if (!rule.is_last) {
            put_off(work, part.first + start, here);
        }
        work->table[digit] = start;
        start += here;
    }
    distribute(work->spare, part.count, rule, work->table, own);
    return rule.is_last;
}

DEVICE void insertion_sort(records bucket, i64 count)
{
    for (i64 index = 1; index < count; index++) {
        const element key = bucket.keys[index];

        if (element_less(key, bucket.keys[index - 1])) {
#if VALUE_BYTES
            const payload value = bucket.values[index];
#endif
            i64 place = index;

            for (; place > 0 && element_less(key, bucket.keys[place - 1]); place--) {
                bucket.keys[place] = bucket.keys[place - 1];
                if (VALUE_BYTES) {
                    bucket.values[place] = bucket.values[place - 1];
                }
            }
            bucket.keys[place] = key;
#if VALUE_BYTES
            bucket.values[place] = value;
#endif
        }
    }
}

/* Splitting leaves only short stretches out of order, and one insertion sort then puts those
 * right. */
DEVICE void sort_bucket(PRIVATE workspace *work, records bucket, i64 count)
{
    bool is_sorted = false;

    put_off(work, 0, count);
    while (work->pending_count > 0) {
        const stretch part = work->pending[--work->pending_count];

        is_sorted = split(work, bucket, part) && part.count == count;
    }
    if (!is_sorted) {
        insertion_sort(bucket, count);
    }
}

/* A work-item sorts the buckets that start in its piece. For all of them it reuses the scratch
 * memory at the first bucket's offset, so that memory stays in its cache. */
KERNEL void sort_buckets(GLOBAL element *output, GLOBAL payload *output_values,
                         GLOBAL element *spare, GLOBAL payload *spare_values,
                         const GLOBAL extremes *restrict ranges, GLOBAL i64 *restrict tables,
                         const GLOBAL i64 *restrict sizes, GLOBAL stretch *restrict pending,
                         i64 count, i64 share, i64 buckets, i64 table_length)
{
    const piece mine = own_piece(count, share);
    const digit_rule rule = first_digit(ranges, global_size(0), buckets);
    i64 bucket = 0;
    i64 start = 0;

    if (rule.is_last) {
        return;
    }
    while (start < mine.first) {
        start += sizes[bucket++];
    }

    workspace work = {records_from(spare, spare_values, start), tables + mine.number * table_length,
                      table_length, pending + start / SHORT_STRETCH, 0};
    for (; start < mine.end; start += sizes[bucket++]) {
        sort_bucket(&work, records_from(output, output_values, start), sizes[bucket]);
    }
}
