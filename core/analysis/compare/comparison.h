/* Pairs of series and their verdicts. Start with `{.arena = arena, .threshold = ...}`, fill it
 * with one of the matchers, then judge it. */
#ifndef KS_COMPARE_COMPARISON_H
#define KS_COMPARE_COMPARISON_H

#include "core/analysis/compare/significance.h"
#include "core/analysis/results/notes.h"

/* Worst first. */
enum ks_verdict {
    KS_VERDICT_BROKEN,
    KS_VERDICT_MISSING,
    KS_VERDICT_SLOWER,
    KS_VERDICT_UNSURE,
    KS_VERDICT_FASTER,
    KS_VERDICT_NEW,
    KS_VERDICT_SAME,
    KS_VERDICT_COUNT
};

extern const char *const ks_verdict_names[KS_VERDICT_COUNT];

struct ks_pair {
    const struct ks_series *before; /* either may be NULL */
    const struct ks_series *after;
    const char *before_label; /* what tells the sides apart: a file, a value of the key, a host */
    const char *after_label;

    enum ks_verdict verdict;
    double speedup;      /* above 1 if `after` is faster; NAN unless both sides have times */
    struct ks_test test; /* its p_value is NAN if there are too few rounds */
};

/* Sums over some pairs. */
struct ks_totals {
    const struct ks_pair *last; /* of those pairs */
    size_t counts[KS_VERDICT_COUNT];
    size_t untimed; /* pairs of `same` that are ok on neither side */
    size_t timed;
    double log_speedup;
};

struct ks_comparison {
    struct ks_arena *arena;
    double threshold;      /* as a fraction */
    const char *key;       /* of --by; NULL between two files */
    bool is_by_round;      /* the sides ran interleaved, so a round's drift cancels */
    bool is_gate;          /* a regression is a failure */
    struct ks_notes notes; /* about the files, as whole sentences */

    struct ks_pair *pairs;
    size_t pair_count;
    size_t unpaired_count; /* series that --by found no partner for */
    struct ks_totals all;
};

/* Each matcher refuses input in which nothing can be paired. `baseline` may be NULL. */
enum ks_status ks_match_files(struct ks_comparison *comparison, const struct ks_series_set *before,
                              const char *before_path, const struct ks_series_set *after,
                              const char *after_path, struct ks_message *error);
enum ks_status ks_match_by(struct ks_comparison *comparison, const struct ks_series_set *set,
                           const char *key, const char *baseline, struct ks_message *error);

/* The part of ks_match_by for a comparison whose key is `host` or `device`. */
enum ks_status ks_match_machines(struct ks_comparison *comparison, const struct ks_series_set *set,
                                 const char *baseline, struct ks_message *error);

void ks_comparison_add(struct ks_comparison *comparison, const struct ks_series *before,
                       const char *before_label, const struct ks_series *after,
                       const char *after_label);

/* Gives each pair its verdict. Refuses a comparison that would pass without comparing a time. */
enum ks_status ks_comparison_judge(struct ks_comparison *comparison, struct ks_message *error);

/* The pairs that are broken, missing or slower. */
size_t ks_regression_count(const struct ks_comparison *comparison);

/* The conclusion of a whole comparison. A comparison that is no gate is just KS_COMPARED. */
enum ks_conclusion { KS_COMPARED, KS_NO_REGRESSION, KS_INCONCLUSIVE, KS_REGRESSION };

enum ks_conclusion ks_conclusion_of(const struct ks_comparison *comparison);

/* Where the true speedup lies, from the test that gave the verdict. Both ends are NAN if there are
 * too few rounds, and they are 0 and INFINITY if the noise leaves the interval open. */
struct ks_interval {
    double low;
    double high;
};

struct ks_interval ks_pair_interval(const struct ks_pair *pair);

void ks_totals_add(struct ks_totals *totals, const struct ks_pair *pair);

/* The totals of each value of --by against its baseline, worst first. */
struct ks_totals **ks_totals_by_side(const struct ks_comparison *comparison, size_t *count);

/* The geometric mean; NAN if no pair has times. */
double ks_totals_speedup(const struct ks_totals *totals);

/* All pairs. Those of `same` come last. */
const struct ks_pair **ks_pairs_worst_first(const struct ks_comparison *comparison);

/* The side that names a pair: `after` if the pair has it, and otherwise `before`. */
static inline const struct ks_series *ks_pair_subject(const struct ks_pair *pair)
{
    return pair->after != NULL ? pair->after : pair->before;
}

static inline bool ks_comparison_is_by(const struct ks_comparison *comparison,
                                       enum ks_column column)
{
    return comparison->key != NULL && ks_column_named(comparison->key) == column;
}

/* The backend of a series' case, without its device index. */
const char *ks_backend_of(struct ks_arena *arena, const struct ks_series *series);

#endif
