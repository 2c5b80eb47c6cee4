/* How near a float must be to its expected value. */
#ifndef KS_VERIFY_TOLERANCE_H
#define KS_VERIFY_TOLERANCE_H

#include "workloads/workload.h"

/* The error as a share of what `tolerance` allows; infinite unless both values are finite. */
double ks_error_share(double tolerance, double rms, double expected, double got);

/* A fast check of `bytes` of f32 or f64. Returns false for other scalars, and if any value is not
 * finite. Raises `worst` to the largest share, up to 1. */
bool ks_surely_within(enum ks_dtype scalar, double tolerance, double rms, const void *expected,
                      const void *got, uint64_t bytes, double *worst);

#endif
