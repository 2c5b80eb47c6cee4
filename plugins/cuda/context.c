/* An open device and its buffers. */
#include "cuda_layer.h"

static CUresult create_stream(struct gpu_context *context)
{
    const struct cuda_api *api = &context->api;
    CUcontext primary = NULL;
    CUresult result = api->cuDevicePrimaryCtxRetain(&primary, context->device);

    if (result == CUDA_SUCCESS) {
        context->primary = primary;
        result = api->cuCtxSetCurrent(primary);
    }
    if (result == CUDA_SUCCESS) {
        result = api->cuStreamCreate(&context->stream, CU_STREAM_NON_BLOCKING);
    }
    if (result == CUDA_SUCCESS) {
        result = cuda_create_timer(context);
    }
    return result;
}

enum ks_status cuda_open(uint32_t index, struct gpu_context **opened, struct gpu_traits *traits,
                         struct ks_message *message)
{
    struct gpu_context *context = calloc(1, sizeof *context);
    if (context == NULL) {
        return gpu_out_of_host_memory(message);
    }

    enum ks_status status = cuda_find_device(&context->api, index, &context->device, message);
    if (status == KS_OK) {
        status = cuda_choose_architecture(context, message);
    }
    if (status == KS_OK) {
        status = cuda_check(context, create_stream(context), "opening the GPU", message);
    }
    if (status != KS_OK) {
        cuda_close(context);
        return status;
    }

    cuda_open_sensors(context);
    cuda_read_traits(&context->api, context->device, traits);
    *opened = context;
    return KS_OK;
}

void cuda_close(struct gpu_context *context)
{
    const struct cuda_api *api = &context->api;

    cuda_close_sensors(context);
    if (context->timer != NULL) {
        cuda_destroy_timer(context);
    }
    if (context->stream != NULL) {
        (void)api->cuStreamDestroy(context->stream);
    }
    if (context->primary != NULL) {
        (void)api->cuCtxSetCurrent(NULL);
        (void)api->cuDevicePrimaryCtxRelease(context->device);
    }
    free(context);
}

enum ks_status cuda_allocate(struct gpu_context *context, uint64_t bytes,
                             struct ks_buffer **allocated, struct ks_message *message)
{
    struct ks_buffer *buffer = calloc(1, sizeof *buffer);
    if (buffer == NULL) {
        return gpu_out_of_host_memory(message);
    }

    const CUresult result = context->api.cuMemAlloc(&buffer->address, bytes);
    if (result != CUDA_SUCCESS) {
        free(buffer);
        return cuda_check(context, result, "allocating GPU memory", message);
    }
    *allocated = buffer;
    return KS_OK;
}

enum ks_status cuda_allocate_pinned(struct gpu_context *context, uint64_t bytes,
                                    struct ks_buffer **allocated, void **address,
                                    struct ks_message *message)
{
    struct ks_buffer *buffer = calloc(1, sizeof *buffer);
    if (buffer == NULL) {
        return gpu_out_of_host_memory(message);
    }

    const CUresult result = context->api.cuMemHostAlloc(&buffer->pinned, bytes, 0);
    if (result != CUDA_SUCCESS) {
        free(buffer);
        return cuda_check(context, result, "allocating pinned memory", message);
    }
    *allocated = buffer;
    *address = buffer->pinned;
    return KS_OK;
}

/* Transfers go through the stream and are waited for: plain cuMemcpyHtoD may return with pageable
 * data still on its way, and is not ordered with a non-blocking stream. */
static enum ks_status finish_transfer(struct gpu_context *context, CUresult result,
                                      const char *what, struct ks_message *message)
{
    if (result == CUDA_SUCCESS) {
        result = context->api.cuStreamSynchronize(context->stream);
    }
    return cuda_check(context, result, what, message);
}

enum ks_status cuda_write(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                          uint64_t bytes, const void *source, struct ks_message *message)
{
    const CUresult result =
        context->api.cuMemcpyHtoDAsync(buffer->address + offset, source, bytes, context->stream);

    context->writes++;
    return finish_transfer(context, result, "copying to the GPU", message);
}

enum ks_status cuda_read(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                         uint64_t bytes, void *destination, struct ks_message *message)
{
    const CUresult result = context->api.cuMemcpyDtoHAsync(destination, buffer->address + offset,
                                                           bytes, context->stream);

    return finish_transfer(context, result, "copying from the GPU", message);
}

void cuda_release(struct gpu_context *context, struct ks_buffer *buffer)
{
    if (buffer->pinned != NULL) {
        (void)context->api.cuMemFreeHost(buffer->pinned);
    } else {
        (void)context->api.cuMemFree(buffer->address);
    }
    free(buffer);
}
