/* The radix sort's plan. The team partitions the items by the leading bits in which keys differ,
 * and each thread then sorts whole buckets within its cache. A bucket too large for that is
 * partitioned again: by its thread, or by the team if it would leave the others idle. */
#include "plugins/cpu-omp/primitives/sort/crew.h"
#include "plugins/cpu-omp/template/simd.h"

/* A thread sorts no bucket alone that is over 1 / LEAST_BUCKETS_ALONE of its share, unless the
 * bucket fits its cache. */
#define LEAST_BUCKETS_ALONE 4

static void sort_part(const struct crew *crew, struct part part);

static void sort_in_cache(const struct crew *crew, struct part part)
{
    const struct item_type *type = crew->state->type;
    const uint64_t count = range_length(part.range);
    const void *items = fetch(crew, part.side, part.range);
    struct workspace *own = crew->own;

    if (!crew->state->has_columns || !type->keys->sort_columns(items, count, own->cached, own)) {
        type->sort_cached(items, count, part.word, crew->state->codec->key_words, own->cached,
                          own->spare, own);
    }
    write_items(crew, part.range, own->cached);
}

static struct part bucket_at(struct part whole, const uint64_t *edge)
{
    return (struct part){{edge[0], edge[1]}, whole.side, whole.word};
}

/* Sorts the buckets of over `least` items with the whole crew. They have `total` items in all. Most
 * often such a bucket holds copies of a single key, so the members first try to write equal shares
 * of these buckets unchanged. */
static void sort_large_buckets(const struct crew *crew, struct part whole, const uint64_t *edges,
                               uint64_t buckets, uint64_t least, uint64_t total)
{
    const struct range share = team_share(crew->member, total, 1);
    uint64_t *totals = crew->state->totals; /* 0 marks a bucket that is out of order */
    bool is_unsorted[MOST_BUCKETS];
    uint64_t passed = 0;

    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        const struct part part = bucket_at(whole, &edges[bucket]);
        const uint64_t count = range_length(part.range) > least ? range_length(part.range) : 0;
        const uint64_t offset = part.range.begin - passed;
        const struct range own = {offset + larger(share.begin, passed),
                                  offset + smaller(share.end, passed + count)};

        if (!write_share_in_order(crew, part, own)) {
            __atomic_store_n(&totals[bucket], 0, __ATOMIC_RELAXED);
        }
        passed += count;
    }
    stream_fence();
    team_barrier(crew->member);

    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        is_unsorted[bucket] = totals[bucket] == 0 && edges[bucket + 1] > edges[bucket];
    }
    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        if (is_unsorted[bucket]) {
            sort_part(crew, bucket_at(whole, &edges[bucket]));

            /* Others may still be reading this member's workspace. */
            team_barrier(crew->member);
        }
    }
}

/* A bucket that its thread has to partition again costs about twice as much for each item. */
static uint64_t cost_alone(const struct crew *crew, uint64_t count)
{
    return count > crew->state->cached_items ? 2 * count : count;
}

static void sort_buckets(const struct crew *crew, struct part whole, const uint64_t *edges,
                         uint64_t buckets)
{
    const struct crew alone = {crew->kernel, crew->state, {0, 1}, crew->own, crew->own};
    const uint64_t items = range_length(whole.range);
    const uint64_t members = (uint64_t)crew->member.count;
    const uint64_t largest_alone =
        members > 1 ? larger(items / members / LEAST_BUCKETS_ALONE, crew->state->cached_items)
                    : items;
    uint64_t large = 0;
    uint64_t cost = 0;

    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        const uint64_t count = edges[bucket + 1] - edges[bucket];

        large += count > largest_alone ? count : 0;
        cost += count > largest_alone ? 0 : cost_alone(crew, count);
    }
    if (large > 0) {
        sort_large_buckets(crew, whole, edges, buckets, largest_alone, large);
    }

    /* A bucket goes to the member whose share of the remaining cost holds its middle. */
    const struct range share = team_share(crew->member, cost, 1);
    uint64_t passed = 0;

    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        const uint64_t count = edges[bucket + 1] - edges[bucket];
        const uint64_t middle = passed + cost_alone(crew, count) / 2;

        if (count == 0 || count > largest_alone) {
            continue;
        }
        if (middle >= share.begin && middle < share.end) {
            sort_part(&alone, bucket_at(whole, &edges[bucket]));
        }
        passed += cost_alone(crew, count);
    }
}

static void sort_part(const struct crew *crew, struct part part)
{
    if (write_monotonic(crew, part) || write_tallied(crew, part)) {
        return;
    }
    if (crew->member.count == 1 && range_length(part.range) <= crew->state->cached_items) {
        sort_in_cache(crew, part);
        return;
    }

    uint64_t edges[MOST_BUCKETS + 1];
    const uint64_t buckets = partition(crew, &part, edges);

    sort_buckets(crew, part, edges, buckets);
}

void radix_sort(const struct ks_kernel *kernel, struct member member)
{
    const struct radix_state *state = kernel->state;
    const struct crew team = {kernel, state, member, state->workspaces,
                              &state->workspaces[member.index]};

    sort_part(&team, (struct part){{0, kernel->elements}, INPUTS, 0});
}
