/* The dense stencil with block_local = yes: a tile and its halo are staged on the stack. */

#define TILE_COLUMNS (TILE_ROW_BYTES / SCALAR_BYTES)

/* A line of margin on each side holds the halo, and keeps the tile's rows aligned. */
#define TILE_PITCH (TILE_COLUMNS + 2 * LINE_LANES)

struct TYPED(tile) {
    int64_t start; /* its first cell in the grid */
    int64_t height;
    int64_t width;
    bool has_left, has_right, has_above, has_below;
};

INLINE struct TYPED(tile)
    TYPED(locate_tile)(const struct ks_kernel *kernel, struct grid tiles, int64_t index)
{
    const int64_t rows = (int64_t)kernel->shape.extent[0];
    const int64_t columns = (int64_t)kernel->shape.extent[1];
    const int64_t top = index / tiles.columns * TILE_ROWS;
    const int64_t left = index % tiles.columns * TILE_COLUMNS;

    return (struct TYPED(tile)){
        .start = top * columns + left,
        .height = smaller(TILE_ROWS, rows - top),
        .width = smaller(TILE_COLUMNS, columns - left),
        .has_left = left != 0,
        .has_right = left + TILE_COLUMNS < columns,
        .has_above = top != 0,
        .has_below = top + TILE_ROWS < rows,
    };
}

/* This is not a memcpy, because the compiler knows the bound on `count` and would turn a memcpy
 * into a slow string instruction. */
INLINE void TYPED(copy_row)(scalar *target, const scalar *source, int64_t count)
{
    int64_t index = 0;

    for (; index + VECTOR_LANES <= count; index += VECTOR_LANES) {
        vector_store(target + index, vector_load(source + index));
    }
    for (; index < count; index++) {
        target[index] = source[index];
    }
}

INLINE void TYPED(gather_row)(scalar *y, const scalar *local, const scalar *upcoming, int64_t width,
                              bool streaming)
{
    int64_t column = 0;

    for (; column + VECTOR_LANES <= width; column += VECTOR_LANES) {
        const scalar *cell = local + column;

        prefetch_ahead(upcoming + column, TILE_ROW_BYTES);
        vector_put(y + column,
                   vector_load(cell) + vector_load(cell - 1) + vector_load(cell + 1) +
                       vector_load(cell + TILE_PITCH),
                   streaming);
    }
    for (; column < width; column++) {
        const scalar *cell = local + column;

        y[column] = cell[0] + cell[-1] + cell[1] + cell[TILE_PITCH];
    }
}

static void TYPED(tiled_gather)(const struct ks_kernel *kernel, struct member member)
{
    const struct grid tiles = share_grid(kernel, member, TILE_ROWS, TILE_COLUMNS, 1);
    const int64_t columns = (int64_t)kernel->shape.extent[1];
    const bool streaming = kernel->streaming;
    _Alignas(CACHE_LINE_BYTES) scalar staged[(TILE_ROWS + 1) * TILE_PITCH];
    scalar *local = staged + LINE_LANES;

    for (int64_t index = tiles.begin; index < tiles.end; index++) {
        const struct TYPED(tile) tile = TYPED(locate_tile)(kernel, tiles, index);
        const scalar *x = (const scalar *)kernel->buffer[0] + tile.start;
        scalar *y = (scalar *)kernel->buffer[1] + tile.start;

        for (int64_t row = 0; row < tile.height; row++) {
            const scalar *source = x + row * columns;

            TYPED(copy_row)(local + row * TILE_PITCH, source, tile.width);
            local[row * TILE_PITCH - 1] = tile.has_left ? source[-1] : 0;
            local[row * TILE_PITCH + tile.width] = tile.has_right ? source[tile.width] : 0;
        }
        if (tile.has_below) {
            TYPED(copy_row)
            (local + tile.height * TILE_PITCH, x + tile.height * columns, tile.width);
        } else {
            memset(local + tile.height * TILE_PITCH, 0, (size_t)tile.width * SCALAR_BYTES);
        }

        for (int64_t row = 0; row < tile.height; row++) {
            TYPED(gather_row)
            (y + row * columns, local + row * TILE_PITCH, x + (row + tile.has_below) * columns,
             tile.width, streaming);
        }
    }
}

/* Updates that leave the tile fall into the halo, which is not written back: the tile that owns
 * those cells makes them itself. */
INLINE void TYPED(scatter_row)(scalar *local, const scalar *x, const scalar *y,
                               struct TYPED(tile) tile)
{
    TYPED(add_run)(local, x, tile.width, TILE_ROW_BYTES);
    TYPED(add_run)(local - 1, x, tile.width + tile.has_right, 0);
    TYPED(add_run)(local + TILE_PITCH, x, tile.width, (uintptr_t)y - (uintptr_t)x + TILE_ROW_BYTES);
    TYPED(add_run)(local + 1 - tile.has_left, x - tile.has_left, tile.width + tile.has_left, 0);
}

static void TYPED(tiled_scatter)(const struct ks_kernel *kernel, struct member member)
{
    const struct grid tiles = share_grid(kernel, member, TILE_ROWS, TILE_COLUMNS, 1);
    const int64_t columns = (int64_t)kernel->shape.extent[1];
    _Alignas(CACHE_LINE_BYTES) scalar staged[(TILE_ROWS + 1) * TILE_PITCH];
    scalar *local = staged + LINE_LANES;

    for (int64_t index = tiles.begin; index < tiles.end; index++) {
        const struct TYPED(tile) tile = TYPED(locate_tile)(kernel, tiles, index);
        const scalar *x = (const scalar *)kernel->buffer[0] + tile.start;
        scalar *y = (scalar *)kernel->buffer[1] + tile.start;

        for (int64_t row = 0; row < tile.height; row++) {
            TYPED(copy_row)(local + row * TILE_PITCH, y + row * columns, tile.width);
            local[row * TILE_PITCH - 1] = 0;
            local[row * TILE_PITCH + tile.width] = 0;
        }
        memset(local + tile.height * TILE_PITCH, 0, (size_t)tile.width * SCALAR_BYTES);

        if (tile.has_above) {
            TYPED(add_run)(local, x - columns, tile.width, TILE_ROW_BYTES);
        }
        for (int64_t row = 0; row < tile.height; row++) {
            TYPED(scatter_row)
            (local + row * TILE_PITCH, x + row * columns, y + row * columns, tile);
        }

        for (int64_t row = 0; row < tile.height; row++) {
            TYPED(copy_row)(y + row * columns, local + row * TILE_PITCH, tile.width);
        }
    }
}

#undef TILE_COLUMNS
#undef TILE_PITCH
