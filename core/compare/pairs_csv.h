/* A comparison as CSV, one row per pair. */
#ifndef KS_COMPARE_PAIRS_CSV_H
#define KS_COMPARE_PAIRS_CSV_H

#include "core/compare/comparison.h"

/* In the first bytes of such a file, and of no result file. */
#define KS_PAIRS_SIGNATURE "old_us"

enum ks_status ks_pairs_write(const struct ks_comparison *comparison, struct ks_csv_writer *writer,
                              struct ks_message *error);

#endif
