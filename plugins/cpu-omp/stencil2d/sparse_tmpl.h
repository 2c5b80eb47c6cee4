/* The stencil on 8x8 leaves. Loops over a leaf are unrolled, which makes their masks constants. */

static const _Alignas(CACHE_LINE_BYTES) scalar TYPED(zeros)[3 * LEAF_CELLS];

/* An absent leaf reads as zeros. */
INLINE const scalar *TYPED(readable_leaf)(const scalar *pool, int64_t start)
{
    return start >= 0 ? pool + start : TYPED(zeros) + LEAF_CELLS;
}

/* Adds to `sum`, which stands for the cells from `first` on, the cells of `leaf` that lie `down`
 * rows and `across` columns from them. Places outside that leaf add nothing. */
INLINE vector TYPED(add_shifted)(vector sum, const scalar *leaf, int first, int down, int across)
{
    TYPED(mask) inside = {0};
    bool any = false;

#pragma GCC unroll 16
    for (int lane = 0; lane < VECTOR_LANES; lane++) {
        const unsigned row = (unsigned)((first + lane) / BLOCK + down);
        const unsigned column = (unsigned)((first + lane) % BLOCK + across);

        inside[lane] = row < BLOCK && column < BLOCK ? -1 : 0;
        any |= row < BLOCK && column < BLOCK;
    }
    return any ? sum + TYPED(keep)(vector_load(leaf + (first + down * BLOCK + across)), inside)
               : sum;
}

/* Like add_shifted, for the first row of the leaf below. Where a vector holds two rows, a shifted
 * load would start in the cache line before that leaf, which has not been fetched from memory. */
INLINE vector TYPED(add_below)(vector sum, const scalar *below, int first)
{
    if (VECTOR_LANES <= BLOCK || first + VECTOR_LANES < LEAF_CELLS) {
        return TYPED(add_shifted)(sum, below, first, 1 - BLOCK, 0);
    }

    const vector rows = vector_load(below);
    vector swapped;

#pragma GCC unroll 16
    for (int lane = 0; lane < VECTOR_LANES; lane++) {
        swapped[lane] = rows[(lane + BLOCK) % VECTOR_LANES];
    }
    return sum + TYPED(keep)(swapped, TYPED(lane_numbers)() >= BLOCK);
}

INLINE void TYPED(gather_leaf)(const scalar *x, scalar *y, struct neighbourhood leaves,
                               bool streaming)
{
    const scalar *own = x + leaves.own;
    const scalar *left = TYPED(readable_leaf)(x, leaves.left);
    const scalar *right = TYPED(readable_leaf)(x, leaves.right);
    const scalar *below = TYPED(readable_leaf)(x, leaves.below);

#pragma GCC unroll 32
    for (int cell = 0; cell < LEAF_CELLS; cell += VECTOR_LANES) {
        vector sum = vector_load(own + cell);

        sum = TYPED(add_shifted)(sum, own, cell, 0, -1);
        sum = TYPED(add_shifted)(sum, own, cell, 0, 1);
        sum = TYPED(add_shifted)(sum, own, cell, 1, 0);
        sum = TYPED(add_shifted)(sum, left, cell, 0, BLOCK - 1);
        sum = TYPED(add_shifted)(sum, right, cell, 0, 1 - BLOCK);
        sum = TYPED(add_below)(sum, below, cell);
        vector_put(y + leaves.own + cell, sum, streaming);
    }
}

/* Adds each cell of `source` to the cell of `target` that lies `down` and `across` from it. */
INLINE void TYPED(push_leaf)(scalar *target, const scalar *source, int down, int across)
{
    const int end = down < 0 ? (BLOCK + down) * BLOCK : LEAF_CELLS;

#pragma GCC unroll 32
    for (int cell = 0; cell < end; cell += VECTOR_LANES) {
        vector_store(target + cell,
                     TYPED(add_shifted)(vector_load(target + cell), source, cell, -down, -across));
    }
}

INLINE void TYPED(scatter_leaf)(const scalar *restrict source, scalar *restrict y,
                                struct neighbourhood leaves)
{
    if (leaves.own >= 0) {
        TYPED(push_leaf)(y + leaves.own, source, 0, 0);
        TYPED(push_leaf)(y + leaves.own, source, 0, -1);
        TYPED(push_leaf)(y + leaves.own, source, 0, 1);
        TYPED(push_leaf)(y + leaves.own, source, 1, 0);
    }
    if (leaves.left >= 0) {
        TYPED(push_leaf)(y + leaves.left, source, 0, BLOCK - 1);
    }
    if (leaves.right >= 0) {
        TYPED(push_leaf)(y + leaves.right, source, 0, 1 - BLOCK);
    }
    if (leaves.below >= 0) {
        TYPED(push_leaf)(y + leaves.below, source, 1 - BLOCK, 0);
    }
}

/* ---- block_local = yes --------------------------------------------------------------------- */

/* A leaf on the stack: its cells, the row below them, and the columns on either side. */
struct TYPED(staged_leaf) {
    scalar margin[LINE_LANES];
    scalar cells[LEAF_CELLS + BLOCK];
    scalar left[BLOCK];
    scalar right[BLOCK];
};

/* Keeps the compiler from optimising the staged copy away. */
INLINE void TYPED(materialize)(struct TYPED(staged_leaf) * local)
{
    __asm__ volatile("" : "+m"(*local));
}

INLINE void TYPED(gather_staged)(const scalar *x, scalar *y, struct neighbourhood leaves,
                                 bool streaming)
{
    const scalar *left = TYPED(readable_leaf)(x, leaves.left);
    const scalar *right = TYPED(readable_leaf)(x, leaves.right);
    _Alignas(CACHE_LINE_BYTES) struct TYPED(staged_leaf) local;

#pragma GCC unroll 32
    for (int cell = 0; cell < LEAF_CELLS; cell += VECTOR_LANES) {
        vector_store(local.cells + cell, vector_load(x + leaves.own + cell));
    }
    memcpy(local.cells + LEAF_CELLS, TYPED(readable_leaf)(x, leaves.below), sizeof local.left);
    for (int64_t row = 0; row < BLOCK; row++) {
        local.left[row] = left[row * BLOCK + BLOCK - 1];
        local.right[row] = right[row * BLOCK];
    }
    TYPED(materialize)(&local);

#pragma GCC unroll 32
    for (int cell = 0; cell < LEAF_CELLS; cell += VECTOR_LANES) {
        vector halo = {0};

#pragma GCC unroll 16
        for (int lane = 0; lane < VECTOR_LANES; lane++) {
            const int row = (cell + lane) / BLOCK;
            const int column = (cell + lane) % BLOCK;

            halo[lane] = column == 0 ? local.left[row] : column == BLOCK - 1 ? local.right[row] : 0;
        }

        vector sum =
            halo + vector_load(local.cells + cell) + vector_load(local.cells + cell + BLOCK);

        sum = TYPED(add_shifted)(sum, local.cells, cell, 0, -1);
        sum = TYPED(add_shifted)(sum, local.cells, cell, 0, 1);
        vector_put(y + leaves.own + cell, sum, streaming);
    }
}

INLINE void TYPED(scatter_staged)(const scalar *source, scalar *y, struct neighbourhood leaves)
{
    _Alignas(CACHE_LINE_BYTES) struct TYPED(staged_leaf) local;

#pragma GCC unroll 32
    for (int cell = 0; cell < LEAF_CELLS; cell += VECTOR_LANES) {
        vector_store(local.cells + cell, vector_load(source + cell));
    }
    TYPED(push_leaf)(local.cells, source, 0, -1);
    TYPED(push_leaf)(local.cells, source, 0, 1);
    TYPED(push_leaf)(local.cells, source, 1, 0);
    memcpy(local.cells + LEAF_CELLS, source + LEAF_CELLS - BLOCK, sizeof local.left);
    for (int64_t row = 0; row < BLOCK; row++) {
        local.left[row] = source[row * BLOCK];
        local.right[row] = source[row * BLOCK + BLOCK - 1];
    }
    TYPED(materialize)(&local);

    TYPED(push_leaf)(y + leaves.own, local.cells, 0, 0);
    for (int64_t row = 0; leaves.left >= 0 && row < BLOCK; row++) {
        y[leaves.left + row * BLOCK + BLOCK - 1] += local.left[row];
    }
    for (int64_t row = 0; leaves.right >= 0 && row < BLOCK; row++) {
        y[leaves.right + row * BLOCK] += local.right[row];
    }
    if (leaves.below >= 0) {
        TYPED(add_run)(y + leaves.below, local.cells + LEAF_CELLS, BLOCK, 0);
    }
}

/* ---- The walk over the table --------------------------------------------------------------- */

/* The prefetches assume that leaves lie in the order of their blocks, as they do after
 * activation. */
INLINE void TYPED(walk_blocks)(const struct ks_kernel *kernel, struct member member, bool scatters,
                               bool local)
{
    const struct grid share = share_grid(kernel, member, BLOCK, BLOCK, 1);
    const struct grid whole = {share.columns, share.count, 0, share.count};
    const struct grid walked = scatters ? with_halo(share) : share;
    const bool streaming = kernel->streaming;
    const scalar *x = kernel->buffer[0];
    scalar *y = kernel->buffer[1];
    const int64_t *table = kernel->buffer[2];
    int64_t row_begin = 0;

    for (int64_t block = next_active(table, walked.begin, walked.end); block < walked.end;
         block = next_active(table, block + 1, walked.end)) {
        if (block - row_begin >= walked.columns) {
            row_begin = block - block % walked.columns;
        }

        const int64_t start = table[block] * LEAF_CELLS;
        const struct neighbourhood leaves =
            find_leaves(table, scatters ? share : whole, block, block - row_begin);

        TYPED(prefetch_run)(x + start, LEAF_CELLS, PREFETCH_BYTES);

        /* For a block in the halo, y belongs to another thread, and a prefetch would take the lines
         * from that thread's cache. */
        if (scatters && leaves.own >= 0) {
            TYPED(prefetch_run)(y + start, LEAF_CELLS, PREFETCH_BYTES);
        }
        if (leaves.below >= 0) {
            prefetch_ahead((scatters ? y : x) + leaves.below, 2 * PREFETCH_BYTES);
        }

        /* Only the thread that owns a leaf stages it. A leaf in the halo just adds its edge to this
         * share. */
        if (scatters && local && leaves.own >= 0) {
            TYPED(scatter_staged)(x + start, y, leaves);
        } else if (scatters) {
            TYPED(scatter_leaf)(x + start, y, leaves);
        } else if (local) {
            TYPED(gather_staged)(x, y, leaves, streaming);
        } else {
            TYPED(gather_leaf)(x, y, leaves, streaming);
        }
    }
}

static void TYPED(sparse_gather)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(walk_blocks)(kernel, member, false, false);
}

static void TYPED(sparse_local_gather)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(walk_blocks)(kernel, member, false, true);
}

static void TYPED(sparse_scatter)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(walk_blocks)(kernel, member, true, false);
}

static void TYPED(sparse_local_scatter)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(walk_blocks)(kernel, member, true, true);
}
