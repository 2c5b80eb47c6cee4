/* How much each key matters to the time. docs/report.md gives the method. */
#ifndef KS_CHARTS_IMPORTANCE_H
#define KS_CHARTS_IMPORTANCE_H

#include "core/present/charts/arrangement.h"

struct ks_importance {
    size_t key;
    size_t value_count;
    double share; /* of the variance of the logarithm of the time */
};

/* Fills in one entry for each key, the largest share first, and returns their count. It returns 0
 * if all the times are equal. */
size_t ks_weigh_keys(struct ks_data data, ks_dimensions keys, struct ks_importance *weights);

#endif
