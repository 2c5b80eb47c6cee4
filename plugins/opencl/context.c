/* An open device and its buffers. */
#include "opencl.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/* Buffers that start alike within their pages compete for the same cache sets, and a load waits for
 * a store that only seems to overlap it. So each starts further in, by a multiple of the alignment. */
#define STAGGER_BYTES (17 * 4096 + 1152)
#define STAGGER_STEPS 8

static enum ks_status create_queue(struct gpu_context *context, struct ks_message *message)
{
    cl_platform_id platform = NULL;
    cl_int error =
        clGetDeviceInfo(context->device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    if (error != CL_SUCCESS) {
        return opencl_check(error, "clGetDeviceInfo", message);
    }

    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    context->context = clCreateContext(properties, 1, &context->device, NULL, NULL, &error);
    if (error != CL_SUCCESS) {
        return opencl_check(error, "clCreateContext", message);
    }

    context->queue =
        clCreateCommandQueue(context->context, context->device, CL_QUEUE_PROFILING_ENABLE, &error);
    return opencl_check(error, "clCreateCommandQueue", message);
}

enum ks_status opencl_open(uint32_t index, struct gpu_context **opened, struct gpu_traits *traits,
                           struct ks_message *message)
{
    struct gpu_context *context = calloc(1, sizeof *context);
    if (context == NULL) {
        return gpu_out_of_host_memory(message);
    }

    enum ks_status status = opencl_find_device(index, &context->device, message);
    if (status == KS_OK) {
        status = create_queue(context, message);
    }
    if (status != KS_OK) {
        opencl_close(context);
        return status;
    }

    opencl_read_traits(context->device, traits);
    context->is_cpu = traits->kind == KS_DEVICE_CPU;
    *opened = context;
    return KS_OK;
}

void opencl_close(struct gpu_context *context)
{
    if (context->queue != NULL) {
        (void)clReleaseCommandQueue(context->queue);
    }
    if (context->context != NULL) {
        (void)clReleaseContext(context->context);
    }
    free(context);
}

static void CL_CALLBACK free_host_memory(cl_mem memory, void *host_memory)
{
    (void)memory;
    free(host_memory);
}

/* A CPU runtime works in the memory that it is given, and would not ask for huge pages itself. */
static cl_mem create_on_huge_pages(const struct gpu_context *context, size_t bytes, cl_int *error)
{
    const size_t offset = context->buffer_count % STAGGER_STEPS * STAGGER_BYTES;
    void *host_memory = NULL;

    if (posix_memalign(&host_memory, HUGE_PAGE_BYTES, offset + bytes) != 0) {
        *error = CL_OUT_OF_HOST_MEMORY;
        return NULL;
    }
    (void)madvise(host_memory, offset + bytes, MADV_HUGEPAGE);

    cl_mem memory = clCreateBuffer(context->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                                   (char *)host_memory + offset, error);
    if (*error == CL_SUCCESS) {
        *error = clSetMemObjectDestructorCallback(memory, free_host_memory, host_memory);
    }
    if (*error != CL_SUCCESS) {
        (void)clReleaseMemObject(memory);
        free(host_memory);
    }
    return memory;
}

enum ks_status opencl_allocate(struct gpu_context *context, uint64_t bytes,
                               struct ks_buffer **allocated, struct ks_message *message)
{
    struct ks_buffer *buffer = malloc(sizeof *buffer);
    cl_int error = CL_SUCCESS;

    if (buffer == NULL) {
        return gpu_out_of_host_memory(message);
    }
    *buffer = (struct ks_buffer){.bytes = bytes};
    buffer->memory = context->is_cpu && bytes >= HUGE_PAGE_BYTES
                         ? create_on_huge_pages(context, bytes, &error)
                         : clCreateBuffer(context->context, CL_MEM_READ_WRITE, bytes, NULL, &error);
    if (error != CL_SUCCESS) {
        free(buffer);
        return opencl_check(error == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : error,
                            "clCreateBuffer", message);
    }
    context->buffer_count++;
    *allocated = buffer;
    return KS_OK;
}

/* OpenCL cannot ask for pinned memory, but the drivers of GPUs pin a buffer that is made with
 * CL_MEM_ALLOC_HOST_PTR. */
enum ks_status opencl_allocate_pinned(struct gpu_context *context, uint64_t bytes,
                                      struct ks_buffer **allocated, void **address,
                                      struct ks_message *message)
{
    struct ks_buffer *buffer = calloc(1, sizeof *buffer);
    cl_int error = CL_SUCCESS;

    if (buffer == NULL) {
        return gpu_out_of_host_memory(message);
    }
    buffer->memory = clCreateBuffer(context->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                    bytes, NULL, &error);
    if (error != CL_SUCCESS) {
        free(buffer);
        return opencl_check(error, "clCreateBuffer", message);
    }

    context->buffer_count++;
    buffer->mapped =
        clEnqueueMapBuffer(context->queue, buffer->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           bytes, 0, NULL, NULL, &error);
    if (error != CL_SUCCESS) {
        opencl_release(context, buffer);
        return opencl_check(error, "clEnqueueMapBuffer", message);
    }
    *allocated = buffer;
    *address = buffer->mapped;
    return KS_OK;
}

enum ks_status opencl_write(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                            uint64_t bytes, const void *source, struct ks_message *message)
{
    cl_int error = clEnqueueWriteBuffer(context->queue, buffer->memory, CL_TRUE, offset, bytes,
                                        source, 0, NULL, NULL);

    /* A blocking write may return as soon as the source is staged, with the transfer still to come. */
    if (error == CL_SUCCESS) {
        error = clFinish(context->queue);
    }
    return opencl_check_wait(error, "clEnqueueWriteBuffer", message);
}

enum ks_status opencl_read(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                           uint64_t bytes, void *destination, struct ks_message *message)
{
    return opencl_check_wait(clEnqueueReadBuffer(context->queue, buffer->memory, CL_TRUE, offset,
                                                 bytes, destination, 0, NULL, NULL),
                             "clEnqueueReadBuffer", message);
}

/* Only a CPU's buffers are mapped. A GPU's driver would copy the whole buffer to the host, and
 * back. */
enum ks_status opencl_map(struct gpu_context *context, struct ks_buffer *buffer,
                          void (*use)(void *address, void *user), void *user,
                          struct ks_message *message)
{
    cl_int error = CL_SUCCESS;

    if (!context->is_cpu) {
        return ks_say(message, KS_DECLINED, "the device has a memory of its own");
    }

    void *address =
        clEnqueueMapBuffer(context->queue, buffer->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           buffer->bytes, 0, NULL, NULL, &error);

    if (error != CL_SUCCESS) {
        return opencl_check_wait(error, "clEnqueueMapBuffer", message);
    }
    use(address, user);
    error = clEnqueueUnmapMemObject(context->queue, buffer->memory, address, 0, NULL, NULL);
    return opencl_check_wait(error == CL_SUCCESS ? clFinish(context->queue) : error,
                             "clEnqueueUnmapMemObject", message);
}

void opencl_release(struct gpu_context *context, struct ks_buffer *buffer)
{
    context->buffer_count--;
    if (buffer->mapped != NULL) {
        (void)clEnqueueUnmapMemObject(context->queue, buffer->memory, buffer->mapped, 0, NULL,
                                      NULL);
        (void)clFinish(context->queue);
    }
    if (buffer->view != NULL) {
        (void)clReleaseMemObject(buffer->view);
    }
    (void)clReleaseMemObject(buffer->memory);
    free(buffer);
}
