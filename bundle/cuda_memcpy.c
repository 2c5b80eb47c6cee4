/* A backend whose only kernel is `copy`, done by the driver's own device-to-device copy: the peer that
 * the cuda backend's `copy` is held against. Buffers and timing are those of that backend. */
#include "plugins/cuda/cuda_layer.h"
#include "plugins/gpu/abi.h"

struct transfer {
    CUdeviceptr source;
    CUdeviceptr destination;
    size_t bytes;
};

static enum ks_status enqueue(struct gpu_context *context, void *state, struct ks_message *message)
{
    const struct transfer *transfer = state;
    const CUresult result = context->api.cuMemcpyDtoDAsync(transfer->destination, transfer->source,
                                                           transfer->bytes, context->stream);

    return cuda_check(context, result, "cuMemcpyDtoDAsync", message);
}

static bool take_over(struct gpu_context *context, struct gpu_plan *plan)
{
    const struct ks_request *request = plan->request;

    (void)context;
    if (strcmp(request->kernel, "copy") != 0 || gpu_parameter_is(plan, "container", "field")) {
        gpu_decline(plan, "this backend only copies arrays");
        return true;
    }

    struct transfer *transfer = malloc(sizeof *transfer);
    if (transfer == NULL) {
        plan->status = gpu_out_of_host_memory(plan->message);
        return true;
    }
    *transfer = (struct transfer){request->buffers[0]->address, request->buffers[1]->address,
                                  request->buffer_bytes[0]};
    gpu_add_step(plan, (struct gpu_step){enqueue, free, transfer});
    return true;
}

static const struct gpu_layer layer = {
    CUDA_LAYER_FUNCTIONS,
    .take_over = take_over,
};

static enum ks_status open_device(uint32_t index, struct ks_device **opened,
                                  struct ks_message *message)
{
    return gpu_abi_open(&layer, index, opened, message);
}

const struct ks_backend ksweep_backend = {
    GPU_ABI_FUNCTIONS(open_device),
    CUDA_ABI_FUNCTIONS,
    .name = "cuda-memcpy",
    .description = "copy alone, by cuMemcpyDtoDAsync",
};
