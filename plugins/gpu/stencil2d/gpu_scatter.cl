/* The scatter on a GPU. A strip is one cell wide, so that the atomics of a warp fall side by side. */
#include "dialect/atomics.cl"
#include "stencil2d/gpu_tile.cl"

DEVICE void add_atomically(GLOBAL scalar *y, i64 index, scalar value)
{
    if (index != ABSENT) {
        scalar_atomic_add(y + index, value);
    }
}

#if BLOCK_LOCAL_YES
/* The tile has a row of halo below it and a column on either side. */
#define STAGED_ACROSS (TILE_COLUMNS + 2)
#define STAGED_CELLS  ((TILE_ROWS + 1) * STAGED_ACROSS)

/* With the same offset, no two work-items write the same cell. So a barrier between offsets settles
 * all conflicts. */
DEVICE void scatter_by(LOCAL scalar *own, int offset, const scalar values[STRIP_ROWS])
{
    local_barrier();
    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        LOCAL scalar *target = own + down * STAGED_ACROSS + offset;

        *target = scalar_add(*target, values[down]);
    }
}

DEVICE void flush_side(const LOCAL scalar *staged, GLOBAL scalar *y, grid cells, strip mine,
                       i64 column)
{
    const i64 top = locate(cells, mine.row, column);

    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        add_atomically(y, descend(cells, mine, top, down), staged[down * STAGED_ACROSS]);
    }
}

/* Other tiles' halos overlap the rim of this tile. Only this tile writes its other cells, so they
 * need no atomics. */
DEVICE bool is_on_rim(strip mine, int down)
{
    return mine.tile_column == 0 || mine.tile_column == TILE_COLUMNS - 1 ||
           mine.tile_row + down == 0;
}

/* Loads the cells of y that only this tile writes. They are loaded along with x, so that all loads
 * are in flight together. */
DEVICE void load_owned(scalar owned[STRIP_ROWS], const GLOBAL scalar *y, grid cells, strip mine,
                       i64 top)
{
    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        const i64 index = is_on_rim(mine, down) ? ABSENT : descend(cells, mine, top, down);

        owned[down] = read_or_zero(y, index, 0);
    }
}

DEVICE void flush(const LOCAL scalar *own, GLOBAL scalar *y, grid cells, strip mine, i64 top)
{
    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        const i64 index = descend(cells, mine, top, down);

        if (is_on_rim(mine, down)) {
            add_atomically(y, index, own[down * STAGED_ACROSS]);
        } else if (index != ABSENT) {
            y[index] = own[down * STAGED_ACROSS];
        }
    }

    if (mine.tile_row + STRIP_ROWS == TILE_ROWS) {
        add_atomically(y, locate(cells, mine.row + STRIP_ROWS, mine.column),
                       own[STRIP_ROWS * STAGED_ACROSS]);
    }
    if (mine.tile_column == 0) {
        flush_side(own - 1, y, cells, mine, mine.column - 1);
    }
    if (mine.tile_column == TILE_COLUMNS - 1) {
        flush_side(own + 1, y, cells, mine, mine.column + 1);
    }
}
#endif

KERNEL void stencil(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, GRID_PARAMETERS)
{
    const grid cells = GIVEN_GRID;
    const strip mine = own_strip(cells);
    const i64 top = locate(cells, mine.row, mine.column);
    scalar values[STRIP_ROWS];

    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        values[down] = read_or_zero(x, descend(cells, mine, top, down), 0);
    }

#if BLOCK_LOCAL_YES
    SHARED scalar tile[STAGED_CELLS];
    LOCAL scalar *own = tile + mine.tile_row * STAGED_ACROSS + 1 + mine.tile_column;
    scalar owned[STRIP_ROWS];

    load_owned(owned, y, cells, mine, top);
    for (int index = local_id(0); index < STAGED_CELLS; index += GROUP_SIZE) {
        tile[index] = 0;
    }
    scatter_by(own, 0, owned);
    scatter_by(own, 0, values);
    scatter_by(own, -1, values);
    scatter_by(own, 1, values);
    scatter_by(own, STAGED_ACROSS, values);
    local_barrier();
    flush(own, y, cells, mine, top);
#else
    const i64 left = locate(cells, mine.row, mine.column - 1);
    const i64 right = locate(cells, mine.row, mine.column + 1);
    const i64 beneath = locate(cells, mine.row + STRIP_ROWS, mine.column);

    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        const i64 index = descend(cells, mine, top, down);
        const i64 below = down + 1 < STRIP_ROWS ? descend(cells, mine, top, down + 1) : beneath;

        if (index != ABSENT) {
            add_atomically(y, index, values[down]);
            add_atomically(y, descend(cells, mine, left, down), values[down]);
            add_atomically(y, descend(cells, mine, right, down), values[down]);
            add_atomically(y, below, values[down]);
        }
    }
#endif
}
