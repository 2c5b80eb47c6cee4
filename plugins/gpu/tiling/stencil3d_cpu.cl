/* stencil3d on a CPU: a work-item has consecutive tiles or cells, and goes along rows in packs. */
#include "tiling/stencil3d_grid.cl"

/* PoCL's vloadn loads lane by lane, and does not merge the lanes again where such loads overlap. */
DEVICE pack load_cells(const GLOBAL scalar *source)
{
#if defined(__clang__)
    typedef pack __attribute__((aligned(SCALAR_BYTES))) unaligned_pack;

    return *(const GLOBAL unaligned_pack *)source;
#else
    return pack_load_unaligned(source);
#endif
}

DEVICE pack pair_sum(const GLOBAL scalar *corner, i64 stride)
{
    return pack_add(load_cells(corner + stride), load_cells(corner + 2 * stride));
}

DEVICE pack one_pack(grid cells, const GLOBAL scalar *corner)
{
    prefetch_ahead(corner + 2 * cells.plane_stride);
    return quarter_of_sum(pack_add(load_cells(corner), pair_sum(corner, 1)),
                          pair_sum(corner, cells.row_stride), pair_sum(corner, cells.plane_stride));
}

DEVICE void update_cells(grid cells, const GLOBAL scalar *restrict source,
                         GLOBAL scalar *restrict target, i64 first, i64 end)
{
    for (i64 column = first; column < end; column++) {
        target[column] = one_cell(cells, source + column);
    }
}

/* `count` cells of one row, from a[first] on. */
DEVICE void update_row(grid cells, const GLOBAL scalar *restrict source, GLOBAL scalar *restrict a,
                       i64 first, i64 count)
{
    GLOBAL scalar *target = a + first;

#if STREAMING_STORES
    i64 column = smaller(-first & (PACK_LANES - 1), count);

    update_cells(cells, source, target, 0, column);
    for (; column + PACK_LANES <= count; column += PACK_LANES) {
        pack_store(target + column, one_pack(cells, source + column));
    }
    update_cells(cells, source, target, column, count);
#else
    /* The last pack may overlap the one before. */
    const i64 last = count - PACK_LANES;

    if (last < 0) {
        update_cells(cells, source, target, 0, count);
        return;
    }
    for (i64 column = 0; column < last; column += PACK_LANES) {
        pack_store_unaligned(target + column, one_pack(cells, source + column));
    }
    pack_store_unaligned(target + last, one_pack(cells, source + last));
#endif
}

/* With tiles of one row, this is also collapse2. */
KERNEL void tiled(STENCIL_PARAMETERS)
{
    const grid cells = grid_of(rows, columns);
    const i64 across = divide_up(columns, tile_columns);
    const i64 down = divide_up(rows, tile_rows);
    const span mine = work_span(divide_up(planes, tile_planes) * down * across);
    i64 front = mine.first / across / down * tile_planes;
    i64 top = mine.first / across % down * tile_rows;
    i64 left = mine.first % across * tile_columns;

    for (i64 tile = mine.first; tile < mine.end; tile++) {
        for (i64 plane = front; plane < smaller(front + tile_planes, planes); plane++) {
            for (i64 row = top; row < smaller(top + tile_rows, rows); row++) {
                update_row(cells, b + index_in_b(cells, plane, row, left), a,
                           index_in_a(cells, plane, row, left),
                           smaller(tile_columns, columns - left));
            }
        }

        left += tile_columns;
        if (left >= columns) {
            left = 0;
            top += tile_rows;
        }
        if (top >= rows) {
            top = 0;
            front += tile_planes;
        }
    }
}

KERNEL void collapse3(STENCIL_PARAMETERS)
{
    const grid cells = grid_of(rows, columns);
    const i64 count = planes * rows * columns;
    const span packs = work_span(divide_up(count, PACK_LANES));
    const i64 end = smaller(packs.end * PACK_LANES, count);

    for (i64 index = packs.first * PACK_LANES; index < end;) {
        const i64 column = index % columns;
        const i64 run = smaller(columns - column, end - index);

        update_row(cells, b + row_in_b(cells, index / columns) + column, a, index, run);
        index += run;
    }
}
