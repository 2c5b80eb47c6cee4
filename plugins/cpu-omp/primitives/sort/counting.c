/* sort on u8: each thread counts its share of x, totals its share of the values, and fills its share of y. */
#include "plugins/cpu-omp/primitives/sort/sort.h"

#define VALUES 256

/* Neighbours go to different tables, so that a run of one value does not wait on one counter. */
#define TABLES 4

/* Counting a byte takes as long as streaming this many from cache. */
#define WORK_BYTES_PER_BYTE 32

static void count_values(const uint8_t *x, struct range share, uint64_t *counts)
{
    uint64_t tables[TABLES][VALUES] = {{0}};
    uint64_t index = share.begin;

    for (; index + TABLES <= share.end; index += TABLES) {
#pragma GCC unroll 4
        for (int table = 0; table < TABLES; table++) {
            tables[table][x[index + (uint64_t)table]]++;
        }
    }
    for (; index < share.end; index++) {
        tables[0][x[index]]++;
    }

    for (int value = 0; value < VALUES; value++) {
        counts[value] = 0;
        for (int table = 0; table < TABLES; table++) {
            counts[value] += tables[table][value];
        }
    }
}

static void counting_sort(const struct ks_kernel *kernel, struct member member)
{
    const struct range share = team_share(member, kernel->elements, CACHE_LINE_BYTES);
    uint64_t(*counts)[VALUES] = kernel->state;
    uint64_t *totals = counts[kernel->most_threads];
    const struct range values = team_share(member, VALUES, CACHE_LINE_BYTES / sizeof *totals);
    uint8_t *y = kernel->buffer[1];
    uint64_t end = 0;

    count_values(kernel->buffer[0], share, counts[member.index]);
    team_barrier(member);

    for (uint64_t value = values.begin; value < values.end; value++) {
        totals[value] = 0;
        for (int other = 0; other < member.count; other++) {
            totals[value] += counts[other][value];
        }
    }
    team_barrier(member);

    for (int value = 0; value < VALUES && end < share.end; value++) {
        const uint64_t begin = larger(end, share.begin);

        end += totals[value];
        if (end > begin) {
            memset(y + begin, value, smaller(end, share.end) - begin);
        }
    }
}

enum ks_status counting_prepare(struct ks_kernel *kernel, struct ks_message *message)
{
    const uint64_t tables = (uint64_t)kernel->most_threads + 1;

    kernel->state = kernel_scratch(kernel, tables, VALUES * sizeof(uint64_t), message);
    if (kernel->state == NULL) {
        return KS_DECLINED;
    }
    memory_use_small_pages(kernel->state, tables * VALUES * sizeof(uint64_t));
    kernel->task = counting_sort;
    kernel->work_bytes = kernel->elements * WORK_BYTES_PER_BYTE;
    return KS_OK;
}
