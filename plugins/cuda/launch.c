/* Launches kernels on the context's stream. */
#include "cuda_layer.h"

static enum ks_status enqueue(struct gpu_context *context, void *state, struct ks_message *message)
{
    struct cuda_launch *launch = state;
    const uint64_t *blocks = launch->grid.groups;
    const uint32_t *threads = launch->grid.items;
    const CUresult result = context->api.cuLaunchKernel(
        launch->function, (unsigned)blocks[0], (unsigned)blocks[1], (unsigned)blocks[2], threads[0],
        threads[1], threads[2], launch->shared_bytes, context->stream, launch->pointers, NULL);

    return cuda_check(context, result, "launching a kernel", message);
}

/* A kernel that needs many registers allows fewer threads than the device. */
static enum ks_status check_limits(struct gpu_context *context, CUfunction function,
                                   const uint32_t threads[3], struct gpu_plan *plan)
{
    static const CUdevice_attribute limits[] = {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
                                                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                                                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z};
    const struct cuda_api *api = &context->api;
    const uint32_t block_size = threads[0] * threads[1] * threads[2];
    int limit = 0;

    for (int axis = 0; axis < 3; axis++) {
        limit = cuda_attribute(api, context->device, limits[axis]);
        if (threads[axis] > (uint32_t)limit) {
            return ks_say(plan->message, KS_DECLINED,
                          "a work-group of %u along %c is past the device's limit of %d",
                          threads[axis], 'x' + axis, limit);
        }
    }

    const CUresult result =
        api->cuFuncGetAttribute(&limit, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    return result == CUDA_SUCCESS
               ? gpu_admit_group(plan, block_size, (uint64_t)limit)
               : cuda_check(context, result, "cuFuncGetAttribute", plan->message);
}

static enum ks_status check_occupancy(struct gpu_context *context, const struct cuda_launch *launch,
                                      struct gpu_plan *plan)
{
    int blocks = 0;
    const CUresult result = context->api.cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, launch->function, (int)launch->grid.items[0], launch->shared_bytes);

    return result == CUDA_SUCCESS
               ? gpu_admit_grid(plan, &launch->grid, (uint64_t)blocks)
               : cuda_check(context, result, "asking for a kernel's occupancy", plan->message);
}

/* Each value is aligned as the widest vector type is. */
static size_t room_for(size_t bytes)
{
    return gpu_divide_up(bytes, sizeof(max_align_t)) * sizeof(max_align_t);
}

/* Gives NULL if there is no memory. */
static struct cuda_launch *with_values(const struct cuda_launch *launch,
                                       const struct gpu_value *values, size_t count)
{
    size_t end = room_for(sizeof *launch + count * sizeof *launch->pointers);
    size_t bytes = end;

    for (size_t index = 0; index < count; index++) {
        bytes += room_for(gpu_larger(values[index].bytes, sizeof(CUdeviceptr)));
    }

    struct cuda_launch *kept = malloc(bytes);

    for (size_t index = 0; kept != NULL && index < count; index++) {
        const struct gpu_value *value = &values[index];

        kept->pointers[index] = (char *)kept + end;
        if (value->buffer != NULL) {
            *(CUdeviceptr *)kept->pointers[index] = value->buffer->address + value->offset;
        } else {
            memcpy(kept->pointers[index], value->data, value->bytes);
        }
        end += room_for(gpu_larger(value->bytes, sizeof(CUdeviceptr)));
    }
    return kept != NULL ? memcpy(kept, launch, offsetof(struct cuda_launch, pointers)) : NULL;
}

enum ks_status cuda_make_launch(struct gpu_context *context, const struct gpu_module *module,
                                const char *name, struct cuda_launch *launch,
                                const struct gpu_value *values, size_t count, struct gpu_step *step,
                                struct gpu_plan *plan)
{
    const CUresult result =
        context->api.cuModuleGetFunction(&launch->function, module->handle, name);

    enum ks_status status = cuda_check(context, result, name, plan->message);
    if (status == KS_OK) {
        status = check_limits(context, launch->function, launch->grid.items, plan);
    }
    if (status == KS_OK && launch->grid.is_one_wave) {
        status = check_occupancy(context, launch, plan);
    }
    if (status != KS_OK) {
        return status;
    }

    struct cuda_launch *kept = with_values(launch, values, count);
    if (kept == NULL) {
        return gpu_out_of_host_memory(plan->message);
    }
    *step = (struct gpu_step){enqueue, free, kept};
    return KS_OK;
}

enum ks_status cuda_bind(struct gpu_context *context, struct gpu_module *module,
                         const struct gpu_call *call, struct gpu_step *step, struct gpu_plan *plan)
{
    struct cuda_launch launch = {.grid = call->grid};
    struct gpu_value values[GPU_MAX_ARGUMENTS];

    for (size_t index = 0; index < call->argument_count; index++) {
        const struct gpu_argument *argument = &call->arguments[index];

        values[index] =
            (struct gpu_value){argument->buffer, 0, &argument->integer, sizeof argument->integer};
    }
    return cuda_make_launch(context, module, call->function, &launch, values, call->argument_count,
                            step, plan);
}

enum ks_status cuda_synchronize(struct gpu_context *context, struct ks_message *message)
{
    cuda_abandon_timer(context);
    return cuda_check(context, context->api.cuStreamSynchronize(context->stream),
                      "running a kernel", message);
}
