/* `peak_gflop_per_s`: the same backend's `fma`, with the same options, in the case's precision. */
#ifndef KS_RUN_ROOF_H
#define KS_RUN_ROOF_H

#include "core/analysis/results/series.h"
#include "core/sweep/run/yardstick.h"

/* The peak for a case that was ok and has flops. It is NAN if the backend has no such kernel, and also
 * if it could not be trusted, which the result's message then says. */
enum ks_status ks_roof_peak(struct ks_yardsticks *yardsticks, struct ks_supervisor *supervisor,
                            const struct ks_case *subject, struct ks_result *result,
                            double *gflop_per_s, struct ks_message *error);

#endif
