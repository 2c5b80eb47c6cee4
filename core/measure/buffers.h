/* An instance's buffers, and the ways to move data in and out of them. Offsets count from an array's
 * first element, so those of the guard zone before it are negative. */
#ifndef KS_MEASURE_BUFFERS_H
#define KS_MEASURE_BUFFERS_H

#include "core/measure/instance.h"

/* Allocates a buffer for each array, or takes the lender's. Close them whatever the status. */
enum ks_status ks_buffers_open(struct ks_instance *instance);
void ks_buffers_close(struct ks_instance *instance);

enum ks_status ks_buffer_write(const struct ks_instance *instance, size_t array, int64_t offset,
                               uint64_t bytes, const void *source);
enum ks_status ks_buffer_read(const struct ks_instance *instance, size_t array, int64_t offset,
                              uint64_t bytes, void *destination);

/* The length of the chunk at `offset` in an array of `bytes` bytes. */
uint64_t ks_chunk_length(uint64_t offset, uint64_t bytes);

/* The next two let all the host's CPUs work on a large array, if the backend can map it.
 * ks_buffer_fill gives each 8 bytes of the array those of `source`, XOR `mask`. A NULL source
 * stands for zeros. */
enum ks_status ks_buffer_fill(const struct ks_instance *instance, size_t array, const void *source,
                              uint64_t mask);

/* Sets `is_equal` if it can tell in place that the array's first `bytes` equal `expected`. */
enum ks_status ks_buffer_match(const struct ks_instance *instance, size_t array,
                               const void *expected, uint64_t bytes, bool *is_equal);

#endif
