/* What a GPU's work-item moves at a time: BATCH chunks, each of CHUNK neighbouring elements that
 * fill whole packs. `first` and `stride` are multiples of CHUNK. */
#ifndef PRIMITIVES_BATCH
#define PRIMITIVES_BATCH

#include "dialect/pack.cl"

#define BATCH_ELEMENTS (BATCH * CHUNK)
#define CHUNK_PACKS    (CHUNK * LANES / PACK_LANES)

DEVICE i64 batch_index(i64 first, i64 stride, int slot)
{
    return first + slot / CHUNK * stride + slot % CHUNK;
}

/* Where a pack of the batch starts, in scalars. */
DEVICE i64 batch_pack_start(i64 first, i64 stride, int part)
{
    return (first + part / CHUNK_PACKS * stride) * LANES + part % CHUNK_PACKS * PACK_LANES;
}

/* Elements from `end` on read as zero. */
DEVICE void load_batch(const GLOBAL element *source, i64 first, i64 stride, i64 end,
                       PRIVATE element *values)
{
    if (batch_index(first, stride, BATCH_ELEMENTS - 1) >= end) {
        UNROLL
        for (int slot = 0; slot < BATCH_ELEMENTS; slot++) {
            const i64 index = batch_index(first, stride, slot);

            values[slot] = element_zero();
            if (index < end) {
                values[slot] = source[index];
            }
        }
        return;
    }

    UNROLL
    for (int part = 0; part < BATCH * CHUNK_PACKS; part++) {
        const pack loaded =
            pack_load((const GLOBAL scalar *)source + batch_pack_start(first, stride, part));

        UNROLL
        for (int lane = 0; lane < PACK_LANES; lane++) {
            const int place = part * PACK_LANES + lane;

            LANE(values[place / LANES], place % LANES) = pack_lane(loaded, lane);
        }
    }
}

DEVICE void store_batch(GLOBAL element *target, i64 first, i64 stride, i64 end,
                        const PRIVATE element *values)
{
    if (batch_index(first, stride, BATCH_ELEMENTS - 1) >= end) {
        UNROLL
        for (int slot = 0; slot < BATCH_ELEMENTS; slot++) {
            const i64 index = batch_index(first, stride, slot);

            if (index < end) {
                target[index] = values[slot];
            }
        }
        return;
    }

    UNROLL
    for (int part = 0; part < BATCH * CHUNK_PACKS; part++) {
        pack_lanes stored;

        UNROLL
        for (int lane = 0; lane < PACK_LANES; lane++) {
            const int place = part * PACK_LANES + lane;

            stored.lane[lane] = LANE(values[place / LANES], place % LANES);
        }
        pack_store((GLOBAL scalar *)target + batch_pack_start(first, stride, part), stored.whole);
    }
}

#endif
