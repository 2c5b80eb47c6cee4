/* Rankings: the points that differ only in the ranked keys, fastest first. */
#ifndef KS_REPORT_RANKINGS_H
#define KS_REPORT_RANKINGS_H

#include "core/report/chart.h"
#include "core/report/roles.h"

/* Gives each point its rank, and puts the block's points, and so its table, in that order. */
struct ks_groups ks_rank(const struct ks_charting *charting, ks_dimensions ranked);

/* A chart for each ranking that has rivals; then, for the long ones, what each key is worth. */
void ks_chart_rankings(const struct ks_charting *charting, const struct ks_roles *roles,
                       struct ks_groups rankings);

#endif
