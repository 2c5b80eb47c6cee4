/* The terms of a cell such as `case`, `settings` or `tags`: `key=value key=value`. */
#ifndef KS_RESULTS_TERMS_H
#define KS_RESULTS_TERMS_H

#include <stdbool.h>

#include "core/util/arena.h"

/* One `key=value` of a case, or of its settings. */
struct ks_term {
    const char *text; /* the key's start; not ended by a NUL */
    size_t key_length;
    size_t length;
};

/* Steps through the terms of a case: `for (const char *rest = text; ks_term_next(&rest, &term);)`. */
bool ks_term_next(const char **rest, struct ks_term *term);
bool ks_term_has_key(const struct ks_term *term, const char *key);
/* Whether it sets a backend's option, such as `cpu-omp.threads`. */
bool ks_term_is_option(const struct ks_term *term);

/* The value in the case alone, or NULL. */
const char *ks_case_value(struct ks_arena *arena, const char *case_text, const char *key);

/* The length of the tag's key that `text` starts with, or 0. `-march=native` starts with none. */
size_t ks_tag_key_length(const char *text);

/* A tag's value may hold spaces, so it runs up to the space before the next `KEY=`. */
size_t ks_tag_length(const char *text);

#endif
