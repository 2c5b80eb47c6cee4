/* A kernel file's OpenCL launches. */
#include "opencl.h"

/* The largest group that is chosen for a grid that varies. */
enum { LARGEST_STEADY_GROUP = 256 };

/* The part of a buffer from `offset` on. The buffer keeps it, for all launches to share. */
static cl_int open_view(struct ks_buffer *buffer, uint64_t offset)
{
    const cl_buffer_region region = {offset, buffer->bytes - offset};
    cl_int error = CL_SUCCESS;

    if (buffer->view == NULL) {
        buffer->view =
            clCreateSubBuffer(buffer->memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    }
    return error;
}

/* The caller frees the copy, whatever the status. */
static enum ks_status copy_arguments(const struct gpu_source_call *call,
                                     struct opencl_arguments **copy, struct ks_message *message)
{
    const cl_uint count = (cl_uint)call->launch->argument_count;
    size_t bytes = sizeof **copy + count * sizeof *(*copy)->items;

    for (cl_uint index = 0; index < count; index++) {
        bytes += call->values[index].data != NULL ? call->values[index].bytes : 0;
    }
    *copy = malloc(bytes);
    if (*copy == NULL) {
        return gpu_out_of_host_memory(message);
    }
    (*copy)->count = count;

    char *end = (char *)((*copy)->items + count);

    for (cl_uint index = 0; index < count; index++) {
        const struct gpu_value *value = &call->values[index];
        struct opencl_argument *item = &(*copy)->items[index];
        const cl_int error =
            value->buffer != NULL ? open_view(value->buffer, value->offset) : CL_SUCCESS;

        if (error != CL_SUCCESS) {
            return opencl_check(error, "clCreateSubBuffer", message);
        }
        *item = (struct opencl_argument){value->bytes, NULL};
        if (value->buffer != NULL) {
            *item = (struct opencl_argument){sizeof(cl_mem), &value->buffer->view};
        } else if (value->data != NULL) {
            item->data = memcpy(end, value->data, value->bytes);
            end += value->bytes;
        }
    }
    return KS_OK;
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

/* A CPU's driver compiles anew for each group that it chooses, and so for nearly each turn of a
 * wavefront. A power of two that divides the grid needs few programs. */
static void steady_group(const struct gpu_context *context, cl_kernel kernel,
                         struct gpu_source_call *call)
{
    const uint64_t width = call->launch->grid[0];
    uint64_t items = gpu_smaller(width & -width, LARGEST_STEADY_GROUP);
    size_t limit = 1;

    (void)clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                                   &limit, NULL);
    while (items > limit) {
        items /= 2;
    }
    call->grid.items[0] = (uint32_t)items;
    call->grid.groups[0] = width / items;
    call->driver_chooses_group = false;
}

static enum ks_status bind_kernel(struct gpu_context *context, cl_kernel kernel,
                                  struct gpu_source_call *call, struct opencl_arguments **arguments,
                                  struct ks_message *message)
{
    const struct opencl_launch *first = call->first;
    enum ks_status status = obey_required_group(context, kernel, call, message);
    cl_uint failed = 0;

    if (call->driver_chooses_group && call->grid_varies && context->is_cpu) {
        steady_group(context, kernel, call);
    }
    if (status == KS_OK && first == NULL) {
        status = opencl_check_arguments(context, kernel, call, message);
    }
    status = status == KS_OK ? copy_arguments(call, arguments, message) : status;
    if (status == KS_OK &&
        opencl_set_arguments(kernel, *arguments, first != NULL ? first->current : NULL, &failed) !=
            CL_SUCCESS) {
        status = opencl_refuse_argument(kernel, call, failed, message);
    }
    return status;
}

void opencl_add_source_call(struct gpu_context *context, struct gpu_plan *plan,
                            struct gpu_module *module, const struct gpu_source_call *call)
{
    const struct ks_launch *launch = call->launch;
    struct opencl_launch *first = call->first;
    struct opencl_arguments *arguments = NULL;
    struct gpu_source_call settled = *call;
    struct gpu_step step = {0};
    uint64_t local_bytes = 0;

    for (size_t index = 0; index < launch->argument_count; index++) {
        if (launch->arguments[index].kind == KS_ARGUMENT_LOCAL) {
            local_bytes += gpu_smaller(launch->arguments[index].value, UINT64_MAX / 64);
        }
    }
    gpu_need_local_memory(plan, local_bytes);
    if (plan->status != KS_OK) {
        return;
    }

    cl_int error = first != NULL ? clRetainKernel(first->kernel) : CL_SUCCESS;
    cl_kernel kernel = first != NULL ? first->kernel
                                     : clCreateKernel((cl_program)module, launch->function, &error);

    plan->status = opencl_check(error, launch->function, plan->message);
    if (plan->status == KS_OK) {
        const enum ks_status status =
            bind_kernel(context, kernel, &settled, &arguments, plan->message);

        plan->status = opencl_make_launch(context, kernel, status, &settled.grid,
                                          settled.driver_chooses_group, &step, plan);
    }
    if (plan->status != KS_OK) {
        free(arguments);
        return;
    }

    struct opencl_launch *made = step.state;

    made->arguments = arguments;
    made->first = first != NULL ? first : made;
    made->first->current = arguments;
    gpu_add_step(plan, step);
}
