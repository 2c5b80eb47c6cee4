/* One case from start to end: set up, verify, time, verify again. */
#ifndef KS_WORKER_JOB_H
#define KS_WORKER_JOB_H

#include "core/worker/session.h"

/* Fills in a zeroed `result`, but for an outcome that the status implies, and `samples` if the
 * job wants them. Nothing of the case is held afterwards. */
enum ks_status ks_job_run(struct ks_session *session, const struct ks_job *ordered,
                          struct ks_result *result, struct ks_timed_samples *samples);

#endif
