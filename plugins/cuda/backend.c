/* The tables of the cuda backend. */
#include "cuda_layer.h"

#include "plugins/gpu/abi.h"

const struct gpu_layer gpu_layer = {
    CUDA_LAYER_FUNCTIONS,
};

static const struct ks_option options[] = {
    {"work_group", "auto", 1, 8192, "auto", "threads in a block; auto is 256"},
};

const struct ks_backend ksweep_backend = {
    GPU_ABI_FUNCTIONS,
    .name = "cuda",
    .description = "NVIDIA GPUs, through the driver API and NVRTC",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .count_devices = cuda_count_devices,
    .describe_device = cuda_describe_device,
};
