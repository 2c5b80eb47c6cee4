#include "plugins/gpu/tiling/tiling.h"

const struct gpu_entry gpu_tiling_family[] = {
    {"stencil3d", GPU_FLOATS, STENCIL3D_PARAMETERS, gpu_plan_stencil3d},
    {"pipeline", GPU_DTYPE(KS_I32), PIPELINE_PARAMETERS, gpu_plan_pipeline},
    {NULL},
};
