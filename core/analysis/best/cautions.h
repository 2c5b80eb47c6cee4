/* What the other rows of a file say against a winner. */
#ifndef KS_BEST_CAUTIONS_H
#define KS_BEST_CAUTIONS_H

#include "core/analysis/best/contest.h"

/* The contests must be decided. */
void ks_add_cautions(const struct ks_series_set *set, struct ks_contests contests);

/* A line for each caution of a contest, between `lead` and a line end. */
void ks_print_cautions(const struct ks_contest *contest, const char *lead, FILE *stream);

#endif
