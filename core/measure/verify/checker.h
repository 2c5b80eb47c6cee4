/* A kernel file's [check], which judges the outputs that it is given. All of these functions do
 * nothing for a problem that has none. */
#ifndef KS_VERIFY_CHECKER_H
#define KS_VERIFY_CHECKER_H

#include "core/measure/verify/input_sets.h"

/* Fails if the check refuses what the reference gave, or if a kernel that wrote nothing would pass. */
enum ks_status ks_admit_checker(const struct ks_instance *instance,
                                const struct ks_expectation *passes);

/* These show the check what the latest run has left in the buffers, and what the reference gave. They
 * fail only if the check itself does. Otherwise `refusal` says why it is not content, or stays
 * empty. */
enum ks_status ks_check_result(const struct ks_instance *instance, struct ks_message *refusal);
enum ks_status ks_check_expected(const struct ks_instance *instance,
                                 const struct ks_expectation *expectation,
                                 struct ks_message *refusal);

void ks_checker_close(struct ks_input_sets *sets);

#endif
