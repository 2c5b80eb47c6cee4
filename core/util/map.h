/* A map from text to a pointer. A zeroed struct is an empty map; its arena owns all of it. */
#ifndef KS_UTIL_MAP_H
#define KS_UTIL_MAP_H

#include <stdbool.h>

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

/* The item that `key`'s value points to. A new key gets a zeroed one. */
void *ks_map_item(struct ks_arena *arena, struct ks_map *map, const char *key, size_t bytes);
#define KS_MAP_ITEM(arena, map, key, type) ((type *)ks_map_item(arena, map, key, sizeof(type)))

/* The map's copy of the key whose value is at `slot`. It lives as long as the arena. */
const char *ks_map_key(void *const *slot);

/* Uses the map as a set: adds `key`, and says whether it was new. */
bool ks_map_add(struct ks_arena *arena, struct ks_map *map, const char *key);

/* Gives the item that the map has under `key`. A new key gets a zeroed item, whose address is also
 * appended to `items`. That array so lists the items in the order in which their keys came. */
#define KS_FIND_OR_APPEND(arena, map, key, items, count)                                           \
    ({                                                                                             \
        void **const found = ks_map_slot(arena, map, key);                                         \
        if (*found == NULL) {                                                                      \
            *found = *KS_APPEND(arena, items, count) = ks_arena_array(arena, 1, sizeof **(items)); \
        }                                                                                          \
        (__typeof__(*(items)))*found;                                                              \
    })

#endif
