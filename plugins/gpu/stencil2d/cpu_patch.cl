/* On a CPU a work-item goes through consecutive *patches*, which are leaves or rectangles of a
 * dense grid. Only that work-item writes their part of y. The host defines PATCH_ROWS,
 * PATCH_COLUMNS, and ROWS_ARE_ALIGNED if every row starts on a pack. The file that includes this
 * one defines update_patch. */
#include "stencil2d/layout.cl"

/* PoCL splits an unaligned access into pieces of as little as 8 bytes. */
#if ROWS_ARE_ALIGNED && !BLOCK_LOCAL_YES
#define row_load  pack_load
#define row_store pack_store
#else
#define row_load  pack_load_unaligned
#define row_store pack_store_unaligned
#endif

/* A leaf's row is one pack, so a loop over its rows would cost as much as their work. */
#if LAYOUT_SPARSE
#define UNROLL_IF_LEAF UNROLL
#else
#define UNROLL_IF_LEAF
#endif

typedef struct {
    i64 rows;
    i64 columns;
    i64 stride;
    i64 first;

    /* The first cell of the row or column that borders on the patch, or ABSENT. */
    i64 left;
    i64 right;
    i64 above;
    i64 below;
} patch;

DEVICE void update_patch(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, patch here);

DEVICE patch patch_at(grid cells, i64 row, i64 column)
{
    patch here;

#if LAYOUT_SPARSE
    /* A leaf's cells beyond the grid are 0 in x and may get any value in y, so every leaf is
     * processed whole. */
    here.rows = LEAF_SIDE;
    here.columns = LEAF_SIDE;
#else
    here.rows = smaller(PATCH_ROWS, cells.rows - row);
    here.columns = smaller(PATCH_COLUMNS, cells.columns - column);
#endif
    here.stride = row_stride(cells);
    here.first = locate(cells, row, column);
    here.left = locate(cells, row, column - 1);
    here.right = locate(cells, row, column + here.columns);
    here.above = locate(cells, row - 1, column);
    here.below = locate(cells, row + here.rows, column);
    return here;
}

DEVICE void stage_row(PRIVATE scalar *staged, const GLOBAL scalar *row, i64 count)
{
    i64 column = 0;

    for (; column + PACK_LANES <= count; column += PACK_LANES) {
        prefetch_ahead(row + column);
        pack_store_unaligned(staged + column, pack_load_unaligned(row + column));
    }
    for (; column < count; column++) {
        staged[column] = row[column];
    }
}

KERNEL void stencil(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, GRID_PARAMETERS)
{
    const grid cells = GIVEN_GRID;
    const i64 across = divide_up(cells.columns, PATCH_COLUMNS);
    const span mine = work_span(divide_up(cells.rows, PATCH_ROWS) * across);
    i64 down = mine.first / across;
    i64 along = mine.first % across;

    for (i64 number = mine.first; number < mine.end; number++) {
        if (locate(cells, down * PATCH_ROWS, along * PATCH_COLUMNS) != ABSENT) {
            update_patch(x, y, patch_at(cells, down * PATCH_ROWS, along * PATCH_COLUMNS));
        }
        if (++along == across) {
            along = 0;
            down++;
        }
    }
}
