/* What must be on the device after a verified run. A mismatch fails, with the result marked `wrong`. */
#ifndef KS_VERIFY_COMPARE_H
#define KS_VERIFY_COMPARE_H

#include "core/measure/instance.h"
#include "core/measure/verify/expectation.h"

/* Compares every buffer and guard zone, and raises the figure `max_error`. */
enum ks_status ks_compare_buffers(const struct ks_instance *instance,
                                  const struct ks_expectation *expectation);

/* Compares only what no run may write: the `in` buffers and the guard zones. */
enum ks_status ks_compare_untouched(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation);

#endif
