/* A sum over all work-items, with one atomic update for each group. */
#define OP_ADD 1

#include "dialect/atomics.cl"
#include "dialect/pack.cl"
#include "streaming/reduce_group.cl"

DEVICE scalar sum_of_lanes(pack values)
{
    scalar sum = 0;

    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        sum = scalar_add(sum, pack_lane(values, lane));
    }
    return sum;
}

/* Every work-item of the group calls it. `slots` holds GROUP_SLOTS scalars. */
DEVICE void add_to_total(GLOBAL scalar *total, scalar mine, LOCAL scalar *slots)
{
    const scalar sum = reduce_group(mine, slots);

    if (local_id(0) == 0) {
        scalar_atomic_add(total, sum);
    }
}
