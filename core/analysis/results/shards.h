/* Whether the shards in some result files add up to one whole plan. */
#ifndef KS_RESULTS_SHARDS_H
#define KS_RESULTS_SHARDS_H

#include "core/analysis/results/table.h"

/* Writes a line each about shards that are missing or given twice, and about ones that differ in
 * their count, their plan or their settings. */
void ks_shards_warn(struct ks_table *const *tables, size_t count, FILE *stream);

#endif
