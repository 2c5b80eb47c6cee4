/* The loops of sparse_stencil_reduce, on leaves of STENCIL_LEAF cells. */

/* Returns a block's cells in a dense array. If the grid ends within the block, the cells are copied
 * to `padded` and filled up with zeros. */
INLINE const scalar *TYPED(dense_block)(const struct sparse_grid *grid, const scalar *dense,
                                        uint64_t block, scalar padded[STENCIL_LEAF])
{
    const uint64_t inside = grid->columns - block * STENCIL_LEAF;

    if (inside >= STENCIL_LEAF) {
        return dense + block * STENCIL_LEAF;
    }
    memset(padded, 0, STENCIL_LEAF * sizeof *padded);
    return memcpy(padded, dense + block * STENCIL_LEAF, inside * sizeof *padded);
}

struct TYPED(stencil_leaf) {
    const scalar *cells;
    scalar before;
    scalar after;
    uint64_t inside; /* cells from the leaf's first to the grid's end */
    scalar *copy;    /* where the fused loop also stores `cells` */
    scalar *result;
};

/* Returns `sums` with the leaf's results added. */
INLINE batch TYPED(apply_stencil)(struct TYPED(stencil_leaf) leaf, batch sums, bool is_fused,
                                  bool streaming)
{
    vector previous = vector_splat(leaf.before);
    vector current = vector_load(leaf.cells);

    for (uint64_t first = 0; first < STENCIL_LEAF; first += BATCH_LANES) {
        batch cells;
        batch results;

#pragma GCC unroll 4
        for (int part = 0; part < BATCH_VECTORS; part++) {
            const uint64_t ahead = first + (uint64_t)(part + 1) * VECTOR_LANES;
            const bool is_last = part == BATCH_VECTORS - 1 && ahead == STENCIL_LEAF;
            const vector next =
                is_last ? vector_splat(leaf.after) : vector_load(leaf.cells + ahead);

            cells.part[part] = current;
            results.part[part] = TYPED(lanes_from)(previous, current, VECTOR_LANES - 1, 1) +
                                 current + TYPED(lanes_from)(current, next, 1, 1);
            previous = current;
            current = next;
        }
        if (is_fused) {
            batch_put(leaf.copy + first, cells, BATCH_LANES, streaming);
        }
        batch_put(leaf.result + first, results, BATCH_LANES, streaming);
        sums = batch_add(sums, results);
    }

    /* The first cell beyond the grid has picked up its neighbour, and must stay 0. */
    if (leaf.inside < STENCIL_LEAF) {
        sums = batch_add(sums, (batch){{{-leaf.result[leaf.inside]}}});
        leaf.result[leaf.inside] = 0;
    }
    return sums;
}

static void TYPED(load)(const struct ks_kernel *kernel, struct member member)
{
    const struct sparse_grid grid = ((const struct grid_state *)kernel->state)->grid;
    const struct items items = items_of(kernel, member);
    const bool streaming = kernel->streaming;
    scalar *a = kernel->buffer[3];
    scalar padded[STENCIL_LEAF];

    for (const struct listed *item = items.first; item < items.end; item++) {
        const int64_t leaf = grid_leaf(&grid, kernel->buffer[1], item->number);
        const scalar *source = TYPED(dense_block)(&grid, kernel->buffer[2], item->number, padded);

        for (int64_t cell = 0; leaf >= 0 && cell < STENCIL_LEAF; cell += BATCH_LANES) {
            batch_put(a + leaf * STENCIL_LEAF + cell, batch_load(source + cell, BATCH_LANES),
                      BATCH_LANES, streaming);
        }
    }
}

static void TYPED(stencil)(const struct ks_kernel *kernel, struct member member)
{
    const struct sparse_grid grid = ((const struct grid_state *)kernel->state)->grid;
    const struct items items = items_of(kernel, member);
    const int64_t *table = kernel->buffer[1];
    const scalar *a = kernel->buffer[2];
    scalar *b = kernel->buffer[3];

    for (const struct listed *item = items.first; item < items.end; item++) {
        const int64_t left = grid_leaf(&grid, table, item->number - 1);
        const int64_t right = grid_leaf(&grid, table, item->number + 1);
        const struct TYPED(stencil_leaf) leaf = {
            .cells = a + item->place * STENCIL_LEAF,
            .before = left >= 0 ? a[(left + 1) * STENCIL_LEAF - 1] : 0,
            .after = right >= 0 ? a[right * STENCIL_LEAF] : 0,
            .inside = grid.columns - item->number * STENCIL_LEAF,
            .result = b + item->place * STENCIL_LEAF,
        };

        (void)TYPED(apply_stencil)(leaf, batch_splat(0), false, kernel->streaming);
    }
}

static void TYPED(sum)(const struct ks_kernel *kernel, struct member member)
{
    const struct items items = items_of(kernel, member);
    const scalar *x = kernel->buffer[1];
    batch sums = batch_splat(0);

    for (const struct listed *item = items.first; item < items.end; item++) {
        for (uint64_t cell = 0; cell < STENCIL_LEAF; cell += BATCH_LANES) {
            sums = batch_add(sums, batch_load(x + item->place * STENCIL_LEAF + cell, BATCH_LANES));
        }
    }
    batch_add_to(kernel->buffer[2], sums);
}

static void TYPED(load_stencil_sum)(const struct ks_kernel *kernel, struct member member)
{
    const struct grid_state *state = kernel->state;
    const struct sparse_grid grid = state->grid;
    const struct items items = items_of(kernel, member);
    const int64_t *table = kernel->buffer[1];
    const scalar *source = kernel->buffer[2];
    scalar *a = kernel->buffer[3];
    scalar *b = kernel->buffer[4];
    scalar padded[STENCIL_LEAF];
    batch sums = batch_splat(0);

    for (const struct listed *item = items.first; item < items.end; item++) {
        const uint64_t block = item->number;
        const uint64_t first = block * STENCIL_LEAF;
        const int64_t place = grid_leaf(&grid, table, block);

        if (place < 0) {
            continue;
        }

        const struct TYPED(stencil_leaf) leaf = {
            .cells = TYPED(dense_block)(&grid, source, block, padded),
            .before = grid_leaf(&grid, table, block - 1) >= 0 ? source[first - 1] : 0,
            .after = grid_leaf(&grid, table, block + 1) >= 0 ? source[first + STENCIL_LEAF] : 0,
            .inside = grid.columns - first,
            .copy = a + place * STENCIL_LEAF,
            .result = b + place * STENCIL_LEAF,
        };

        sums = TYPED(apply_stencil)(leaf, sums, true, kernel->streaming);
    }

    for (int part = 0; part < BATCH_VECTORS; part++) {
        sums.part[part] *= (scalar)state->times;
    }
    batch_add_to(kernel->buffer[5], sums);
}
