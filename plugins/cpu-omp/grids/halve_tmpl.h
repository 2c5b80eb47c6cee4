/* The loops of multires, on two levels of tables over leaves of HALVE_LEAF cells. */
#ifndef LEAF_VECTORS
#define LEAF_VECTORS (HALVE_LEAF / VECTOR_LANES)

/* Returns the table entries of the blocks from `first` on. The caller may read up to eight, but not
 * past the end of their table. */
INLINE const int64_t *entries_from(const int64_t *table, uint64_t first)
{
    static const int64_t none[] = {INACTIVE, INACTIVE, INACTIVE, INACTIVE,
                                   INACTIVE, INACTIVE, INACTIVE, INACTIVE};
    const int64_t entry = table_entry(table, HALVE_FANOUT_BITS, 1, first);

    return entry < 0 ? none : table + entry;
}
#endif

struct TYPED(leaf) {
    vector part[LEAF_VECTORS];
};

INLINE struct TYPED(leaf) TYPED(load_leaf)(const scalar *pool, int64_t leaf)
{
    struct TYPED(leaf) cells;

#pragma GCC unroll 8
    for (int part = 0; part < LEAF_VECTORS; part++) {
        cells.part[part] = leaf >= 0 ? vector_load(pool + leaf * HALVE_LEAF + part * VECTOR_LANES)
                                     : vector_splat(0);
    }
    return cells;
}

INLINE void TYPED(put_leaf)(scalar *pool, int64_t leaf, struct TYPED(leaf) cells, bool streaming)
{
    if (leaf < 0) {
        return;
    }
#pragma GCC unroll 8
    for (int part = 0; part < LEAF_VECTORS; part++) {
        vector_put(pool + leaf * HALVE_LEAF + part * VECTOR_LANES, cells.part[part], streaming);
    }
}

/* The even cells of two leaves side by side. */
INLINE struct TYPED(leaf) TYPED(even_cells)(struct TYPED(leaf) low, struct TYPED(leaf) high)
{
    vector both[2 * LEAF_VECTORS];
    struct TYPED(leaf) even;

#pragma GCC unroll 8
    for (int part = 0; part < LEAF_VECTORS; part++) {
        both[part] = low.part[part];
        both[LEAF_VECTORS + part] = high.part[part];
    }
#pragma GCC unroll 8
    for (int part = 0; part < LEAF_VECTORS; part++) {
        even.part[part] = TYPED(lanes_from)(both[2 * part], both[2 * part + 1], 0, 2);
    }
    return even;
}

static void TYPED(halve)(const struct ks_kernel *kernel, struct member member)
{
    const struct items items = items_of(kernel, member);
    const scalar *fine = kernel->buffer[1];
    const int64_t *table = kernel->buffer[2];
    scalar *coarse = kernel->buffer[3];

    for (const struct listed *item = items.first; item < items.end; item++) {
        const int64_t leaf = *entries_from(table, item->number / 2);
        const uint64_t half = item->number % 2 * (HALVE_LEAF / 2);
        const struct TYPED(leaf) cells = TYPED(load_leaf)(fine, (int64_t)item->place);
        const struct TYPED(leaf) even = TYPED(even_cells)(cells, cells);

        if (leaf >= 0) {
            memcpy(coarse + leaf * HALVE_LEAF + half, &even, sizeof even / 2);
        }
    }
}

/* A leaf of x3 comes from two leaves of x2, four of x1 and eight of x0. */
static void TYPED(halve_thrice)(const struct ks_kernel *kernel, struct member member)
{
    const struct items items = items_of(kernel, member);
    const bool streaming = kernel->streaming;
    const scalar *x0 = kernel->buffer[2];
    scalar *x1 = kernel->buffer[4];
    scalar *x2 = kernel->buffer[6];
    scalar *x3 = kernel->buffer[7];

    for (const struct listed *item = items.first; item < items.end; item++) {
        const int64_t *leaves0 = entries_from(kernel->buffer[1], 8 * item->number);
        const int64_t *leaves1 = entries_from(kernel->buffer[3], 4 * item->number);
        const int64_t *leaves2 = entries_from(kernel->buffer[5], 2 * item->number);
        struct TYPED(leaf) cells[4];

#pragma GCC unroll 4
        for (int index = 0; index < 4; index++) {
            cells[index] = TYPED(even_cells)(TYPED(load_leaf)(x0, leaves0[2 * index]),
                                             TYPED(load_leaf)(x0, leaves0[2 * index + 1]));
            TYPED(put_leaf)(x1, leaves1[index], cells[index], streaming);
        }
#pragma GCC unroll 2
        for (int index = 0; index < 2; index++) {
            cells[index] = TYPED(even_cells)(cells[2 * index], cells[2 * index + 1]);
            TYPED(put_leaf)(x2, leaves2[index], cells[index], streaming);
        }
        TYPED(put_leaf)(x3, (int64_t)item->place, TYPED(even_cells)(cells[0], cells[1]), streaming);
    }
}
