/* The family that measures the machine itself: fma, chase and launch. */
#ifndef KS_CPU_OMP_PROBES_H
#define KS_CPU_OMP_PROBES_H

#include "plugins/cpu-omp/kernel.h"

struct fma_state {
    int64_t times;
    int64_t alpha;
    int64_t first;
    int64_t second;
};

typedef task_function *fma_table[DTYPE_COUNT];
extern const fma_table EVERY_ISA(fma_tasks);

#endif
