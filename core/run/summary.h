/* The table that follows a run: for each sweep, the backends side by side. */
#ifndef KS_RUN_SUMMARY_H
#define KS_RUN_SUMMARY_H

#include "core/run/ledger.h"

/* Cases `first` to before `end` are those of one sweep. */
void ks_summary_print_sweep(const struct ks_ledger *ledger, size_t first, size_t end);

/* `[experiment] workload`. */
void ks_summary_print_title(const struct ks_sweep *sweep);

/* The counts of each outcome, and why cases were skipped. */
void ks_summary_print_totals(const struct ks_ledger *ledger);

/* A point's extent as it was asked for, for people. */
const char *ks_extent_label(struct ks_arena *arena, const struct ks_point *point);

#endif
