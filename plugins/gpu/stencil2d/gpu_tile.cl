/* On a GPU a work-group has one tile, and each work-item has a *strip* of that tile, one pack wide
 * and STRIP_ROWS tall. A strip never crosses a leaf's edge, and a pack never crosses the end of a
 * dense row. The host defines ITEMS_ACROSS and STRIP_ROWS. */
#include "stencil2d/layout.cl"

#define TILE_ROWS    (GROUP_SIZE / ITEMS_ACROSS * STRIP_ROWS)
#define TILE_COLUMNS (ITEMS_ACROSS * PACK_LANES)

/* The first cell of a strip. */
typedef struct {
    i64 row;
    i64 column;
    i32 tile_row;
    i32 tile_column;
} strip;

/* Tiles are numbered along one axis, as CUDA allows only 65535 groups along the others. Their number
 * fits 32 bits, which keeps the division cheap. */
DEVICE strip own_strip(grid cells)
{
    const u32 tiles_across = (u32)divide_up(cells.columns, TILE_COLUMNS);
    const u32 tile = (u32)group_id(0);
    strip mine;

    mine.tile_row = local_id(0) / ITEMS_ACROSS * STRIP_ROWS;
    mine.tile_column = local_id(0) % ITEMS_ACROSS * PACK_LANES;
    mine.row = (i64)(tile / tiles_across) * TILE_ROWS + mine.tile_row;
    mine.column = (i64)(tile % tiles_across) * TILE_COLUMNS + mine.tile_column;
    return mine;
}

/* Returns the cell `down` rows below `top`, which is in the strip's first row. This needs no second
 * look-up in the table. */
DEVICE i64 descend(grid cells, strip mine, i64 top, int down)
{
    return top == ABSENT || mine.row + down >= cells.rows ? ABSENT : top + down * row_stride(cells);
}
