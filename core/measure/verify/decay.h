/* `inout` data carry over from one timed run to the next, and floats may decay into a state in which
 * a run is faster or slower. */
#ifndef KS_VERIFY_DECAY_H
#define KS_VERIFY_DECAY_H

#include "core/measure/instance.h"
#include "core/measure/verify/expectation.h"

/* After the timed runs: leaves a note if this array may decay, and its floats went to infinity or
 * through the denormals. `staged` is what the runs began with. */
enum ks_status ks_find_decay(const struct ks_instance *instance,
                             const struct ks_expectation *staged, size_t index,
                             struct ks_message *note);

#endif
