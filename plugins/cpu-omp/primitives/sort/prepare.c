/* The radix sort's sizes and scratch memory. A thread's tables are sized by its share of the items,
 * so that those of a large team stay small beside the data. */
#include "plugins/cpu-omp/primitives/sort/crew.h"

/* The size that a partition aims at for each bucket. Counting passes need a bucket and its copies
 * to nearly fit the first-level cache. The column sort stores each key once, and is nearly as fast
 * in the second-level cache. */
#define BUCKET_BYTES        32768
#define COLUMN_BUCKET_BYTES 65536

/* A thread sorts up to this much without a partition. Tuned for an L2 of 512 KiB. */
#define MOST_CACHED_ITEMS 49152
#define MOST_COLUMN_BYTES 262144

/* In a large team, a thread sorts at most 1 / TABLES_PER_SHARE of its share without a partition.
 * That limit never falls below LEAST_CACHED_ITEMS. */
#define TABLES_PER_SHARE   12
#define LEAST_CACHED_ITEMS 2560

/* With this many threads or more, a huge page would hold the tables of threads on different NUMA
 * nodes. */
#define LARGE_TEAM 16

/* A team adds a partition, three barriers and traffic between its caches. Two cores gain from a
 * team only when the input is too large for one column sort or, where there is no column sort,
 * exceeds these limits. */
#define MOST_ELEMENTS_ALONE   12288
#define MOST_PAIR_BYTES_ALONE 393216

/* The shortest stretch between a team's barriers takes as long as streaming this many times the
 * items' bytes from cache. */
#define WORK_PER_BYTE 4

static const struct item_type *item_type_of(const struct ks_kernel *kernel, uint64_t bytes)
{
    const struct item_type *const *type = FOR_ISA(item_types, kernel->isa);

    while ((*type)->bytes != bytes) {
        type++;
    }
    return *type;
}

static void choose_sizes(const struct ks_kernel *kernel, struct radix_state *state)
{
    const struct item_type *type = state->type;
    const uint64_t count = kernel->elements;
    const uint64_t threads = (uint64_t)kernel->most_threads;
    const uint64_t affordable = count / threads / TABLES_PER_SHARE;
    const uint64_t most_cached =
        state->has_columns ? MOST_COLUMN_BYTES / type->bytes : MOST_CACHED_ITEMS;
    const uint64_t bucket_bytes = state->has_columns ? COLUMN_BUCKET_BYTES : BUCKET_BYTES;
    const uint64_t least_cached = larger(most_cached / threads, LEAST_CACHED_ITEMS);

    state->cached_items = count <= most_cached
                              ? larger(count, LEAST_CACHED_ITEMS)
                              : smaller(larger(affordable, least_cached), most_cached);
    state->bucket_items = smaller(bucket_bytes / type->bytes, state->cached_items * 4 / 5);
    state->most_tallied = type->keys != NULL ? smaller(state->cached_items / 8, MOST_TALLIED) : 0;

    const uint64_t staged = type->stage_items << bucket_bits(state, count, kernel->most_threads);
    const uint64_t slots = UINT64_C(1) << bit_width(state->most_tallied * SLOTS_PER_ENTRY);
    const uint64_t in_columns = state->has_columns ? COLUMN_TABLE_ITEMS(state->cached_items) : 0;

    state->table_bytes = larger(larger(staged <= affordable ? staged : 0, in_columns) * type->bytes,
                                larger(COUNTER_BYTES, slots * sizeof(uint16_t)));
}

/* Returns the `bytes` of a thread's scratch memory that start at offset `*used`, and advances
 * `*used` past them. */
static void *carve(unsigned char *scratch, uint64_t *used, uint64_t bytes)
{
    void *piece = scratch != NULL ? scratch + *used : NULL;

    *used += (bytes + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    return piece;
}

/* Returns the bytes that the workspace takes of `scratch`, which may be NULL. */
static uint64_t lay_out(const struct ks_kernel *kernel, unsigned char *scratch,
                        struct workspace *workspace)
{
    const struct radix_state *state = kernel->state;
    const uint64_t cached_bytes = (state->cached_items + GROUP) * state->type->bytes;
    const unsigned bits = bucket_bits(state, kernel->elements, kernel->most_threads);
    uint64_t used = 0;

    workspace->cached = carve(scratch, &used, cached_bytes);
    workspace->spare = carve(scratch, &used, cached_bytes);
    workspace->tables = carve(scratch, &used, state->table_bytes);
    workspace->starts = carve(scratch, &used, sizeof(uint64_t) << bits);
    workspace->places = carve(scratch, &used, sizeof(uint64_t) << bits);
    workspace->entries =
        carve(scratch, &used, 2 * state->most_tallied * sizeof(struct tally_entry));
    return used;
}

static bool is_worth_a_team(const struct ks_kernel *kernel)
{
    const struct radix_state *state = kernel->state;

    if (state->codec->has_values) {
        return kernel->elements > MOST_PAIR_BYTES_ALONE / state->type->bytes;
    }
    return kernel->elements >
           (state->has_columns ? MOST_COLUMN_BYTES / state->type->bytes : MOST_ELEMENTS_ALONE);
}

enum ks_status radix_prepare(struct ks_kernel *kernel, const struct codec *codec,
                             struct ks_message *message)
{
    const uint64_t threads = (uint64_t)kernel->most_threads;
    const uint64_t bytes = kernel->elements * codec->item_bytes;
    struct radix_state *state = kernel->state;

    state->codec = codec;
    state->type = item_type_of(kernel, codec->item_bytes);
    state->entry_type = item_type_of(kernel, sizeof(struct tally_entry));
    state->has_columns = state->type->keys != NULL && state->type->keys->sort_columns != NULL;
    choose_sizes(kernel, state);

    const uint64_t thread_bytes = lay_out(kernel, NULL, &(struct workspace){0});
    unsigned char *scratch = kernel_scratch(kernel, threads, thread_bytes, message);

    state->sides[0] = kernel_scratch(kernel, kernel->elements, codec->item_bytes, message);
    state->sides[1] = kernel_scratch(kernel, kernel->elements, codec->item_bytes, message);
    state->totals = kernel_scratch(kernel, MOST_BUCKETS, sizeof *state->totals, message);
    state->workspaces = kernel_scratch(kernel, threads, sizeof *state->workspaces, message);
    if (scratch == NULL || state->sides[0] == NULL || state->sides[1] == NULL ||
        state->totals == NULL || state->workspaces == NULL) {
        return KS_DECLINED;
    }
    if (threads >= LARGE_TEAM) {
        memory_use_small_pages(scratch, threads * thread_bytes);
    }
    for (uint64_t thread = 0; thread < threads; thread++) {
        (void)lay_out(kernel, scratch + thread * thread_bytes, &state->workspaces[thread]);
    }

    kernel->task = radix_sort;
    kernel->stream_policy = STREAM_PAST_CACHE;
    kernel->footprint_bytes += bytes;
    kernel->work_bytes = is_worth_a_team(kernel) ? bytes * WORK_PER_BYTE : 1;
    return KS_OK;
}
