/* Boost.Compute as a backend. The device, the queue and the buffers are the opencl backend's own. */
#include "boost_compute.h"
#include "plugins/gpu/abi.h"
#include "plugins/opencl/opencl.h"

struct prepared {
    boost_algorithm *algorithm;
    struct boost_call call;
};

static enum ks_status enqueue(struct gpu_context *context, void *state, struct ks_message *message)
{
    const struct prepared *prepared = state;

    (void)context;
    return prepared->algorithm(&prepared->call, message);
}

static bool take_over(struct gpu_context *context, struct gpu_plan *plan)
{
    const struct ks_request *request = plan->request;
    boost_algorithm *algorithm = boost_find(request->kernel, request->dtype);

    if (algorithm == NULL || request->elements > INT32_MAX) {
        gpu_decline(plan, "this backend has only the primitives, on under 2^31 scalars");
        return true;
    }

    const struct ks_buffer *indices = gpu_scratch(plan, request->elements * sizeof(cl_uint));
    if (indices == NULL) {
        return true;
    }
    struct prepared *prepared = calloc(1, sizeof *prepared);
    if (prepared == NULL) {
        plan->status = gpu_out_of_host_memory(plan->message);
        return true;
    }

    prepared->algorithm = algorithm;
    prepared->call.queue = context->queue;
    prepared->call.indices = indices->memory;
    prepared->call.count = request->elements;
    prepared->call.query_count = request->buffer_bytes[request->buffer_count - 1] / sizeof(cl_long);
    for (uint64_t index = 0; index < request->buffer_count; index++) {
        prepared->call.buffers[index] = request->buffers[index]->memory;
    }
    gpu_add_step(plan, (struct gpu_step){enqueue, free, prepared});
    return true;
}

static const struct gpu_layer layer = {
    .open = opencl_open,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .write = opencl_write,
    .read = opencl_read,
    .release = opencl_release,
    .synchronize = opencl_synchronize,
    .take_over = take_over,
};

static enum ks_status open_device(uint32_t index, struct ks_device **opened,
                                  struct ks_message *message)
{
    return gpu_abi_open(&layer, index, opened, message);
}

/* There is no device timer: it would not see the library's launches. */
const struct ks_backend ksweep_backend = {
    .magic = KS_ABI_MAGIC,
    .abi_version = KS_ABI_VERSION,
    .size = sizeof ksweep_backend,
    .name = "boost-compute",
    .description = "the primitives, by Boost.Compute",
    .count_devices = opencl_count_devices,
    .describe_device = opencl_describe_device,
    .open = open_device,
    .close = gpu_abi_close,
    .allocate = gpu_abi_allocate,
    .write = gpu_abi_write,
    .read = gpu_abi_read,
    .release = gpu_abi_release,
    .prepare = gpu_abi_prepare,
    .launch = gpu_abi_launch,
    .discard = gpu_abi_discard,
    .synchronize = gpu_abi_synchronize,
};
