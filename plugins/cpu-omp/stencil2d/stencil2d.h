/* The stencil2d family. A scatter settles conflicts by ownership: each thread owns a part of y,
 * walks every source that can reach it, and drops the updates that land outside. */
#ifndef KS_CPU_OMP_STENCIL2D_H
#define KS_CPU_OMP_STENCIL2D_H

#include "plugins/cpu-omp/kernel.h"

/* Indexed by block_local. */
struct stencil_variants {
    task_function *gather[2];
    task_function *scatter[2];
};

struct stencil_tasks {
    struct stencil_variants dense;
    struct stencil_variants sparse;
};

typedef const struct stencil_tasks *stencil_table[DTYPE_COUNT];
extern const stencil_table EVERY_ISA(stencil_tasks);

#endif
