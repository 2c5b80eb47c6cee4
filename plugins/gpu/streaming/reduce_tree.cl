/* reduce with method = tree: each group writes one element, and a single group then reduces those
 * elements. The input is read as a flat array of scalars. The host defines COUNT, and BATCH, the
 * number of loads in flight. */
#include "dialect/pack.cl"
#include "streaming/reduce_group.cl"

#if BATCH * PACK_LANES % LANES != 0
#error "a lane of an accumulator must meet the same component of an element in every round"
#endif

/* Folds the scalar at flat position `index` into its component, with no array index that is unknown
 * at compile time: that would push `total` out of a GPU's registers. */
DEVICE element fold(element total, i64 index, scalar value)
{
    const int component = (int)((u64)index % LANES);

    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const scalar term = lane == component ? value : IDENTITY;

        LANE(total, lane) = combine(LANE(total, lane), term);
    }
    return total;
}

DEVICE element reduce_own_share(const GLOBAL scalar *x, i64 scalars)
{
    const i64 packs = scalars / PACK_LANES;
    const span mine = work_span(packs);
    i64 next = mine.first;
    pack partial[BATCH];
    element total;

    UNROLL
    for (int slot = 0; slot < BATCH; slot++) {
        partial[slot] = pack_splat(IDENTITY);
    }
    NO_UNROLL
    for (; next + (BATCH - 1) * mine.step < mine.end; next += BATCH * mine.step) {
        UNROLL
        for (int slot = 0; slot < BATCH; slot++) {
            const pack values = pack_load(x + (next + slot * mine.step) * PACK_LANES);

            partial[slot] = combine_packs(partial[slot], values);
        }
    }

    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        LANE(total, lane) = IDENTITY;
    }
    UNROLL
    for (int slot = 0; slot < BATCH; slot++) {
        const i64 last = next + slot * mine.step;

        if (last < mine.end) {
            partial[slot] = combine_packs(partial[slot], pack_load(x + last * PACK_LANES));
        }
        UNROLL
        for (int lane = 0; lane < PACK_LANES; lane++) {
            total = fold(total, last * PACK_LANES + lane, pack_lane(partial[slot], lane));
        }
    }

    NO_UNROLL
    for (i64 index = packs * PACK_LANES + global_id(0); index < scalars; index += global_size(0)) {
        total = fold(total, index, x[index]);
    }
    return total;
}

DEVICE void reduce_to_groups(const GLOBAL scalar *x, GLOBAL element *totals, i64 count,
                             LOCAL scalar *slots)
{
    element total = reduce_own_share(x, count * LANES);

    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        LANE(total, lane) = reduce_group(LANE(total, lane), slots + lane * GROUP_SLOTS);
    }
    if (local_id(0) == 0) {
        totals[group_id(0)] = total;
    }
}

KERNEL void reduce(const GLOBAL scalar *restrict x, GLOBAL element *restrict totals, i64 count)
{
    SHARED scalar slots[LANES * GROUP_SLOTS];

    reduce_to_groups(x, totals, COUNT, slots);
}

#if CONTAINER_FIELD
/* `reduce` has the field's extent built in, so the second pass needs a kernel of its own. */
KERNEL void reduce_any_count(const GLOBAL scalar *restrict x, GLOBAL element *restrict totals,
                             i64 count)
{
    SHARED scalar slots[LANES * GROUP_SLOTS];

    reduce_to_groups(x, totals, count, slots);
}
#endif
