#include "plugins/cpu-omp/kernel.h"

const struct kernel_type primitives_kernels[] = {
    {0},
};
