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

/* Returns the address of `key`'s value. A new key is copied, and its value starts as NULL. The
 * address is valid until the next call. */
void **ks_map_slot(struct ks_arena *arena, struct ks_map *map, const char *key);

/* The map's copy of the key whose value is at `slot`. It lives as long as the arena. */
const char *ks_map_key(void *const *slot);

#endif
