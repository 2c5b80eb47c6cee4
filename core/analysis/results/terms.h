/* The terms of a cell such as `case`, `settings` or `machine`: `key=value key=value`. */
#ifndef KS_RESULTS_TERMS_H
#define KS_RESULTS_TERMS_H

#include <stdbool.h>

#include "core/util/arena.h"

struct ks_term {
    const char *key;
    const char *value; /* NULL for a word without `=` */
};

struct ks_terms {
    const struct ks_term *items;
    size_t count;
};

/* The terms point into a copy of the text. */
struct ks_terms ks_terms_parse(struct ks_arena *arena, const char *text);

/* The value of a key in any letter case, or NULL. */
const char *ks_terms_find(struct ks_terms terms, const char *key);

/* The terms as they were written, each after a space, but for those with the keys in `omitted`. */
char *ks_terms_text(struct ks_arena *arena, struct ks_terms terms, const char *const *omitted,
                    size_t omitted_count);

bool ks_term_has_key(const struct ks_term *term, const char *key);

/* Whether it sets a backend's option, such as `cpu-omp.threads`. */
bool ks_term_is_option(const struct ks_term *term);

/* The term of `settings` that lists a kernel file's tunables: `defaults=TILE=8,EPS=1.0`. */
#define KS_DEFAULTS_KEY "defaults"

/* The parts of a `settings` cell. Each is empty if the cell lacks it. */
struct ks_settings {
    const char *measuring; /* all terms but the next three */
    const char *best_of;   /* `KEY+KEY` */
    const char *source;    /* a kernel file's digest */
    struct ks_terms defaults;
};

/* The length of the part of such a digest that all cases of a sweep share. A case that includes
 * other files than the default configuration has more. */
static inline size_t ks_shared_source_length(const char *source)
{
    return strcspn(source, "+");
}

/* Whether ksweep 0.2 made the digest. Those cover other files, and are longer. */
static inline bool ks_is_old_source(const char *source)
{
    return ks_shared_source_length(source) == 16;
}

struct ks_settings ks_settings_parse(struct ks_arena *arena, const char *cell);

#endif
