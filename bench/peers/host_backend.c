#include "bench/peers/host_backend.h"

#include <sys/mman.h>

#define ALIGNMENT ((size_t)2 << 20)

struct ks_device {
    int huge_pages;
};

static const struct ks_option options[] = {
    {"pages", "system huge", 0, 0, "system", "huge: ask for transparent huge pages"},
};

static enum ks_status count_devices(uint32_t *count, struct ks_message *message)
{
    (void)message;
    *count = 1;
    return KS_OK;
}

static enum ks_status describe_device(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message)
{
    (void)index;
    (void)message;
    (void)snprintf(info->name, sizeof info->name, "host");
    (void)snprintf(info->compiler, sizeof info->compiler, "%s", __VERSION__);
    info->kind = KS_DEVICE_CPU;
    return KS_OK;
}

static enum ks_status allocated(const void *memory, struct ks_message *message)
{
    return memory != NULL ? KS_OK : ks_say(message, KS_DECLINED, "out of memory");
}

static enum ks_status open_device(uint32_t index, struct ks_device **device,
                                  struct ks_message *message)
{
    (void)index;
    *device = calloc(1, sizeof **device);
    return allocated(*device, message);
}

static void close_device(struct ks_device *device)
{
    free(device);
}

static enum ks_status configure(struct ks_device *device, const struct ks_setting *settings,
                                uint64_t count, struct ks_message *message)
{
    (void)message;
    device->huge_pages = strcmp(ks_setting_value(settings, count, "pages"), "huge") == 0;
    return KS_OK;
}

/* As BabelStream does: aligned to 2 MiB, and first touched by a static parallel loop. */
static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    void *memory = NULL;

    if (posix_memalign(&memory, ALIGNMENT, bytes) != 0) {
        return allocated(NULL, message);
    }
    if (device->huge_pages) {
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    }

#pragma omp parallel for schedule(static)
    for (uint64_t offset = 0; offset < bytes; offset += 4096) {
        ((char *)memory)[offset] = 0;
    }

    *buffer = memory;
    return KS_OK;
}

static enum ks_status transfer(void *destination, const void *source, uint64_t bytes,
                               const struct ks_device *device, const struct ks_message *message)
{
    (void)device;
    (void)message;
    memcpy(destination, source, bytes);
    return KS_OK;
}

static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    return transfer((char *)buffer + offset, source, bytes, device, message);
}

static enum ks_status read_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                  uint64_t offset, uint64_t bytes, void *destination,
                                  struct ks_message *message)
{
    return transfer(destination, (char *)buffer + offset, bytes, device, message);
}

static void release(struct ks_device *device, struct ks_buffer *buffer)
{
    (void)device;
    free(buffer);
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    if (kernel->destroy != NULL) {
        kernel->destroy(kernel->state);
    }
    free(kernel);
}

static enum ks_status prepare(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **prepared, struct ks_message *message)
{
    const struct peer_kernel *type = peer_kernels;

    while (type->name != NULL && strcmp(type->name, request->kernel) != 0) {
        type++;
    }
    if (type->name == NULL || request->buffer_count > PEER_MOST_BUFFERS) {
        return ks_say(message, KS_DECLINED, "this peer has no %s", request->kernel);
    }
    if (ks_accept_parameters(request, type->parameters, message) != KS_OK) {
        return KS_DECLINED;
    }

    struct ks_kernel *kernel = calloc(1, sizeof *kernel);

    if (kernel == NULL) {
        return allocated(NULL, message);
    }
    kernel->dtype = request->dtype;
    kernel->shape = request->shape;
    kernel->elements = request->elements;
    for (uint64_t index = 0; index < request->buffer_count; index++) {
        kernel->buffer[index] = request->buffers[index];
        kernel->buffer_bytes[index] = request->buffer_bytes[index];
    }

    type->prepare(kernel, request);
    if (kernel->run == NULL) {
        discard(device, kernel);
        return ks_say(message, KS_DECLINED, "this peer has no such %s on %s", request->kernel,
                      ks_dtype_describe(request->dtype).name);
    }
    *prepared = kernel;
    return KS_OK;
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    (void)device;
    (void)message;
    kernel->run(kernel);
    return KS_OK;
}

const struct ks_backend ksweep_backend = {
    .magic = KS_ABI_MAGIC,
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_backend),
    .name = "peer",
    .description = "a point of comparison for make bench",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .count_devices = count_devices,
    .describe_device = describe_device,
    .open = open_device,
    .close = close_device,
    .configure = configure,
    .allocate = allocate,
    .write = write_buffer,
    .read = read_buffer,
    .release = release,
    .prepare = prepare,
    .launch = launch,
    .discard = discard,
};
