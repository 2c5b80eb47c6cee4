/* Sorts the items of a list into buckets by a key. Start with `{.arena = arena}`. */
#ifndef KS_UTIL_BUCKETS_H
#define KS_UTIL_BUCKETS_H

#include "core/util/map.h"

struct ks_bucket {
    size_t *members; /* positions in the list, in the order in which they were added */
    size_t count;
};

struct ks_buckets {
    struct ks_arena *arena;
    struct ks_bucket **items; /* in the order of their first members */
    size_t count;
    struct ks_map by_key;
};

static inline void ks_buckets_add(struct ks_buckets *buckets, const char *key, size_t member)
{
    struct ks_bucket *bucket = KS_MAP_ITEM(buckets->arena, &buckets->by_key, key, struct ks_bucket);

    if (bucket->count == 0) {
        *KS_APPEND(buckets->arena, buckets->items, buckets->count) = bucket;
    }
    *KS_APPEND(buckets->arena, bucket->members, bucket->count) = member;
}

#endif
