/* The loop of deep_hierarchy, on leaves of any power of two from 8 up. */
#ifndef PAIRS_BYTES
/* The widest register that the smallest leaf fills. */
#define PAIRS_BYTES (VECTOR_BYTES < 32 ? VECTOR_BYTES : 32)
#define PAIRS_LANES (PAIRS_BYTES / SCALAR_BYTES)

/* Longer leaves are shared out in pieces of this many cells, since a grid may have only four
 * leaves. */
#define PAIRS_PIECE 4096
#endif

typedef scalar TYPED(pair_vector) __attribute__((vector_size(PAIRS_BYTES)));

/* Returns each odd lane moved to the even lane before it, with 0 in the odd lanes. */
INLINE TYPED(pair_vector) TYPED(gains_of)(TYPED(pair_vector) values)
{
#if SCALAR_BYTES == 4 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    typedef uint64_t pair_bits __attribute__((vector_size(PAIRS_BYTES)));

    return (TYPED(pair_vector))((pair_bits)values >> 32);
#elif PAIRS_LANES == 4
    return (TYPED(pair_vector)){values[1], 0, values[3], 0};
#else
    return (TYPED(pair_vector)){values[1], 0};
#endif
}

INLINE void TYPED(add_pairs)(scalar *cells, uint64_t count, int64_t times)
{
#pragma GCC unroll 2
    for (uint64_t first = 0; first < count; first += PAIRS_LANES) {
        TYPED(pair_vector) values;

        memcpy(&values, cells + first, sizeof values);

        const TYPED(pair_vector) gains = TYPED(gains_of)(values);

        for (int64_t pass = 0; pass < times; pass++) {
            values += gains;
        }
        memcpy(cells + first, &values, sizeof values);
    }
}

INLINE void TYPED(pairs_share)(const struct ks_kernel *kernel, struct member member, int64_t times)
{
    const uint64_t leaf = ((const struct grid_state *)kernel->state)->grid.leaf;
    const struct list *list = kernel->buffer[0];
    scalar *x = kernel->buffer[1];

    if (leaf == 8) {
        const struct items items = items_of(kernel, member);

        for (const struct listed *item = items.first; item < items.end; item++) {
            TYPED(add_pairs)(x + item->place * 8, 8, times);
        }
        return;
    }

    const int leaf_bits = __builtin_ctzll(leaf);
    const uint64_t piece = at_most(leaf, PAIRS_PIECE);
    const struct range share = team_share(member, list->count * leaf, piece);

    for (uint64_t cell = share.begin; cell < share.end; cell += piece) {
        const uint64_t place = list->item[cell >> leaf_bits].place;

        TYPED(add_pairs)(x + place * leaf + (cell & (leaf - 1)), piece, times);
    }
}

static void TYPED(pairs)(const struct ks_kernel *kernel, struct member member)
{
    const int64_t times = ((const struct grid_state *)kernel->state)->times;

    /* The workload's two values of `times` get loops of their own, with the additions unrolled. */
    switch (times) {
    case 1:
        TYPED(pairs_share)(kernel, member, 1);
        break;
    case 5:
        TYPED(pairs_share)(kernel, member, 5);
        break;
    default:
        TYPED(pairs_share)(kernel, member, times);
    }
}
