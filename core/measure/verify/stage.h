/* What goes onto the device before a verified run, in the order of these functions. */
#ifndef KS_VERIFY_STAGE_H
#define KS_VERIFY_STAGE_H

#include "core/measure/instance.h"
#include "core/measure/verify/expectation.h"

enum ks_status ks_stage_guards(const struct ks_instance *instance);

/* `earlier` is what the buffers were staged for until now, or NULL. The `in` arrays that it shares
 * with `expectation` are left alone, so that damage done meanwhile shows. */
enum ks_status ks_stage_inputs(const struct ks_instance *instance,
                               const struct ks_expectation *expectation,
                               const struct ks_expectation *earlier);

/* After an earlier staging, scratch that carries over stays as the runs left it. */
enum ks_status ks_stage_poison(const struct ks_instance *instance,
                               const struct ks_expectation *expectation,
                               const struct ks_expectation *earlier);

unsigned char ks_guard_byte(size_t array, size_t offset);

#endif
