/* Makes a fault easier to understand, by further attempts that end at the `deadline`. */
#ifndef KS_CHECK_SHRINK_H
#define KS_CHECK_SHRINK_H

#include "core/sweep/check/attempt.h"

/* The same fault at the smallest shape that it finds. */
const struct ks_attempt *ks_shrink(struct ks_attempts *attempts, const struct ks_attempt *faulty,
                                   double deadline);

/* A value for `where` that the shapes which pass have in common, and no faulty one; or else "". */
struct ks_message ks_suggest_condition(struct ks_attempts *attempts,
                                       const struct ks_attempt *faulty, double deadline);

#endif
