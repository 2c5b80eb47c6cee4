/* fill, copy, scale and saxpy: out[i] is a formula of alpha, x[i] and y[i]. The host defines one of
 * FILL, COPY, SCALE and SAXPY. It also defines COUNT, and BATCH, the number of packs that are
 * loaded before the first is stored. */
#include "dialect/pack.cl"

DEVICE pack formula(pack alpha, pack x, pack y)
{
#if FILL
    return alpha;
#elif COPY
    return x;
#elif SCALE
    return pack_multiply(alpha, x);
#elif SAXPY
    return pack_add(pack_multiply(alpha, x), y);
#endif
}

/* An input that the formula does not use is never read. */
#define READS_X (COPY || SCALE || SAXPY)
#define READS_Y SAXPY

DEVICE pack compute_pack(pack alpha, const GLOBAL scalar *x, const GLOBAL scalar *y, i64 index)
{
    pack from_x = alpha;
    pack from_y = alpha;

#if READS_X
    from_x = pack_load(x + index);
#endif
#if READS_Y
    from_y = pack_load(y + index);
#endif
    return formula(alpha, from_x, from_y);
}

DEVICE scalar compute_scalar(pack alpha, const GLOBAL scalar *x, const GLOBAL scalar *y, i64 index)
{
    pack from_x = alpha;
    pack from_y = alpha;

#if READS_X
    from_x = pack_splat(x[index]);
#endif
#if READS_Y
    from_y = pack_splat(y[index]);
#endif
    return pack_lane(formula(alpha, from_x, from_y), 0);
}

DEVICE void apply(GLOBAL scalar *out, const GLOBAL scalar *x, const GLOBAL scalar *y, i64 count,
                  i64 given_alpha)
{
    const pack alpha = pack_splat((scalar)given_alpha);
    const i64 packs = count / PACK_LANES;
    const span mine = work_span(packs);
    i64 next = mine.first;

    NO_UNROLL
    for (; next + (BATCH - 1) * mine.step < mine.end; next += BATCH * mine.step) {
        pack results[BATCH];

        UNROLL
        for (int slot = 0; slot < BATCH; slot++) {
            results[slot] = compute_pack(alpha, x, y, (next + slot * mine.step) * PACK_LANES);
        }
        UNROLL
        for (int slot = 0; slot < BATCH; slot++) {
            pack_store(out + (next + slot * mine.step) * PACK_LANES, results[slot]);
        }
    }
    NO_UNROLL
    for (; next < mine.end; next += mine.step) {
        pack_store(out + next * PACK_LANES, compute_pack(alpha, x, y, next * PACK_LANES));
    }

    NO_UNROLL
    for (i64 index = packs * PACK_LANES + global_id(0); index < count; index += global_size(0)) {
        out[index] = compute_scalar(alpha, x, y, index);
    }
}

#if FILL
KERNEL void fill(GLOBAL scalar *restrict y, i64 count, i64 value)
{
    apply(y, y, y, COUNT, value);
}
#elif COPY
/* `count` is in bytes, so that one program serves all dtypes. */
KERNEL void copy(const GLOBAL scalar *restrict x, GLOBAL scalar *restrict y, i64 count)
{
    const i64 scalars = COUNT / SCALAR_BYTES;

    apply(y, x, x, scalars, 0);
    NO_UNROLL
    for (i64 byte = scalars * SCALAR_BYTES + global_id(0); byte < COUNT; byte += global_size(0)) {
        ((GLOBAL u8 *)y)[byte] = ((const GLOBAL u8 *)x)[byte];
    }
}
#elif SCALE
KERNEL void scale(GLOBAL scalar *restrict x, i64 count, i64 alpha)
{
    apply(x, x, x, COUNT, alpha);
}
#elif SAXPY
KERNEL void saxpy(const GLOBAL scalar *restrict x, const GLOBAL scalar *restrict y,
                  GLOBAL scalar *restrict z, i64 count, i64 alpha)
{
    apply(z, x, y, COUNT, alpha);
}
#endif
