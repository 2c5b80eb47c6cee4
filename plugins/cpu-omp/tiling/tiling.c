#include "plugins/cpu-omp/kernel.h"

const struct kernel_type tiling_kernels[] = {
    {0},
};
