/* Searching a block table. */
#ifndef KS_CPU_OMP_ENTRIES_H
#define KS_CPU_OMP_ENTRIES_H

#include "plugins/cpu-omp/template/simd.h"

/* Entries are searched in rows of this many, with one bit of a mask for each entry. So a thinly
 * filled grid costs a mispredicted branch for each row, and not for each active entry. */
#define ROW 64

INLINE uint64_t first_bits(unsigned width)
{
    return UINT64_MAX >> (ROW - width);
}

/* Returns a mask with a bit set for each of `width` entries, at most ROW, that is below `limit`.
 * Compilers do not vectorise the plain loop. */
INLINE uint64_t entries_below(const int64_t *entries, unsigned width, int64_t limit)
{
    uint64_t bits = 0;
    unsigned index = 0;

#if VECTOR_BYTES >= 64
#pragma GCC unroll 8
    for (; index + 8 <= width; index += 8) {
        const __m512i eight = _mm512_loadu_si512(entries + index);

        bits |= (uint64_t)_mm512_cmplt_epi64_mask(eight, _mm512_set1_epi64(limit)) << index;
    }
#endif
#if VECTOR_BYTES >= 32
    for (; index + 4 <= width; index += 4) {
        const __m256i four = _mm256_loadu_si256((const __m256i *)(entries + index));
        const __m256i below = _mm256_cmpgt_epi64(_mm256_set1_epi64x(limit), four);

        bits |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(below)) << index;
    }
#endif
    for (; index < width; index++) {
        bits |= (uint64_t)(entries[index] < limit) << index;
    }
    return bits;
}

INLINE uint64_t active_entries(const int64_t *entries, unsigned width)
{
    return entries_below(entries, width, 0) ^ first_bits(width);
}

#endif
