/* A series' work, from which series.h's rates and roofs follow. */
#ifndef KS_RESULTS_RATES_H
#define KS_RESULTS_RATES_H

#include "core/analysis/results/series.h"

/* NAN unless the cell is a number above 0. No verdict rests on a rate, so nothing is refused. */
double ks_row_amount(const struct ks_row *row, enum ks_column column);

/* Reads the work of one run from one of the series' `ok` rows. */
void ks_series_read_work(struct ks_series *series, const struct ks_row *row);

#endif
