/* The chart of a comparison: a strip for each pair, with its speedup and its interval. Each text is
 * the shapes of an SVG of any size, in the colour of the text around it. */
#ifndef KS_CHARTS_SPEEDUPS_H
#define KS_CHARTS_SPEEDUPS_H

#include "core/analysis/compare/comparison.h"

/* The axis is logarithmic, from 1 / reach to reach. */
struct ks_speedup_axis {
    double threshold;
    double reach;
    double ticks[5];
};

struct ks_speedup_axis ks_speedup_axis_for(double threshold, const struct ks_pair *const *pairs,
                                           const struct ks_interval *intervals, size_t count);

const char *ks_draw_speedup_axis(struct ks_arena *arena, const struct ks_speedup_axis *axis);
const char *ks_draw_speedup(struct ks_arena *arena, const struct ks_speedup_axis *axis,
                            double speedup, struct ks_interval interval);

#endif
