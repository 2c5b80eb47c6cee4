/* The gather on a CPU. */
#include "stencil2d/cpu_patch.cl"

#if BLOCK_LOCAL_YES
#define SOURCE PRIVATE
#else
#define SOURCE GLOBAL
#endif

/* A row of a patch, with what borders on it. `below` is read only if `has_below`. */
typedef struct {
    const SOURCE scalar *cells;
    i64 count;
    scalar before;
    scalar after;
    const SOURCE scalar *below;
    bool has_below;
} source_row;

DEVICE void gather_cells(GLOBAL scalar *restrict out, source_row row, i64 first, i64 end)
{
    for (i64 column = first; column < end; column++) {
        const scalar left = column > 0 ? row.cells[column - 1] : row.before;
        const scalar right = column + 1 < row.count ? row.cells[column + 1] : row.after;
        const scalar down = row.has_below ? row.below[column] : (scalar)0;

        out[column] = scalar_add(scalar_add(row.cells[column], down), scalar_add(left, right));
    }
}

/* Writes the row's results to y, from the index `first` on. */
DEVICE void gather_row(GLOBAL scalar *restrict y, i64 first, source_row row)
{
    GLOBAL scalar *out = y + first;
#if STREAMING_STORES && !ROWS_ARE_ALIGNED
    /* A streaming store must be aligned, so the cells before the first whole pack go one by one. */
    i64 column = smaller(-first & (PACK_LANES - 1), row.count);
#else
    i64 column = 0;
#endif

    gather_cells(out, row, 0, column);
    for (; column + PACK_LANES <= row.count; column += PACK_LANES) {
        const SOURCE scalar *cells = row.cells + column;
#if LAYOUT_SPARSE
        const pack centre = row_load(cells);
#else
        /* If this load were aligned, PoCL would split the two loads that overlap it. */
        const pack centre = pack_load_unaligned(cells);
#endif
        const pack left =
            column > 0 ? pack_load_unaligned(cells - 1) : pack_preceded_by(centre, row.before);
        const pack right = column + PACK_LANES < row.count ? pack_load_unaligned(cells + 1)
                                                           : pack_followed_by(centre, row.after);
        const pack down = row.has_below ? row_load(row.below + column) : pack_splat(0);
        const pack sum = pack_add(pack_add(centre, down), pack_add(left, right));

#if !BLOCK_LOCAL_YES
        prefetch_ahead(row.below + column);
#endif
#if STREAMING_STORES
        pack_store(out + column, sum);
#else
        row_store(out + column, sum);
#endif
    }
    gather_cells(out, row, column, row.count);
}

#if BLOCK_LOCAL_YES
DEVICE void update_patch(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, patch here)
{
    scalar tile[PATCH_ROWS + 1][PATCH_COLUMNS] __attribute__((aligned(64)));
    scalar before[PATCH_ROWS];
    scalar after[PATCH_ROWS];

    for (i64 row = 0; row < here.rows; row++) {
        stage_row(tile[row], x + here.first + row * here.stride, here.columns);
        before[row] = read_or_zero(x, here.left, row * here.stride);
        after[row] = read_or_zero(x, here.right, row * here.stride);
    }
    if (here.below != ABSENT) {
        stage_row(tile[here.rows], x + here.below, here.columns);
    }

    for (i64 row = 0; row < here.rows; row++) {
        const bool has_below = row + 1 < here.rows || here.below != ABSENT;
        const source_row source = {tile[row],  here.columns,  before[row],
                                   after[row], tile[row + 1], has_below};

        gather_row(y, here.first + row * here.stride, source);
    }
}
#else
DEVICE void update_patch(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, patch here)
{
    UNROLL_IF_LEAF
    for (i64 row = 0; row < here.rows; row++) {
        const i64 offset = row * here.stride;
        const i64 first = here.first + offset;
        const i64 below = row + 1 < here.rows ? first + here.stride : larger(here.below, 0);
        const bool has_below = row + 1 < here.rows || here.below != ABSENT;
        const source_row source = {x + first,
                                   here.columns,
                                   read_or_zero(x, here.left, offset),
                                   read_or_zero(x, here.right, offset),
                                   x + below,
                                   has_below};

        gather_row(y, first, source);
    }
}
#endif
