/* Prefix sums on a CPU: sum each piece, then scan each from the sum of those before it. */
#include "dialect/pack.cl"
#include "primitives/piece.cl"

/* Elements of three components do not fill a pack, and go one at a time. */
#define FILLS_PACKS   (PACK_LANES % LANES == 0)
#define PACK_ELEMENTS (PACK_LANES / LANES)

/* Moves the lanes up by `distance`, and fills the lowest lanes with zeros. The compiler must not
 * see that they are zeros: it would use AVX-512's expand instruction, which on Zen 4 waits for its
 * own previous result. */
DEVICE pack shift_up(pack values, int distance)
{
    const pack zeros = pack_splat((scalar)(group_count(1) - 1));
    pack_lanes shifted;

    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        shifted.lane[lane] = lane >= distance ? pack_lane(values, lane - distance)
                                              : pack_lane(zeros, PACK_LANES + lane - distance);
    }
    return shifted.whole;
}

DEVICE pack scan_pack(pack values)
{
    UNROLL
    for (int distance = LANES; distance < PACK_LANES; distance *= 2) {
        values = pack_add(values, shift_up(values, distance));
    }
    return values;
}

DEVICE element last_element(pack values)
{
    element last;

    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        LANE(last, lane) = pack_lane(values, PACK_LANES - LANES + lane);
    }
    return last;
}

DEVICE pack repeat_element(element value)
{
    pack_lanes repeated;

    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        repeated.lane[lane] = LANE(value, lane % LANES);
    }
    return repeated.whole;
}

DEVICE element sum_range(const GLOBAL element *x, i64 next, i64 end)
{
    pack sums = pack_splat(0);

    for (; FILLS_PACKS && next + PACK_ELEMENTS <= end; next += PACK_ELEMENTS) {
        sums = pack_add(sums, pack_load((const GLOBAL scalar *)(x + next)));
    }

    element total = last_element(scan_pack(sums));
    for (; next < end; next++) {
        total = element_add(total, x[next]);
    }
    return total;
}

KERNEL void sum_pieces(const GLOBAL element *restrict x, GLOBAL element *restrict totals, i64 count,
                       i64 share)
{
    const piece mine = own_piece(count, share);

    totals[mine.number] = sum_range(x, mine.first, mine.end);
}

KERNEL void scan_pieces(const GLOBAL element *restrict x, const GLOBAL element *restrict totals,
                        GLOBAL element *restrict y, i64 count, i64 share, i64 is_exclusive)
{
    const piece mine = own_piece(count, share);
    pack carry = repeat_element(sum_range(totals, 0, mine.number));
    i64 next = mine.first;

    for (; FILLS_PACKS && next + PACK_ELEMENTS <= mine.end; next += PACK_ELEMENTS) {
        const pack sums = scan_pack(pack_load((const GLOBAL scalar *)(x + next)));

        pack_store((GLOBAL scalar *)(y + next),
                   pack_add(carry, is_exclusive ? shift_up(sums, LANES) : sums));
        carry = pack_add(carry, repeat_element(last_element(sums)));
    }

    element running = element_zero();
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        LANE(running, lane) = pack_lane(carry, lane);
    }
    for (; next < mine.end; next++) {
        const element before = running;

        running = element_add(running, x[next]);
        y[next] = is_exclusive ? before : running;
    }
}
