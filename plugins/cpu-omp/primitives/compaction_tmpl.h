/* The kernels that keep some of their input, a GROUP at a time and without a branch on the data. */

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

#include "plugins/cpu-omp/primitives/run_sums_tmpl.h"

/* Packs the key and the sum of each run of equal keys that ends in the block. The first sum lacks
 * any part of its run that lies in earlier blocks. The report's sum is this block's part of a run
 * that continues past the block. */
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

/* `open` is the sum of the unfinished run of equal keys. Carries it through a round's blocks, and
 * returns its value at the start of this member's block. */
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
