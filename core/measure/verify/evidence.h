/* The criteria of what a user's reference gave, and whether a wrong kernel could fail them at
 * all. */
#ifndef KS_VERIFY_EVIDENCE_H
#define KS_VERIFY_EVIDENCE_H

#include "core/measure/verify/expectation.h"

#define KS_CANNOT_FAIL "the check cannot fail: "

/* `the reference`, or what stands in for it. */
const char *ks_reference_name(const struct ks_instance *instance);

/* Sets the criteria of both passes. Refuses outputs that are plainly no reference's. */
enum ks_status ks_weigh_passes(const struct ks_instance *instance,
                               const struct ks_expectation *passes);

/* Sets the criteria of another pattern. Returns NULL, or what the reference does that makes it
 * useless. */
const char *ks_weigh_pattern(const struct ks_instance *instance,
                             const struct ks_expectation *passes,
                             const struct ks_expectation *pattern);

/* For passes that prove nothing: fails, and says why. */
enum ks_status ks_refuse_passes(const struct ks_instance *instance,
                                const struct ks_expectation *passes);

#endif
