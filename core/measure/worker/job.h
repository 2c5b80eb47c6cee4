/* One case from start to end: set up, verify, time, verify again. */
#ifndef KS_WORKER_JOB_H
#define KS_WORKER_JOB_H

#include "core/measure/worker/session.h"

/* Fills in `result`, which must start zeroed, and `samples` if the job wants them. The caller sets
 * the outcome where the status implies it. The case's buffers and kernels are released on
 * return. */
enum ks_status ks_job_run(struct ks_session *session, const struct ks_job *ordered,
                          struct ks_result *result, struct ks_timed_samples *samples);

#endif
