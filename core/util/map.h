/* A map from text to a pointer. A zeroed struct is an empty map; its arena owns all of it. */
#ifndef KS_UTIL_MAP_H
#define KS_UTIL_MAP_H

#include "core/util/arena.h"

struct ks_map {
    struct ks_map_entry *entries;
    size_t capacity;
    size_t count;
};

/* The value stored under `key`, or NULL. */
void *ks_map_get(const struct ks_map *map, const char *key);

/* Where the value of `key` is stored, NULL in it if the key is new (it is then copied). The address
 * holds until the next call. */
void **ks_map_slot(struct ks_arena *arena, struct ks_map *map, const char *key);

#endif
