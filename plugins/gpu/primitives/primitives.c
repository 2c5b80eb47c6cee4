#include "plugins/gpu/families.h"

const struct gpu_entry gpu_primitives_family[] = {
    {NULL},
};
