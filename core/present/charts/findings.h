/* What a chart found, in words. A lead counts only where the two spreads lie apart. */
#ifndef KS_CHARTS_FINDINGS_H
#define KS_CHARTS_FINDINGS_H

#include "core/present/charts/chart.h"

/* Writes the finding of a chart and of its sequels. It does so for charts against size or threads,
 * and for those of named bars. */
void ks_find(struct ks_arena *arena, struct ks_chart *chart);

/* Whether the two differ by more than their noise. */
bool ks_lie_apart(struct ks_value first, struct ks_value second);

#endif
