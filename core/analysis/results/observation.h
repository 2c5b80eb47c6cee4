/* An observation is what one row says of one round of a case. A run keeps one for each row that it
 * writes or resumes, and the other commands keep one for each row that they read. */
#ifndef KS_RESULTS_OBSERVATION_H
#define KS_RESULTS_OBSERVATION_H

#include "core/analysis/results/table.h"
#include "core/analysis/results/terms.h"

/* There may be millions of observations, so each has only the figures that are needed of every
 * round. */
enum ks_figure {
    KS_FIGURE_GB_PER_S,
    KS_FIGURE_GFLOP_PER_S,
    KS_FIGURE_LATENCY_NS,
    KS_FIGURE_PCT_OF_COPY,
    KS_FIGURE_PCT_OF_ROOF,

    /* These are NAN unless they are above 0. */
    KS_FIGURE_SEARCH_S,
    KS_FIGURE_COPY_GB_PER_S,
    KS_FIGURE_PEAK_GFLOP_PER_S,
    KS_FIGURE_COUNT
};

extern const enum ks_column ks_figure_columns[KS_FIGURE_COUNT];

/* A kernel that ran on fewer cores than the baseline which is its roof says so in its message. */
struct ks_cores {
    uint16_t used; /* 0 if there is no such note */
    uint16_t of_roof;
};

/* `used 1 core of the roof's 2`, or "". */
struct ks_label ks_cores_text(struct ks_cores cores);

struct ks_observation {
    double microseconds;
    double figures[KS_FIGURE_COUNT];
    uint32_t round; /* from 1 */
    unsigned warnings;
    enum ks_outcome outcome;
    struct ks_cores cores;

    /* Only a set of series fills in these two. */
    const struct ks_row *row; /* lives no longer than the table */
    const char *started;
};

/* A number that is missing or damaged becomes NAN, and such a round becomes 0. */
struct ks_observation ks_observe(const struct ks_row *row);

/* The experiment and the case of a row as one key, in lower case. Giving that key in place of the
 * experiment narrows it further, such as by a host. */
char *ks_identity(struct ks_arena *arena, const char *experiment, const char *case_text);

#endif
