/* Descriptive statistics of a few numbers. */
#ifndef KS_UTIL_STATISTICS_H
#define KS_UTIL_STATISTICS_H

#include <stddef.h>

/* A figure is NAN if there are too few values: `stddev` and `mad` need 2, and the interval needs
 * 6. */
struct ks_spread {
    double median;
    double minimum;
    double maximum;
    double mean;
    double stddev;
    double mad;    /* the median absolute deviation, unscaled */
    double ci_low; /* the median's 95% interval, from order statistics */
    double ci_high;
};

/* These functions need at least one value. They reorder `values`; ks_spread_of overwrites them. */
void ks_sort_numbers(double *values, size_t count);
double ks_median(double *values, size_t count);
struct ks_spread ks_spread_of(double *values, size_t count);

/* The median's 95% interval runs from the k-th smallest to the k-th largest of `count` values.
 * Returns k, from 1, or 0 if there are too few. */
size_t ks_interval_rank(size_t count);

#endif
