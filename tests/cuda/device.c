/* The stand-in's devices, contexts and errors. */
#include "stand_in.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_DEVICES 8

/* The driver API keeps its state in the process, and so does its stand-in. */
static struct {
    int device_count;
    struct CUctx_st primary[MOST_DEVICES];
    CUcontext current;
} driver;

long long stand_in_setting(const char *variable, long long fallback)
{
    const char *value = getenv(variable);

    return value != NULL ? strtoll(value, NULL, 10) : fallback;
}

CUresult stand_in_injected(const char *where)
{
    const char *failure = getenv("KS_STAND_IN_FAIL");
    const size_t length = strlen(where);

    if (failure == NULL || strncmp(failure, where, length) != 0 || failure[length] != '=') {
        return CUDA_SUCCESS;
    }
    return (CUresult)strtol(failure + length + 1, NULL, 10);
}

CUcontext stand_in_context(void)
{
    return driver.current;
}

CUresult stand_in_enter(const char *function)
{
    if (driver.device_count == 0) {
        return CUDA_ERROR_NOT_INITIALIZED;
    }
    if (driver.current == NULL) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    if (driver.current->references == 0) {
        return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    }
    if (stand_in_injected(function) == CUDA_ERROR_ILLEGAL_ADDRESS) {
        driver.current->fault = CUDA_ERROR_ILLEGAL_ADDRESS; /* sticky, whichever call reports it */
    }
    return driver.current->fault != CUDA_SUCCESS ? driver.current->fault
                                                 : stand_in_injected(function);
}

/* ---- Devices ------------------------------------------------------------------------------- */

CUresult cuInit(unsigned int Flags)
{
    const char *rest = getenv("KS_STAND_IN_DEVICES");
    const CUresult refusal = Flags != 0 ? CUDA_ERROR_INVALID_VALUE : stand_in_injected("cuInit");

    if (refusal != CUDA_SUCCESS || driver.device_count > 0) {
        return refusal;
    }

    for (rest = rest != NULL ? rest : "90"; driver.device_count < MOST_DEVICES;) {
        char *end = NULL;
        const int architecture = (int)strtol(rest, &end, 10);

        if (end == rest) {
            break;
        }
        driver.primary[driver.device_count] =
            (struct CUctx_st){.device = driver.device_count, .architecture = architecture};
        driver.device_count++;
        rest = end;
    }
    return driver.device_count > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = (int)stand_in_setting("KS_STAND_IN_DRIVER", CUDA_VERSION);
    return CUDA_SUCCESS;
}

/* The real NVRTC asks any driver that it finds for the private interface to its cache. */
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId)
{
    (void)pExportTableId;
    *ppExportTable = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult check_device(CUdevice device)
{
    if (driver.device_count == 0) {
        return CUDA_ERROR_NOT_INITIALIZED;
    }
    return device >= 0 && device < driver.device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = driver.device_count;
    return check_device(0);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return check_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    const CUresult result = check_device(dev);

    if (result == CUDA_SUCCESS) {
        (void)snprintf(name, len, "emulated sm_%d (not a GPU)", driver.primary[dev].architecture);
    }
    return result;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
    (void)snprintf(pciBusId, len, "0000:%02x:00.0", MOST_DEVICES - 1 - dev);
    return check_device(dev);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    *bytes = STAND_IN_MEMORY_BYTES;
    return check_device(dev);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    const CUresult result = check_device(dev);
    if (result != CUDA_SUCCESS) {
        return result;
    }

    /* The limits of a real GPU, but so few multiprocessors that small cases fill them. */
    const int attributes[][2] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, driver.primary[dev].architecture / 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, driver.primary[dev].architecture % 10},
        {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1 << 18},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, STAND_IN_MOST_THREADS},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, STAND_IN_MOST_THREADS},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, UINT16_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, UINT16_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, STAND_IN_SHARED_BYTES},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, STAND_IN_OPT_IN_BYTES},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, STAND_IN_MOST_THREADS},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 1024},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
    };
    for (size_t index = 0; index < sizeof attributes / sizeof *attributes; index++) {
        if (attributes[index][0] == (int)attrib) {
            *pi = attributes[index][1];
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

/* ---- Contexts ------------------------------------------------------------------------------ */

/* The lock lasts as long as the process. */
static CUresult claim_if_exclusive(void)
{
    const char *path = getenv("KS_STAND_IN_EXCLUSIVE");

    return path == NULL || lockf(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600), F_TLOCK, 0) == 0
               ? CUDA_SUCCESS
               : CUDA_ERROR_DEVICE_UNAVAILABLE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    CUresult result = check_device(dev);

    if (result == CUDA_SUCCESS) {
        result = stand_in_injected("cuDevicePrimaryCtxRetain");
    }
    if (result == CUDA_SUCCESS) {
        result = claim_if_exclusive();
    }
    if (result == CUDA_SUCCESS) {
        *pctx = &driver.primary[dev];
        driver.primary[dev].references++;
    }
    return result;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    const CUresult result = check_device(dev);
    if (result != CUDA_SUCCESS) {
        return result;
    }

    CUcontext context = &driver.primary[dev];
    if (context->references == 0) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    if (--context->references == 0 && context->resources != 0 && context->fault == CUDA_SUCCESS) {
        (void)fprintf(stderr, "stand-in: %d resources were never freed\n", context->resources);
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    driver.current = ctx;
    return check_device(0);
}

/* ---- Errors -------------------------------------------------------------------------------- */

#define NAMED(code) #code, code

static const struct error {
    const char *name;
    CUresult code;
    const char *meaning;
} errors[] = {
    {NAMED(CUDA_ERROR_DEVICE_UNAVAILABLE), "the device is busy"},
    {NAMED(CUDA_ERROR_ILLEGAL_ADDRESS), "an illegal memory access"},
    {NAMED(CUDA_ERROR_ILLEGAL_INSTRUCTION), "a warp operation that some lanes missed"},
    {NAMED(CUDA_ERROR_INVALID_CONTEXT), "no current context"},
    {NAMED(CUDA_ERROR_INVALID_HANDLE), "an invalid handle"},
    {NAMED(CUDA_ERROR_INVALID_IMAGE), "an invalid image"},
    {NAMED(CUDA_ERROR_INVALID_VALUE), "an invalid argument"},
    {NAMED(CUDA_ERROR_LAUNCH_FAILED), "a misaligned access, a bad index or a signed overflow"},
    {NAMED(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES), "too many resources for a launch"},
    {NAMED(CUDA_ERROR_NOT_FOUND), "no such symbol"},
    {NAMED(CUDA_ERROR_NO_BINARY_FOR_GPU), "no code for this device"},
    {NAMED(CUDA_ERROR_OUT_OF_MEMORY), "out of memory"},
    {NAMED(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH), "the kernel module is of another version"},
};

static struct error find_error(CUresult code)
{
    for (size_t index = 0; index < sizeof errors / sizeof *errors; index++) {
        if (errors[index].code == code) {
            return errors[index];
        }
    }
    return (struct error){0};
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = find_error(error).name;
    return *pStr != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = find_error(error).meaning;
    return *pStr != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
