/* Sums over the pairs of a judged comparison, and their order. Its arena owns the arrays. */
#ifndef KS_COMPARE_TALLY_H
#define KS_COMPARE_TALLY_H

#include "core/analysis/compare/comparison.h"

struct ks_tally {
    const struct ks_pair *last; /* of the pairs that it counts */
    size_t counts[KS_VERDICT_COUNT];
    size_t untimed; /* pairs of `same` that are ok on neither side, which `counts` leaves out */
    size_t timed;
    double log_speedup;
};

struct ks_tally ks_tally_all(const struct ks_comparison *comparison);

/* A tally for each value of --by against its baseline, worst first. */
struct ks_tally **ks_tally_sides(const struct ks_comparison *comparison, size_t *count);

/* The geometric mean; NAN if no pair has times. */
double ks_tally_speedup(const struct ks_tally *tally);

/* All pairs. Those of `same` come last. */
const struct ks_pair **ks_pairs_worst_first(const struct ks_comparison *comparison);

#endif
