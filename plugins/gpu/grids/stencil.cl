/* The loops of sparse_stencil_reduce. `count` is the grid's extent. */
#include "fusion/sum.cl"
#include "grids/parts.cl"

/* The pack at `index` of a dense array, with 0 beyond its end. */
DEVICE pack dense_pack(const GLOBAL scalar *source, i64 index, i64 count)
{
    pack_lanes cut;

    if (index + PACK_LANES <= count) {
        return pack_load(source + index);
    }
    UNROLL
    for (int lane = 0; lane < PACK_LANES; lane++) {
        cut.lane[lane] = index + lane < count ? source[index + lane] : (scalar)0;
    }
    return cut.whole;
}

/* Applies the stencil to a pack. `inside` is the number of cells from the pack's start to the
 * grid's end. */
DEVICE pack three_point(scalar before, pack cells, scalar after, i64 inside)
{
    const pack sums =
        pack_add(pack_add(pack_preceded_by(cells, before), cells), pack_followed_by(cells, after));

    return inside < PACK_LANES ? zero_from(sums, inside) : sums;
}

/* Returns the pool index of the cell `offset` cells from the start of the part's leaf, or INACTIVE.
 * That cell may be the last of the previous block, or the first of the next block. */
DEVICE i64 neighbour(const GLOBAL i64 *table, part cells, i64 offset, i64 count)
{
    const i64 index = cells.block * LEAF_CELLS + offset;

    if ((u64)index >= (u64)count) {
        return INACTIVE;
    }
    if ((u64)offset < LEAF_CELLS) {
        return cells.place * LEAF_CELLS + offset;
    }

    const i64 leaf = leaf_of(table, (i64)((u64)index / LEAF_CELLS));

    return leaf < 0 ? INACTIVE : leaf * LEAF_CELLS + (index & (LEAF_CELLS - 1));
}

KERNEL void grid_load(const GLOBAL i64 *restrict written, const GLOBAL i64 *restrict table,
                      const GLOBAL scalar *restrict source, GLOBAL scalar *restrict a, i64 count)
{
    const span mine = parts_of(written);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const part cells = written_part_at(written, table, index);
        const i64 first = cells.block * LEAF_CELLS + cells.first;
        pack values[PART_PACKS];

        if (cells.place < 0) {
            continue;
        }
        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            values[slot] = dense_pack(source, first + slot * PART_STRIDE, count);
        }
        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            pack_store(a + in_pool(cells) + slot * PART_STRIDE, values[slot]);
        }
    }
}

KERNEL void grid_stencil(const GLOBAL i64 *restrict list, const GLOBAL i64 *restrict table,
                         const GLOBAL scalar *restrict a, GLOBAL scalar *restrict b, i64 count)
{
    const span mine = parts_of(list);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const part cells = part_at(list, index);
        pack values[PART_PACKS];

        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            values[slot] = pack_load(a + in_pool(cells) + slot * PART_STRIDE);
        }
        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            const i64 cell = cells.first + slot * PART_STRIDE;
            const i64 before = neighbour(table, cells, cell - 1, count);
            const i64 after = neighbour(table, cells, cell + PACK_LANES, count);

            pack_store(b + in_pool(cells) + slot * PART_STRIDE,
                       three_point(before < 0 ? (scalar)0 : a[before], values[slot],
                                   after < 0 ? (scalar)0 : a[after],
                                   count - cells.block * LEAF_CELLS - cell));
        }
    }
}

KERNEL void grid_sum(const GLOBAL i64 *restrict list, const GLOBAL scalar *restrict x,
                     GLOBAL scalar *restrict total)
{
    SHARED scalar slots[GROUP_SLOTS];
    const span mine = parts_of(list);
    pack sums = pack_splat(0);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const GLOBAL scalar *cells = x + in_pool(part_at(list, index));
        pack part_sums = pack_splat(0);

        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            part_sums = pack_add(part_sums, pack_load(cells + slot * PART_STRIDE));
        }
        sums = pack_add(sums, part_sums);
    }
    add_to_total(total, sum_of_lanes(sums), slots);
}

KERNEL void grid_load_stencil_sum(const GLOBAL i64 *restrict written,
                                  const GLOBAL i64 *restrict table,
                                  const GLOBAL scalar *restrict source, GLOBAL scalar *restrict a,
                                  GLOBAL scalar *restrict b, GLOBAL scalar *restrict total,
                                  i64 count, i64 times)
{
    SHARED scalar slots[GROUP_SLOTS];
    const span mine = parts_of(written);
    pack sums = pack_splat(0);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const part cells = written_part_at(written, table, index);
        const i64 start = cells.block * LEAF_CELLS;
        pack values[PART_PACKS];

        if (cells.place < 0) {
            continue;
        }
        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            values[slot] = dense_pack(source, start + cells.first + slot * PART_STRIDE, count);
        }
        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            const i64 cell = cells.first + slot * PART_STRIDE;
            const bool has_before = neighbour(table, cells, cell - 1, count) >= 0;
            const bool has_after = neighbour(table, cells, cell + PACK_LANES, count) >= 0;
            const pack results = three_point(
                has_before ? source[start + cell - 1] : (scalar)0, values[slot],
                has_after ? source[start + cell + PACK_LANES] : (scalar)0, count - start - cell);

            pack_store(a + in_pool(cells) + slot * PART_STRIDE, values[slot]);
            pack_store(b + in_pool(cells) + slot * PART_STRIDE, results);
            sums = pack_add(sums, results);
        }
    }
    add_to_total(total, (scalar)times * sum_of_lanes(sums), slots);
}
