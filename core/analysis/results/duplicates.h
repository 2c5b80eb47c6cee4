/* Finds the rows that repeat another row's measurement, as those of a copied file do. A spreadsheet
 * may have respelled the copy's dates and rounded its figures. */
#ifndef KS_RESULTS_DUPLICATES_H
#define KS_RESULTS_DUPLICATES_H

#include "core/analysis/results/table.h"

/* Replaces each such row with NULL, and returns how many there were. The row that stays is the one
 * with the most digits, or else one with a readable `started`, or else the first. */
size_t ks_drop_duplicates(const struct ks_row **rows, size_t count);

#endif
