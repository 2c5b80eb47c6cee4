#include "plugins/cpu-omp/kernel.h"

const struct kernel_type grids_kernels[] = {
    {0},
};
