/* A batch is a few vectors that move together: at least a cache line, and enough independent
 * additions to cover an addition's latency. A partial batch is padded with zeros, so that a loop's
 * remainder takes the same formula as its body. */
#ifndef KS_CPU_OMP_BATCH_TMPL_H
#define KS_CPU_OMP_BATCH_TMPL_H

#define BATCH_VECTORS 4
#define BATCH_LANES   (BATCH_VECTORS * VECTOR_LANES)

#define batch        TYPED(batch)
#define batch_splat  TYPED(batch_splat)
#define batch_load   TYPED(batch_load)
#define batch_put    TYPED(batch_put)
#define batch_add    TYPED(batch_add)
#define batch_add_to TYPED(batch_add_to)

#endif

typedef struct {
    vector part[BATCH_VECTORS];
} batch;

INLINE batch batch_splat(scalar value)
{
    batch values;

#pragma GCC unroll 4
    for (int part = 0; part < BATCH_VECTORS; part++) {
        values.part[part] = vector_splat(value);
    }
    return values;
}

INLINE batch batch_load(const scalar *address, uint64_t lanes)
{
    scalar padded[BATCH_LANES];
    batch values;

    if (lanes < BATCH_LANES) {
        memset(padded, 0, sizeof padded);
        address = memcpy(padded, address, lanes * sizeof(scalar));
    }
#pragma GCC unroll 4
    for (int part = 0; part < BATCH_VECTORS; part++) {
        values.part[part] = vector_load(address + part * VECTOR_LANES);
    }
    return values;
}

INLINE void batch_put(scalar *address, batch values, uint64_t lanes, bool streaming)
{
    const bool is_whole = lanes == BATCH_LANES;
    scalar padded[BATCH_LANES];

#pragma GCC unroll 4
    for (int part = 0; part < BATCH_VECTORS; part++) {
        vector_put((is_whole ? address : padded) + part * VECTOR_LANES, values.part[part],
                   is_whole && streaming);
    }
    if (!is_whole) {
        memcpy(address, padded, lanes * sizeof(scalar));
    }
}

INLINE batch batch_add(batch left, batch right)
{
#pragma GCC unroll 4
    for (int part = 0; part < BATCH_VECTORS; part++) {
        left.part[part] += right.part[part];
    }
    return left;
}

/* Adds all lanes to a total that other threads add to as well. */
INLINE void batch_add_to(scalar *total, batch sums)
{
    const vector lanes = (sums.part[0] + sums.part[1]) + (sums.part[2] + sums.part[3]);
    scalar sum = 0;

    for (int lane = 0; lane < VECTOR_LANES; lane++) {
        sum += lanes[lane];
    }
#pragma omp atomic
    *total += sum;
}
