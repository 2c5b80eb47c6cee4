/* Preloaded, this gives the installed OpenCL driver the habits of one that the tests cannot have.
 *
 *     KS_QUIRK_ROCM=1             limits of work-groups as ROCm has them
 *     KS_QUIRK_FAULT=CALL=CODE    once the kernel `scale` is launched, CALL fails for good with CODE
 *     KS_QUIRK_LAZY=1             a launch takes 1 ms to enqueue, and 0.3 ms to run once it is waited for
 *     KS_QUIRK_TRACE=1            each launch prints its kernel's name
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/util/clock.h"

#define REAL(function)                                                                             \
    ((__typeof__(&(function)))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

enum { AMD_LIMIT_QUERY = 0x4031, ROCM_USUAL_LIMIT = 256, ROCM_LIMIT = 1024 };

static bool has_faulted;

static struct {
    unsigned queued;
    double start;
    double end;
} lazy;

static cl_int outcome(const char *call, cl_int real)
{
    const char *fault = getenv("KS_QUIRK_FAULT");
    const size_t length = strlen(call);

    if (has_faulted && fault != NULL && strncmp(fault, call, length) == 0 && fault[length] == '=') {
        return (cl_int)strtol(fault + length + 1, NULL, 10);
    }
    return real;
}

static cl_int answer(const void *value, size_t bytes, size_t room, void *destination, size_t *size)
{
    if (size != NULL) {
        *size = bytes;
    }
    if (destination != NULL && room < bytes) {
        return CL_INVALID_VALUE;
    }
    if (destination != NULL) {
        memcpy(destination, value, bytes);
    }
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    static const char extensions[] = "cl_amd_device_attribute_query";
    const size_t limit = param_name == AMD_LIMIT_QUERY ? ROCM_LIMIT : ROCM_USUAL_LIMIT;
    const bool is_rocm = getenv("KS_QUIRK_ROCM") != NULL;

    if (is_rocm && param_name == CL_DEVICE_EXTENSIONS) {
        return answer(extensions, sizeof extensions, param_value_size, param_value,
                      param_value_size_ret);
    }
    if (is_rocm && (param_name == CL_DEVICE_MAX_WORK_GROUP_SIZE || param_name == AMD_LIMIT_QUERY)) {
        return answer(&limit, sizeof limit, param_value_size, param_value, param_value_size_ret);
    }
    return REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                 param_value_size_ret);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    size_t required[3] = {0};

    if (getenv("KS_QUIRK_ROCM") == NULL || param_name != CL_KERNEL_WORK_GROUP_SIZE) {
        return REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size,
                                              param_value, param_value_size_ret);
    }
    (void)REAL(clGetKernelWorkGroupInfo)(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                         sizeof required, required, NULL);

    const size_t limit =
        required[0] > 0 ? required[0] * required[1] * required[2] : ROCM_USUAL_LIMIT;

    return answer(&limit, sizeof limit, param_value_size, param_value, param_value_size_ret);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    const cl_int refusal = outcome(__func__, CL_SUCCESS);
    char name[128] = "";

    (void)REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    has_faulted |= strcmp(name, "scale") == 0;
    if (getenv("KS_QUIRK_LAZY") != NULL) {
        lazy.queued++;
        usleep(1000);
    }
    if (getenv("KS_QUIRK_TRACE") != NULL) {
        (void)fprintf(stderr, "launch %s\n", name);
    }
    return refusal != CL_SUCCESS
               ? refusal
               : REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                              global_work_size, local_work_size,
                                              num_events_in_wait_list, event_wait_list, event);
}

cl_int clFinish(cl_command_queue command_queue)
{
    lazy.queued = 0;
    return outcome(__func__, REAL(clFinish)(command_queue));
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    lazy.start = ks_now();
    usleep(300 * lazy.queued);

    const cl_int error = REAL(clWaitForEvents)(num_events, event_list);

    lazy.end = ks_now();
    return outcome(__func__, error);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_ulong moment =
        (cl_ulong)(1e9 * (param_name == CL_PROFILING_COMMAND_END ? lazy.end : lazy.start));

    return getenv("KS_QUIRK_LAZY") != NULL
               ? answer(&moment, sizeof moment, param_value_size, param_value, param_value_size_ret)
               : REAL(clGetEventProfilingInfo)(event, param_name, param_value_size, param_value,
                                               param_value_size_ret);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    return outcome(__func__,
                   REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read, offset, size,
                                             ptr, num_events_in_wait_list, event_wait_list, event));
}
