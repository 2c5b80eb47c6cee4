/* The shelf holds the inputs and expected values of the latest built-in problem, for the next backend
 * or variant. It is a file in memory that the supervisor makes and all its workers share. A worker
 * maps it for one case, and can only read it while a kernel runs. */
#ifndef KS_WORKER_SHELF_H
#define KS_WORKER_SHELF_H

#include "core/worker/trial.h"

/* Gives a planned trial, which needs `host_bytes` in all, its twins on the shelf. `is_shelved` then says
 * whether they are filled already. Returns how many of those bytes the shelf holds now. A trial that the
 * shelf is not for gets no twins, and the shelf's memory is freed if that is short. */
uint64_t ks_shelf_open(struct ks_trial *trial, uint64_t host_bytes);

/* The rest are for a trial that has its twins there. This one zeroes them. */
void ks_shelf_clear(struct ks_trial *trial);

/* Offers the twins, which are now filled, to later cases. */
void ks_shelf_publish(struct ks_trial *trial);

void ks_shelf_close(struct ks_trial *trial);

#endif
