/* What stencil3d's kernels share. Axes are in the order of memory, so the same code serves both
 * layouts. */
#include "dialect/pack.cl"

#define HALO 2

#define STENCIL_PARAMETERS                                                                         \
    const GLOBAL scalar *restrict b, GLOBAL scalar *restrict a, i64 planes, i64 rows, i64 columns, \
        i64 tile_planes, i64 tile_rows, i64 tile_columns

/* The extents of a, and the strides of b. */
typedef struct {
    i64 rows;
    i64 columns;
    i64 row_stride;
    i64 plane_stride;
} grid;

DEVICE grid grid_of(i64 rows, i64 columns)
{
    const grid cells = {rows, columns, columns + HALO, (rows + HALO) * (columns + HALO)};

    return cells;
}

DEVICE i64 index_in_a(grid cells, i64 plane, i64 row, i64 column)
{
    return (plane * cells.rows + row) * cells.columns + column;
}

DEVICE i64 index_in_b(grid cells, i64 plane, i64 row, i64 column)
{
    return plane * cells.plane_stride + row * cells.row_stride + column;
}

/* Returns where a row starts in b. `flat_row` numbers the rows of all planes consecutively. */
DEVICE i64 row_in_b(grid cells, i64 flat_row)
{
    return (flat_row + flat_row / cells.rows * HALO) * cells.row_stride;
}

DEVICE scalar one_cell(grid cells, const GLOBAL scalar *corner)
{
    const scalar along = corner[0] + corner[1] + corner[2];
    const scalar down = corner[cells.row_stride] + corner[2 * cells.row_stride];
    const scalar behind = corner[cells.plane_stride] + corner[2 * cells.plane_stride];

    return (scalar)0.25F * (along + (down + behind));
}

DEVICE pack quarter_of_sum(pack along, pack down, pack behind)
{
    return pack_multiply(pack_splat((scalar)0.25F), pack_add(along, pack_add(down, behind)));
}
