#include "plugins/gpu/families.h"

const struct gpu_entry gpu_grids_family[] = {
    {NULL},
};
