/* The tables of the cuda backend. */
#include "cuda_layer.h"

#include "cub/library.h"
#include "plugins/gpu/abi.h"

static const struct gpu_layer layer = {
    CUDA_LAYER_FUNCTIONS,
    .compile_source = cuda_compile_source,
    .add_source_call = cuda_add_source_call,
    .configure = cuda_choose_library,
    .take_over = cuda_offer_to_library,
};

static enum ks_status open_device(uint32_t index, struct ks_device **opened,
                                  struct ks_message *message)
{
    return gpu_abi_open(&layer, index, opened, message);
}

static uint64_t address_of(struct ks_device *device, const struct ks_buffer *buffer)
{
    (void)device;
    return buffer->address;
}

static const struct ks_option options[] = {
    {"work_group", "auto", 1, 8192, "auto", "threads in a block; auto is 256"},
    {"library", "cub none", 0, 0, "cub",
     "for the primitives: CUB where it has one, or our kernels"},
};

const struct ks_backend ksweep_backend = {
    GPU_ABI_FUNCTIONS(open_device),
    CUDA_ABI_FUNCTIONS,
    .name = "cuda",
    .description = "NVIDIA GPUs, through the driver API and NVRTC",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .prepare_source = gpu_abi_prepare_source,
    .launch_untimed = gpu_abi_launch_untimed,
    .language = KS_LANGUAGE_CUDA,
    .address_of = address_of,
};
