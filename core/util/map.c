#include "core/util/map.h"

#include <ksweep/backend.h>

struct ks_map_entry {
    const char *key;
    void *value;
};

/* The high half is folded into the low bits, which index the table. */
static uint64_t hash(const char *key)
{
    const uint64_t value = ks_hash(0, key, strlen(key));

    return value ^ (value >> 32);
}

static struct ks_map_entry *probe(const struct ks_map *map, const char *key)
{
    size_t index = hash(key) & (map->capacity - 1);

    while (map->entries[index].key != NULL && strcmp(map->entries[index].key, key) != 0) {
        index = (index + 1) & (map->capacity - 1);
    }
    return &map->entries[index];
}

static void enlarge(struct ks_arena *arena, struct ks_map *map)
{
    const struct ks_map old = *map;

    map->capacity = old.capacity == 0 ? 8 : 2 * old.capacity;
    map->entries = KS_NEW(arena, struct ks_map_entry, map->capacity);
    for (size_t index = 0; index < old.capacity; index++) {
        if (old.entries[index].key != NULL) {
            *probe(map, old.entries[index].key) = old.entries[index];
        }
    }
}

void *ks_map_get(const struct ks_map *map, const char *key)
{
    return map->capacity == 0 ? NULL : probe(map, key)->value;
}

void **ks_map_slot(struct ks_arena *arena, struct ks_map *map, const char *key)
{
    if (2 * map->count >= map->capacity) {
        enlarge(arena, map);
    }

    struct ks_map_entry *entry = probe(map, key);

    if (entry->key == NULL) {
        entry->key = ks_arena_copy(arena, key);
        map->count++;
    }
    return &entry->value;
}

void *ks_map_item(struct ks_arena *arena, struct ks_map *map, const char *key, size_t bytes)
{
    void **slot = ks_map_slot(arena, map, key);

    return *slot = *slot != NULL ? *slot : ks_arena_array(arena, 1, bytes);
}

const char *ks_map_key(void *const *slot)
{
    const void *entry = (const char *)slot - offsetof(struct ks_map_entry, value);

    return ((const struct ks_map_entry *)entry)->key;
}

bool ks_map_add(struct ks_arena *arena, struct ks_map *map, const char *key)
{
    const size_t count = map->count;

    *ks_map_slot(arena, map, key) = map;
    return map->count > count;
}
