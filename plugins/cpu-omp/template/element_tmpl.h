/* The types and operations that every template has. Signed arithmetic wraps (-fwrapv). */
#ifndef KS_CPU_OMP_ELEMENT_TMPL_H
#define KS_CPU_OMP_ELEMENT_TMPL_H

#define SCALAR_IS_FLOAT ((SCALAR_BIT & FLOAT_DTYPES) != 0)
#define VECTOR_LANES    (VECTOR_BYTES / SCALAR_BYTES)
#define LINE_LANES      (CACHE_LINE_BYTES / SCALAR_BYTES)

#define element      TYPED(element)
#define element_add  TYPED(element_add)
#define element_less TYPED(element_less)
#define vector       TYPED(vector)
#define vector_load  TYPED(vector_load)
#define vector_store TYPED(vector_store)
#define vector_put   TYPED(vector_put)
#define vector_splat TYPED(vector_splat)

#endif

/* ---- One value of the dtype ---------------------------------------------------------------- */

#if COMPONENTS == 1

typedef scalar element;

INLINE element element_add(element left, element right)
{
    return (element)(left + right);
}

INLINE bool element_less(element left, element right)
{
    return left < right;
}

#else

typedef struct {
    scalar component[COMPONENTS];
} element;

INLINE element element_add(element left, element right)
{
    for (int index = 0; index < COMPONENTS; index++) {
        left.component[index] += right.component[index];
    }
    return left;
}

/* Lexicographic, without a branch. */
INLINE bool element_less(element left, element right)
{
    bool less = false;

    for (int index = COMPONENTS - 1; index >= 0; index--) {
        less &= left.component[index] == right.component[index];
        less |= left.component[index] < right.component[index];
    }
    return less;
}

#endif

/* ---- A SIMD register of VECTOR_LANES scalars, with C's operators and [lane] ---------------- */

typedef scalar vector __attribute__((vector_size(VECTOR_BYTES)));

/* `address` need not be aligned. */
INLINE vector vector_load(const scalar *address)
{
    vector value;

    memcpy(&value, address, sizeof value);
    return value;
}

INLINE void vector_store(scalar *address, vector value)
{
    memcpy(address, &value, sizeof value);
}

/* An ordinary store, or a streaming one under the rules of stream_raw. */
INLINE void vector_put(scalar *address, vector value, bool streaming)
{
    if (streaming) {
        stream_raw(address, (raw_vector)value);
    } else {
        vector_store(address, value);
    }
}

INLINE vector vector_splat(scalar value)
{
    return value - (vector){0};
}
