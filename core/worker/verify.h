/* Exact verification: what goes onto the device before a run, and what must be there after it. */
#ifndef KS_WORKER_VERIFY_H
#define KS_WORKER_VERIFY_H

#include "core/worker/trial.h"

enum ks_pass { KS_PASS_FIRST, KS_PASS_LAST };

/* Seeds the inputs, works out the expected values, and poisons outputs, scratch and guard zones.
 * The last pass leaves `in` buffers and guard zones alone, so that damage done meanwhile shows.
 * Adds the time that the inputs took to upload to `seconds`. */
enum ks_status ks_verify_stage(struct ks_trial *trial, enum ks_pass pass, double *seconds);

/* Compares every buffer and guard zone. A mismatch fails, with the result marked `wrong`. */
enum ks_status ks_verify_compare(struct ks_trial *trial);

#endif
