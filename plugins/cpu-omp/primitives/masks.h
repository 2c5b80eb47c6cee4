/* Operations on up to GROUP elements of any dtype, with a mask that has a bit for each element.
 * `bytes`, the size of an element, must be a constant. Floats are compared by their bits: keys are
 * never NaN or -0. */
#ifndef KS_CPU_OMP_MASKS_H
#define KS_CPU_OMP_MASKS_H

#include "plugins/cpu-omp/primitives/primitives.h"
#include "plugins/cpu-omp/template/simd.h"

/* A bit for each element of 1, 4 or 8 bytes in which two registers differ. */
#if defined(BUILD_AVX512)

INLINE uint64_t differing_lanes(raw_vector left, raw_vector right, uint64_t bytes)
{
    return bytes == 1   ? _mm512_cmpneq_epi8_mask(left, right)
           : bytes == 4 ? _mm512_cmpneq_epi32_mask(left, right)
                        : _mm512_cmpneq_epi64_mask(left, right);
}

#elif defined(BUILD_AVX2)

INLINE uint64_t differing_lanes(raw_vector left, raw_vector right, uint64_t bytes)
{
    const int equal = bytes == 1   ? _mm256_movemask_epi8(_mm256_cmpeq_epi8(left, right))
                      : bytes == 4 ? _mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(left, right))
                                   : _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(left, right));

    return (uint32_t)equal ^ ((UINT64_C(1) << VECTOR_BYTES / bytes) - 1);
}

#elif defined(__x86_64__)

INLINE uint64_t differing_lanes(raw_vector left, raw_vector right, uint64_t bytes)
{
    const __m128i halves = _mm_cmpeq_epi32(left, right);
    const __m128i wholes = halves & _mm_shuffle_epi32(halves, 0xb1);
    const int equal = bytes == 1   ? _mm_movemask_epi8(_mm_cmpeq_epi8(left, right))
                      : bytes == 4 ? _mm_movemask_ps((__m128)halves)
                                   : _mm_movemask_pd((__m128d)wholes);

    return (uint32_t)equal ^ ((UINT64_C(1) << VECTOR_BYTES / bytes) - 1);
}

#endif

INLINE bool elements_differ(const unsigned char *left, const unsigned char *right, uint64_t bytes)
{
    uint64_t difference = 0;

#pragma GCC unroll 3
    for (uint64_t offset = 0; offset < bytes; offset += sizeof difference) {
        uint64_t words[2] = {0, 0};

        memcpy(&words[0], left + offset, smaller(bytes, sizeof difference));
        memcpy(&words[1], right + offset, smaller(bytes, sizeof difference));
        difference |= words[0] ^ words[1];
    }
    return difference != 0;
}

/* Returns a mask with a bit set for each of `count` elements in which two arrays differ. */
INLINE uint64_t mask_differing(const void *left, const void *right, uint64_t count, uint64_t bytes)
{
    const unsigned char *lefts = left;
    const unsigned char *rights = right;
    uint64_t mask = 0;

#ifdef __x86_64__
    if (count == GROUP && bytes <= sizeof mask) {
#pragma GCC unroll 8
        for (uint64_t index = 0; index < GROUP; index += VECTOR_BYTES / bytes) {
            raw_vector pair[2];

            memcpy(&pair[0], lefts + index * bytes, VECTOR_BYTES);
            memcpy(&pair[1], rights + index * bytes, VECTOR_BYTES);
            mask |= differing_lanes(pair[0], pair[1], bytes) << index;
        }
        return mask;
    }
#endif

    for (uint64_t index = 0; index < count; index++) {
        mask |= (uint64_t)elements_differ(lefts + index * bytes, rights + index * bytes, bytes)
                << index;
    }
    return mask;
}

#ifdef BUILD_AVX512

/* Packs in a register and stores the whole register, because packing straight to memory is
 * microcoded on Zen 4. Bytes are widened first, since packing bytes needs a later extension of
 * AVX-512. */
INLINE void pack_lanes(void *destination, const void *source, uint16_t mask, uint64_t bytes)
{
    if (bytes == 1) {
        const __m512i wide = _mm512_cvtepu8_epi32(_mm_loadu_si128(source));

        _mm_storeu_si128(destination,
                         _mm512_cvtepi32_epi8(_mm512_mask_compress_epi32(wide, mask, wide)));
        return;
    }

    const __m512i lanes = _mm512_loadu_si512(source);

    _mm512_storeu_si512(destination, bytes == 4
                                         ? _mm512_mask_compress_epi32(lanes, mask, lanes)
                                         : _mm512_mask_compress_epi64(lanes, (uint8_t)mask, lanes));
}

#endif

/* Of `count` elements, copies those whose bit is set in `mask`, and returns their number. The
 * destination needs room for all `count`. */
INLINE uint64_t pack_marked(void *destination, const void *source, uint64_t mask, uint64_t count,
                            uint64_t bytes)
{
    unsigned char *to = destination;
    const unsigned char *from = source;
    uint64_t kept = 0;

#ifdef BUILD_AVX512
    if (count == GROUP && bytes <= sizeof mask && mask != 0) {
        const uint64_t lanes = bytes == 8 ? 8 : 16;

#pragma GCC unroll 8
        for (uint64_t index = 0; index < GROUP; index += lanes) {
            const uint16_t marks = (uint16_t)(mask >> index & ((1U << lanes) - 1));

            pack_lanes(to + kept * bytes, from + index * bytes, marks, bytes);
            kept += (uint64_t)__builtin_popcount(marks);
        }
        return kept;
    }
#endif

    (void)count;
    for (; mask != 0; mask &= mask - 1) {
        memcpy(to + kept++ * bytes, from + (uint64_t)__builtin_ctzll(mask) * bytes, bytes);
    }
    return kept;
}

#endif
