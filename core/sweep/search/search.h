/* Chooses which configuration to try next, from the times of those that were tried. It is a pure
 * object: it reads no clock and no file, and its choices follow from the seed and what it is
 * told. */
#ifndef KS_SEARCH_SEARCH_H
#define KS_SEARCH_SEARCH_H

#include <stdint.h>

#include "core/util/arena.h"

/* The valid configurations, which are numbered from 0. */
struct ks_space {
    size_t count;
    size_t key_count;
    /* `count` rows of `key_count` values: an integer, a word, extents such as `8x32`, or "" where
     * the key does not apply. They are read only by ks_search_start. */
    const char *const *values;
};

struct ks_search;

/* The arena owns the search. */
struct ks_search *ks_search_start(struct ks_arena *arena, const struct ks_space *space,
                                  uint64_t seed);

/* Returns a configuration that the search has neither given nor been told of, or `count` once there
 * is none. This function may be called again before the result is told. */
size_t ks_search_next(struct ks_search *search);

/* Tells the search a configuration's time in any unit, or NAN if it failed. The configuration need
 * not have come from ks_search_next, and may be told at most once. */
void ks_search_tell(struct ks_search *search, size_t configuration, double time);

#endif
