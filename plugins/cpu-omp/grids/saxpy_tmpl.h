/* The loops of sparse_saxpy, on square leaves of SAXPY_SIDE. */
#ifndef SAXPY_CELLS
#define SAXPY_CELLS (SAXPY_SIDE * SAXPY_SIDE)
#define RAMP_PERIOD 4096
#endif

typedef int32_t TYPED(integers) __attribute__((vector_size(VECTOR_LANES * sizeof(int32_t))));

/* The ramp from `start` on, and 0 in all lanes but the first `inside`. */
INLINE vector TYPED(ramp_from)(int32_t start, int32_t inside)
{
    TYPED(integers) lanes = {0};

#pragma GCC unroll 16
    for (int lane = 0; lane < VECTOR_LANES; lane++) {
        lanes[lane] = lane;
    }
    return __builtin_convertvector((lanes + start) & (RAMP_PERIOD - 1) & (lanes < inside), vector);
}

INLINE void TYPED(ramp_row)(scalar *a_row, scalar *b_row, int32_t start, int32_t inside,
                            bool is_fused, bool streaming)
{
    vector b[SAXPY_SIDE / VECTOR_LANES];

#pragma GCC unroll 16
    for (int32_t column = 0; column < SAXPY_SIDE; column += VECTOR_LANES) {
        vector a = TYPED(ramp_from)(start + column, inside - column);
        vector *sum = &b[column / VECTOR_LANES];

        *sum = vector_splat(0);
        if (is_fused) {
            *sum += 2 * a;
            a += (scalar)1.5 * *sum;
            a += (scalar)1.5 * *sum;
            *sum += (scalar)1.5 * a;
            *sum += (scalar)1.5 * a;
            *sum += (scalar)1.5 * a;
        }
        vector_put(a_row + column, a, streaming);
    }

    /* b is stored in a separate loop from a, so that each streamed line is written in one go. */
#pragma GCC unroll 16
    for (int32_t column = 0; column < SAXPY_SIDE; column += VECTOR_LANES) {
        vector_put(b_row + column, b[column / VECTOR_LANES], streaming);
    }
}

INLINE void TYPED(ramp_share)(const struct ks_kernel *kernel, struct member member, bool is_fused)
{
    const struct sparse_grid grid = ((const struct grid_state *)kernel->state)->grid;
    const struct items items = items_of(kernel, member);
    const bool streaming = kernel->streaming;
    scalar *a = kernel->buffer[2];
    scalar *b = kernel->buffer[3];

    for (const struct listed *item = items.first; item < items.end; item++) {
        const int64_t leaf = grid_leaf(&grid, kernel->buffer[1], item->number);
        const uint64_t top = item->number / grid.blocks_across * SAXPY_SIDE;
        const uint64_t left = item->number % grid.blocks_across * SAXPY_SIDE;
        const int32_t rows = (int32_t)at_most(grid.rows - top, SAXPY_SIDE);
        const int32_t columns = (int32_t)at_most(grid.columns - left, SAXPY_SIDE);
        const int32_t start = (int32_t)((top + left) % RAMP_PERIOD);

        for (int32_t row = 0; leaf >= 0 && row < SAXPY_SIDE; row++) {
            const int64_t cell = leaf * SAXPY_CELLS + row * SAXPY_SIDE;
            const int32_t inside = row < rows ? columns : 0;

            TYPED(ramp_row)(a + cell, b + cell, start + row, inside, is_fused, streaming);
        }
    }
}

static void TYPED(ramp)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(ramp_share)(kernel, member, false);
}

static void TYPED(ramp_axpys)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(ramp_share)(kernel, member, true);
}

static void TYPED(axpy)(const struct ks_kernel *kernel, struct member member)
{
    const scalar alpha = (scalar)((const struct grid_state *)kernel->state)->halves / 2;
    const struct items items = items_of(kernel, member);

    for (const struct listed *item = items.first; item < items.end; item++) {
        const scalar *x = (const scalar *)kernel->buffer[1] + item->place * SAXPY_CELLS;
        scalar *y = (scalar *)kernel->buffer[2] + item->place * SAXPY_CELLS;

#pragma GCC unroll 4
        for (uint64_t cell = 0; cell < SAXPY_CELLS; cell += VECTOR_LANES) {
            vector_store(y + cell, alpha * vector_load(x + cell) + vector_load(y + cell));
        }
    }
}
