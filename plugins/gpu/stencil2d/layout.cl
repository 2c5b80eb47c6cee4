/* Where the cells of a dense or a sparse grid lie. The host defines LAYOUT_SPARSE, ROWS and
 * COLUMNS. */
#include "dialect/pack.cl"

#define LEAF_SIDE 8
#define ABSENT    ((i64)-1)

typedef struct {
    i64 rows;
    i64 columns;
    const GLOBAL i64 *table;
} grid;

/* GRID_PARAMETERS follow x and y in every kernel's parameters, and GIVEN_GRID makes a grid of
 * them. */
#if LAYOUT_SPARSE
#define GRID_PARAMETERS i64 rows, i64 columns, const GLOBAL i64 *restrict table
#define GIVEN_GRID      make_grid(ROWS, COLUMNS, table)
#else
#define GRID_PARAMETERS i64 rows, i64 columns
#define GIVEN_GRID      make_grid(ROWS, COLUMNS, 0)
#endif

DEVICE grid make_grid(i64 rows, i64 columns, const GLOBAL i64 *table)
{
    const grid cells = {rows, columns, table};

    return cells;
}

/* The cell's index in x and y, or ABSENT outside the grid and in an inactive block. */
DEVICE i64 locate(grid cells, i64 row, i64 column)
{
    if ((u64)row >= (u64)cells.rows || (u64)column >= (u64)cells.columns) {
        return ABSENT;
    }
#if LAYOUT_SPARSE
    const u64 blocks_across = ((u64)cells.columns + LEAF_SIDE - 1) / LEAF_SIDE;
    const i64 leaf = cells.table[(u64)row / LEAF_SIDE * blocks_across + (u64)column / LEAF_SIDE];
    const i64 within = (i64)((u64)row % LEAF_SIDE * LEAF_SIDE + (u64)column % LEAF_SIDE);

    return leaf < 0 ? ABSENT : leaf * (LEAF_SIDE * LEAF_SIDE) + within;
#else
    return row * cells.columns + column;
#endif
}

/* The distance between a cell and the one below it, within one leaf if the grid is sparse. */
DEVICE i64 row_stride(grid cells)
{
#if LAYOUT_SPARSE
    return LEAF_SIDE;
#else
    return cells.columns;
#endif
}

/* The value `offset` places past `index`, or 0 if that index is ABSENT. */
DEVICE scalar read_or_zero(const GLOBAL scalar *x, i64 index, i64 offset)
{
    return index == ABSENT ? (scalar)0 : x[index + offset];
}
