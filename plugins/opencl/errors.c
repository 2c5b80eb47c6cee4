/* What OpenCL's error codes mean for a row. */
#include "opencl.h"

#define NAMED(code) #code, code

static const struct {
    const char *name;
    cl_int code;
    enum ks_status status;
    const char *meaning;
} errors[] = {
    {NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE), KS_DECLINED, "out of device memory"},
    {NAMED(CL_OUT_OF_HOST_MEMORY), KS_DECLINED, "out of host memory"},
    {NAMED(CL_INVALID_BUFFER_SIZE), KS_DECLINED, "a buffer is past the device's limit"},
    {NAMED(CL_INVALID_WORK_GROUP_SIZE), KS_DECLINED,
     "a work-group is past the device's limit" GPU_TRY_SMALLER_GROUP},
    {NAMED(CL_INVALID_WORK_ITEM_SIZE), KS_DECLINED,
     "a work-group is past the device's limit" GPU_TRY_SMALLER_GROUP},
    {NAMED(CL_INVALID_GLOBAL_WORK_SIZE), KS_DECLINED, "the grid is past the device's limit"},
    {NAMED(CL_DEVICE_NOT_AVAILABLE), KS_DECLINED, "the device is not available"},
    {NAMED(CL_COMPILER_NOT_AVAILABLE), KS_DECLINED, "the device has no compiler"},

    /* Drivers report a kernel's fault as one of these, and the context is useless afterwards. */
    {NAMED(CL_OUT_OF_RESOURCES), KS_DEVICE_LOST, "the device faulted or ran out of resources"},
    {NAMED(CL_INVALID_COMMAND_QUEUE), KS_DEVICE_LOST, "the device faulted"},
    {NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST), KS_DEVICE_LOST, "a kernel was aborted"},
    {"NVIDIA's error -9999", -9999, KS_DEVICE_LOST, "the device faulted"},

    {NAMED(CL_INVALID_KERNEL_NAME), KS_FAILED, "the program has no such kernel"},
    {NAMED(CL_INVALID_KERNEL_ARGS), KS_FAILED, "a kernel was given too few arguments"},
    {NAMED(CL_INVALID_ARG_INDEX), KS_FAILED, "a kernel was given too many arguments"},
    {NAMED(CL_INVALID_ARG_SIZE), KS_FAILED, "a kernel's argument has the wrong type"},
};

static enum ks_status judge(cl_int error, enum ks_status if_unknown, const char *call,
                            struct ks_message *message)
{
    if (error == CL_SUCCESS) {
        return KS_OK;
    }

    for (size_t index = 0; index < sizeof errors / sizeof *errors; index++) {
        if (errors[index].code == error) {
            return ks_say(message, errors[index].status, "%s (%s: %s)", errors[index].meaning, call,
                          errors[index].name);
        }
    }
    return ks_say(message, if_unknown, "%s failed with OpenCL error %d", call, error);
}

enum ks_status opencl_check(cl_int error, const char *call, struct ks_message *message)
{
    return judge(error, KS_FAILED, call, message);
}

enum ks_status opencl_check_wait(cl_int error, const char *call, struct ks_message *message)
{
    return judge(error, KS_DEVICE_LOST, call, message);
}
