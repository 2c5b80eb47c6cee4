/* A `pack` is PACK_LANES scalars that move in one access: 1, 2, 4, 8 or 16, defined by the host
 * (see gpu_pack_lanes). Pointers are to scalars, and aligned to a whole pack unless a name says
 * otherwise. Each language supplies the type, pack_splat, pack_add, pack_multiply, pack_min, pack_max,
 * the operators & | ^ on integers, pack_load and pack_store. */
#ifndef DIALECT_PACK
#define DIALECT_PACK

#if DIALECT_CUDA
#include "dialect/pack_cuda.cl"
#else
#include "dialect/pack_opencl.cl"
#endif

typedef union {
    pack whole;
    scalar lane[PACK_LANES];
} pack_lanes;

DEVICE scalar pack_lane(pack values, int lane)
{
    pack_lanes view;

    view.whole = values;
    return view.lane[lane];
}

/* Returns the pack one scalar earlier in memory: `before`, then all lanes but the last. */
DEVICE pack pack_preceded_by(pack values, scalar before)
{
    pack_lanes shifted;

    shifted.lane[0] = before;
    UNROLL
    for (int lane = 1; lane < PACK_LANES; lane++) {
        shifted.lane[lane] = pack_lane(values, lane - 1);
    }
    return shifted.whole;
}

/* Returns the pack one scalar later in memory: all lanes but the first, then `after`. */
DEVICE pack pack_followed_by(pack values, scalar after)
{
    pack_lanes shifted;

    UNROLL
    for (int lane = 1; lane < PACK_LANES; lane++) {
        shifted.lane[lane - 1] = pack_lane(values, lane);
    }
    shifted.lane[PACK_LANES - 1] = after;
    return shifted.whole;
}

#endif
