/* The little of NVML's binary interface that sensors.c uses. It is declared here because a toolkit may
 * lack nvml.h; tests/cuda/nvml.c holds these declarations against that header. */
#ifndef KSWEEP_CUDA_NVML_API_H
#define KSWEEP_CUDA_NVML_API_H

struct nvmlDevice_st;

enum {
    CUDA_NVML_SUCCESS = 0,
    CUDA_NVML_CLOCK_SM = 1,
    CUDA_NVML_CLOCK_MEMORY = 2,
    CUDA_NVML_TEMPERATURE_GPU = 0,
    CUDA_NVML_FIELD_POWER_INSTANT = 186
};

/* Why the clocks are lower than they could be, as bits. */
enum {
    CUDA_NVML_POWER_CAP = 0x4,
    CUDA_NVML_HARDWARE_SLOWDOWN = 0x8,
    CUDA_NVML_SOFTWARE_THERMAL = 0x20,
    CUDA_NVML_HARDWARE_THERMAL = 0x40,
    CUDA_NVML_POWER_BRAKE = 0x80
};

struct cuda_nvml_field {
    unsigned id;
    unsigned scope;
    long long timestamp;
    long long latency;
    int type;
    int status;
    _Alignas(8) unsigned value; /* the first member of a union */
};

struct cuda_nvml {
    int (*nvmlInit_v2)(void);
    int (*nvmlShutdown)(void);
    int (*nvmlDeviceGetHandleByPciBusId_v2)(const char *bus, struct nvmlDevice_st **device);
    int (*nvmlDeviceGetClockInfo)(struct nvmlDevice_st *device, int clock, unsigned *megahertz);
    int (*nvmlDeviceGetTemperature)(struct nvmlDevice_st *device, int sensor, unsigned *celsius);
    int (*nvmlDeviceGetFieldValues)(struct nvmlDevice_st *device, int count,
                                    struct cuda_nvml_field *fields);
    int (*nvmlDeviceGetCurrentClocksThrottleReasons)(struct nvmlDevice_st *device,
                                                     unsigned long long *reasons);
};

#endif
