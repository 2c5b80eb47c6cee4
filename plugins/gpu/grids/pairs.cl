/* The loop of deep_hierarchy. A pack holds whole pairs. */
#include "grids/parts.cl"

/* Returns each odd lane moved to the even lane before it, with 0 in the odd lanes. */
DEVICE pack gains_of(pack values)
{
    pack_lanes gains;

    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane += 2) {
        gains.lane[lane] = pack_lane(values, lane + 1);
        gains.lane[lane + 1] = 0;
    }
    return gains.whole;
}

KERNEL void grid_pairs(const GLOBAL i64 *restrict list, GLOBAL scalar *restrict x, i64 times)
{
    const span mine = parts_of(list);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        GLOBAL scalar *cells = x + in_pool(part_at(list, index));
        pack values[PART_PACKS];

        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            values[slot] = pack_load(cells + slot * PART_STRIDE);
        }
        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            const pack gains = gains_of(values[slot]);

            for (i64 pass = 0; pass < times; pass++) {
                values[slot] = pack_add(values[slot], gains);
            }
            pack_store(cells + slot * PART_STRIDE, values[slot]);
        }
    }
}
