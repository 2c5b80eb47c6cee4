/* Makes every kind of check on one configuration. */
#ifndef KS_CHECK_EXAMINE_H
#define KS_CHECK_EXAMINE_H

#include "core/sweep/check/configurations.h"
#include "core/sweep/check/findings.h"

/* Each check ends at its first fault. */
struct ks_examination {
    enum ks_status status;
    struct ks_message error;
    struct ks_coverage coverage[KS_CHECK_COUNT];
    struct ks_fault faults[KS_CHECK_COUNT];
};

/* The checks share `seconds`, but unless the configuration is optional, each makes its first case
 * anyway. The examination must start zeroed. */
void ks_examine(struct ks_supervisor *supervisor, const struct ks_examinee *examinee,
                double seconds, struct ks_examination *examination);

#endif
