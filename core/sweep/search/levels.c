#include "core/sweep/search/levels.h"

#include <stdbool.h>
#include <string.h>

#include "core/sweep/search/random.h"
#include "core/util/map.h"

/* Gives levels to one key's values, in the order in which they first appear. */
struct numbering {
    size_t column; /* in the space */
    struct ks_map levels_by_text;
    const char *last_text;
    uint16_t last_level;
};

static bool varies(const struct ks_space *space, size_t column)
{
    for (size_t row = 1; row < space->count; row++) {
        if (strcmp(space->values[row * space->key_count + column], space->values[column]) != 0) {
            return true;
        }
    }
    return false;
}

static uint16_t level_of(struct ks_arena *arena, struct numbering *numbering,
                         struct ks_key_levels *key, const char *text)
{
    /* Most keys keep their value from one row to the next. */
    if (text == numbering->last_text) {
        return numbering->last_level;
    }

    uint16_t *level = ks_map_get(&numbering->levels_by_text, text);

    if (level == NULL) {
        if (key->count == KS_MOST_KEY_LEVELS) {
            return KS_MOST_KEY_LEVELS - 1;
        }
        level = KS_NEW(arena, uint16_t, 1);
        *level = (uint16_t)key->count;
        *ks_map_slot(arena, &numbering->levels_by_text, text) = level;
        *KS_APPEND(arena, key->texts, key->count) = ks_arena_copy(arena, text);
    }
    numbering->last_text = text;
    numbering->last_level = *level;
    return *level;
}

/* The slot that holds this row, or the empty slot where it belongs. */
static size_t *slot_of(const struct ks_levels *levels, const uint16_t *row)
{
    uint64_t hash = 0;

    for (size_t key = 0; key < levels->key_count; key++) {
        hash = (hash + row[key]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    for (hash = ks_scramble(hash);; hash++) {
        size_t *slot = &levels->slots[hash % levels->slot_count];

        if (*slot == levels->count ||
            memcmp(ks_levels_row(levels, *slot), row, levels->key_count * sizeof *row) == 0) {
            return slot;
        }
    }
}

static void index_rows(struct ks_arena *arena, struct ks_levels *levels)
{
    levels->slot_count = 2 * levels->count + 1;
    levels->slots = KS_NEW(arena, size_t, levels->slot_count);
    for (size_t slot = 0; slot < levels->slot_count; slot++) {
        levels->slots[slot] = levels->count;
    }
    for (size_t row = 0; row < levels->count; row++) {
        *slot_of(levels, ks_levels_row(levels, row)) = row;
    }
}

struct ks_levels ks_levels_of(struct ks_arena *arena, const struct ks_space *space)
{
    struct ks_levels levels = {.count = space->count};
    struct numbering *numberings = KS_NEW(arena, struct numbering, space->key_count);

    for (size_t column = 0; column < space->key_count; column++) {
        if (varies(space, column)) {
            numberings[levels.key_count++].column = column;
        }
    }

    levels.keys = KS_NEW(arena, struct ks_key_levels, levels.key_count);
    levels.rows = KS_NEW(arena, uint16_t, levels.count * levels.key_count);
    for (size_t row = 0; row < levels.count; row++) {
        for (size_t key = 0; key < levels.key_count; key++) {
            const char *text = space->values[row * space->key_count + numberings[key].column];

            levels.rows[row * levels.key_count + key] =
                level_of(arena, &numberings[key], &levels.keys[key], text);
        }
    }
    index_rows(arena, &levels);
    return levels;
}

size_t ks_levels_find(const struct ks_levels *levels, const uint16_t *row)
{
    return *slot_of(levels, row);
}
