/* Whether a wrong kernel could fail at all against the values that a user's reference gave. */
#ifndef KS_VERIFY_EVIDENCE_H
#define KS_VERIFY_EVIDENCE_H

#include "core/measure/verify/expectation.h"
#include "core/util/error.h"

/* Sets the `rms` of both passes, and the `weakness` of the last. Refuses expectations that a kernel
 * could meet without doing the work, and blames `who` for them. */
enum ks_status ks_weigh_evidence(const struct ks_recipe *recipe,
                                 const struct ks_expectation *passes, const char *who,
                                 struct ks_message *error);

#endif
