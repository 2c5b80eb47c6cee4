/* Prefix sums on a GPU: sum each piece, then scan each from the sum of those before it.
 * A tile is BATCH slices, each with a chunk for every work-item, and one group scan serves them all. */
#include "primitives/batch.cl"
#include "primitives/piece.cl"

#define SLICE (GROUP_SIZE * CHUNK)
#define TILE  (BATCH * SLICE)

typedef struct {
    element slice[BATCH];
} partial;

DEVICE partial partial_none(void)
{
    partial none;

    UNROLL
    for (int slice = 0; slice < BATCH; slice++) {
        none.slice[slice] = element_zero();
    }
    return none;
}

DEVICE partial partial_join(partial earlier, partial later)
{
    UNROLL
    for (int slice = 0; slice < BATCH; slice++) {
        later.slice[slice] = element_add(earlier.slice[slice], later.slice[slice]);
    }
    return later;
}

#include "primitives/group_scan.cl"

DEVICE partial add_batch(partial sums, const PRIVATE element *values)
{
    UNROLL
    for (int slot = 0; slot < BATCH_ELEMENTS; slot++) {
        sums.slice[slot / CHUNK] = element_add(sums.slice[slot / CHUNK], values[slot]);
    }
    return sums;
}

DEVICE element sum_in_group(const GLOBAL element *x, i64 first, i64 end, LOCAL partial *slots)
{
    partial sums = partial_none();
    element total = element_zero();

    for (i64 next = first + local_id(0) * CHUNK; next < end; next += TILE) {
        element values[BATCH_ELEMENTS];

        load_batch(x, next, SLICE, end, values);
        sums = add_batch(sums, values);
    }
    sums = scan_group(sums, slots).total;

    UNROLL
    for (int slice = 0; slice < BATCH; slice++) {
        total = element_add(total, sums.slice[slice]);
    }
    return total;
}

KERNEL void sum_pieces(const GLOBAL element *restrict x, GLOBAL element *restrict totals, i64 count,
                       i64 share)
{
    SHARED partial slots[SCAN_SLOTS];
    const piece mine = own_piece(count, share);
    const element total = sum_in_group(x, mine.first, mine.end, slots);

    if (local_id(0) == 0) {
        totals[mine.number] = total;
    }
}

DEVICE void scan_chunk(PRIVATE element *values, element running, bool is_exclusive)
{
    UNROLL
    for (int slot = 0; slot < CHUNK; slot++) {
        const element before = running;

        running = element_add(running, values[slot]);
        values[slot] = running;
        if (is_exclusive) {
            values[slot] = before;
        }
    }
}

KERNEL void scan_pieces(const GLOBAL element *restrict x, const GLOBAL element *restrict totals,
                        GLOBAL element *restrict y, i64 count, i64 share, i64 is_exclusive)
{
    SHARED partial slots[SCAN_SLOTS];
    const piece mine = own_piece(count, share);
    element carry = sum_in_group(totals, 0, mine.number, slots);

    for (i64 tile = mine.first; tile < mine.end; tile += TILE) {
        const i64 first = tile + local_id(0) * CHUNK;
        element values[BATCH_ELEMENTS];

        load_batch(x, first, SLICE, mine.end, values);
        const scanned sums = scan_group(add_batch(partial_none(), values), slots);

        UNROLL
        for (int slice = 0; slice < BATCH; slice++) {
            scan_chunk(values + slice * CHUNK, element_add(carry, sums.before.slice[slice]),
                       is_exclusive != 0);
            carry = element_add(carry, sums.total.slice[slice]);
        }
        store_batch(y, first, SLICE, mine.end, values);
    }
}
