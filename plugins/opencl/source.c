/* A kernel file's OpenCL launches, with their arguments checked against what the driver says of the
 * kernel's parameters. */
#include <inttypes.h>

#include "opencl.h"

/* The scalar dtype in a name such as `float4*`; KS_DTYPE_COUNT for a struct or a typedef. */
static enum ks_dtype dtype_in_name(const char *name)
{
    const size_t length = strcspn(name, "0123456789*");
    enum ks_dtype dtype = 0;

    for (; dtype < KS_DTYPE_COUNT; dtype++) {
        const char *known = ks_dtype_describe(dtype).in[KS_LANGUAGE_OPENCL];

        if (known != NULL && strlen(known) == length && strncmp(known, name, length) == 0) {
            break;
        }
    }
    return dtype;
}

/* A sign may differ, and any buffer may be seen as bytes. */
static bool type_fits(const char *name, const struct ks_argument *argument)
{
    const struct ks_dtype_info wanted = ks_dtype_describe(dtype_in_name(name));
    const struct ks_dtype_info given = ks_dtype_describe(argument->dtype);

    if (wanted.bytes == 0 || argument->kind == KS_ARGUMENT_LOCAL ||
        (wanted.bytes == 1 && argument->kind == KS_ARGUMENT_BUFFER)) {
        return true;
    }
    return wanted.bytes == given.bytes &&
           (given.bytes == 2 || (wanted.kind == 'f') == (given.kind == 'f'));
}

/* If the driver keeps no information about parameters, every argument is taken to fit. */
static bool fits(cl_kernel kernel, cl_uint index, const struct ks_argument *argument,
                 char type[128])
{
    cl_kernel_arg_address_qualifier space = 0;

    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                           NULL) != CL_SUCCESS ||
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, 128, type, NULL) != CL_SUCCESS) {
        return true;
    }

    const enum ks_argument_kind kind = space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? KS_ARGUMENT_SCALAR
                                       : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? KS_ARGUMENT_LOCAL
                                                                              : KS_ARGUMENT_BUFFER;

    return kind == argument->kind && type_fits(type, argument);
}

/* The part of a buffer from a view's start on. The buffer keeps it, for all launches to share. */
static cl_int open_view(const struct ks_view *view)
{
    struct ks_buffer *buffer = view->buffer;
    const cl_buffer_region region = {view->offset, buffer->bytes - view->offset};
    cl_int error = CL_SUCCESS;

    if (buffer->view == NULL) {
        buffer->view =
            clCreateSubBuffer(buffer->memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    }
    return error;
}

static enum ks_status set_argument(cl_kernel kernel, const struct gpu_source_call *call,
                                   cl_uint index, struct ks_message *message)
{
    static const char *const kinds[] = {"a buffer of ", "a scalar ", "local memory"};
    const struct ks_argument *argument = &call->launch->arguments[index];
    const struct ks_dtype_info given = ks_dtype_describe(argument->dtype);
    char type[128] = "of another type";
    cl_int error = CL_SUCCESS;

    if (!fits(kernel, index, argument, type)) {
        error = CL_INVALID_ARG_VALUE;
    } else if (argument->kind == KS_ARGUMENT_BUFFER) {
        const struct ks_view *view = &call->source->views[argument->value];

        error = open_view(view);
        if (error != CL_SUCCESS) {
            return opencl_check(error, "clCreateSubBuffer", message);
        }
        error = clSetKernelArg(kernel, index, sizeof(cl_mem), &view->buffer->view);
    } else if (argument->kind == KS_ARGUMENT_SCALAR) {
        error = clSetKernelArg(kernel, index, given.bytes, &argument->value);
    } else {
        error = clSetKernelArg(kernel, index, argument->value, NULL);
    }

    if (error == CL_SUCCESS) {
        return KS_OK;
    }
    return ks_say(message, KS_FAILED, "argument %u of %s (%s) is %s%s, but its parameter is %s",
                  index + 1, call->launch->function, argument->text, kinds[argument->kind],
                  argument->kind == KS_ARGUMENT_LOCAL ? "" : given.name, type);
}

static enum ks_status set_arguments(const struct gpu_plan *plan, cl_kernel kernel,
                                    const struct gpu_source_call *call)
{
    const struct ks_launch *launch = call->launch;
    enum ks_status status = KS_OK;
    cl_uint count = 0;

    (void)clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != launch->argument_count) {
        return ks_say(plan->message, KS_FAILED, "%s takes %u arguments, and is given %" PRIu64,
                      launch->function, count, launch->argument_count);
    }
    for (cl_uint index = 0; index < count && status == KS_OK; index++) {
        status = set_argument(kernel, call, index, plan->message);
    }
    return status;
}

/* A kernel with reqd_work_group_size runs in no other group. */
static enum ks_status obey_required_group(const struct gpu_context *context, cl_kernel kernel,
                                          struct gpu_source_call *call, struct ks_message *message)
{
    size_t required[3] = {0};

    (void)clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                   sizeof required, required, NULL);
    for (int axis = 0; axis < 3 && required[0] > 0; axis++) {
        if (!call->driver_chooses_group && call->grid.items[axis] != required[axis]) {
            return ks_say(message, KS_FAILED, "%s requires group = %zu, %zu, %zu",
                          call->launch->function, required[0], required[1], required[2]);
        }
        call->grid.items[axis] = (uint32_t)required[axis];
        call->grid.groups[axis] = gpu_divide_up(call->launch->grid[axis], required[axis]);
    }
    call->driver_chooses_group &= required[0] == 0;
    return KS_OK;
}

void opencl_add_source_call(struct gpu_context *context, struct gpu_plan *plan,
                            struct gpu_module *module, const struct gpu_source_call *call)
{
    const struct ks_launch *launch = call->launch;
    struct gpu_step step = {0};
    uint64_t local_bytes = 0;
    cl_int error = CL_SUCCESS;

    for (size_t index = 0; index < launch->argument_count; index++) {
        if (launch->arguments[index].kind == KS_ARGUMENT_LOCAL) {
            local_bytes += gpu_smaller(launch->arguments[index].value, UINT64_MAX / 64);
        }
    }
    gpu_need_local_memory(plan, local_bytes);
    if (plan->status != KS_OK) {
        return;
    }

    cl_kernel kernel = clCreateKernel((cl_program)module, launch->function, &error);

    plan->status = opencl_check(error, launch->function, plan->message);
    if (plan->status == KS_OK) {
        struct gpu_source_call settled = *call;
        enum ks_status status = obey_required_group(context, kernel, &settled, plan->message);

        status = status == KS_OK ? set_arguments(plan, kernel, call) : status;
        plan->status = opencl_make_launch(context, kernel, status, &settled.grid,
                                          settled.driver_chooses_group, &step, plan);
    }
    if (plan->status == KS_OK) {
        gpu_add_step(plan, step);
    }
}
