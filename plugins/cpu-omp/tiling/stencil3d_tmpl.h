/* The seven-point stencil under each policy. Axes are in the order of memory, so the same code
 * serves both layouts. */

struct TYPED(arrays) {
    const scalar *b;
    scalar *a;
    struct box grid;
    uint64_t row_stride; /* of b */
    uint64_t plane_stride;
};

INLINE struct TYPED(arrays) TYPED(arrays_of)(const struct ks_kernel *kernel)
{
    const struct box grid = ((const struct stencil3d_state *)kernel->state)->grid;
    const uint64_t row_stride = grid.columns + STENCIL3D_HALO;

    return (struct TYPED(arrays)){kernel->buffer[0], kernel->buffer[1], grid, row_stride,
                                  row_stride * (grid.rows + STENCIL3D_HALO)};
}

INLINE scalar TYPED(one_cell)(const struct TYPED(arrays) * arrays, const scalar *b)
{
    const uint64_t row = arrays->row_stride;
    const uint64_t plane = arrays->plane_stride;

    return (scalar)0.25 * (b[0] + b[1] + b[2] + b[row] + b[2 * row] + b[plane] + b[2 * plane]);
}

/* `along` is the sum of the three terms in the row. */
INLINE vector TYPED(with_other_axes)(const struct TYPED(arrays) * arrays, const scalar *b,
                                     vector along)
{
    const uint64_t row = arrays->row_stride;
    const uint64_t plane = arrays->plane_stride;
    const vector down = vector_load(b + row) + vector_load(b + 2 * row);
    const vector behind = vector_load(b + plane) + vector_load(b + 2 * plane);

    return (scalar)0.25 * (along + (down + behind));
}

INLINE vector TYPED(one_vector)(const struct TYPED(arrays) * arrays, const scalar *b)
{
    return TYPED(with_other_axes)(arrays, b,
                                  vector_load(b) + vector_load(b + 1) + vector_load(b + 2));
}

/* In each plane, a band leaves one row in the second-level cache, and a small tile leaves it in the
 * first. With vectors of a whole cache line, nearly every load of those rows spans two lines, so
 * the rows are prefetched. With narrower vectors, the three prefetches cost up to a tenth of the
 * time on Zen 3. */
INLINE void TYPED(prefetch_planes)(const struct TYPED(arrays) * arrays, const scalar *b,
                                   bool streaming)
{
    prefetch_to_second_level(b + 2 * arrays->plane_stride);
    if (streaming && VECTOR_BYTES == CACHE_LINE_BYTES) {
        prefetch_ahead(b + 2 * arrays->row_stride, NEAR_BYTES);
        prefetch_ahead(b + arrays->plane_stride, NEAR_BYTES);
        prefetch_ahead(b + 2 * arrays->plane_stride, NEAR_BYTES);
    }
}

/* Returns the vector at b + `cells`, given the vector `here` at b and the vector `next` after
 * it. */
INLINE vector TYPED(further)(const scalar *b, vector here, vector next, int cells)
{
    return SHIFTS_PAY
               ? (vector)shift_across((raw_vector)here, (raw_vector)next, cells * SCALAR_BYTES)
               : vector_load(b + cells);
}

/* Computes `count` cells of one row, which make whole cache lines of a. The halo leaves b
 * unaligned, so many loads span two lines. The three terms along the row therefore share one
 * load. */
INLINE void TYPED(whole_lines)(const struct TYPED(arrays) * arrays, scalar *a, const scalar *b,
                               uint64_t count, bool streaming)
{
    vector here = vector_load(b);

    for (uint64_t line = 0; line < count; line += LINE_LANES) {
        TYPED(prefetch_planes)(arrays, b + line, streaming);
#pragma GCC unroll 4
        for (uint64_t lane = 0; lane < LINE_LANES; lane += VECTOR_LANES) {
            const scalar *cells = b + line + lane;
            const vector next =
                (vector)held_in_register((raw_vector)vector_load(cells + VECTOR_LANES));
            const vector along =
                here + TYPED(further)(cells, here, next, 1) + TYPED(further)(cells, here, next, 2);

            vector_put(a + line + lane, TYPED(with_other_axes)(arrays, cells, along), streaming);
            here = next;
        }
    }
}

/* ---- Row by row ---------------------------------------------------------------------------- */

INLINE void TYPED(cached_row)(const struct TYPED(arrays) * arrays, scalar *a, const scalar *b,
                              uint64_t count)
{
    if (count < VECTOR_LANES) {
#pragma omp simd simdlen(VECTOR_LANES / 2)
        for (uint64_t column = 0; column < count; column++) {
            a[column] = TYPED(one_cell)(arrays, b + column);
        }
        return;
    }

    /* The last vector may overlap the one before. */
    const uint64_t last = count - VECTOR_LANES;

    for (uint64_t column = 0; column < last; column += VECTOR_LANES) {
        vector_store(a + column, TYPED(one_vector)(arrays, b + column));
    }
    vector_store(a + last, TYPED(one_vector)(arrays, b + last));
}

/* A cache line that the row shares with another row is written with ordinary stores. */
INLINE void TYPED(streamed_row)(const struct TYPED(arrays) * arrays, scalar *a, const scalar *b,
                                uint64_t count)
{
    const uint64_t head = smaller((0 - (uintptr_t)a) % CACHE_LINE_BYTES / SCALAR_BYTES, count);
    const uint64_t body = (count - head) & -(uint64_t)LINE_LANES;

    TYPED(cached_row)(arrays, a, b, head);
    TYPED(whole_lines)(arrays, a + head, b + head, body, true);
    TYPED(cached_row)(arrays, a + head + body, b + head + body, count - head - body);
}

INLINE void TYPED(update_box)(const struct TYPED(arrays) * arrays, struct box corner,
                              struct box size, bool streaming)
{
    const struct box grid = arrays->grid;

    for (uint64_t plane = corner.planes; plane < corner.planes + size.planes; plane++) {
        scalar *a = arrays->a + (plane * grid.rows + corner.rows) * grid.columns + corner.columns;
        const scalar *b = arrays->b + plane * arrays->plane_stride +
                          corner.rows * arrays->row_stride + corner.columns;

        for (uint64_t row = 0; row < size.rows; row++) {
            if (streaming) {
                TYPED(streamed_row)(arrays, a, b, size.columns);
            } else {
                TYPED(cached_row)(arrays, a, b, size.columns);
            }
            a += grid.columns;
            b += arrays->row_stride;
        }
    }
}

static void TYPED(one_box)(const struct ks_kernel *kernel, struct box corner, struct box size)
{
    const struct TYPED(arrays) arrays = TYPED(arrays_of)(kernel);

    if (kernel->streaming) {
        TYPED(update_box)(&arrays, corner, size, true);
    } else {
        TYPED(update_box)(&arrays, corner, size, false);
    }
}

static void TYPED(tiled)(const struct ks_kernel *kernel, struct member member)
{
    const struct stencil3d_state *state = kernel->state;
    const struct box grid = state->grid;
    const struct box tile = state->tile;
    const struct box count = box_count(grid, tile);
    const struct range share = team_share(member, box_cells(count), 1);

    for (uint64_t index = share.begin; index < share.end; index++) {
        const uint64_t line = index / count.columns;
        const struct box corner = {line / count.rows * tile.planes, line % count.rows * tile.rows,
                                   index % count.columns * tile.columns};
        const struct box rest = {grid.planes - corner.planes, grid.rows - corner.rows,
                                 grid.columns - corner.columns};

        TYPED(one_box)(kernel, corner, box_clipped(tile, rest));
    }
}

static void TYPED(collapse2)(const struct ks_kernel *kernel, struct member member)
{
    const struct box grid = ((const struct stencil3d_state *)kernel->state)->grid;
    const struct range share = team_share(member, grid.planes * grid.rows, 1);

    for (uint64_t index = share.begin; index < share.end;) {
        const struct box corner = {index / grid.rows, index % grid.rows, 0};
        const uint64_t rows = smaller(grid.rows - corner.rows, share.end - index);

        TYPED(one_box)(kernel, corner, (struct box){1, rows, grid.columns});
        index += rows;
    }
}

/* ---- Along a, across the ends of rows: every line is stored whole -------------------------- */

/* The place in b that belongs to a cell of a. */
struct TYPED(cursor) {
    const scalar *b;
    uint64_t columns_left; /* in this row; never 0 */
    uint64_t rows_left;    /* in this plane; never 0 */
};

INLINE struct TYPED(cursor) TYPED(cursor_at)(const struct TYPED(arrays) * arrays, uint64_t index)
{
    const struct box grid = arrays->grid;
    const uint64_t plane = index / grid.columns / grid.rows;
    const uint64_t row = index / grid.columns % grid.rows;
    const uint64_t column = index % grid.columns;
    const scalar *b = arrays->b + plane * arrays->plane_stride + row * arrays->row_stride + column;

    return (struct TYPED(cursor)){b, grid.columns - column, grid.rows - row};
}

/* `count` is at most what the row has left. */
INLINE void TYPED(advance)(const struct TYPED(arrays) * arrays, struct TYPED(cursor) * cursor,
                           uint64_t count)
{
    cursor->b += count;
    cursor->columns_left -= count;
    if (cursor->columns_left > 0) {
        return;
    }

    cursor->b += STENCIL3D_HALO;
    cursor->columns_left = arrays->grid.columns;
    if (--cursor->rows_left == 0) {
        cursor->b += STENCIL3D_HALO * arrays->row_stride;
        cursor->rows_left = arrays->grid.rows;
    }
}

/* Computes the next vector of a. Lanes past the end of a row are computed again from the next row.
 * The first, discarded computation of those lanes still reads within b. */
INLINE vector TYPED(next_vector)(const struct TYPED(arrays) * arrays, struct TYPED(cursor) * cursor)
{
    static const scalar lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    raw_vector values = (raw_vector)TYPED(one_vector)(arrays, cursor->b);
    uint64_t done = 0;

    while (done + cursor->columns_left < VECTOR_LANES) {
        done += cursor->columns_left;
        TYPED(advance)(arrays, cursor, cursor->columns_left);

        const raw_vector is_done = (raw_vector)(vector_load(lane_numbers) < (scalar)(int)done);

        values = (values & is_done) |
                 ((raw_vector)TYPED(one_vector)(arrays, cursor->b - done) & ~is_done);
    }
    TYPED(advance)(arrays, cursor, VECTOR_LANES - done);
    return (vector)values;
}

INLINE void TYPED(next_line)(const struct TYPED(arrays) * arrays, scalar *a,
                             struct TYPED(cursor) * cursor, bool streaming)
{
    TYPED(prefetch_planes)(arrays, cursor->b, streaming);
#pragma GCC unroll 1
    for (int lane = 0; lane < LINE_LANES; lane += VECTOR_LANES) {
        vector_put(a + lane, TYPED(next_vector)(arrays, cursor), streaming);
    }
}

INLINE void TYPED(update_span)(const struct TYPED(arrays) * arrays, struct range span,
                               bool streaming)
{
    struct TYPED(cursor) cursor = TYPED(cursor_at)(arrays, span.begin);
    uint64_t index = span.begin;

    while (index + LINE_LANES <= span.end) {
        const uint64_t whole =
            smaller(cursor.columns_left, span.end - index) & -(uint64_t)LINE_LANES;

        TYPED(whole_lines)(arrays, arrays->a + index, cursor.b, whole, streaming);
        TYPED(advance)(arrays, &cursor, whole);
        index += whole;

        if (whole == 0) {
            TYPED(next_line)(arrays, arrays->a + index, &cursor, streaming);
            index += LINE_LANES;
        }
    }

    for (; index < span.end; index++) {
        arrays->a[index] = TYPED(one_cell)(arrays, cursor.b);
        TYPED(advance)(arrays, &cursor, 1);
    }
}

/* `span` begins on a cache line, unless it is empty. */
static void TYPED(one_span)(const struct ks_kernel *kernel, struct range span)
{
    const struct TYPED(arrays) arrays = TYPED(arrays_of)(kernel);

    if (kernel->streaming) {
        TYPED(update_span)(&arrays, span, true);
    } else {
        TYPED(update_span)(&arrays, span, false);
    }
}

static void TYPED(collapse3)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(one_span)(kernel, team_share(member, kernel->elements, LINE_LANES));
}

/* Returns the first cell of a, from the start of `row` on, that begins a cache line. */
INLINE uint64_t TYPED(line_at_row)(const struct ks_kernel *kernel, struct box grid, uint64_t row)
{
    return smaller((row * grid.columns + LINE_LANES - 1) & -(uint64_t)LINE_LANES, kernel->elements);
}

/* policy = auto. The grid is cut into slabs of planes, and each slab into bands of rows. The loop
 * goes through a slab band by band, and through a band plane by plane. Threads share out the rows
 * in that order. Two planes at once would gain a few percent on Zen 4, but lose a quarter on Zen
 * 3. */
static void TYPED(banded)(const struct ks_kernel *kernel, struct member member)
{
    const struct stencil3d_state *state = kernel->state;
    const struct box grid = state->grid;
    const struct box tile = state->tile;
    const uint64_t bands = box_count(grid, tile).rows;
    const struct range share = team_share(member, bands * grid.planes * tile.rows, 1);

    if (bands == 1) {
        TYPED(collapse3)(kernel, member);
        return;
    }

    for (uint64_t index = share.begin, rows = 0; index < share.end; index += rows) {
        const uint64_t step = index / tile.rows;
        const uint64_t first_plane = step / (bands * tile.planes) * tile.planes;
        const uint64_t depth = smaller(tile.planes, grid.planes - first_plane);
        const uint64_t within = step - first_plane * bands;
        const uint64_t top = (first_plane + within % depth) * grid.rows;
        const uint64_t row = within / depth * tile.rows + index % tile.rows;

        rows = smaller(tile.rows - index % tile.rows, share.end - index);

        const struct range span = {
            TYPED(line_at_row)(kernel, grid, top + smaller(row, grid.rows)),
            TYPED(line_at_row)(kernel, grid, top + smaller(row + rows, grid.rows))};

        TYPED(one_span)(kernel, span);
    }
}

static const struct stencil3d_tasks TYPED(tasks) = {{
    [POLICY_AUTO] = TYPED(banded),
    [POLICY_TILED] = TYPED(tiled),
    [POLICY_COLLAPSE2] = TYPED(collapse2),
    [POLICY_COLLAPSE3] = TYPED(collapse3),
}};
