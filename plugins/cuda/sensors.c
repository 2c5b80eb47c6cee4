/* Reads a GPU's clocks, temperature and power through NVML, where the driver has it. */
#include "cuda_layer.h"

static const struct {
    unsigned long long bits;
    const char *cause;
} causes[] = {
    {CUDA_NVML_SOFTWARE_THERMAL | CUDA_NVML_HARDWARE_THERMAL, "its temperature"},
    {CUDA_NVML_POWER_CAP, "its power limit"},
    {CUDA_NVML_POWER_BRAKE, "the power supply's brake"},
    {CUDA_NVML_HARDWARE_SLOWDOWN, "a slowdown of the hardware"},
};

/* NVML numbers GPUs in its own way and ignores CUDA_VISIBLE_DEVICES, so the bus identifies ours. */
void cuda_open_sensors(struct gpu_context *context)
{
    struct cuda_nvml *nvml = &context->nvml;
    char bus[32];

    if (context->api.cuDeviceGetPCIBusId(bus, sizeof bus, context->device) != CUDA_SUCCESS ||
        !cuda_load_nvml(nvml) || nvml->nvmlInit_v2() != CUDA_NVML_SUCCESS) {
        return;
    }
    if (nvml->nvmlDeviceGetHandleByPciBusId_v2(bus, &context->monitored) != CUDA_NVML_SUCCESS) {
        context->monitored = NULL;
        (void)nvml->nvmlShutdown();
    }
}

void cuda_close_sensors(struct gpu_context *context)
{
    if (context->monitored != NULL) {
        (void)context->nvml.nvmlShutdown();
    }
}

void cuda_read_sensors(struct gpu_context *context, struct ks_sensors *sensors)
{
    const struct cuda_nvml *nvml = &context->nvml;
    struct nvmlDevice_st *gpu = context->monitored;
    struct cuda_nvml_field power = {.id = CUDA_NVML_FIELD_POWER_INSTANT};
    unsigned long long reasons = 0;
    unsigned value = 0;

    if (gpu == NULL) {
        return;
    }
    if (nvml->nvmlDeviceGetCurrentClocksThrottleReasons(gpu, &reasons) == CUDA_NVML_SUCCESS) {
        for (size_t index = 0; index < sizeof causes / sizeof *causes; index++) {
            if ((reasons & causes[index].bits) != 0 && sensors->throttled_by == NULL) {
                sensors->throttled_by = causes[index].cause;
            }
        }
    }
    if (nvml->nvmlDeviceGetClockInfo(gpu, CUDA_NVML_CLOCK_SM, &value) == CUDA_NVML_SUCCESS) {
        sensors->core_mhz = value;
    }
    if (nvml->nvmlDeviceGetClockInfo(gpu, CUDA_NVML_CLOCK_MEMORY, &value) == CUDA_NVML_SUCCESS) {
        sensors->memory_mhz = value;
    }
    if (nvml->nvmlDeviceGetFieldValues(gpu, 1, &power) == CUDA_NVML_SUCCESS &&
        power.status == CUDA_NVML_SUCCESS) {
        sensors->watts = power.value * 1e-3;
    }
    if (nvml->nvmlDeviceGetTemperature(gpu, CUDA_NVML_TEMPERATURE_GPU, &value) ==
        CUDA_NVML_SUCCESS) {
        sensors->celsius = value;
    }
}
