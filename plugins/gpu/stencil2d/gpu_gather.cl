/* The gather on a GPU. */
#include "stencil2d/gpu_tile.cl"

DEVICE pack read_pack_or_zero(const GLOBAL scalar *x, i64 index)
{
    return index == ABSENT ? pack_splat(0) : pack_load(x + index);
}

DEVICE pack stencil_sum(pack centre, scalar before, scalar after, pack below)
{
    const pack sides = pack_add(pack_preceded_by(centre, before), pack_followed_by(centre, after));

    return pack_add(pack_add(centre, below), sides);
}

#if BLOCK_LOCAL_YES
/* The tile has a row of halo below it, and a pack on either side, so that its rows stay aligned. */
#define STAGED_ACROSS (ITEMS_ACROSS + 2)

/* Stages the column of cells at `column` as one lane of the packs that start at `staged`. */
DEVICE void stage_side(LOCAL pack_lanes *staged, int lane, const GLOBAL scalar *x, grid cells,
                       strip mine, i64 column)
{
    const i64 top = locate(cells, mine.row, column);

    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        staged[down * STAGED_ACROSS].lane[lane] =
            read_or_zero(x, descend(cells, mine, top, down), 0);
    }
}

KERNEL void stencil(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, GRID_PARAMETERS)
{
    SHARED pack_lanes tile[(TILE_ROWS + 1) * STAGED_ACROSS];
    const grid cells = GIVEN_GRID;
    const strip mine = own_strip(cells);
    const i64 top = locate(cells, mine.row, mine.column);
    LOCAL pack_lanes *own =
        tile + mine.tile_row * STAGED_ACROSS + 1 + mine.tile_column / PACK_LANES;

    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        own[down * STAGED_ACROSS].whole = read_pack_or_zero(x, descend(cells, mine, top, down));
    }
    if (mine.tile_row + STRIP_ROWS == TILE_ROWS) {
        own[STRIP_ROWS * STAGED_ACROSS].whole =
            read_pack_or_zero(x, locate(cells, mine.row + STRIP_ROWS, mine.column));
    }
    if (mine.tile_column == 0) {
        stage_side(own - 1, PACK_LANES - 1, x, cells, mine, mine.column - 1);
    }
    if (mine.tile_column + PACK_LANES == TILE_COLUMNS) {
        stage_side(own + 1, 0, x, cells, mine, mine.column + PACK_LANES);
    }
    local_barrier();

    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        const i64 index = descend(cells, mine, top, down);
        const LOCAL pack_lanes *centre = own + down * STAGED_ACROSS;

        if (index != ABSENT) {
            pack_store(y + index, stencil_sum(centre->whole, centre[-1].lane[PACK_LANES - 1],
                                              centre[1].lane[0], centre[STAGED_ACROSS].whole));
        }
    }
}
#else
/* Each row of a strip is loaded once and used twice. The cells beside the strip come from the
 * first-level cache, where the neighbouring work-items' loads put them. */
KERNEL void stencil(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, GRID_PARAMETERS)
{
    const grid cells = GIVEN_GRID;
    const strip mine = own_strip(cells);
    const i64 top = locate(cells, mine.row, mine.column);

    if (top == ABSENT) {
        return;
    }

    const i64 left = locate(cells, mine.row, mine.column - 1);
    const i64 right = locate(cells, mine.row, mine.column + PACK_LANES);
    pack centre[STRIP_ROWS + 1];
    scalar before[STRIP_ROWS];
    scalar after[STRIP_ROWS];

    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        centre[down] = read_pack_or_zero(x, descend(cells, mine, top, down));
        before[down] = read_or_zero(x, descend(cells, mine, left, down), 0);
        after[down] = read_or_zero(x, descend(cells, mine, right, down), 0);
    }
    centre[STRIP_ROWS] = read_pack_or_zero(x, locate(cells, mine.row + STRIP_ROWS, mine.column));

    UNROLL
    for (int down = 0; down < STRIP_ROWS; down++) {
        const i64 index = descend(cells, mine, top, down);

        if (index != ABSENT) {
            pack_store(y + index,
                       stencil_sum(centre[down], before[down], after[down], centre[down + 1]));
        }
    }
}
#endif
