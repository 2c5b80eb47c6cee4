/* A series: the rounds of one case on one host. One round's median is one observation. */
#ifndef KS_RESULTS_SERIES_H
#define KS_RESULTS_SERIES_H

#include "core/results/table.h"
#include "core/util/map.h"

struct ks_observation {
    double microseconds;
    double copy_rate; /* NAN if the row has none */
    const char *started;
    uint32_t round;
};

/* What must be alike for times to be comparable. */
enum ks_circumstance { KS_ON_HOST, KS_ON_DEVICE, KS_ON_TOOLCHAIN, KS_ON_SETTINGS, KS_ON_COUNT };

extern const enum ks_column ks_circumstance_columns[KS_ON_COUNT];

struct ks_series {
    const char *identity; /* the experiment and the case, in lower case */
    const char *experiment;
    const char *case_text;
    const char *on[KS_ON_COUNT];
    struct ks_series *other_host; /* the next series with this identity */
    bool is_first_host;

    struct ks_observation *observations; /* the `ok` rows, by round */
    size_t count;
    double median;    /* of their times; NAN if there are none */
    double copy_rate; /* the median, or NAN */

    /* KS_OUTCOME_OK if there are observations and no round failed. Otherwise the first failure,
     * or else `skipped`, with that row's message. */
    enum ks_outcome outcome;
    const char *reason;

    /* The first `ok` row, or else the first. Only this lives no longer than the table. */
    const struct ks_row *row;
};

/* Start with `{.arena = arena}`. */
struct ks_series_set {
    struct ks_arena *arena;
    struct ks_series **series; /* in the order of their first rows */
    size_t count;
    struct ks_map by_identity; /* gives the first host's series */
    struct ks_map by_host;     /* the other hosts' */
    struct ks_map texts;
};

/* Adds a table's rows. A damaged cell is refused. */
enum ks_status ks_series_collect(struct ks_series_set *set, const struct ks_table *table,
                                 struct ks_message *error);

/* After the last table: orders the rounds, and counts once a row that repeats another one's round,
 * start and time. */
void ks_series_finish(struct ks_series_set *set);

/* The series with this identity on this host, or NULL. */
const struct ks_series *ks_series_find(const struct ks_series_set *set, const char *identity,
                                       const char *host);

/* One `key=value` of a case. */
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

/* The value that a series has for a key: from its case, or else, since a case leaves defaults out,
 * from the column. "" where the key does not apply. Needs the table. */
const char *ks_series_value(struct ks_arena *arena, const struct ks_series *series,
                            const char *key);

/* The value in the case alone, or NULL. */
const char *ks_case_value(struct ks_arena *arena, const char *case_text, const char *key);

#endif
