/* fill2d in each order. The flat layout has leaves of one cell. */

struct TYPED(canvas) {
    struct sparse_grid grid;
    scalar *y;
    const int64_t *table; /* NULL unless the layout is sparse */
    scalar value;
    bool streaming;
};

INLINE struct TYPED(canvas) TYPED(canvas_of)(const struct ks_kernel *kernel)
{
    const struct grid_state *state = kernel->state;

    return (struct TYPED(canvas)){state->grid, kernel->buffer[0],
                                  state->is_sparse ? kernel->buffer[1] : NULL, (scalar)state->value,
                                  kernel->streaming};
}

/* `cells` starts on a cache line, and `count` cells make a whole number of lines. */
INLINE void TYPED(fill_lines)(const struct TYPED(canvas) * canvas, scalar *cells, uint64_t count)
{
    for (uint64_t line = 0; line < count; line += LINE_LANES) {
#pragma GCC unroll 4
        for (uint64_t lane = 0; lane < LINE_LANES; lane += VECTOR_LANES) {
            vector_put(cells + line + lane, vector_splat(canvas->value), canvas->streaming);
        }
    }
}

/* Fills the cells of y from `begin` to `end`, which need not be aligned. */
INLINE void TYPED(fill_range)(const struct TYPED(canvas) * canvas, uint64_t begin, uint64_t end)
{
    for (; begin < end && begin % LINE_LANES != 0; begin++) {
        canvas->y[begin] = canvas->value;
    }
    for (; begin < end && end % LINE_LANES != 0; end--) {
        canvas->y[end - 1] = canvas->value;
    }
    TYPED(fill_lines)(canvas, canvas->y + begin, end - begin);
}

INLINE void TYPED(flat_rows)(const struct TYPED(canvas) * canvas, struct member member)
{
    const uint64_t columns = canvas->grid.columns;
    const struct range share = team_share(member, canvas->grid.rows * columns, LINE_LANES);

    for (uint64_t row = share.begin / columns; row * columns < share.end; row++) {
        const uint64_t begin = row * columns > share.begin ? row * columns : share.begin;

        TYPED(fill_range)(canvas, begin, at_most((row + 1) * columns, share.end));
    }
}

INLINE void TYPED(blocked_rows)(const struct TYPED(canvas) * canvas, struct member member,
                                uint64_t side)
{
    const struct range share = team_share(member, canvas->grid.rows, side);
    const uint64_t across = canvas->grid.blocks_across;
    const vector values = vector_splat(canvas->value);

    for (uint64_t row = share.begin; row < share.end; row++) {
        for (uint64_t block = row / side * across; block < (row / side + 1) * across; block++) {
            const int64_t leaf = leaf_of(canvas->table, block);

            if (leaf < 0) {
                continue;
            }

            scalar *cells = canvas->y + ((uint64_t)leaf * side + row % side) * side;

            if (side >= LINE_LANES) {
                TYPED(fill_lines)(canvas, cells, side);
                continue;
            }
            for (uint64_t lane = 0; lane < side; lane += VECTOR_LANES) {
                memcpy(cells + lane, &values, at_most(side, VECTOR_LANES) * sizeof(scalar));
            }
        }
    }
}

static void TYPED(rows)(const struct ks_kernel *kernel, struct member member)
{
    const struct TYPED(canvas) canvas = TYPED(canvas_of)(kernel);

    switch (canvas.grid.leaf) {
    case 1:
        TYPED(flat_rows)(&canvas, member);
        break;
    case 8:
        TYPED(blocked_rows)(&canvas, member, 8);
        break;
    default:
        TYPED(blocked_rows)(&canvas, member, 16);
    }
}

INLINE void TYPED(columns_share)(const struct TYPED(canvas) * canvas, struct member member,
                                 uint64_t side)
{
    const struct sparse_grid *grid = &canvas->grid;
    const struct range share = team_share(member, grid->columns, LINE_LANES);

    for (uint64_t column = share.begin; column < share.end; column++) {
        for (uint64_t block = column / side; block < grid->blocks; block += grid->blocks_across) {
            const int64_t leaf = leaf_of(canvas->table, block);

#pragma GCC unroll 16
            for (uint64_t row = 0; row < side; row++) {
                if (leaf >= 0) {
                    canvas->y[((uint64_t)leaf * side + row) * side + column % side] = canvas->value;
                }
            }
        }
    }
}

static void TYPED(columns)(const struct ks_kernel *kernel, struct member member)
{
    const struct TYPED(canvas) canvas = TYPED(canvas_of)(kernel);

    switch (canvas.grid.leaf) {
    case 1:
        TYPED(columns_share)(&canvas, member, 1);
        break;
    case 8:
        TYPED(columns_share)(&canvas, member, 8);
        break;
    default:
        TYPED(columns_share)(&canvas, member, 16);
    }
}

static void TYPED(blocks)(const struct ks_kernel *kernel, struct member member)
{
    const struct TYPED(canvas) canvas = TYPED(canvas_of)(kernel);
    const struct range share = team_share(member, canvas.grid.blocks, 1);
    const uint64_t cells = canvas.grid.leaf * canvas.grid.leaf;

    for (uint64_t block = share.begin; block < share.end; block++) {
        const int64_t leaf = leaf_of(canvas.table, block);

        if (leaf >= 0) {
            TYPED(fill_lines)(&canvas, canvas.y + (uint64_t)leaf * cells, cells);
        }
    }
}

static void TYPED(listed)(const struct ks_kernel *kernel, struct member member)
{
    const struct TYPED(canvas) canvas = TYPED(canvas_of)(kernel);
    const struct list *list = kernel->buffer[1];
    const struct range share = team_share(member, list->count, 1);
    const uint64_t cells = canvas.grid.leaf * canvas.grid.leaf;

    for (uint64_t index = share.begin; index < share.end; index++) {
        TYPED(fill_lines)(&canvas, canvas.y + list->item[index].place * cells, cells);
    }
}

static const struct fill2d_tasks TYPED(tasks) = {{
    [ORDER_ROWS] = TYPED(rows),
    [ORDER_COLUMNS] = TYPED(columns),
    [ORDER_BLOCKS] = TYPED(blocks),
    [ORDER_LIST] = TYPED(listed),
}};
