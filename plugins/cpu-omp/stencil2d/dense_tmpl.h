/* The dense stencil, straight from memory. The grid is walked as one flat array, so that stores are
 * aligned and shares are even whatever the length of a row. */

/* Each cell plus its left and right neighbours. `edge` is the first start of a row from `index`
 * on, and is moved along. */
INLINE vector TYPED(sum_along_row)(const scalar *x, int64_t columns, int64_t index, int64_t *edge)
{
    vector left = vector_load(x + index - 1);
    vector right = vector_load(x + index + 1);

    if (__builtin_expect(*edge <= index + VECTOR_LANES, 0)) {
        for (int64_t lane = *edge - index; lane <= VECTOR_LANES; lane += columns) {
            left = TYPED(keep)(left, TYPED(lane_numbers)() != (scalar)lane);
            right = TYPED(keep)(right, TYPED(lane_numbers)() != (scalar)(lane - 1));
            *edge += lane < VECTOR_LANES ? columns : 0;
        }
    }
    return vector_load(x + index) + left + right;
}

INLINE void TYPED(gather_cells)(const scalar *x, scalar *y, struct grid grid, bool streaming)
{
    const int64_t last_row = grid.count - grid.columns;
    const int64_t inner_end = smaller(grid.end, last_row);
    int64_t edge = (grid.begin + grid.columns - 1) / grid.columns * grid.columns;
    int64_t index = grid.begin;

    for (; index + LINE_LANES <= inner_end; index += LINE_LANES) {
        prefetch_ahead(x + index + grid.columns, PREFETCH_BYTES);
#pragma GCC unroll 4
        for (int64_t lane = 0; lane < LINE_LANES; lane += VECTOR_LANES) {
            const vector sum = TYPED(sum_along_row)(x, grid.columns, index + lane, &edge);

            vector_put(y + index + lane, sum + vector_load(x + index + lane + grid.columns),
                       streaming);
        }
    }

    for (; index < grid.end; index += VECTOR_LANES) {
        vector sum = TYPED(sum_along_row)(x, grid.columns, index, &edge);

        if (index < last_row) {
            sum += TYPED(keep)(vector_load(x + index + grid.columns),
                               TYPED(lane_numbers)() < (scalar)(last_row - index));
        }
        if (index + VECTOR_LANES <= grid.end) {
            vector_put(y + index, sum, streaming);
        } else {
            const vector partial = sum;

            memcpy(y + index, &partial, (size_t)(grid.end - index) * SCALAR_BYTES);
        }
    }
}

static void TYPED(dense_gather)(const struct ks_kernel *kernel, struct member member)
{
    const struct grid grid = share_grid(kernel, member, 1, 1, LINE_LANES);

    if (kernel->streaming) {
        TYPED(gather_cells)(kernel->buffer[0], kernel->buffer[1], grid, true);
    } else {
        TYPED(gather_cells)(kernel->buffer[0], kernel->buffer[1], grid, false);
    }
}

/* Adds the sources begin..end to the cells `offset` further on, where those are in the share. */
INLINE void TYPED(push_cells)(const scalar *x, scalar *y, struct grid owned, int64_t begin,
                              int64_t end, int64_t offset, uint64_t ahead)
{
    const int64_t first = larger(begin + offset, owned.begin);
    const int64_t count = smaller(end + offset, owned.end) - first;

    if (count > 0) {
        TYPED(add_run)(y + first, x + first - offset, count, ahead);
    }
}

static void TYPED(dense_scatter)(const struct ks_kernel *kernel, struct member member)
{
    const struct grid owned = share_grid(kernel, member, 1, 1, LINE_LANES);
    const struct grid sources = with_halo(owned);
    const scalar *x = kernel->buffer[0];
    scalar *y = kernel->buffer[1];
    const uint64_t row_below = (uintptr_t)(y + owned.columns) - (uintptr_t)x;
    int64_t row = sources.begin / owned.columns * owned.columns;

    for (int64_t begin = sources.begin; begin < sources.end;) {
        const int64_t next_row = row + owned.columns;
        const int64_t end =
            smaller(begin + PIECE_BYTES / SCALAR_BYTES, smaller(next_row, sources.end));

        TYPED(push_cells)(x, y, owned, begin, end, 0, 0);
        TYPED(push_cells)(x, y, owned, larger(begin, row + 1), end, -1, PREFETCH_BYTES);
        TYPED(push_cells)(x, y, owned, begin, end, owned.columns, 0);
        TYPED(push_cells)
        (x, y, owned, begin, smaller(end, next_row - 1), 1, row_below + PREFETCH_BYTES);

        begin = end;
        row = end == next_row ? next_row : row;
    }
}
