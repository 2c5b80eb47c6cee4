/* The driver and NVRTC, loaded at run time so that a machine without them gets a plain reason. */
#ifndef KSWEEP_CUDA_LIBRARIES_H
#define KSWEEP_CUDA_LIBRARIES_H

#include <cuda.h>
#include <ksweep/backend.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdbool.h>

#include "nvml_api.h"

/* cuda.h turns some of these names into versioned ones, as members and as symbols alike. */
#define CUDA_DRIVER_FUNCTIONS(EACH)                                                                \
    EACH(cuCtxSetCurrent)                                                                          \
    EACH(cuDeviceGet)                                                                              \
    EACH(cuDeviceGetAttribute)                                                                     \
    EACH(cuDeviceGetCount)                                                                         \
    EACH(cuDeviceGetName)                                                                          \
    EACH(cuDeviceGetPCIBusId)                                                                      \
    EACH(cuDevicePrimaryCtxRelease)                                                                \
    EACH(cuDevicePrimaryCtxRetain)                                                                 \
    EACH(cuDeviceTotalMem)                                                                         \
    EACH(cuDriverGetVersion)                                                                       \
    EACH(cuEventCreate)                                                                            \
    EACH(cuEventDestroy)                                                                           \
    EACH(cuEventElapsedTime)                                                                       \
    EACH(cuEventRecord)                                                                            \
    EACH(cuEventSynchronize)                                                                       \
    EACH(cuFuncGetAttribute)                                                                       \
    EACH(cuFuncSetAttribute)                                                                       \
    EACH(cuGetErrorName)                                                                           \
    EACH(cuGetErrorString)                                                                         \
    EACH(cuInit)                                                                                   \
    EACH(cuLaunchKernel)                                                                           \
    EACH(cuMemAlloc)                                                                               \
    EACH(cuMemFree)                                                                                \
    EACH(cuMemFreeHost)                                                                            \
    EACH(cuMemHostAlloc)                                                                           \
    EACH(cuMemHostGetDevicePointer)                                                                \
    EACH(cuMemcpyDtoDAsync)                                                                        \
    EACH(cuMemcpyDtoHAsync)                                                                        \
    EACH(cuMemcpyHtoDAsync)                                                                        \
    EACH(cuModuleGetFunction)                                                                      \
    EACH(cuModuleGetGlobal)                                                                        \
    EACH(cuModuleLoadData)                                                                         \
    EACH(cuModuleUnload)                                                                           \
    EACH(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                              \
    EACH(cuStreamCreate)                                                                           \
    EACH(cuStreamDestroy)                                                                          \
    EACH(cuStreamSynchronize)                                                                      \
    EACH(cuStreamWaitValue32)

#define CUDA_NVRTC_FUNCTIONS(EACH)                                                                 \
    EACH(nvrtcAddNameExpression)                                                                   \
    EACH(nvrtcCompileProgram)                                                                      \
    EACH(nvrtcCreateProgram)                                                                       \
    EACH(nvrtcDestroyProgram)                                                                      \
    EACH(nvrtcGetCUBIN)                                                                            \
    EACH(nvrtcGetCUBINSize)                                                                        \
    EACH(nvrtcGetErrorString)                                                                      \
    EACH(nvrtcGetLoweredName)                                                                      \
    EACH(nvrtcGetNumSupportedArchs)                                                                \
    EACH(nvrtcGetPTX)                                                                              \
    EACH(nvrtcGetPTXSize)                                                                          \
    EACH(nvrtcGetProgramLog)                                                                       \
    EACH(nvrtcGetProgramLogSize)                                                                   \
    EACH(nvrtcGetSupportedArchs)                                                                   \
    EACH(nvrtcVersion)

struct cuda_api {
#define CUDA_POINTER_TO(function) __typeof__(function) *(function);
    CUDA_DRIVER_FUNCTIONS(CUDA_POINTER_TO)
    CUDA_NVRTC_FUNCTIONS(CUDA_POINTER_TO)
#undef CUDA_POINTER_TO

    char nvrtc_folder[PATH_MAX];
};

/* Loads both libraries, never to unload them, and initialises the driver; or declines in plain
 * words. */
enum ks_status cuda_load(struct cuda_api *api, struct ks_message *message);

/* Loads NVML, never to unload it. Returns false where it is not installed. */
bool cuda_load_nvml(struct cuda_nvml *nvml);

/* Returns `status`, with the driver's own words for `result` after `what`. */
enum ks_status cuda_say(const struct cuda_api *api, enum ks_status status, const char *what,
                        CUresult result, struct ks_message *message);

#endif
