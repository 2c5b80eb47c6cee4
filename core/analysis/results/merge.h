/* The rows of several result files, each once. Start with `{.layout = {.arena = arena}}`. */
#ifndef KS_RESULTS_MERGE_H
#define KS_RESULTS_MERGE_H

#include "core/analysis/results/layout.h"

struct ks_merge {
    struct ks_layout layout;
    const struct ks_row **rows; /* in the order of the files */
    size_t row_count;
    size_t identical_count; /* rows dropped because an earlier one has the same cells */
    size_t respelled_count; /* rows dropped because they spell another's measurement differently */
};

/* Rows count as identical even if their files' styles and columns differ. A damaged number is
 * refused. */
enum ks_status ks_merge_tables(struct ks_merge *merge, struct ks_table *const *tables, size_t count,
                               struct ks_message *error);

enum ks_status ks_merge_write(struct ks_merge *merge, struct ks_csv_writer *writer,
                              struct ks_message *error);

#endif
