#include "plugins/gpu/families.h"

const struct gpu_entry gpu_tiling_family[] = {
    {NULL},
};
