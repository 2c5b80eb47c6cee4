/* The shelf holds the inputs and expected values of the latest built-in problem, for the next backend
 * or variant. It is a file in memory that the supervisor makes and all its workers share. A worker
 * maps it for one case, and can only read it while a kernel runs. */
#ifndef KS_VERIFY_SHELF_H
#define KS_VERIFY_SHELF_H

#include "core/measure/worker/trial.h"

/* Places a planned trial's twins (the host's copies of its arrays) on the shelf. `host_bytes` is
 * all the host memory that the trial needs; the result is how much of that the shelf holds already.
 * `is_shelved` then says whether the twins are filled. A trial that cannot use the shelf gets no
 * twins, and the shelf's memory is freed if memory is short. */
uint64_t ks_shelf_open(struct ks_trial *trial, uint64_t host_bytes);

/* The functions below need a trial whose twins are on the shelf. ks_shelf_clear zeroes the
 * twins. */
void ks_shelf_clear(struct ks_trial *trial);

/* Offers the twins, which are now filled, to later cases. */
void ks_shelf_publish(struct ks_trial *trial);

void ks_shelf_close(struct ks_trial *trial);

#endif
