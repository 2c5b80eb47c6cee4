/* A kernel file's job under one of the tools of `runner check`. What the tool says goes to the
 * worker's stderr. */
#ifndef KS_WORKER_WATCHED_H
#define KS_WORKER_WATCHED_H

#include "core/measure/instance.h"

/* Fits a planned instance to the job's tool. Under one on the host it is then verified as usual.
 * Under a device's tool its recipe becomes bare. */
enum ks_status ks_submit_to_tool(struct ks_instance *instance);

/* Runs a bare instance on random inputs, and on further patterns until `seconds` have passed. No
 * reference runs, since it would be as slow as the kernel and might draw the tool's blame. */
enum ks_status ks_run_bare(const struct ks_instance *instance, double seconds);

#endif
