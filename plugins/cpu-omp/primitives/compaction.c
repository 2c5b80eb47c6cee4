/* copy_if, unique and reduce_by_key for one instruction set. In each round a member packs its
 * block into its stage, learns from the reports where that belongs, and copies it there. */
#include "plugins/cpu-omp/primitives/masks.h"
#include "plugins/cpu-omp/primitives/rounds.h"
#include "plugins/cpu-omp/primitives/shuffles.h"
#include "plugins/cpu-omp/primitives/traffic.h"

/* Packs what a block keeps, and returns how many elements that is. */
typedef uint64_t pack_function(const struct ks_kernel *kernel, struct range block, void *stage);

static void *stage_of(const struct rounds *rounds)
{
    return rounds->state->stages + (uint64_t)rounds->member.index * rounds->state->stage_bytes;
}

/* Adds a round's counts to `total`, and returns where this member's output starts. */
static uint64_t claim_output(const struct report *reports, struct member member, uint64_t *total)
{
    uint64_t start = 0;

    for (int other = 0; other < member.count; other++) {
        if (other == member.index) {
            start = *total;
        }
        *total += reports[other].count;
    }
    return start;
}

static void write_count(void *buffer, struct member member, uint64_t total)
{
    if (member.index == 0) {
        *(int64_t *)buffer = (int64_t)total;
    }
}

/* `output` is the position of y among the buffers; the count follows it. */
static void compact(const struct ks_kernel *kernel, struct member member, pack_function *pack,
                    int output)
{
    const struct rounds rounds = rounds_plan(kernel, member);
    const uint64_t bytes = ks_dtype_describe(kernel->dtype).bytes;
    unsigned char *y = kernel->buffer[output];
    void *stage = stage_of(&rounds);
    uint64_t total = 0;

    for (uint64_t round = 0; round < rounds.count; round++) {
        const struct report own = {.count = pack(kernel, rounds_block(&rounds, round), stage)};
        const uint64_t start = claim_output(rounds_exchange(&rounds, round, &own), member, &total);

        put_bytes(y + start * bytes, stage, own.count * bytes, kernel->streaming);
    }
    write_count(kernel->buffer[output + 1], member, total);
}

/* Marks the last of each run among `count` keys from `index` on. */
INLINE uint64_t mask_run_ends(const int64_t *keys, uint64_t index, uint64_t count,
                              uint64_t elements)
{
    const bool last = index + count == elements;
    const uint64_t ends =
        mask_differing(keys + index, keys + index + 1, count - last, sizeof *keys);

    return ends | (uint64_t)last << (count - 1) % GROUP;
}

#define TEMPLATE        "plugins/cpu-omp/primitives/compaction_tmpl.h"
#define TEMPLATE_DTYPES ALL_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const compaction_table PER_ISA(compaction_tasks) = {FOR_ALL_DTYPES(tasks)};
