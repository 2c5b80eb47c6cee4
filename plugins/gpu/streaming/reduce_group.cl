/* reduce_group(value, slots) combines one scalar from each work-item, and gives the result to the
 * group's first work-item. `slots` holds GROUP_SLOTS scalars, and may be used again only after a
 * barrier. */
#include "streaming/operation.cl"

#if HAS_WARPS
#define GROUP_SLOTS (GROUP_SIZE / WARP_SIZE)

DEVICE scalar reduce_warp(scalar value)
{
    UNROLL
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2) {
        const scalar other = (scalar)warp_shuffle_down(value, distance);

        value = combine(value, other);
    }
    return value;
}

DEVICE scalar reduce_group(scalar value, LOCAL scalar *slots)
{
    const i32 item = local_id(0);

    value = reduce_warp(value);
    if (item % WARP_SIZE == 0) {
        slots[item / WARP_SIZE] = value;
    }
    local_barrier();

    if (item < WARP_SIZE) {
        value = reduce_warp(item < GROUP_SLOTS ? slots[item] : IDENTITY);
    }
    return value;
}
#else
#define GROUP_SLOTS GROUP_SIZE

DEVICE scalar reduce_group(scalar value, LOCAL scalar *slots)
{
    const i32 item = local_id(0);

    slots[item] = value;
    for (i32 left = GROUP_SIZE; left > 1; left = (left + 1) / 2) {
        const i32 partner = item + (left + 1) / 2;

        local_barrier();
        if (partner < left) {
            slots[item] = combine(slots[item], slots[partner]);
        }
    }
    return slots[item];
}
#endif
