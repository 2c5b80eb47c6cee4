/* Measures the reference's own error, by running it again in other ways. */
#ifndef KS_VERIFY_RERUNS_H
#define KS_VERIFY_RERUNS_H

#include "core/measure/verify/expectation.h"

/* A result that changes by this share of its size has met a tie or a threshold. */
#define KS_JUMP 0.125

/* Fills in the expectation's doubt, from the reference cache if it is there. */
void ks_measure_doubt(const struct ks_instance *instance, struct ks_expectation *expectation);

#endif
