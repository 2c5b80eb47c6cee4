/* fill2d in each order. `guide` is the table or the list, if the request has one. Besides the
 * macros of parts.cl, the host defines LEAF (1 for the flat layout), IS_SPARSE, LINE_ITEMS and
 * LINE_STEPS. */
#include "grids/parts.cl"

DEVICE i64 leaf_in_layout(const GLOBAL i64 *guide, u64 block)
{
    return IS_SPARSE ? leaf_of(guide, (i64)block) : (i64)block;
}

/* Where a cell lies in y, or INACTIVE. */
DEVICE i64 locate(const GLOBAL i64 *guide, i64 columns, u64 row, u64 column)
{
    const u64 blocks_across = ((u64)columns + LEAF - 1) / LEAF;
    const i64 leaf = leaf_in_layout(guide, row / LEAF * blocks_across + column / LEAF);

    if (IS_SPARSE && leaf < 0) {
        return INACTIVE;
    }
    return leaf * LEAF_CELLS + (i64)(row % LEAF * LEAF + column % LEAF);
}

/* A stretch of a row or of a column. LINE_ITEMS neighbouring work-items take its stores in turns,
 * and each makes LINE_STEPS of them. `first` and `end` are counted in stores. */
typedef struct {
    i64 line;
    i64 first;
    i64 end;
} stretch;

#define STRETCH_LENGTH (LINE_ITEMS * LINE_STEPS)

DEVICE span stretches_of(i64 lines, i64 length)
{
    return work_span(lines * divide_up(length, STRETCH_LENGTH) * LINE_ITEMS);
}

DEVICE stretch stretch_at(i64 length, i64 index)
{
    const u64 per_line = (u64)divide_up(length, STRETCH_LENGTH);
    const u64 number = (u64)index / LINE_ITEMS;
    const u64 line = number / per_line;
    const i64 start = (i64)(number - line * per_line) * STRETCH_LENGTH;
    const stretch found = {(i64)line, start + (i64)((u64)index % LINE_ITEMS),
                           smaller(start + STRETCH_LENGTH, length)};

    return found;
}

KERNEL void fill_rows(GLOBAL scalar *y, const GLOBAL i64 *guide, i64 rows, i64 columns, i64 value)
{
    const i64 packs = divide_up(columns, PACK_LANES);
    const span mine = stretches_of(rows, packs);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const stretch row = stretch_at(packs, index);

        for (i64 next = row.first; next < row.end; next += LINE_ITEMS) {
            const i64 place = locate(guide, columns, row.line, next * PACK_LANES);

            if (!IS_SPARSE || place >= 0) {
                pack_store(y + place, pack_splat((scalar)value));
            }
        }
    }
}

KERNEL void fill_columns(GLOBAL scalar *y, const GLOBAL i64 *guide, i64 rows, i64 columns,
                         i64 value)
{
    const span mine = stretches_of(columns, rows);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        const stretch column = stretch_at(rows, index);

        for (i64 row = column.first; row < column.end; row += LINE_ITEMS) {
            const i64 place = locate(guide, columns, row, column.line);

            if (!IS_SPARSE || place >= 0) {
                y[place] = (scalar)value;
            }
        }
    }
}

KERNEL void fill_blocks(GLOBAL scalar *y, const GLOBAL i64 *guide, i64 rows, i64 columns, i64 value)
{
    const span mine = work_span(divide_up(rows, LEAF) * divide_up(columns, LEAF));

    for (i64 block = mine.first; block < mine.end; block += mine.step) {
        const i64 leaf = leaf_in_layout(guide, block);

        for (int cell = 0; leaf >= 0 && cell < LEAF_CELLS; cell += PACK_LANES) {
            pack_store(y + leaf * LEAF_CELLS + cell, pack_splat((scalar)value));
        }
    }
}

#if LEAF > 1
KERNEL void fill_list(GLOBAL scalar *y, const GLOBAL i64 *guide, i64 rows, i64 columns, i64 value)
{
    const span mine = parts_of(guide);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        GLOBAL scalar *cells = y + in_pool(part_at(guide, index));

        UNROLL
        for (int slot = 0; slot < PART_PACKS; slot++) {
            pack_store(cells + slot * PART_STRIDE, pack_splat((scalar)value));
        }
    }
}
#endif
