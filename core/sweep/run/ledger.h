/* What is known of each row of a plan, whether it was run now or kept by `--resume`. */
#ifndef KS_RUN_LEDGER_H
#define KS_RUN_LEDGER_H

#include "core/sweep/plan/plan.h"

/* Finals add rounds to those of `rounds`. */
enum { KS_MOST_FINAL_ROUNDS = 1000 };

/* A ledger may hold a million rows, so it keeps only the figures that the summary and a search
 * need. */
enum ks_kept {
    KS_KEPT_MICROSECONDS,
    KS_KEPT_GB_PER_S,
    KS_KEPT_GFLOP_PER_S,
    KS_KEPT_LATENCY_NS,
    KS_KEPT_PCT_OF_COPY,
    KS_KEPT_PCT_OF_ROOF,
    KS_KEPT_SEARCH_SECONDS,
    KS_KEPT_COUNT
};

extern const enum ks_column ks_kept_columns[KS_KEPT_COUNT];

struct ks_mark {
    bool is_done;
    enum ks_outcome outcome;
    unsigned warnings;
    double figures[KS_KEPT_COUNT]; /* if it is ok; NAN where it has none */
};

/* The marks of one case, by round, up to the last round that is done. */
struct ks_marks {
    struct ks_mark *items;
    size_t count;
};

struct ks_reason {
    const char *text; /* `BACKEND: MESSAGE` */
    uint64_t count;
};

struct ks_ledger {
    struct ks_arena *arena;
    const struct ks_plan *plan;
    struct ks_marks *marks; /* by case */
    uint64_t done;
    uint64_t counts[KS_OUTCOME_COUNT];
    struct ks_warning_tally warnings;
    struct ks_reason **reasons; /* for skips, in the order in which they came */
    size_t reason_count;
    struct ks_map reasons_by_text;
};

void ks_ledger_init(struct ks_ledger *ledger, struct ks_arena *arena, const struct ks_plan *plan);

/* `round` counts from 0. */
void ks_ledger_record(struct ks_ledger *ledger, size_t case_index, uint64_t round,
                      struct ks_mark mark, const char *message);

/* All zero if that row is not done. */
struct ks_mark ks_ledger_mark(const struct ks_ledger *ledger, size_t case_index, uint64_t round);

/* Sums up a case's `rounds`, which must all be done unless one failed. The mark has the outcome of
 * the first round that was not ok, or else the medians, with the warnings of any round. */
struct ks_mark ks_ledger_overall(const struct ks_ledger *ledger, size_t case_index);

uint64_t ks_ledger_failures(const struct ks_ledger *ledger);

/* Prints the first few reasons for skips, with their counts. */
void ks_ledger_print_reasons(const struct ks_ledger *ledger, const char *verb);

#endif
