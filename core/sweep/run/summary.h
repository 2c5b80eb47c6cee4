/* What a run prints at its end: for each study, a table with the backends side by side. */
#ifndef KS_RUN_SUMMARY_H
#define KS_RUN_SUMMARY_H

#include "core/analysis/best/contest.h"
#include "core/sweep/run/rows.h"

/* A study with `best_of` gets its verdicts from `contests`. Last come the counts of each outcome,
 * and why cases were skipped. */
void ks_summary_print(const struct ks_rows *rows, struct ks_contests contests);

/* A point's extent as it was asked for, for people. */
const char *ks_extent_label(struct ks_arena *arena, const struct ks_point *point);

/* Prints only the summary's last lines: the reasons for skips, and the count of rows. */
void ks_summary_print_totals(const struct ks_rows *rows);

/* In place of a run, `--dry-run` prints the cases, their number and the most memory that one needs. */
void ks_dry_run(struct ks_arena *arena, const struct ks_plan *plan, bool lists_cases);

#endif
