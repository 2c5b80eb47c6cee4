/* A kernel file's `inout` data carry over from one timed run to the next, and floats may decay into
 * a state in which a run is faster or slower. */
#ifndef KS_VERIFY_DECAY_H
#define KS_VERIFY_DECAY_H

#include "core/measure/worker/trial.h"

/* After the timed runs: warns of floats that went to infinity, or through the denormals. */
enum ks_status ks_warn_of_decay(struct ks_trial *trial);

#endif
