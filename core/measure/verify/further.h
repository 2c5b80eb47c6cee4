/* The verified runs after a job's first. A kernel file has one for each pattern, and its winner
 * many. */
#ifndef KS_VERIFY_FURTHER_H
#define KS_VERIFY_FURTHER_H

#include "core/measure/verify/input_sets.h"

/* As ks_judge. A wrong run's data replace those of the first run in the dump. */
enum ks_status ks_judge_and_dump(const struct ks_instance *instance, const char *folder);

/* Stages, runs and judges. Lowers `fastest` to the run's time. */
enum ks_status ks_run_verified(struct ks_instance *instance, struct ks_expectation *expectation,
                               const char *folder, double *fastest);

/* For a kernel file's first set of inputs, after both passes. `seconds` is how long a verified run
 * takes. The buffers end staged for a pass, unless the order releases them. */
enum ks_status ks_verify_further(struct ks_instance *instance, const struct ks_order *order,
                                 double seconds);

/* Staging leaves zeroed scratch as the latest run left it, unless the buffers were staged for nothing.
 * So this comes between two verified runs. */
enum ks_status ks_zero_scratch(const struct ks_instance *instance);

#endif
