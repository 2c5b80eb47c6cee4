/* A transfer: its array in the host's memory, and the copy between that and the device. */
#ifndef KS_WORKER_TRANSFER_H
#define KS_WORKER_TRANSFER_H

#include "core/measure/worker/trial.h"

/* Sets `trial->hosted`, and for pinned memory the buffer that holds it. */
enum ks_status ks_transfer_allocate(struct ks_trial *trial, size_t array, uint64_t bytes);

/* Copies the first array to the second, and waits. */
enum ks_status ks_transfer_run(const struct ks_trial *trial);

#endif
