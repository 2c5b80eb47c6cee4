/* A stand-in for NVML, built against NVIDIA's own header. It knows the stand-in's GPUs by their buses:
 * the one at bus N is at 40 + N degrees. The environment steers it:
 *
 *     KS_STAND_IN_CLOCKS="300 900" the SM clock at each reading; it stays at the last
 *     KS_STAND_IN_REASONS=4        why the clocks are held down, as NVML's bits
 *     KS_STAND_IN_NO_POWER=1       the GPU cannot tell its power
 */
#include <nvml.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/cuda/nvml_api.h"

#define SAME(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #theirs)

SAME(CUDA_NVML_SUCCESS, NVML_SUCCESS);
SAME(CUDA_NVML_POWER_CAP, nvmlClocksEventReasonSwPowerCap);
SAME(CUDA_NVML_HARDWARE_SLOWDOWN, nvmlClocksThrottleReasonHwSlowdown);
SAME(CUDA_NVML_SOFTWARE_THERMAL, nvmlClocksEventReasonSwThermalSlowdown);
SAME(CUDA_NVML_HARDWARE_THERMAL, nvmlClocksThrottleReasonHwThermalSlowdown);
SAME(CUDA_NVML_POWER_BRAKE, nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
SAME(sizeof(struct cuda_nvml_field), sizeof(nvmlFieldValue_t));

struct nvmlDevice_st {
    unsigned celsius;
};

static struct nvmlDevice_st gpus[8];
static int references;

nvmlReturn_t nvmlInit_v2(void)
{
    references++;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown(void)
{
    return references-- > 0 ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *pciBusId, nvmlDevice_t *device)
{
    const unsigned long bus = strtoul(pciBusId + strcspn(pciBusId, ":") + 1, NULL, 16);

    if (references == 0) {
        return NVML_ERROR_UNINITIALIZED;
    }
    if (bus >= sizeof gpus / sizeof *gpus) {
        return NVML_ERROR_NOT_FOUND;
    }
    gpus[bus].celsius = 40 + (unsigned)bus;
    *device = &gpus[bus];
    return NVML_SUCCESS;
}

static unsigned next_sm_clock(void)
{
    static const char *rest;
    static unsigned megahertz = 1500;
    char *end = NULL;

    rest = rest != NULL ? rest : getenv("KS_STAND_IN_CLOCKS");
    if (rest != NULL && *rest != '\0') {
        megahertz = (unsigned)strtoul(rest, &end, 10);
        rest = end;
    }
    return megahertz;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned int *clock)
{
    (void)device;
    if (type != NVML_CLOCK_SM && type != NVML_CLOCK_MEM) {
        return NVML_ERROR_NOT_SUPPORTED;
    }
    *clock = type == NVML_CLOCK_SM ? next_sm_clock() : 2600;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensorType,
                                      unsigned int *temp)
{
    *temp = device->celsius;
    return sensorType == NVML_TEMPERATURE_GPU ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int valuesCount,
                                      nvmlFieldValue_t *values)
{
    (void)device;
    for (nvmlFieldValue_t *field = values; field < values + valuesCount; field++) {
        const int is_known =
            field->fieldId == NVML_FI_DEV_POWER_INSTANT && getenv("KS_STAND_IN_NO_POWER") == NULL;

        field->nvmlReturn = is_known ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
        field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
        field->value.uiVal = 250500;
    }
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *clocksThrottleReasons)
{
    const char *reasons = getenv("KS_STAND_IN_REASONS");

    (void)device;
    *clocksThrottleReasons = reasons != NULL ? strtoull(reasons, NULL, 0) : 0;
    return NVML_SUCCESS;
}
