/* How the cases of a run or a check have ended. Start with `{.arena = arena}`. */
#ifndef KS_RUN_TALLY_H
#define KS_RUN_TALLY_H

#include "core/csv/columns.h"
#include "core/csv/warnings.h"
#include "core/util/map.h"

struct ks_tally {
    struct ks_arena *arena;
    uint64_t total;
    size_t counts[KS_OUTCOME_COUNT];
    struct ks_warning_tally warnings;
    struct ks_reason **reasons; /* for skips, in the order in which they came */
    size_t reason_count;
    struct ks_map reasons_by_text;
};

/* Counts an outcome. The backend's title and the message give the reason for a skip. */
void ks_tally_count(struct ks_tally *tally, enum ks_outcome outcome, const char *backend,
                    const char *message);

uint64_t ks_tally_failures(const struct ks_tally *tally);

/* Prints the first few reasons for skips, with their counts. */
void ks_tally_print_reasons(const struct ks_tally *tally, const char *verb);

#endif
