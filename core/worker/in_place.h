/* Work on a large array where it lies, by all the host's CPUs, if its backend can map it. Each function
 * leaves `is_done` false if it cannot; the caller then goes through `write` or `read`. */
#ifndef KS_WORKER_IN_PLACE_H
#define KS_WORKER_IN_PLACE_H

#include "core/worker/trial.h"

/* Gives the array the bytes of `source`, each XOR `mask`. */
enum ks_status ks_write_in_place(const struct ks_trial *trial, size_t array, const void *source,
                                 unsigned char mask, bool *is_done);

/* `is_done` is true only if the array's first `bytes` equal `expected`. */
enum ks_status ks_match_in_place(const struct ks_trial *trial, size_t array, const void *expected,
                                 uint64_t bytes, bool *is_done);

/* The first one's loop, for memory of the host. */
void ks_copy_masked(unsigned char *to, const unsigned char *from, uint64_t bytes,
                    unsigned char mask);

#endif
