/* Copies results from a thread's cache to their place in memory. */
#ifndef KS_CPU_OMP_PUT_H
#define KS_CPU_OMP_PUT_H

#include "plugins/cpu-omp/primitives/primitives.h"
#include "plugins/cpu-omp/template/simd.h"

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
