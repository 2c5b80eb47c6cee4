/* The fusion family: the dense loops of the task workloads, plain and fused. */
#ifndef KS_CPU_OMP_FUSION_H
#define KS_CPU_OMP_FUSION_H

#include "plugins/cpu-omp/kernel.h"

enum loop {
    LOOP_ADD,
    LOOP_ADD_CHAIN,
    LOOP_INCREMENT,
    LOOP_ADD_INTO,
    LOOP_SUM_INTO,
    LOOP_AUTODIFF,
    LOOP_COUNT
};

struct loop_state {
    int64_t first; /* also holds the parameter `value` of add */
    int64_t second;
    int64_t times;
};

struct loop_tasks {
    task_function *task[LOOP_COUNT];
};

typedef const struct loop_tasks *loop_table[DTYPE_COUNT];
extern const loop_table EVERY_ISA(loop_tasks);

#endif
