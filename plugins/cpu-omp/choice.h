/* Gives a prepared kernel its threads and its kind of store. */
#ifndef KS_CPU_OMP_CHOICE_H
#define KS_CPU_OMP_CHOICE_H

#include "plugins/cpu-omp/kernel.h"

/* Makes the final choice of the kernel's `team` and `streaming`, and places the request's buffers.
 * It may run the kernel, but only while no buffer of the case holds data. */
void choose(struct ks_kernel *kernel, struct configuration *configuration,
            const struct ks_request *request);

#endif
