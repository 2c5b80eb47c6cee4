/* The gather on a CPU. With STREAMING_STORES, every row of y starts on a pack. */
#include "stencil2d/cpu_patch.cl"

#if BLOCK_LOCAL_YES
#define SOURCE PRIVATE
#else
#define SOURCE GLOBAL
#endif

/* `before` and `after` are the cells beside `row`; `below` is read only if `has_below`. */
DEVICE void gather_row(GLOBAL scalar *restrict out, const SOURCE scalar *row, i64 count,
                       scalar before, scalar after, const SOURCE scalar *below, bool has_below)
{
    i64 column = 0;

    for (; column + PACK_LANES <= count; column += PACK_LANES) {
        const pack centre = pack_load_unaligned(row + column);
        const pack left =
            column > 0 ? pack_load_unaligned(row + column - 1) : pack_preceded_by(centre, before);
        const pack right = column + PACK_LANES < count ? pack_load_unaligned(row + column + 1)
                                                       : pack_followed_by(centre, after);
        const pack down = has_below ? pack_load_unaligned(below + column) : pack_splat(0);
        const pack sum = pack_add(pack_add(centre, down), pack_add(left, right));

#if !BLOCK_LOCAL_YES
        prefetch_ahead(below + column);
#endif
#if STREAMING_STORES
        pack_store(out + column, sum);
#else
        pack_store_unaligned(out + column, sum);
#endif
    }

    for (; column < count; column++) {
        const scalar left = column > 0 ? row[column - 1] : before;
        const scalar right = column + 1 < count ? row[column + 1] : after;
        const scalar down = has_below ? below[column] : (scalar)0;

        out[column] = scalar_add(scalar_add(row[column], down), scalar_add(left, right));
    }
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
        gather_row(y + here.first + row * here.stride, tile[row], here.columns, before[row],
                   after[row], tile[row + 1], row + 1 < here.rows || here.below != ABSENT);
    }
}
#else
DEVICE void update_patch(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, patch here)
{
    for (i64 row = 0; row < here.rows; row++) {
        const i64 offset = row * here.stride;
        const i64 first = here.first + offset;
        const i64 below = row + 1 < here.rows ? first + here.stride : here.below;

        gather_row(y + first, x + first, here.columns, read_or_zero(x, here.left, offset),
                   read_or_zero(x, here.right, offset), x + larger(below, 0), below != ABSENT);
    }
}
#endif
