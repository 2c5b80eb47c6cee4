/* A space in numbers: each key's distinct values are its levels, and a configuration is a row of
 * levels. Keys that have a single value are left out. */
#ifndef KS_SEARCH_LEVELS_H
#define KS_SEARCH_LEVELS_H

#include "core/sweep/search/search.h"

enum { KS_MOST_KEY_LEVELS = UINT16_MAX }; /* of a key; any further values share its last level */

struct ks_key_levels {
    const char **texts;
    size_t count;
};

struct ks_levels {
    size_t count; /* of configurations */
    size_t key_count;
    struct ks_key_levels *keys;
    uint16_t *rows;
    size_t *slots; /* a hash table of rows; an empty slot holds `count` */
    size_t slot_count;
};

/* The arena owns the result. */
struct ks_levels ks_levels_of(struct ks_arena *arena, const struct ks_space *space);

static inline const uint16_t *ks_levels_row(const struct ks_levels *levels, size_t configuration)
{
    return levels->rows + configuration * levels->key_count;
}

/* The configuration that has this row, or `count` if the row is not valid. */
size_t ks_levels_find(const struct ks_levels *levels, const uint16_t *row);

#endif
