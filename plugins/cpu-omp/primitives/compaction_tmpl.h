/* The kernels that keep some of their input, a GROUP at a time and without a branch on the data. */

#define ELEMENT_BYTES (SCALAR_BYTES * COMPONENTS)

/* ---- copy_if and unique -------------------------------------------------------------------- */

static uint64_t TYPED(pack_flagged)(const struct ks_kernel *kernel, struct range block, void *stage)
{
    static const int64_t zeros[GROUP];
    const element *x = kernel->buffer[0];
    const int64_t *flags = kernel->buffer[1];
    element *packed = stage;
    uint64_t kept = 0;

    for (uint64_t index = block.begin; index < block.end; index += GROUP) {
        const uint64_t count = smaller(GROUP, block.end - index);
        const uint64_t mask = mask_differing(flags + index, zeros, count, sizeof *flags);

        prefetch_beyond(flags + index, GROUP * sizeof *flags);
        prefetch_beyond(x + index, GROUP * sizeof *x);
        kept += pack_marked(packed + kept, x + index, mask, count, sizeof *x);
    }
    return kept;
}

static uint64_t TYPED(pack_run_starts)(const struct ks_kernel *kernel, struct range block,
                                       void *stage)
{
    const element *x = kernel->buffer[0];
    element *packed = stage;
    uint64_t kept = 0;

    for (uint64_t index = block.begin; index < block.end; index += GROUP) {
        const uint64_t count = smaller(GROUP, block.end - index);
        const uint64_t first = index == 0;
        const element *compared = x + index + first;
        const uint64_t mask = mask_differing(compared, compared - 1, count - first, sizeof *x);

        prefetch_beyond(x + index, GROUP * sizeof *x);
        kept += pack_marked(packed + kept, x + index, mask << first | first, count, sizeof *x);
    }
    return kept;
}

static void TYPED(copy_if)(const struct ks_kernel *kernel, struct member member)
{
    compact(kernel, member, TYPED(pack_flagged), 2);
}

static void TYPED(unique)(const struct ks_kernel *kernel, struct member member)
{
    compact(kernel, member, TYPED(pack_run_starts), 1);
}

/* ---- reduce_by_key ------------------------------------------------------------------------- */

/* Gives each of `count` values the sum of its run up to there. `open` is the sum of the run that
 * is under way, before and after. Sums stay in vector registers, where one AND clears them. */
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

#if defined(BUILD_AVX512) && ELEMENT_BYTES <= 8

/* Bytes are widened to 32-bit lanes, whose other three bytes stay 0. */
#define RUN_LANES (ELEMENT_BYTES == 8 ? 8 : 16)

/* Lane i gets lane i - distance, or the last lane for a distance of 0, where `mask` has bit i. */
INLINE vector TYPED(pull_lanes)(vector lanes, unsigned mask, int distance)
{
#if RUN_LANES == 8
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
    vector previous = RUN_LANES == 8 ? (vector)_mm512_set1_epi64((long long)bits)
                                     : (vector)_mm512_set1_epi32((int)bits);

#pragma GCC unroll 8
    for (int index = 0; index < GROUP; index += RUN_LANES) {
        const void *source = values + index;
        vector lanes = ELEMENT_BYTES == 1 ? (vector)_mm512_cvtepu8_epi32(_mm_loadu_si128(source))
                                          : vector_load(source);
        int step = 0;

#pragma GCC unroll 4
        for (; 1 << step < RUN_LANES; step++) {
            const unsigned mask = (unsigned)(joined[step] >> index) & ~0U << (1 << step);

            lanes += TYPED(pull_lanes)(lanes, mask, 1 << step);
        }
        previous = lanes + TYPED(pull_lanes)(previous, (unsigned)(joined[step] >> index), 0);

        if (ELEMENT_BYTES == 1) {
            _mm_storeu_si128((void *)(sums + index), _mm512_cvtepi32_epi8((__m512i)previous));
        } else {
            vector_store((scalar *)(sums + index), previous);
        }
    }

    bits = 0;
    memcpy(&bits, &sums[GROUP - 1], sizeof open);
    bits &= (ends >> (GROUP - 1)) - 1;
    memcpy(&open, &bits, sizeof open);
    return open;
}

#undef RUN_LANES

#else

INLINE element TYPED(sum_group_runs)(const element *values, uint64_t ends, element open,
                                     element *sums)
{
    return TYPED(sum_runs)(values, GROUP, ends, open, sums);
}

#endif

/* Packs the key and the sum of each run that ends in the block. The first sum lacks what earlier
 * blocks hold of its run; the report has what this block holds of a run that goes on. */
static struct report TYPED(pack_runs)(const struct ks_kernel *kernel, struct range block,
                                      int64_t *packed_keys, element *packed_sums)
{
    const int64_t *keys = kernel->buffer[0];
    const element *values = kernel->buffer[1];
    element open = {0};
    uint64_t kept = 0;

    for (uint64_t index = block.begin; index < block.end; index += GROUP) {
        const uint64_t count = smaller(GROUP, block.end - index);
        const uint64_t ends = mask_run_ends(keys, index, count, kernel->elements);
        _Alignas(CACHE_LINE_BYTES) element sums[GROUP];

        prefetch_beyond(keys + index, GROUP * sizeof *keys);
        prefetch_beyond(values + index, GROUP * sizeof *values);
        open = count == GROUP ? TYPED(sum_group_runs)(values + index, ends, open, sums)
                              : TYPED(sum_runs)(values + index, count, ends, open, sums);

        (void)pack_marked(packed_keys + kept, keys + index, ends, count, sizeof *keys);
        kept += pack_marked(packed_sums + kept, sums, ends, count, sizeof *sums);
    }

    struct report report = {.count = kept};

    memcpy(report.sum, &open, sizeof open);
    return report;
}

/* Carries `open` through a round's blocks, and returns what it was on entering this member's. */
static element TYPED(carry_open_run)(const struct report *reports, struct member member,
                                     element *open)
{
    element entering = *open;

    for (int other = 0; other < member.count; other++) {
        element sum;

        if (other == member.index) {
            entering = *open;
        }
        memcpy(&sum, reports[other].sum, sizeof sum);
        *open = reports[other].count > 0 ? sum : element_add(*open, sum);
    }
    return entering;
}

static void TYPED(reduce_by_key)(const struct ks_kernel *kernel, struct member member)
{
    const struct rounds rounds = rounds_plan(kernel, member);
    int64_t *out_keys = kernel->buffer[2];
    element *out_values = kernel->buffer[3];
    int64_t *keys = stage_of(&rounds);
    element *sums = (element *)(keys + rounds.state->longest_block);
    element open = {0};
    uint64_t total = 0;

    for (uint64_t round = 0; round < rounds.count; round++) {
        const struct report own =
            TYPED(pack_runs)(kernel, rounds_block(&rounds, round), keys, sums);
        const struct report *reports = rounds_exchange(&rounds, round, &own);
        const uint64_t start = claim_output(reports, member, &total);
        const element earlier = TYPED(carry_open_run)(reports, member, &open);

        if (own.count > 0) {
            sums[0] = element_add(earlier, sums[0]);
            put_bytes(out_keys + start, keys, own.count * sizeof *keys, kernel->streaming);
            put_bytes(out_values + start, sums, own.count * sizeof *sums, kernel->streaming);
        }
    }
    write_count(kernel->buffer[4], member, total);
}

static const struct compaction_tasks TYPED(tasks) = {
    {[COPY_IF] = TYPED(copy_if), [UNIQUE] = TYPED(unique), [REDUCE_BY_KEY] = TYPED(reduce_by_key)}};

#undef ELEMENT_BYTES
