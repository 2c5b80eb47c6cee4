/* Launches wait in a queue, so that consecutive launches share one parallel region, with a barrier
 * between each and the next. Starting a region costs as much as streaming 100 KiB from cache. */
#ifndef KS_CPU_OMP_QUEUE_H
#define KS_CPU_OMP_QUEUE_H

#include "plugins/cpu-omp/kernel.h"

#define QUEUE_CAPACITY 256

struct queue {
    const struct team *team;
    int count;
    const struct ks_kernel *kernels[QUEUE_CAPACITY];
};

/* A kernel without a team runs at once, unless other launches are waiting. */
void queue_launch(struct queue *queue, const struct ks_kernel *kernel);

/* Runs all the launches that are waiting. */
void queue_drain(struct queue *queue);

/* Launches `kernel` for a moment and returns the time of a launch, or NaN if the CPUs are busy or
 * one launch is too long to repeat. */
double queue_time(const struct ks_kernel *kernel);

#endif
