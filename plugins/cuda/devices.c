/* Lists the GPUs and what each can do. None of this makes a context. */
#include "cuda_layer.h"

/* 0 if the driver does not say. */
int cuda_attribute(const struct cuda_api *api, CUdevice device, CUdevice_attribute attribute)
{
    int value = 0;

    return api->cuDeviceGetAttribute(&value, attribute, device) == CUDA_SUCCESS ? value : 0;
}

enum ks_status cuda_count_devices(uint32_t *count, struct ks_message *message)
{
    struct cuda_api api;
    int found = 0;

    const enum ks_status status = cuda_load(&api, message);
    if (status != KS_OK) {
        return status;
    }
    const CUresult result = api.cuDeviceGetCount(&found);
    if (result != CUDA_SUCCESS) {
        return cuda_say(&api, KS_FAILED, "cuDeviceGetCount", result, message);
    }

    *count = (uint32_t)found;
    return found > 0 ? KS_OK : ks_say(message, KS_DECLINED, "the NVIDIA driver found no GPU");
}

enum ks_status cuda_find_device(struct cuda_api *api, uint32_t index, CUdevice *device,
                                struct ks_message *message)
{
    const enum ks_status status = cuda_load(api, message);

    if (status == KS_OK && api->cuDeviceGet(device, (int)index) != CUDA_SUCCESS) {
        return ks_say(message, KS_DECLINED, "there is no CUDA device %u", index);
    }
    return status;
}

enum ks_status cuda_describe_device(uint32_t index, struct ks_device_info *info,
                                    struct ks_message *message)
{
    struct cuda_api api;
    CUdevice device = 0;
    const enum ks_status status = cuda_find_device(&api, index, &device, message);
    if (status != KS_OK) {
        return status;
    }

    int driver = 0;
    int major = 0;
    int minor = 0;
    (void)api.cuDriverGetVersion(&driver);
    (void)api.nvrtcVersion(&major, &minor);
    (void)snprintf(info->driver, sizeof info->driver, "CUDA driver %d.%d", driver / 1000,
                   driver % 1000 / 10);
    (void)snprintf(info->compiler, sizeof info->compiler, "NVRTC %d.%d", major, minor);

    size_t memory_bytes = 0;
    (void)api.cuDeviceGetName(info->name, sizeof info->name, device);
    (void)api.cuDeviceTotalMem(&memory_bytes, device);
    info->kind = KS_DEVICE_GPU;
    info->uses_host_memory = cuda_attribute(&api, device, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    info->memory_bytes = memory_bytes;
    info->largest_buffer_bytes = memory_bytes;
    info->cache_bytes = cuda_attribute(&api, device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    return KS_OK;
}

void cuda_read_traits(const struct cuda_api *api, CUdevice device, struct gpu_traits *traits)
{
    *traits = (struct gpu_traits){
        .kind = KS_DEVICE_GPU,
        .compute_units = cuda_attribute(api, device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .resident_items =
            cuda_attribute(api, device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .largest_group = cuda_attribute(api, device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .local_memory_bytes =
            cuda_attribute(api, device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
        .cache_bytes = cuda_attribute(api, device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
        .largest_group_count = {cuda_attribute(api, device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                                cuda_attribute(api, device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                                cuda_attribute(api, device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
        .has_f64 = true,
        .has_atomics64 = true,
        .has_float_atomics = true,
    };
}
