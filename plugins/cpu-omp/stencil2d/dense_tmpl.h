/* The dense stencil, straight from memory. The grid is walked as one flat array, so that stores are
 * aligned and shares are even whatever the length of a row. */

/* Returns `value` with 0 in lane `lane`. That lane may lie outside the vector, up to a cache line
 * from lane 0 on either side. */
INLINE vector TYPED(without_lane)(vector value, int64_t lane)
{
    static const TYPED(mask_lane) one_set[3 * LINE_LANES] = {[LINE_LANES] = -1};
    TYPED(mask) dropped;

    memcpy(&dropped, one_set + LINE_LANES - lane, sizeof dropped);
    return TYPED(keep)(value, ~dropped);
}

/* What a gather carries from one cache line to the next. */
struct TYPED(cursor) {
    int64_t index; /* of the line's first cell */
    int64_t edge;  /* the first start of a row after that cell */
    vector centre; /* the line's first vector */
    vector left;   /* the left neighbours of that vector */
};

/* Writes the results of the cursor's line to `target`, and advances the cursor. For data in cache
 * the loads limit the speed, and a load that spans two lines counts double. So neighbours in
 * another line are shifted in from registers. */
INLINE void TYPED(gather_line)(const scalar *x, scalar *target, struct grid grid,
                               struct TYPED(cursor) * at, enum place place, bool streaming)
{
    const scalar *line = x + at->index;
    const int64_t above_last_row = grid.count - grid.columns - at->index;

    /* The last entries of `centre` and `left` belong to the next line. */
    vector centre[LINE_VECTORS + 1] = {at->centre};
    vector left[LINE_VECTORS + 1] = {at->left};
    vector right[LINE_VECTORS];

    prefetch_ahead(line + grid.columns, PREFETCH_BYTES);
#pragma GCC unroll 4
    for (int64_t part = 0; part < LINE_VECTORS; part++) {
        const scalar *cells = line + part * VECTOR_LANES;

        centre[part + 1] = vector_load(cells + VECTOR_LANES);
        if (part + 1 < LINE_VECTORS || !SHIFTS_PAY) {
            right[part] = vector_load(cells + 1);
            left[part + 1] = vector_load(cells + VECTOR_LANES - 1);
        } else {
            const raw_vector here = (raw_vector)centre[part];
            const raw_vector next = (raw_vector)centre[part + 1];

            right[part] = (vector)shift_across(here, next, SCALAR_BYTES);
            left[part + 1] = (vector)shift_across(here, next, VECTOR_BYTES - SCALAR_BYTES);
        }
    }

    for (; place != WITHIN_ROW && at->edge <= at->index + LINE_LANES; at->edge += grid.columns) {
        left[0] = TYPED(without_lane)(left[0], at->edge - at->index);
#pragma GCC unroll 4
        for (int64_t part = 0; part < LINE_VECTORS; part++) {
            const int64_t lane = at->edge - at->index - part * VECTOR_LANES;

            right[part] = TYPED(without_lane)(right[part], lane - 1);
            left[part + 1] = TYPED(without_lane)(left[part + 1], lane - VECTOR_LANES);
        }
    }

#pragma GCC unroll 4
    for (int64_t part = 0; part < LINE_VECTORS; part++) {
        const int64_t first = part * VECTOR_LANES;
        vector sum = centre[part] + left[part] + right[part];

        if (place != IN_LAST_ROW) {
            sum += vector_load(line + first + grid.columns);
        } else if (first < above_last_row) {
            sum += TYPED(keep)(vector_load(line + first + grid.columns),
                               TYPED(lane_numbers)() < (scalar)(above_last_row - first));
        }
        vector_put(target + first, sum, streaming);
    }
    at->index += LINE_LANES;
    at->centre = centre[LINE_VECTORS];
    at->left = left[LINE_VECTORS];
}

INLINE void TYPED(gather_cells)(const scalar *x, scalar *y, struct grid grid, bool streaming)
{
    const int64_t last_inner = smaller(grid.end, grid.count - grid.columns) - LINE_LANES;
    const int64_t column = grid.begin % grid.columns;
    struct TYPED(cursor) at = {grid.begin, grid.begin - column + grid.columns,
                               vector_load(x + grid.begin), vector_load(x + grid.begin - 1)};

    if (column == 0) {
        at.left = TYPED(without_lane)(at.left, 0);
    }
    while (at.index <= last_inner) {
        const int64_t stop = smaller(at.edge, last_inner + 1) - LINE_LANES;

        /* With two lines per iteration, the cursor's vectors need no moves between registers. */
        while (at.index + LINE_LANES < stop) {
            TYPED(gather_line)(x, y + at.index, grid, &at, WITHIN_ROW, streaming);
            TYPED(gather_line)(x, y + at.index, grid, &at, WITHIN_ROW, streaming);
        }
        if (at.index < stop) {
            TYPED(gather_line)(x, y + at.index, grid, &at, WITHIN_ROW, streaming);
        }
        TYPED(gather_line)(x, y + at.index, grid, &at, ACROSS_ROWS, streaming);
    }
    while (at.index + LINE_LANES <= grid.end) {
        TYPED(gather_line)(x, y + at.index, grid, &at, IN_LAST_ROW, streaming);
    }
    if (at.index < grid.end) {
        const int64_t first = at.index;
        scalar partial[LINE_LANES];

        TYPED(gather_line)(x, partial, grid, &at, IN_LAST_ROW, false);
        memcpy(y + first, partial, (size_t)(grid.end - first) * SCALAR_BYTES);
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
