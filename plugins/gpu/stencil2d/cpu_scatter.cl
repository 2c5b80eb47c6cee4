/* The scatter on a CPU, by ownership: the owner of a patch scatters its cells and those that border
 * on it, and drops what falls outside. */
#include "stencil2d/cpu_patch.cl"

#if BLOCK_LOCAL_YES
#define TARGET PRIVATE
#else
#define TARGET GLOBAL
#endif

DEVICE void add_row(TARGET scalar *restrict target, const GLOBAL scalar *restrict source, i64 count)
{
    i64 column = 0;

    for (; column + PACK_LANES <= count; column += PACK_LANES) {
        const pack sum = pack_add(row_load(target + column), row_load(source + column));

        prefetch_ahead(source + column);
#if !BLOCK_LOCAL_YES
        prefetch_ahead(target + column);
#endif
        row_store(target + column, sum);
    }
    for (; column < count; column++) {
        target[column] = scalar_add(target[column], source[column]);
    }
}

/* Sends each cell of `source` to its three targets in `beside`, and to `below` if `has_below`.
 * `before` and `after` are the cells that border on `source`. A pack of targets stays in a register
 * until the next pack of sources has added to it: a load that overlaps a recent store would stall. */
DEVICE void scatter_row(TARGET scalar *beside, TARGET scalar *below, bool has_below,
                        const GLOBAL scalar *source, i64 count, scalar before, scalar after)
{
    const pack zero = pack_splat(0);
    scalar sent_right = before;
    pack pending = zero;
    i64 column = 0;

    for (; column + PACK_LANES <= count; column += PACK_LANES) {
        const pack values = row_load(source + column);
        const scalar sent_left = column + PACK_LANES == count ? after : (scalar)0;
        const pack sideways =
            pack_add(pack_preceded_by(values, sent_right), pack_followed_by(values, sent_left));

        prefetch_ahead(source + column);
        if (column > 0) {
            pending = pack_add(pending, pack_followed_by(zero, pack_lane(values, 0)));
            row_store(beside + column - PACK_LANES, pending);
        }
        pending = pack_add(row_load(beside + column), pack_add(values, sideways));
        sent_right = pack_lane(values, PACK_LANES - 1);

        if (has_below) {
#if !BLOCK_LOCAL_YES
            prefetch_ahead(below + column);
#endif
            row_store(below + column, pack_add(row_load(below + column), values));
        }
    }
    if (column > 0) {
        row_store(beside + column - PACK_LANES, pending);
    }

    for (; column < count; column++) {
        const scalar value = source[column];

        if (column > 0) {
            beside[column - 1] = scalar_add(beside[column - 1], value);
        }
        beside[column] = scalar_add(beside[column], scalar_add(value, sent_right));
        sent_right = value;
        if (has_below) {
            below[column] = scalar_add(below[column], value);
        }
    }
    if (count % PACK_LANES != 0) {
        beside[count - 1] = scalar_add(beside[count - 1], after);
    }
}

DEVICE void scatter_patch(TARGET scalar *restrict target, i64 target_stride,
                          const GLOBAL scalar *restrict x, patch here)
{
    if (here.above != ABSENT) {
        add_row(target, x + here.above, here.columns);
    }

    UNROLL_IF_LEAF
    for (i64 row = 0; row < here.rows; row++) {
        const i64 offset = row * here.stride;
        TARGET scalar *beside = target + row * target_stride;

        scatter_row(beside, beside + target_stride, row + 1 < here.rows, x + here.first + offset,
                    here.columns, read_or_zero(x, here.left, offset),
                    read_or_zero(x, here.right, offset));
    }
}

DEVICE void update_patch(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, patch here)
{
#if BLOCK_LOCAL_YES
    scalar tile[PATCH_ROWS * PATCH_COLUMNS] __attribute__((aligned(64)));

    for (i64 row = 0; row < here.rows; row++) {
        stage_row(tile + row * PATCH_COLUMNS, y + here.first + row * here.stride, here.columns);
    }
    scatter_patch(tile, PATCH_COLUMNS, x, here);
    for (i64 row = 0; row < here.rows; row++) {
        for (i64 column = 0; column < here.columns; column++) {
            y[here.first + row * here.stride + column] = tile[row * PATCH_COLUMNS + column];
        }
    }
#else
    scatter_patch(y + here.first, here.stride, x, here);
#endif
}
