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
        const pack sum =
            pack_add(pack_load_unaligned(target + column), pack_load_unaligned(source + column));

        pack_store_unaligned(target + column, sum);
    }
    for (; column < count; column++) {
        target[column] = scalar_add(target[column], source[column]);
    }
}

DEVICE void scatter_patch(TARGET scalar *restrict target, i64 target_stride,
                          const GLOBAL scalar *restrict x, patch here)
{
    const i64 last = here.columns - 1;

    if (here.above != ABSENT) {
        add_row(target, x + here.above, here.columns);
    }

    for (i64 row = 0; row < here.rows; row++) {
        const i64 offset = row * here.stride;
        const GLOBAL scalar *source = x + here.first + offset;
        TARGET scalar *beside = target + row * target_stride;

        add_row(beside, source, here.columns);
        add_row(beside, source + 1, last);
        add_row(beside + 1, source, last);
        if (row + 1 < here.rows) {
            add_row(beside + target_stride, source, here.columns);
        }

        beside[0] = scalar_add(beside[0], read_or_zero(x, here.left, offset));
        beside[last] = scalar_add(beside[last], read_or_zero(x, here.right, offset));
    }
}

DEVICE void update_patch(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, patch here)
{
#if BLOCK_LOCAL_YES
    scalar tile[PATCH_ROWS * PATCH_COLUMNS] __attribute__((aligned(64)));

    for (i64 row = 0; row < here.rows; row++) {
        for (i64 column = 0; column < here.columns; column++) {
            tile[row * PATCH_COLUMNS + column] = y[here.first + row * here.stride + column];
        }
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
