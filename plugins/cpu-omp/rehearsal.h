/* A rehearsal settles `threads = auto` and `stores = auto` by timing the kernel itself, near a
 * *crossover*: a size at which the best choice changes. That size differs from one kernel to the
 * next by a factor of thirty, and depends on what the system does not report: the cost of a
 * barrier, and how much of a shared cache is ours. */
#ifndef KS_CPU_OMP_REHEARSAL_H
#define KS_CPU_OMP_REHEARSAL_H

#include <stdbool.h>
#include <stdint.h>

struct choice {
    int threads;
    bool streaming;
};

/* The choices that are still open for one kernel, and the means to time them. */
struct rehearsal {
    int most_threads; /* 0 if the threads are settled */
    uint64_t work_bytes;
    bool is_after_others; /* kernels of the case that run on one thread come before it */
    uint64_t cache_bytes; /* 0 if the stores are settled */
    uint64_t footprint_bytes;

    /* Returns the time of a launch under `choice`, or NaN if it could not be measured. */
    double (*seconds)(const void *context, struct choice choice);
    const void *context;
};

/* Returns the fastest choice, or `estimate` if the times cannot be measured. Far from a crossover,
 * nothing is timed. */
struct choice rehearse(const struct rehearsal *rehearsal, struct choice estimate);

#endif
