/* The jobs that a worker holds, and the tasks that it does for them. */
#ifndef KS_WORKER_TASKS_H
#define KS_WORKER_TASKS_H

#include "core/measure/session.h"

/* Start with zeros. */
struct ks_held_jobs {
    struct ks_held_job *items[KS_MAX_HELD_JOBS];
};

/* Does the order's tasks from KS_PREPARE on. The reply, which must start zeroed, gets the samples
 * and the job's result; the caller sets the outcome where the status implies it. */
enum ks_status ks_do_tasks(struct ks_session *session, struct ks_held_jobs *jobs,
                           const struct ks_order *order, struct ks_reply *reply);

/* Releases one job, if it is held. Job 0 takes all others with it. */
void ks_release_job(struct ks_held_jobs *jobs, size_t index);

#endif
