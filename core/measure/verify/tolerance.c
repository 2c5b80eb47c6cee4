#include "core/measure/verify/tolerance.h"

#include <math.h>

double ks_error_share(double tolerance, double rms, double expected, double got)
{
    if (!isfinite(expected) || !isfinite(got)) {
        return INFINITY;
    }
    return got == expected ? 0
                           : fabs(got - expected) / (tolerance * fabs(expected) + tolerance * rms);
}

bool ks_surely_within(enum ks_dtype scalar, double tolerance, double rms, const void *expected,
                      const void *got, uint64_t bytes, double *worst)
{
    const bool is_single = scalar == KS_F32;
    const uint64_t count = bytes / (is_single ? sizeof(float) : sizeof(double));
    double most = *worst;

    if (!is_single && scalar != KS_F64) {
        return false;
    }
    for (uint64_t index = 0; index < count; index++) {
        const double wanted =
            is_single ? ((const float *)expected)[index] : ((const double *)expected)[index];
        const double found = is_single ? ((const float *)got)[index] : ((const double *)got)[index];

        if (!(fabs(found - wanted) < most * tolerance * (fabs(wanted) + rms))) {
            most = fmax(most, ks_error_share(tolerance, rms, wanted, found));
            if (most > 1) {
                return false;
            }
        }
    }
    *worst = most;
    return true;
}
