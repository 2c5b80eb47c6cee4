/* The last launch of a radix pass. A tile, with ITEMS keys per work-item, is sorted by the digit in
 * local memory, so that neighbouring work-items write neighbouring keys.
 *
 * A *row* is 32 work-items: a warp, if the device has warps. It holds a contiguous part of the tile
 * and ranks that part 32 keys at a time, which keeps equal digits in order. */
#include "primitives/count_scan.cl"
#include "primitives/gpu_passes.cl"

#define ROW  32
#define ROWS ((GROUP_SIZE + ROW - 1) / ROW)
#define TILE (GROUP_SIZE * ITEMS)

#if HAS_WARPS
#define row_barrier() warp_barrier()
#else
#define row_barrier() local_barrier()
#endif

/* sort.c computes the size of this struct to choose ITEMS, so the two must agree. */
typedef struct {
    union {
        element keys[TILE];
#if VALUE_BYTES
        payload values[TILE];
#endif
    } staged;
    i64 next[DIGITS];   /* where the piece's next key with each digit goes */
    i64 offset[DIGITS]; /* from a place in `staged` to its place in the target */
    partial slots[SCAN_SLOTS];
    u16 in_row[ROWS][DIGITS]; /* each row's counts, and then where its keys start in `staged` */
#if !HAS_WARPS
    u32 holders[ROWS][DIGITS]; /* zero between uses */
#endif
} workspace;

DEVICE i32 own_row(void)
{
    return local_id(0) / ROW;
}

DEVICE i32 place_in_tile(int item)
{
    const i32 width = GROUP_SIZE % ROW != 0 && own_row() == ROWS - 1 ? GROUP_SIZE % ROW : ROW;

    return own_row() * ROW * ITEMS + item * width + local_id(0) % ROW;
}

/* Returns a mask of the work-items of this row that hold the same digit. */
DEVICE u32 find_holders(LOCAL workspace *work, u32 digit)
{
#if HAS_WARPS
    return warp_match_byte(digit);
#else
    atomic32_or(&work->holders[own_row()][digit], 1U << (local_id(0) % ROW));
    local_barrier();
    return work->holders[own_row()][digit];
#endif
}

/* Counts a key, and returns how many of this row's earlier keys have its digit. */
DEVICE u32 rank_in_row(LOCAL workspace *work, u32 digit)
{
    const u32 holders = find_holders(work, digit);
    const u32 lower_holders = holders & ((1U << (local_id(0) % ROW)) - 1);
    const u32 earlier = work->in_row[own_row()][digit];

    row_barrier();
    if (lower_holders == 0) {
        work->in_row[own_row()][digit] = (u16)(earlier + count_ones32(holders));
#if !HAS_WARPS
        work->holders[own_row()][digit] = 0;
#endif
    }
    row_barrier();
    return earlier + count_ones32(lower_holders);
}

DEVICE void clear_rows(LOCAL workspace *work)
{
    for (i32 digit = local_id(0); digit < DIGITS; digit += GROUP_SIZE) {
        for (i32 row = 0; row < ROWS; row++) {
            work->in_row[row][digit] = 0;
#if !HAS_WARPS
            work->holders[row][digit] = 0;
#endif
        }
    }
}

DEVICE void start_piece(LOCAL workspace *work, const GLOBAL i64 *table, const GLOBAL i64 *totals,
                        piece digits)
{
    i64 start = 0;

    for (i32 digit = (i32)digits.first; digit < (i32)digits.end; digit++) {
        start += totals[digit];
    }
    start = scan_group(start, work->slots).before;

    for (i32 digit = (i32)digits.first; digit < (i32)digits.end; digit++) {
        work->next[digit] = start + table[digit * group_count(0) + group_id(0)];
        start += totals[digit];
    }
}

/* Turns the rows' counts into places in `staged`, and claims room in the target. */
DEVICE void lay_out_tile(LOCAL workspace *work)
{
    const piece digits = piece_in_group(DIGITS);
    i32 start = 0;

    for (i32 digit = (i32)digits.first; digit < (i32)digits.end; digit++) {
        for (i32 row = 0; row < ROWS; row++) {
            start += work->in_row[row][digit];
        }
    }
    start = (i32)scan_group(start, work->slots).before;

    for (i32 digit = (i32)digits.first; digit < (i32)digits.end; digit++) {
        const i64 offset = work->next[digit] - start;

        for (i32 row = 0; row < ROWS; row++) {
            const i32 here = work->in_row[row][digit];

            work->in_row[row][digit] = (u16)start;
            start += here;
        }
        work->offset[digit] = offset;
        work->next[digit] = offset + start;
    }
}

/* Sorts `length` keys into `staged`, and sets `ranks` to the place of each of this work-item's
 * keys. Keys that only pad the tile take the highest digit, and so come last. */
DEVICE void stage_keys(LOCAL workspace *work, const GLOBAL element *source, i32 length, int place,
                       PRIVATE u32 *ranks)
{
    element keys[ITEMS];

    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        keys[item] = source[place_in_tile(item) < length ? place_in_tile(item) : 0];
    }
    clear_rows(work);
    local_barrier();

    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const u32 digit = place_in_tile(item) < length ? digit_of(keys[item], place) : DIGITS - 1;

        ranks[item] = rank_in_row(work, digit) * DIGITS + digit;
    }
    local_barrier();
    lay_out_tile(work);
    local_barrier();

    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        ranks[item] = ranks[item] / DIGITS + work->in_row[own_row()][ranks[item] % DIGITS];
        work->staged.keys[ranks[item]] = keys[item];
    }
    local_barrier();
}

DEVICE void write_keys(LOCAL workspace *work, GLOBAL element *target, i32 length, int place,
                       PRIVATE u32 *digits)
{
    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const i32 rank = item * GROUP_SIZE + local_id(0);
        const element key = work->staged.keys[rank];

        digits[item] = digit_of(key, place);
        if (rank < length) {
            target[work->offset[digits[item]] + rank] = key;
        }
    }
}

#if VALUE_BYTES
DEVICE void move_values(LOCAL workspace *work, const GLOBAL payload *source, GLOBAL payload *target,
                        i32 length, const PRIVATE u32 *ranks, const PRIVATE u32 *digits)
{
    local_barrier();
    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        work->staged.values[ranks[item]] =
            source[place_in_tile(item) < length ? place_in_tile(item) : 0];
    }
    local_barrier();

    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const i32 rank = item * GROUP_SIZE + local_id(0);

        if (rank < length) {
            target[work->offset[digits[item]] + rank] = work->staged.values[rank];
        }
    }
}
#endif

/* If VALUE_BYTES is 0, the three buffers of values are not touched. */
KERNEL void scatter(const GLOBAL element *input, GLOBAL element *output, GLOBAL element *spare,
                    const GLOBAL payload *input_values, GLOBAL payload *output_values,
                    GLOBAL payload *spare_values, const GLOBAL u32 *restrict varying,
                    const GLOBAL i64 *restrict table, const GLOBAL i64 *restrict totals, i64 count,
                    i64 share, i64 place)
{
    SHARED workspace work[1];
    const piece mine = own_piece(unless_idle(count, varying, place), share);
    const bool fills_output = pass_fills_output(varying, (int)place);
    const GLOBAL element *keys = pass_source(varying, (int)place, input, output, spare);

    start_piece(work, table, totals, piece_in_group(unless_idle(DIGITS, varying, place)));

    for (i64 tile = mine.first; tile < mine.end; tile += TILE) {
        const i32 length = (i32)smaller(mine.end - tile, TILE);
        u32 ranks[ITEMS];
        u32 digits[ITEMS];

        stage_keys(work, keys + tile, length, (int)place, ranks);
        write_keys(work, fills_output ? output : spare, length, (int)place, digits);
#if VALUE_BYTES
        const GLOBAL payload *values =
            pass_source(varying, (int)place, input_values, output_values, spare_values);

        move_values(work, values + tile, fills_output ? output_values : spare_values, length, ranks,
                    digits);
#endif
    }
}
