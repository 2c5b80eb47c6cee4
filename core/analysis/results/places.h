/* Where each series ran: its host, and its device where two had one host and index. */
#ifndef KS_RESULTS_PLACES_H
#define KS_RESULTS_PLACES_H

#include "core/analysis/results/series.h"

/* Sets every `place` and `shares_index`, and lets ks_series_find look them up. */
void ks_name_places(struct ks_series_set *set, struct ks_arena *scratch);

#endif
