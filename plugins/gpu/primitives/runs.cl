/* The sums of reduce_by_key. The *head* of each run of equal keys, its first element, is marked. A
 * piece sums the runs that start in it, up to the piece's end. The sum before a piece's first head
 * is its *lead*, which add_leads adds to the run that began in an earlier piece. */
#include "primitives/marks.cl"

/* Describes a stretch of elements: the number of its heads, and its sum from the last head on. */
typedef struct {
    i64 heads;
    element sum;
#if !DIALECT_CUDA && LANES * SCALAR_BYTES < 8
    u8 padding[8 - sizeof(element)]; /* Mesa 22.3 garbles this struct if the padding is implicit */
#endif
} partial;

DEVICE partial partial_none(void)
{
    partial none;

    none.heads = 0;
    none.sum = element_zero();
    return none;
}

DEVICE partial partial_join(partial earlier, partial later)
{
    if (later.heads == 0) {
        later.sum = element_add(earlier.sum, later.sum);
    }
    later.heads += earlier.heads;
    return later;
}

#include "primitives/group_scan.cl"

#if TUNING_CPU
/* Returns zero at a head, and `value` elsewhere. It has no branch, which runs of random length
 * would make unpredictable. */
DEVICE element zero_at_head(element value, mark_word is_head)
{
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const scalar_word bits = scalar_bits(LANE(value, lane)) & (scalar_word)(is_head - 1);

        LANE(value, lane) = scalar_from_bits(bits);
    }
    return value;
}

/* The marks from `index` to the end of its word. */
DEVICE mark_word marks_from(const GLOBAL mark_word *marks, i64 index)
{
    return marks[(u64)index / MARK_BITS] >> ((u64)index % MARK_BITS);
}

KERNEL void sum_runs(const GLOBAL element *restrict values, const GLOBAL mark_word *restrict marks,
                     const GLOBAL i64 *restrict counts, GLOBAL element *restrict sums,
                     GLOBAL element *restrict leads, i64 count, i64 share)
{
    const piece mine = own_piece(count, share);
    i64 run = marks_before(counts, mine.number) - 1;
    i64 next = mine.first;
    element sum = element_zero();

    for (; next < mine.end && !(marks_from(marks, next) & 1); next++) {
        sum = element_add(sum, values[next]);
    }
    leads[mine.number] = sum;

    while (next < mine.end) {
        const i64 word_end = smaller((next | (MARK_BITS - 1)) + 1, mine.end);

        for (mark_word word = marks_from(marks, next); next < word_end; next++, word >>= 1) {
            run += word & 1;
            sum = element_add(zero_at_head(sum, word & 1), values[next]);
            sums[run] = sum;
        }
    }
}
#else
#include "primitives/batch.cl"

DEVICE partial extend(partial stretch, element value, bool is_head)
{
    partial one;

    one.heads = is_head;
    one.sum = value;
    return partial_join(stretch, one);
}

/* Stores the sum of the last run in `stretch`, or the piece's lead if `stretch` has no head.
 * `stretch` starts where the piece does. */
DEVICE void close_run(partial stretch, GLOBAL element *own_sums, GLOBAL element *own_lead)
{
    if (stretch.heads == 0) {
        *own_lead = stretch.sum;
    } else {
        own_sums[stretch.heads - 1] = stretch.sum;
    }
}

KERNEL void sum_runs(const GLOBAL element *restrict values, const GLOBAL mark_word *restrict marks,
                     const GLOBAL i64 *restrict counts, GLOBAL element *restrict sums,
                     GLOBAL element *restrict leads, i64 count, i64 share)
{
    SHARED partial slots[SCAN_SLOTS];
    const piece mine = own_piece(count, share);
    partial earlier_pieces = partial_none();
    partial carry = partial_none();

    earlier_pieces.heads = some_marks_before(counts, mine.number);
    GLOBAL element *own_sums = sums + scan_group(earlier_pieces, slots).total.heads;

    for (i64 tile = mine.first; tile < mine.end; tile += TILE) {
        const u32 word = marks[tile / MARK_BITS + local_id(0)];
        element batch[MARK_BITS];
        partial stretch = partial_none();

        load_batch(values, tile + local_id(0) * MARK_BITS, CHUNK, mine.end, batch);
        UNROLL
        for (int bit = 0; bit < MARK_BITS; bit++) {
            stretch = extend(stretch, batch[bit], (word >> bit) & 1);
        }

        const scanned stretches = scan_group(stretch, slots);
        stretch = partial_join(carry, stretches.before);
        carry = partial_join(carry, stretches.total);

        UNROLL
        for (int bit = 0; bit < MARK_BITS; bit++) {
            if ((word >> bit) & 1) {
                close_run(stretch, own_sums, leads + mine.number);
            }
            stretch = extend(stretch, batch[bit], (word >> bit) & 1);
        }
    }

    if (local_id(0) == 0) {
        close_run(carry, own_sums, leads + mine.number);
    }
}
#endif

/* Extends a stretch of leads by one piece. */
DEVICE partial pass_piece(partial stretch, element lead, i64 heads)
{
    stretch.sum = element_add(stretch.sum, lead);
    stretch.heads += heads;
    if (heads > 0) {
        stretch.sum = element_zero();
    }
    return stretch;
}

/* One work-group runs this kernel. It adds to a run the leads of the following pieces, up to and
 * including the next piece that has a head. */
KERNEL void add_leads(const GLOBAL element *restrict leads, const GLOBAL i64 *restrict counts,
                      GLOBAL element *restrict sums, i64 pieces)
{
    SHARED partial slots[SCAN_SLOTS];
    const piece mine = piece_in_group(pieces);
    partial stretch = partial_none();

    for (i64 number = mine.first; number < mine.end; number++) {
        stretch = pass_piece(stretch, leads[number], counts[number]);
    }
    stretch = scan_group(stretch, slots).before;

    for (i64 number = mine.first; number < mine.end; number++) {
        if (stretch.heads > 0 && (counts[number] > 0 || number == pieces - 1)) {
            const element rest = element_add(stretch.sum, leads[number]);

            sums[stretch.heads - 1] = element_add(sums[stretch.heads - 1], rest);
        }
        stretch = pass_piece(stretch, leads[number], counts[number]);
    }
}
