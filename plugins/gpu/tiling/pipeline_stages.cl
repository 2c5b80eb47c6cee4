/* The stages of pipeline, on packs of neighbouring cells. The last producer is g if STAGES is 3, and
 * otherwise f. */
#include "dialect/pack.cl"

#define HALO (STAGES - 2)

/* Coordinates wrap, like all integer arithmetic. */
DEVICE pack row_of(i64 y)
{
    return pack_splat((scalar)y);
}

DEVICE pack shifted(pack coordinates, scalar distance)
{
    return pack_add(coordinates, pack_splat(distance));
}

DEVICE pack columns_from(i64 x)
{
    pack_lanes numbers;

    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        numbers.lane[lane] = lane;
    }
    return shifted(numbers.whole, (scalar)x);
}

DEVICE pack sum_of_three(pack first, pack second, pack third)
{
    return pack_add(pack_add(first, second), third);
}

DEVICE pack f_at(pack x, pack y)
{
    return pack_add(x, y);
}

DEVICE pack producer_at(pack x, pack y)
{
#if STAGES == 3
    return sum_of_three(f_at(shifted(x, -1), shifted(y, 1)), f_at(shifted(x, 1), shifted(y, -1)),
                        x);
#else
    return f_at(x, y);
#endif
}

/* Computes out from the producer's cells at (x + HALO, y - HALO) and (x - HALO, y + HALO). With two
 * stages, those are the same cell. */
DEVICE pack out_from(pack above_right, pack below_left, pack x, pack y)
{
#if STAGES == 3
    return sum_of_three(above_right, below_left, y);
#else
    return pack_add(above_right, x);
#endif
}
