/* Lists the devices of every platform, and what each can do. */
#include "opencl.h"

#include <CL/cl_ext.h>
#include <sched.h>
#include <unistd.h>

/* Older headers and NVIDIA's lack it. */
#ifndef CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD
#define CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD 0x4031
#endif

#define MOST_PLATFORMS 32
#define MOST_DEVICES   256

/* The work-items that a compute unit holds, for which OpenCL has no query. NVIDIA's multiprocessors
 * hold 1024 to 2048, and AMD's units 2048 or more. */
#define RESIDENT_ITEMS 2048

/* ROCm compiles a kernel for groups of at most this size, unless it has reqd_work_group_size. */
#define LARGEST_PLAIN_GROUP 256

struct device_list {
    cl_device_id devices[MOST_DEVICES];
    uint32_t count;
};

/* A property that is an unsigned integer, 4 or 8 bytes wide; 0 if the device does not say. */
static uint64_t device_number(cl_device_id device, cl_device_info property)
{
    union {
        cl_uint narrow;
        cl_ulong wide;
    } value = {.wide = 0};
    size_t bytes = 0;

    if (clGetDeviceInfo(device, property, 0, NULL, &bytes) != CL_SUCCESS || bytes > sizeof value ||
        clGetDeviceInfo(device, property, bytes, &value, NULL) != CL_SUCCESS) {
        return 0;
    }
    return bytes == sizeof value.narrow ? value.narrow : value.wide;
}

/* Empty if the device does not say. */
static void device_text(cl_device_id device, cl_device_info property, char *text, size_t size)
{
    if (clGetDeviceInfo(device, property, size, text, NULL) != CL_SUCCESS) {
        text[0] = '\0';
    }
}

/* Oclgrind claims every type. It is taken for a GPU, so that it checks the kernels that have
 * barriers. */
static enum ks_device_kind device_kind(cl_device_id device)
{
    const uint64_t type = device_number(device, CL_DEVICE_TYPE);

    if (type & CL_DEVICE_TYPE_GPU) {
        return KS_DEVICE_GPU;
    }
    return type & CL_DEVICE_TYPE_CPU ? KS_DEVICE_CPU : KS_DEVICE_OTHER;
}

/* GPUs go first, so that plain `opencl` means a GPU where there is one, whichever driver the loader
 * finds first. */
static void move_gpus_first(struct device_list *list)
{
    uint32_t gpus = 0;

    for (uint32_t index = 0; index < list->count; index++) {
        cl_device_id device = list->devices[index];

        if (device_kind(device) == KS_DEVICE_GPU) {
            memmove(&list->devices[gpus + 1], &list->devices[gpus], (index - gpus) * sizeof device);
            list->devices[gpus++] = device;
        }
    }
}

/* Left to the scheduler, two of PoCL's threads often wake on one CPU and take twice the time. PoCL can
 * bind its n-th thread to the n-th CPU, which is right only where there is a thread for each CPU of the
 * machine, and this process may use them all. */
static void bind_pocl_threads(void)
{
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0 &&
        CPU_COUNT(&cpus) == sysconf(_SC_NPROCESSORS_ONLN) &&
        getenv("POCL_MAX_PTHREAD_COUNT") == NULL && getenv("POCL_CPU_MAX_CU_COUNT") == NULL) {
        (void)setenv("POCL_AFFINITY", "1", 0);
    }
}

static enum ks_status list_devices(struct device_list *list, struct ks_message *message)
{
    bind_pocl_threads();

    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    const cl_int error = clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    bool has_rusticl = false;

    list->count = 0;
    if (error == CL_PLATFORM_NOT_FOUND_KHR || (error == CL_SUCCESS && platform_count == 0)) {
        return ks_say(message, KS_DECLINED,
                      "no OpenCL driver is installed (for the CPU, Debian has pocl-opencl-icd)");
    }
    if (error != CL_SUCCESS) {
        return opencl_check(error, "clGetPlatformIDs", message);
    }

    /* A platform whose hardware is absent fails here, and must not hide the others. */
    for (cl_uint index = 0; index < platform_count && index < MOST_PLATFORMS; index++) {
        const cl_uint room = MOST_DEVICES - list->count;
        cl_uint found = 0;
        char name[256] = "";

        (void)clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, sizeof name, name, NULL);
        has_rusticl |= strcmp(name, "rusticl") == 0;
        if (clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, room, list->devices + list->count,
                           &found) == CL_SUCCESS) {
            list->count += (uint32_t)gpu_smaller(found, room);
        }
    }
    if (list->count == 0) {
        return ks_say(message, KS_DECLINED, "the installed OpenCL drivers found no device%s",
                      has_rusticl ? "; Mesa's rusticl shows only those that RUSTICL_ENABLE names, "
                                    "such as radeonsi, iris or llvmpipe"
                                  : "");
    }

    move_gpus_first(list);
    return KS_OK;
}

enum ks_status opencl_count_devices(uint32_t *count, struct ks_message *message)
{
    struct device_list list;
    const enum ks_status status = list_devices(&list, message);

    *count = list.count;
    return status;
}

enum ks_status opencl_find_device(uint32_t index, cl_device_id *device, struct ks_message *message)
{
    struct device_list list;
    const enum ks_status status = list_devices(&list, message);

    if (status != KS_OK) {
        return status;
    }
    if (index >= list.count) {
        return ks_say(message, KS_DECLINED, "there is no OpenCL device %u", index);
    }
    *device = list.devices[index];
    return KS_OK;
}

enum ks_status opencl_describe_device(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message)
{
    cl_device_id device = NULL;
    const enum ks_status status = opencl_find_device(index, &device, message);
    if (status != KS_OK) {
        return status;
    }

    cl_platform_id platform = NULL;
    char platform_name[256] = "";
    char version[256];
    (void)clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    (void)clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    device_text(device, CL_DRIVER_VERSION, version, sizeof version);
    (void)snprintf(info->driver, sizeof info->driver, "%.63s %.63s", platform_name, version);

    device_text(device, CL_DEVICE_NAME, info->name, sizeof info->name);
    device_text(device, CL_DEVICE_OPENCL_C_VERSION, info->compiler, sizeof info->compiler);
    info->kind = device_kind(device);
    info->uses_host_memory = device_number(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    info->memory_bytes = device_number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->largest_buffer_bytes = device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);

    /* Only a CPU's figure is used. GPU drivers give the size of a first-level cache here, which is
     * too small to make `cache = cold` cold. */
    if (info->kind == KS_DEVICE_CPU) {
        info->cache_bytes = device_number(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    }
    return KS_OK;
}

/* AMD's drivers answer the standard query with their preferred size, and the limit is another. */
static uint32_t largest_group(cl_device_id device, const char *extensions)
{
    const bool is_amd = ks_word_index(extensions, ' ', "cl_amd_device_attribute_query") >= 0;

    return (uint32_t)gpu_larger(device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                is_amd ? device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD)
                                       : 0);
}

/* A power of two, and no wider than the dialect's packs. */
static uint32_t vector_bytes(cl_device_id device)
{
    const uint64_t floats = device_number(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);

    return floats >= 16 ? 64 : floats >= 8 ? 32 : 16;
}

void opencl_read_traits(cl_device_id device, struct gpu_traits *traits)
{
    char extensions[16384];

    device_text(device, CL_DEVICE_EXTENSIONS, extensions, sizeof extensions);
    *traits = (struct gpu_traits){
        .kind = device_kind(device),
        .compute_units = (uint32_t)device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .resident_items = RESIDENT_ITEMS,
        .vector_bytes = device_kind(device) == KS_DEVICE_CPU ? vector_bytes(device) : 0,
        .largest_group = largest_group(device, extensions),
        .largest_plain_group = LARGEST_PLAIN_GROUP,
        .local_memory_bytes = device_number(device, CL_DEVICE_LOCAL_MEM_SIZE),
        .cache_bytes = device_number(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
        .largest_group_count = {INT32_MAX, INT32_MAX, INT32_MAX},
        .has_f64 = ks_word_index(extensions, ' ', "cl_khr_fp64") >= 0,
        .has_atomics64 = ks_word_index(extensions, ' ', "cl_khr_int64_base_atomics") >= 0 &&
                         ks_word_index(extensions, ' ', "cl_khr_int64_extended_atomics") >= 0,

        /* NVIDIA's compiler takes inline PTX, which adds doubles atomically from Pascal on. */
        .has_float_atomics = ks_word_index(extensions, ' ', "cl_nv_device_attribute_query") >= 0 &&
                             device_number(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 6,
    };
}
