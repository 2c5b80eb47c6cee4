/* Lets all the host's CPUs work directly on a large array, if the backend can map it. If not, each
 * function leaves `is_done` false, and the caller goes through `write` or `read`. */
#ifndef KS_VERIFY_IN_PLACE_H
#define KS_VERIFY_IN_PLACE_H

#include "core/measure/worker/trial.h"

/* Gives the array the bytes of `source`, each XOR `mask`. */
enum ks_status ks_write_in_place(const struct ks_trial *trial, size_t array, const void *source,
                                 unsigned char mask, bool *is_done);

/* `is_done` is true only if the array's first `bytes` equal `expected`. */
enum ks_status ks_match_in_place(const struct ks_trial *trial, size_t array, const void *expected,
                                 uint64_t bytes, bool *is_done);

/* The loop of ks_write_in_place, for memory of the host. */
void ks_copy_masked(unsigned char *to, const unsigned char *from, uint64_t bytes,
                    unsigned char mask);

#endif
