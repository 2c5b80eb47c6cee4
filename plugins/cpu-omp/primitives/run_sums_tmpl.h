/* The segmented scan of reduce_by_key. Bit i of `ends` says that value i is the last of its run. */

#define ELEMENT_BYTES (SCALAR_BYTES * COMPONENTS)

/* Gives each of `count` values the sum of its run up to that value. `open` is the sum of the run
 * that is unfinished before these values, and the result is the same sum after them. Sums stay in
 * vector registers, where one AND clears them. */
INLINE element TYPED(sum_runs)(const element *values, uint64_t count, uint64_t ends, element open,
                               element *sums)
{
    typedef scalar quad __attribute__((vector_size(16)));
    typedef uint64_t quad_bits __attribute__((vector_size(16)));
    static const quad_bits survivors[2] = {{UINT64_MAX, UINT64_MAX}, {0, 0}};
    uint64_t words[4] = {0};

    memcpy(words, &open, sizeof open);
    quad_bits low = {words[0], words[1]};
    quad_bits high = {words[2], 0};

    for (uint64_t index = 0; index < count; index++, ends >>= 1) {
        uint64_t value[4] = {0};

        memcpy(value, &values[index], sizeof(element));
        low = (quad_bits)((quad)low + (quad)(quad_bits){value[0], value[1]});
        high = (quad_bits)((quad)high + (quad)(quad_bits){value[2], 0});
        memcpy(&sums[index], (uint64_t[]){low[0], low[1], high[0]}, sizeof(element));

        low &= survivors[ends & 1];
        high &= survivors[ends & 1];
    }

    memcpy(&open, (uint64_t[]){low[0], low[1], high[0]}, sizeof open);
    return open;
}

#if (defined(BUILD_AVX512) && ELEMENT_BYTES <= 8) || (defined(BUILD_AVX2) && ELEMENT_BYTES == 8)

/* Bytes are widened to 32-bit lanes, whose other three bytes stay 0. */
#define RUN_LANES (VECTOR_BYTES / (ELEMENT_BYTES == 8 ? 8 : 4))

INLINE vector TYPED(load_lanes)(const void *source)
{
#if ELEMENT_BYTES == 1
    return (vector)_mm512_cvtepu8_epi32(_mm_loadu_si128(source));
#else
    return vector_load(source);
#endif
}

INLINE void TYPED(store_lanes)(void *destination, vector lanes)
{
#if ELEMENT_BYTES == 1
    _mm_storeu_si128(destination, _mm512_cvtepi32_epi8((__m512i)lanes));
#else
    vector_store(destination, lanes);
#endif
}

/* Lane i gets lane i - distance, or the last lane for a distance of 0, where `mask` has bit i. */
INLINE vector TYPED(pull_lanes)(vector lanes, unsigned mask, int distance)
{
#if RUN_LANES == 4
    static const raw_vector masks[] = {
        {0, 0, 0, 0},   {-1, 0, 0, 0},   {0, -1, 0, 0},   {-1, -1, 0, 0},
        {0, 0, -1, 0},  {-1, 0, -1, 0},  {0, -1, -1, 0},  {-1, -1, -1, 0},
        {0, 0, 0, -1},  {-1, 0, 0, -1},  {0, -1, 0, -1},  {-1, -1, 0, -1},
        {0, 0, -1, -1}, {-1, 0, -1, -1}, {0, -1, -1, -1}, {-1, -1, -1, -1}};
    const raw_vector pulled = distance == 0   ? _mm256_permute4x64_epi64((raw_vector)lanes, 0xff)
                              : distance == 1 ? _mm256_permute4x64_epi64((raw_vector)lanes, 0x90)
                                              : shift_quads((raw_vector)lanes, 1);

    return (vector)(pulled & masks[mask % 16]);
#elif RUN_LANES == 8
    const __v8di from = distance > 0 ? (__v8di){0, 1, 2, 3, 4, 5, 6, 7} - distance : ~(__v8di){0};

    return (vector)_mm512_maskz_permutexvar_epi64((__mmask8)mask, (__m512i)from, (__m512i)lanes);
#else
    const __v16si own = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const __v16si from = distance > 0 ? own - distance : ~(__v16si){0};

    return (vector)_mm512_maskz_permutexvar_epi32((__mmask16)mask, (__m512i)from, (__m512i)lanes);
#endif
}

/* sum_runs for a whole GROUP, as a segmented scan within each register. */
INLINE element TYPED(sum_group_runs)(const element *values, uint64_t ends, element open,
                                     element *sums)
{
    const uint64_t lane_zeros = UINT64_MAX / ((1U << RUN_LANES) - 1);
    uint64_t bits = 0;
    uint64_t joined[5] = {~(ends << 1)};

    /* joined[s] marks the elements with no start of a run among the 2^s lanes up to their own. */
#pragma GCC unroll 4
    for (int step = 0; 1 << step < RUN_LANES; step++) {
        const uint64_t low_lanes = lane_zeros * ((1U << (1 << step)) - 1);

        joined[step + 1] = joined[step] & (joined[step] << (1 << step) | low_lanes);
    }

    memcpy(&bits, &open, sizeof open);
    bits |= ELEMENT_BYTES < 8 ? bits << 32 : 0;
    vector previous = (vector)((raw_vector){0} + (long long)bits);

#pragma GCC unroll 16
    for (int index = 0; index < GROUP; index += RUN_LANES) {
        vector lanes = TYPED(load_lanes)(values + index);
        int step = 0;

#pragma GCC unroll 4
        for (; 1 << step < RUN_LANES; step++) {
            const unsigned mask = (unsigned)(joined[step] >> index) & ~0U << (1 << step);

            lanes += TYPED(pull_lanes)(lanes, mask, 1 << step);
        }
        previous = lanes + TYPED(pull_lanes)(previous, (unsigned)(joined[step] >> index), 0);
        TYPED(store_lanes)(sums + index, previous);
    }

    bits = 0;
    memcpy(&bits, &sums[GROUP - 1], sizeof open);
    bits &= (ends >> (GROUP - 1)) - 1;
    memcpy(&open, &bits, sizeof open);
    return open;
}

#undef RUN_LANES

#elif COMPONENTS != 3 && VECTOR_BYTES <= 2 * QUAD_BYTES

/* sum_runs for a whole GROUP, where masks are neither built in nor cheap to look up. `starts` is
 * scanned along with `lanes`: it marks the elements whose sum has reached the start of their
 * run. */
INLINE element TYPED(sum_group_runs)(const element *values, uint64_t ends, element open,
                                     element *sums)
{
    union {
        raw_vector lanes;
        element elements[VECTOR_BYTES / ELEMENT_BYTES];
    } carry;

    for (size_t index = 0; index < VECTOR_BYTES / ELEMENT_BYTES; index++) {
        carry.elements[index] = open;
    }

    raw_vector before = carry.lanes;

#pragma GCC unroll 4
    for (int index = 0; index < GROUP; index += VECTOR_BYTES / ELEMENT_BYTES) {
        raw_vector starts = spread_bits(ends << 1 >> index, ELEMENT_BYTES);
        vector lanes = vector_load((const scalar *)(values + index));

#pragma GCC unroll 4
        for (unsigned bytes = ELEMENT_BYTES; bytes < QUAD_BYTES; bytes *= 2) {
            lanes += (vector)(shift_within_quads((raw_vector)lanes, bytes) & ~starts);
            starts |= shift_within_quads(starts, bytes);
        }

        /* Only `before` depends on the previous register, so that chain stays short. */
        vector total = (vector)spread_within_quads((raw_vector)lanes, ELEMENT_BYTES);
        raw_vector any_start = spread_within_quads(starts, ELEMENT_BYTES);

        if (VECTOR_BYTES > QUAD_BYTES) {
            const raw_vector low_total = shift_quads((raw_vector)total, 1);
            const raw_vector low_start = shift_quads(any_start, 1);

            lanes += (vector)(low_total & ~starts);
            total += (vector)(low_total & ~any_start);
            starts |= low_start;
            any_start |= low_start;
        }
        vector_store((scalar *)(sums + index), lanes + (vector)(before & ~starts));
        before = (raw_vector)((vector)spread_last_quad((raw_vector)total) +
                              (vector)(before & ~spread_last_quad(any_start)));
    }

    carry.lanes = before & ((long long)(ends >> (GROUP - 1)) - 1);
    return carry.elements[0];
}

#else

INLINE element TYPED(sum_group_runs)(const element *values, uint64_t ends, element open,
                                     element *sums)
{
    return TYPED(sum_runs)(values, GROUP, ends, open, sums);
}

#endif

#undef ELEMENT_BYTES
