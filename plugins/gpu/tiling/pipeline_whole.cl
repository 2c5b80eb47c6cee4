/* The schedules staged and inline: each launch stores one stage whole. The rows of a producer are
 * padded to whole packs, plus one spare pack. The host defines one of STAGE_F, STAGE_G, STAGE_OUT
 * and STAGE_INLINE. */
#include "tiling/pipeline_stages.cl"

/* Loads the pack that starts two cells to the right of `source`, which is aligned. */
DEVICE pack load_two_further(const GLOBAL scalar *source)
{
#if TUNING_CPU
    return pack_load_unaligned(source + 2);
#else
    const pack next = pack_load(source + PACK_LANES);

    return pack_followed_by(pack_followed_by(pack_load(source), pack_lane(next, 0)),
                            pack_lane(next, 1));
#endif
}

/* `stored` is the producer's cell at (x, y), less its halo. */
DEVICE pack evaluate(const GLOBAL scalar *stored, i64 pitch, pack x, pack y)
{
#if STAGE_F
    return f_at(x, y);
#elif STAGE_G
    return sum_of_three(pack_load(stored + 2 * pitch), load_two_further(stored), x);
#elif STAGE_OUT && STAGES == 3
    return out_from(load_two_further(stored), pack_load(stored + 2 * pitch), x, y);
#elif STAGE_OUT
    return out_from(pack_load(stored), pack_load(stored), x, y);
#else
    return out_from(producer_at(shifted(x, HALO), shifted(y, -HALO)),
                    producer_at(shifted(x, -HALO), shifted(y, HALO)), x, y);
#endif
}

/* With RAGGED_ROWS, the target's rows need not start on a pack, and `room` is the number of cells
 * left in the current row. */
DEVICE void store_cells(GLOBAL scalar *target, pack values, i64 room)
{
#if RAGGED_ROWS
#if TUNING_CPU
    if (room >= PACK_LANES) {
        pack_store_unaligned(target, values);
        return;
    }
#endif
    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        if (lane < room) {
            target[lane] = pack_lane(values, lane);
        }
    }
#else
    pack_store(target, values);
#endif
}

/* The target extends `halo` cells beyond the output on each side. A stage that reads nothing
 * ignores `source`. */
KERNEL void whole_stage(GLOBAL scalar *restrict target, i64 rows, i64 pitch, i64 halo,
                        const GLOBAL scalar *restrict source, i64 source_pitch)
{
    const i64 across = divide_up(pitch, PACK_LANES);
    const span mine = work_span(rows * across);
    const i64 row_step = mine.step / across;
    const i64 column_step = mine.step % across * PACK_LANES;
    i64 row = mine.first / across;
    i64 column = mine.first % across * PACK_LANES;

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const pack values = evaluate(source + row * source_pitch + column, source_pitch,
                                     columns_from(column - halo), row_of(row - halo));

        store_cells(target + row * pitch + column, values, pitch - column);

        row += row_step;
        column += column_step;
        if (column >= pitch) {
            column -= across * PACK_LANES;
            row++;
        }
    }
}
