/* The shuffles that a prefix sum within a register is made of. A register is seen as quads of 16
 * bytes, since moves within one are the cheap ones. Every size must be a constant. */
#ifndef KS_CPU_OMP_SHUFFLES_H
#define KS_CPU_OMP_SHUFFLES_H

#include "plugins/cpu-omp/template/simd.h"

#define QUAD_BYTES 16

#if defined(BUILD_AVX512)
#define SHIFT_QUADS_BYTES _mm512_bslli_epi128
#define SHUFFLE_WORDS     _mm512_shuffle_epi32
#elif defined(BUILD_AVX2)
#define SHIFT_QUADS_BYTES _mm256_bslli_epi128
#define SHUFFLE_WORDS     _mm256_shuffle_epi32
#elif defined(__x86_64__)
#define SHIFT_QUADS_BYTES _mm_slli_si128
#define SHUFFLE_WORDS     _mm_shuffle_epi32
#endif

typedef unsigned char byte_vector __attribute__((vector_size(VECTOR_BYTES)));

/* Fills element i, of `bytes` bytes, with bit i. */
INLINE raw_vector spread_bits(uint64_t bits, unsigned bytes)
{
    byte_vector own_bit;
    raw_vector copies = {0}; /* at -O1, GCC cannot see that the loop below fills it */

#pragma GCC unroll 64
    for (unsigned index = 0; index < VECTOR_BYTES; index++) {
        own_bit[index] = (unsigned char)(1U << index / bytes % 8);
    }
#pragma GCC unroll 8
    for (unsigned word = 0; word < VECTOR_BYTES / 8; word++) {
        const uint64_t eight_times = (bits >> word / bytes * 8 & 0xff) * (UINT64_MAX / 0xff);

        copies[word] = (long long)eight_times;
    }
    return (raw_vector)(((byte_vector)copies & own_bit) == own_bit);
}

/* Moves the bytes of each quad up by 1, 2, 4 or 8 places. Zeros come in. */
INLINE raw_vector shift_within_quads(raw_vector value, unsigned bytes)
{
#ifdef SHIFT_QUADS_BYTES
    switch (bytes) {
    case 1:
        return SHIFT_QUADS_BYTES(value, 1);
    case 2:
        return SHIFT_QUADS_BYTES(value, 2);
    case 4:
        return SHIFT_QUADS_BYTES(value, 4);
    default:
        return SHIFT_QUADS_BYTES(value, 8);
    }
#else
    byte_vector shifted = {0};

#pragma GCC unroll 16
    for (unsigned index = bytes; index < QUAD_BYTES; index++) {
        shifted[index] = ((byte_vector)value)[index - bytes];
    }
    return (raw_vector)shifted;
#endif
}

/* Fills each quad with its last 1, 4, 8 or 16 bytes. */
INLINE raw_vector spread_within_quads(raw_vector value, unsigned bytes)
{
#ifdef SHUFFLE_WORDS
    if (bytes == 4) {
        return SHUFFLE_WORDS(value, 0xff);
    }
    if (bytes == 8) {
        return SHUFFLE_WORDS(value, 0xee);
    }
#endif
    if (bytes == QUAD_BYTES) {
        return value;
    }

#if defined(BUILD_AVX512)
    return _mm512_shuffle_epi8(value, _mm512_set1_epi8(QUAD_BYTES - 1));
#elif defined(BUILD_AVX2)
    return _mm256_shuffle_epi8(value, _mm256_set1_epi8(QUAD_BYTES - 1));
#elif defined(__x86_64__)
    return _mm_shuffle_epi32(_mm_shufflehi_epi16(_mm_unpackhi_epi8(value, value), 0xff), 0xff);
#else
    byte_vector spread = {0};

#pragma GCC unroll 16
    for (unsigned index = 0; index < QUAD_BYTES; index++) {
        spread[index] = ((byte_vector)value)[QUAD_BYTES - bytes + index % bytes];
    }
    return (raw_vector)spread;
#endif
}

#if defined(BUILD_AVX512)

/* Moves the quads up by 1 or 2 places. Zeros come in. */
INLINE raw_vector shift_quads(raw_vector value, unsigned quads)
{
    const __m512i zero = _mm512_setzero_si512();

    return quads == 1 ? _mm512_alignr_epi64(value, zero, 6) : _mm512_alignr_epi64(value, zero, 4);
}

INLINE raw_vector spread_last_quad(raw_vector value)
{
    return _mm512_shuffle_i64x2(value, value, 0xff);
}

#elif defined(BUILD_AVX2)

INLINE raw_vector shift_quads(raw_vector value, unsigned quads)
{
    (void)quads;
    return _mm256_permute2x128_si256(value, value, 0x08);
}

INLINE raw_vector spread_last_quad(raw_vector value)
{
    return _mm256_permute2x128_si256(value, value, 0x11);
}

#else

INLINE raw_vector shift_quads(raw_vector value, unsigned quads)
{
    (void)value;
    (void)quads;
    return (raw_vector){0};
}

INLINE raw_vector spread_last_quad(raw_vector value)
{
    return value;
}

#endif

#endif
