/* The tasks of an order. */
#ifndef KS_WORKER_TASKS_H
#define KS_WORKER_TASKS_H

#include "core/measure/instance.h"

/* Does KS_DESCRIBE or KS_OPEN. Declines if the system cannot load the backend's file, and fails if
 * it is no sound backend. */
enum ks_status ks_load_backend(struct ks_session *session, const struct ks_order *order,
                               struct ks_description *description);

/* Does the tasks from KS_PREPARE on. The reply, which must start zeroed, gets the samples
 * and the job's result; the caller sets the outcome where the status implies it. */
enum ks_status ks_do_tasks(struct ks_session *session, const struct ks_order *order,
                           struct ks_reply *reply);

/* A backend must decline what it cannot know. This offers each step again with an unknown kernel,
 * dtype, parameter and value, and fails if the backend does anything but decline with a reason. */
enum ks_status ks_check_rules(const struct ks_instance *instance);

/* Releases one job, if it is held. Job 0 takes all others with it. */
void ks_release_job(struct ks_session *session, size_t index);

#endif
