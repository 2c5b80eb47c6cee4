/* What must be on the device after a verified run. A mismatch fails, with the result marked `wrong`. */
#ifndef KS_VERIFY_VERIFY_H
#define KS_VERIFY_VERIFY_H

#include "core/measure/worker/trial.h"

/* Compares every buffer and guard zone, and raises the figure `max_error`. */
enum ks_status ks_verify_compare(struct ks_trial *trial);

/* Compares only what no run may write: the `in` buffers and the guard zones. */
enum ks_status ks_verify_untouched(const struct ks_trial *trial);

/* Marks the result `wrong` and fails, with the message that the trial already has. */
enum ks_status ks_mark_wrong(const struct ks_trial *trial);

#endif
