/* Atomic updates of a 4- or 8-byte `scalar` in global memory. Call gpu_need_atomics on the host. */
#ifndef DIALECT_ATOMICS
#define DIALECT_ATOMICS

#if SCALAR_BYTES == 8
typedef i64 scalar_signed_word;
#define SCALAR_ATOMIC(operation) atomic64_##operation
#else
typedef i32 scalar_signed_word;
#define SCALAR_ATOMIC(operation) atomic32_##operation
#endif

DEVICE void scalar_atomic_add(GLOBAL scalar *target, scalar value)
{
#if !SCALAR_IS_FLOAT
    SCALAR_ATOMIC(add)((GLOBAL scalar_word *)target, (scalar_word)value);
#elif DIALECT_CUDA
    atomicAdd(target, value);
#elif HAS_FLOAT_ATOMICS && SCALAR_BYTES == 8
    __asm__ volatile("red.global.add.f64 [%0], %1;" : : "l"(target), "d"(value) : "memory");
#elif HAS_FLOAT_ATOMICS
    __asm__ volatile("red.global.add.f32 [%0], %1;" : : "l"(target), "f"(value) : "memory");
#else
    /* OpenCL 1.2 has no atomics on floats, nor an atomic load. The first read is only a guess, which
     * the exchange checks; a race detector cannot know that, so the tests guess 0 instead. */
    volatile GLOBAL scalar_word *word = (volatile GLOBAL scalar_word *)target;
#ifdef RACE_DETECTOR
    scalar_word seen = 0;
#else
    scalar_word seen = *word;
#endif
    scalar_word expected;

    do {
        const scalar_word sum = scalar_bits(scalar_from_bits(seen) + value);

        expected = seen;
        seen = SCALAR_ATOMIC(compare_exchange)(word, expected, sum);
    } while (seen != expected);
#endif
}

/* From +0 up, the bits of floats have the same order as signed integers. Negative floats have the
 * reverse order of their bits as unsigned integers. So one integer atomic does the work. */
DEVICE void scalar_atomic_min(GLOBAL scalar *target, scalar value)
{
#if SCALAR_IS_FLOAT
    const scalar_word bits = scalar_bits(value);

    if (bits & SIGN_BIT) {
        SCALAR_ATOMIC(max)((GLOBAL scalar_word *)target, bits);
    } else {
        SCALAR_ATOMIC(min)((GLOBAL scalar_signed_word *)target, (scalar_signed_word)bits);
    }
#else
    SCALAR_ATOMIC(min)(target, value);
#endif
}

DEVICE void scalar_atomic_max(GLOBAL scalar *target, scalar value)
{
#if SCALAR_IS_FLOAT
    const scalar_word bits = scalar_bits(value);

    if (bits & SIGN_BIT) {
        SCALAR_ATOMIC(min)((GLOBAL scalar_word *)target, bits);
    } else {
        SCALAR_ATOMIC(max)((GLOBAL scalar_signed_word *)target, (scalar_signed_word)bits);
    }
#else
    SCALAR_ATOMIC(max)(target, value);
#endif
}

#endif
