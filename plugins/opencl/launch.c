/* Compiles programs, launches their kernels and times them. A gpu_module is a cl_program. */
#include "opencl.h"

/* ---- Programs ------------------------------------------------------------------------------ */

static enum ks_status report_build_log(struct gpu_context *context, cl_program program,
                                       const struct ks_source_request *source,
                                       struct ks_message *message)
{
    size_t bytes = 0;

    (void)clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log == NULL) {
        return gpu_out_of_host_memory(message);
    }
    (void)clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);

    if (source != NULL) {
        (void)fputs(log, source->log);
        (void)ks_say(message, KS_FAILED, "%s did not compile", basename(source->path));
    } else {
        (void)ks_say(message, KS_FAILED, "a kernel did not compile: %s", log);
    }
    free(log);
    return KS_FAILED;
}

enum ks_status opencl_build(struct gpu_context *context, const char *text, const char *options,
                            const struct ks_source_request *source, struct gpu_module **module,
                            struct ks_message *message)
{
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context->context, 1, &text, NULL, &error);
    if (error != CL_SUCCESS) {
        return opencl_check(error, "clCreateProgramWithSource", message);
    }

    error = clBuildProgram(program, 1, &context->device, options, NULL, NULL);
    if (error == CL_SUCCESS) {
        *module = (struct gpu_module *)program;
        return KS_OK;
    }

    const enum ks_status status =
        error == CL_BUILD_PROGRAM_FAILURE || error == CL_INVALID_BUILD_OPTIONS
            ? report_build_log(context, program, source, message)
            : opencl_check(error, "clBuildProgram", message);
    (void)clReleaseProgram(program);
    return status;
}

enum ks_status opencl_compile(struct gpu_context *context, const char *source,
                              struct gpu_module **module, struct ks_message *message)
{
    /* Without -w, PoCL prints a count of warnings among the runner's output. */
    return opencl_build(context, source, "-cl-std=CL1.2 -w", NULL, module, message);
}

void opencl_unload(struct gpu_context *context, struct gpu_module *module)
{
    (void)context;
    (void)clReleaseProgram((cl_program)module);
}

/* ---- Launches ------------------------------------------------------------------------------ */

cl_int opencl_set_arguments(cl_kernel kernel, const struct opencl_arguments *wanted,
                            const struct opencl_arguments *current, cl_uint *failed)
{
    for (*failed = 0; *failed < wanted->count; ++*failed) {
        const struct opencl_argument *own = &wanted->items[*failed];
        const struct opencl_argument *set = current != NULL ? &current->items[*failed] : NULL;
        const bool is_set = set != NULL && set->bytes == own->bytes &&
                            (own->data == NULL || memcmp(set->data, own->data, own->bytes) == 0);
        const cl_int error =
            is_set ? CL_SUCCESS : clSetKernelArg(kernel, *failed, own->bytes, own->data);

        if (error != CL_SUCCESS) {
            return error;
        }
    }
    return CL_SUCCESS;
}

static enum ks_status submit(struct gpu_context *context, const struct opencl_launch *launch,
                             cl_event *event, struct ks_message *message)
{
    if (launch->arguments != NULL && launch->first->current != launch->arguments) {
        const cl_int error = opencl_set_arguments(launch->kernel, launch->arguments,
                                                  launch->first->current, &(cl_uint){0});

        if (error != CL_SUCCESS) {
            return opencl_check(error, "clSetKernelArg", message);
        }
        launch->first->current = launch->arguments;
    }
    return opencl_check(
        clEnqueueNDRangeKernel(context->queue, launch->kernel, 3, NULL, launch->global_size,
                               launch->driver_chooses_group ? NULL : launch->local_size, 0, NULL,
                               event),
        "clEnqueueNDRangeKernel", message);
}

static enum ks_status submit_held_back(struct gpu_context *context, cl_event *event,
                                       struct ks_message *message)
{
    const struct opencl_launch *launch = context->held_back;

    context->held_back = NULL;
    return launch != NULL ? submit(context, launch, event, message) : KS_OK;
}

/* An event costs a GPU about as much as a launch, so a timed batch has only two: on its first
 * launch and on its last. The last is known only at stop_timer, so each launch is held back until
 * the next one comes. */
static enum ks_status enqueue(struct gpu_context *context, void *state, struct ks_message *message)
{
    if (!context->is_timing) {
        return submit(context, state, NULL, message);
    }
    if (context->first_event == NULL) {
        return submit(context, state, &context->first_event, message);
    }

    const enum ks_status status = submit_held_back(context, NULL, message);
    context->held_back = state;
    return status;
}

static void discard(void *state)
{
    struct opencl_launch *launch = state;

    (void)clReleaseKernel(launch->kernel);
    free(launch->arguments);
    free(launch);
}

static enum ks_status set_arguments(cl_kernel kernel, const struct gpu_call *call,
                                    struct ks_message *message)
{
    cl_int error = CL_SUCCESS;

    for (cl_uint index = 0; index < call->argument_count && error == CL_SUCCESS; index++) {
        const struct gpu_argument *argument = &call->arguments[index];

        error = argument->buffer != NULL
                    ? clSetKernelArg(kernel, index, sizeof(cl_mem), &argument->buffer->memory)
                    : clSetKernelArg(kernel, index, sizeof(cl_long), &argument->integer);
    }
    return opencl_check(error, call->function, message);
}

/* A kernel's limits can be below the device's. */
static enum ks_status check_limits(cl_device_id device, cl_kernel kernel, const uint32_t items[3],
                                   struct gpu_plan *plan)
{
    size_t largest_group = SIZE_MAX;
    cl_ulong local_bytes = 0;
    cl_ulong local_limit = CL_ULONG_MAX;

    (void)clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest_group,
                                   &largest_group, NULL);
    if (gpu_admit_group(plan, (uint64_t)items[0] * items[1] * items[2], largest_group) != KS_OK) {
        return KS_DECLINED;
    }

    (void)clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                   &local_bytes, NULL);
    (void)clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_limit, &local_limit, NULL);
    if (local_bytes > local_limit) {
        return ks_say(plan->message, KS_DECLINED,
                      "the kernel needs %zu bytes of local memory, past the device's limit of "
                      "%zu" GPU_TRY_SMALLER_GROUP,
                      (size_t)local_bytes, (size_t)local_limit);
    }
    return KS_OK;
}

enum ks_status opencl_make_launch(struct gpu_context *context, cl_kernel kernel,
                                  enum ks_status status, const struct gpu_grid *grid,
                                  bool driver_chooses_group, struct gpu_step *step,
                                  struct gpu_plan *plan)
{
    status = status == KS_OK ? check_limits(context->device, kernel, grid->items, plan) : status;

    struct opencl_launch *launch = status == KS_OK ? malloc(sizeof *launch) : NULL;
    if (launch == NULL) {
        (void)clReleaseKernel(kernel);
        return status == KS_OK ? gpu_out_of_host_memory(plan->message) : status;
    }

    *launch = (struct opencl_launch){kernel, .driver_chooses_group = driver_chooses_group};
    for (int axis = 0; axis < 3; axis++) {
        launch->local_size[axis] = grid->items[axis];
        launch->global_size[axis] = grid->items[axis] * grid->groups[axis];
    }
    *step = (struct gpu_step){enqueue, discard, launch};
    return KS_OK;
}

enum ks_status opencl_bind(struct gpu_context *context, struct gpu_module *module,
                           const struct gpu_call *call, struct gpu_step *step,
                           struct gpu_plan *plan)
{
    cl_int error = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel((cl_program)module, call->function, &error);

    if (error != CL_SUCCESS) {
        return opencl_check(error, call->function, plan->message);
    }
    return opencl_make_launch(context, kernel, set_arguments(kernel, call, plan->message),
                              &call->grid, false, step, plan);
}

/* ---- Waiting and timing -------------------------------------------------------------------- */

static void reset_timer(struct gpu_context *context)
{
    if (context->first_event != NULL) {
        (void)clReleaseEvent(context->first_event);
    }
    context->first_event = NULL;
    context->is_timing = false;
}

/* This also ends a timing that a failed launch broke off. */
enum ks_status opencl_synchronize(struct gpu_context *context, struct ks_message *message)
{
    const enum ks_status status = submit_held_back(context, NULL, message);
    const cl_int error = clFinish(context->queue);

    reset_timer(context);
    return status != KS_OK ? status : opencl_check_wait(error, "clFinish", message);
}

enum ks_status opencl_start_timer(struct gpu_context *context, struct ks_message *message)
{
    (void)message;
    context->is_timing = true;
    return KS_OK;
}

static enum ks_status time_between(cl_event first, cl_event last, double *seconds,
                                   struct ks_message *message)
{
    cl_ulong start = 0;
    cl_ulong end = 0;

    cl_int error = clWaitForEvents(1, &last);
    if (error != CL_SUCCESS) {
        return opencl_check_wait(error, "clWaitForEvents", message);
    }

    error = clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    if (error == CL_SUCCESS) {
        error = clGetEventProfilingInfo(last, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    }

    *seconds = (double)(cl_long)(end - start) * 1e-9;
    return opencl_check(error, "timing with events", message);
}

enum ks_status opencl_stop_timer(struct gpu_context *context, double *seconds,
                                 struct ks_message *message)
{
    cl_event first = context->first_event;
    cl_event last = NULL;

    enum ks_status status = submit_held_back(context, &last, message);
    if (status == KS_OK) {
        status = time_between(first, last != NULL ? last : first, seconds, message);
    }

    if (last != NULL) {
        (void)clReleaseEvent(last);
    }
    reset_timer(context);
    return status;
}
