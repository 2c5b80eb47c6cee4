#include "workloads/primitives/order.h"

#include <sys/mman.h>

#include "workloads/data.h"
#include "workloads/recipe.h"

enum { DIGIT_BITS = 11, FEW = 24, HUGE_PAGE_BYTES = 2 << 20 };

uint64_t ks_order_bytes(uint64_t count)
{
    return ks_times(count, 2 * sizeof(struct ks_ranked));
}

static void sort_few(struct ks_ranked *items, uint64_t count)
{
    for (uint64_t next = 1; next < count; next++) {
        const struct ks_ranked item = items[next];
        uint64_t place = next;

        for (; place > 0 && items[place - 1].rank > item.rank; place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

static void sort(struct ks_ranked *items, struct ks_ranked *spare, uint64_t count);

/* The items lie in `spare`, by buckets, and `context` has where each bucket ends. */
static void sort_buckets(struct ks_part part)
{
    struct ks_ranked *items = part.data[0];
    struct ks_ranked *spare = part.data[1];
    const uint64_t *ends = part.context;

    for (uint64_t bucket = part.begin; bucket < part.end; bucket++) {
        const uint64_t start = bucket > 0 ? ends[bucket - 1] : 0;

        sort(spare + start, items + start, ends[bucket] - start);
        memcpy(items + start, spare + start, (ends[bucket] - start) * sizeof *items);
    }
}

/* Deals the items into buckets by the leading bits of their range, then sorts each bucket. qsort
 * would take ten times as long, which every large case would wait for. */
static void sort(struct ks_ranked *items, struct ks_ranked *spare, uint64_t count)
{
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;

    if (count <= FEW) {
        sort_few(items, count);
        return;
    }
    for (uint64_t index = 0; index < count; index++) {
        lowest = items[index].rank < lowest ? items[index].rank : lowest;
        highest = items[index].rank > highest ? items[index].rank : highest;
    }
    if (lowest == highest) {
        return;
    }

    const int count_bits = 63 - __builtin_clzll(count);
    const int range_bits = 64 - __builtin_clzll(highest - lowest);
    const int digit_bits = count_bits < DIGIT_BITS ? count_bits : DIGIT_BITS;
    const int shift = range_bits > digit_bits ? range_bits - digit_bits : 0;
    const uint64_t buckets = ((highest - lowest) >> shift) + 1;
    uint64_t places[(1 << DIGIT_BITS) + 1];

    memset(places, 0, (buckets + 1) * sizeof *places);
    for (uint64_t index = 0; index < count; index++) {
        places[((items[index].rank - lowest) >> shift) + 1]++;
    }
    for (uint64_t bucket = 0; bucket < buckets; bucket++) {
        places[bucket + 1] += places[bucket];
    }
    for (uint64_t index = 0; index < count; index++) {
        spare[places[(items[index].rank - lowest) >> shift]++] = items[index];
    }

    ks_in_parts((struct ks_part){.end = buckets,
                                 .step = ks_part_step(ks_divide_up(count, buckets)),
                                 .data = (void *[]){items, spare},
                                 .context = places},
                sort_buckets);
}

struct component {
    struct ks_dtype_info type;
    uint32_t lane;
    const void *data;
};

static void rank_by(struct ks_part part)
{
    const struct component by = *(const struct component *)part.context;
    struct ks_ranked *items = part.data[0];

    for (uint64_t place = part.begin; place < part.end; place++) {
        const uint64_t index = by.lane + 1 == by.type.lanes ? place : items[place].index;

        items[place] = (struct ks_ranked){
            ks_load_key(by.type.scalar, by.data, index * by.type.lanes + by.lane), index};
    }
}

struct ks_ranked *ks_order(enum ks_dtype dtype, const void *data, uint64_t count)
{
    const struct ks_dtype_info type = ks_dtype_describe(dtype);
    const uint64_t bytes = ks_order_bytes(count);
    void *memory = NULL;

    if (posix_memalign(&memory, HUGE_PAGE_BYTES, bytes) != 0) {
        return NULL;
    }
    madvise(memory, bytes, MADV_HUGEPAGE);

    struct ks_ranked *items = memory;

    /* Stable sorts by the last component to the first give the lexicographic order. */
    for (uint32_t lane = type.lanes; lane-- > 0;) {
        const struct component component = {type, lane, data};

        ks_in_parts((struct ks_part){.end = count, .data = &memory, .context = &component},
                    rank_by);
        sort(items, items + count, count);
    }
    return items;
}

int ks_compare(const struct ks_dtype_info *type, const void *left, uint64_t left_index,
               const void *right, uint64_t right_index)
{
    for (uint32_t lane = 0; lane < type->lanes; lane++) {
        const uint64_t first = ks_load_key(type->scalar, left, left_index * type->lanes + lane);
        const uint64_t second = ks_load_key(type->scalar, right, right_index * type->lanes + lane);

        if (first != second) {
            return first < second ? -1 : 1;
        }
    }
    return 0;
}
