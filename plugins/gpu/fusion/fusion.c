#include "plugins/gpu/families.h"

const struct gpu_entry gpu_fusion_family[] = {
    {NULL},
};
