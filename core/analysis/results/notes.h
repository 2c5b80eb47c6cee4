/* What a user should know before trusting several rows as one result. */
#ifndef KS_RESULTS_NOTES_H
#define KS_RESULTS_NOTES_H

#include "core/analysis/results/series.h"

struct ks_notes {
    const char **lines;
    size_t count;
};

/* Prints a `runner: warning:` line for each note: shards that do not add up, rows that are
 * duplicates, two devices under one index, and several sources, builds or settings. The last three
 * need `set`, the finished series of these tables, which may be NULL. Returns the lines without
 * that prefix, for a file that will be read without them. */
struct ks_notes ks_results_warn(struct ks_arena *arena, struct ks_table *const *tables,
                                size_t count, const struct ks_series_set *set, FILE *stream);

/* The part of those notes that is about shards, a line each: ones that are missing or given twice,
 * and ones that differ in their count, their plan or their settings. */
void ks_shards_warn(struct ks_table *const *tables, size_t count, FILE *stream);

#endif
