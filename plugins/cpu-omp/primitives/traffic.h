/* Traffic between a thread's cache and memory: asking for inputs, and writing results. */
#ifndef KS_CPU_OMP_TRAFFIC_H
#define KS_CPU_OMP_TRAFFIC_H

#include "plugins/cpu-omp/primitives/primitives.h"
#include "plugins/cpu-omp/template/simd.h"

/* How far ahead of the loads their cache lines are prefetched. Tuned for inputs in memory. */
#define PREFETCH_BYTES 2048

/* Prefetches `bytes` bytes, starting PREFETCH_BYTES beyond `source`. */
INLINE void prefetch_beyond(const void *source, uint64_t bytes)
{
#pragma GCC unroll 8
    for (uint64_t offset = 0; offset < bytes; offset += CACHE_LINE_BYTES) {
        prefetch_ahead(source, PREFETCH_BYTES + offset);
    }
}

/* `destination` and `bytes` are multiples of a cache line. */
INLINE void put_lines(void *destination, const void *source, uint64_t bytes, bool streaming)
{
#pragma GCC unroll 4
    for (uint64_t offset = 0; offset < bytes; offset += VECTOR_BYTES) {
        raw_vector *place = (raw_vector *)((unsigned char *)destination + offset);
        raw_vector value;

        memcpy(&value, (const unsigned char *)source + offset, sizeof value);
        if (streaming) {
            stream_raw(place, value);
        } else {
            *place = value;
        }
    }
}

/* An ordinary store, or a streaming one under the rules of stream_raw. */
INLINE void put_double(double *address, double value, bool streaming)
{
#ifdef __x86_64__
    if (streaming) {
        long long bits;

        memcpy(&bits, &value, sizeof bits);
        _mm_stream_si64((long long *)address, bits);
        return;
    }
#endif
    (void)streaming;
    *address = value;
}

/* Like memcpy. With `streaming`, the whole lines of the destination go past the caches. */
static inline void put_bytes(void *destination, const void *source, uint64_t bytes, bool streaming)
{
    if (!streaming) {
        memcpy(destination, source, bytes);
        return;
    }

    unsigned char *to = destination;
    const unsigned char *from = source;
    const uint64_t head = smaller(bytes, (0 - (uintptr_t)to) % CACHE_LINE_BYTES);
    const uint64_t tail = (bytes - head) % CACHE_LINE_BYTES;

    memcpy(to, from, head);
    put_lines(to + head, from + head, bytes - head - tail, true);
    memcpy(to + bytes - tail, from + bytes - tail, tail);
}

#endif
