/* The loops of sparse_saxpy, on square leaves of side LEAF. */
#include "grids/parts.cl"

#define RAMP_PERIOD 4096

DEVICE pack axpy(scalar alpha, pack x, pack y)
{
    return pack_add(pack_multiply(pack_splat(alpha), x), y);
}

/* The ramp from `start` on, and 0 in all lanes but the first `inside`. */
DEVICE pack ramp_from(int start, int inside)
{
    pack_lanes ramp;

    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        ramp.lane[lane] = (scalar)((start + lane) & (lane < inside ? RAMP_PERIOD - 1 : 0));
    }
    return ramp.whole;
}

DEVICE void write_ramps(const GLOBAL i64 *written, const GLOBAL i64 *table, GLOBAL scalar *a_pool,
                        GLOBAL scalar *b_pool, i64 rows, i64 columns, bool is_fused)
{
    const u64 blocks_across = ((u64)columns + LEAF - 1) / LEAF;
    const span mine = parts_of(written);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const part cells = written_part_at(written, table, index);
        const i64 top = (i64)((u64)cells.block / blocks_across * LEAF);
        const i64 left = cells.block * LEAF - top * (i64)blocks_across;
        const int rows_inside = (int)smaller(rows - top, LEAF);
        const int columns_inside = (int)smaller(columns - left, LEAF);

        if (cells.place < 0) {
            continue;
        }
        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            const u32 cell = (u32)cells.first + slot * PART_STRIDE;
            const int row = (int)(cell / LEAF);
            const int column = (int)(cell % LEAF);
            pack a = ramp_from((int)((top + left) & (RAMP_PERIOD - 1)) + row + column,
                               row < rows_inside ? columns_inside - column : 0);
            pack b = pack_splat(0);

            if (is_fused) {
                b = axpy(2, a, b);
                a = axpy(1.5F, b, axpy(1.5F, b, a));
                b = axpy(1.5F, a, axpy(1.5F, a, axpy(1.5F, a, b)));
            }
            pack_store(a_pool + in_pool(cells) + slot * PART_STRIDE, a);
            pack_store(b_pool + in_pool(cells) + slot * PART_STRIDE, b);
        }
    }
}

KERNEL void grid_ramp(const GLOBAL i64 *restrict written, const GLOBAL i64 *restrict table,
                      GLOBAL scalar *restrict a, GLOBAL scalar *restrict b, i64 rows, i64 columns)
{
    write_ramps(written, table, a, b, rows, columns, false);
}

KERNEL void grid_ramp_axpys(const GLOBAL i64 *restrict written, const GLOBAL i64 *restrict table,
                            GLOBAL scalar *restrict a, GLOBAL scalar *restrict b, i64 rows,
                            i64 columns)
{
    write_ramps(written, table, a, b, rows, columns, true);
}

KERNEL void grid_axpy(const GLOBAL i64 *restrict list, const GLOBAL scalar *restrict x,
                      GLOBAL scalar *restrict y, i64 halves)
{
    const scalar alpha = (scalar)halves / 2;
    const span mine = parts_of(list);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const i64 first = in_pool(part_at(list, index));
        pack results[PART_PACKS];

        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            const i64 cell = first + slot * PART_STRIDE;

            results[slot] = axpy(alpha, pack_load(x + cell), pack_load(y + cell));
        }
        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            pack_store(y + first + slot * PART_STRIDE, results[slot]);
        }
    }
}
