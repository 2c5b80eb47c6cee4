#include "plugins/cpu-omp/kernel.h"

const struct kernel_type fusion_kernels[] = {
    {0},
};
