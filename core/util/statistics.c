#include "core/util/statistics.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    const double first = *(const double *)left;
    const double second = *(const double *)right;

    return (first > second) - (first < second);
}

void ks_sort_numbers(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

double ks_median(double *values, size_t count)
{
    ks_sort_numbers(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

size_t ks_interval_rank(size_t count)
{
    /* The number of values below the true median is binomial with p = 1/2. Its terms are kept as
     * logarithms, since 2^-count underflows. */
    double log_term = -(double)count * M_LN2;
    double tail = exp(log_term);
    size_t rank = 0;

    while (tail <= 0.025) {
        rank++;
        log_term += log((double)(count - rank + 1) / (double)rank);
        tail += exp(log_term);
    }
    return rank;
}

struct ks_spread ks_spread_of(double *values, size_t count)
{
    struct ks_spread spread = {.median = ks_median(values, count)};
    const size_t rank = ks_interval_rank(count);
    double squares = 0;

    spread.minimum = values[0];
    spread.maximum = values[count - 1];
    spread.ci_low = rank > 0 ? values[rank - 1] : NAN;
    spread.ci_high = rank > 0 ? values[count - rank] : NAN;

    for (size_t index = 0; index < count; index++) {
        spread.mean += values[index] / (double)count;
    }
    for (size_t index = 0; index < count; index++) {
        squares += (values[index] - spread.mean) * (values[index] - spread.mean);
        values[index] = fabs(values[index] - spread.median);
    }
    spread.stddev = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
    spread.mad = count > 1 ? ks_median(values, count) : NAN;
    return spread;
}
