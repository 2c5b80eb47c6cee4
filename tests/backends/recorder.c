/* A test backend that prints each request to stderr, and runs nothing. */
#include <inttypes.h>

#include <ksweep/backend.h>

static enum ks_status count_devices(uint32_t *count, struct ks_message *message)
{
    (void)message;
    *count = 1;
    return KS_OK;
}

static enum ks_status describe_device(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message)
{
    (void)index, (void)info, (void)message;
    return KS_OK;
}

static enum ks_status open_device(uint32_t index, struct ks_device **device,
                                  struct ks_message *message)
{
    (void)index, (void)device, (void)message;
    return KS_OK;
}

static void close_device(struct ks_device *device)
{
    (void)device;
}

static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    (void)device, (void)bytes, (void)buffer, (void)message;
    return KS_OK;
}

/* The first transfer comes after the last request of a case, and ends the case. */
static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    (void)device, (void)buffer, (void)offset, (void)bytes, (void)source;
    return ks_say(message, KS_DECLINED, "recorded");
}

static enum ks_status read_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                  uint64_t offset, uint64_t bytes, void *destination,
                                  struct ks_message *message)
{
    return write_buffer(device, buffer, offset, bytes, destination, message);
}

static void release(struct ks_device *device, struct ks_buffer *buffer)
{
    (void)device, (void)buffer;
}

/* request KERNEL DTYPE ELEMENTS BYTES,BYTES,... NAME=VALUE ... */
static enum ks_status prepare(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **kernel, struct ks_message *message)
{
    (void)device, (void)kernel, (void)message;
    fprintf(stderr, "request %s %s %" PRIu64, request->kernel,
            ks_dtype_describe(request->dtype).name, request->elements);
    for (uint64_t index = 0; index < request->buffer_count; index++) {
        fprintf(stderr, "%c%" PRIu64, index == 0 ? ' ' : ',', request->buffer_bytes[index]);
    }
    for (uint64_t index = 0; index < request->parameter_count; index++) {
        fprintf(stderr, " %s=%s", request->parameters[index].name,
                request->parameters[index].value);
    }
    fputc('\n', stderr);
    return KS_OK;
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    (void)device, (void)kernel;
    return ks_say(message, KS_FAILED, "launched with no inputs");
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device, (void)kernel;
}

const struct ks_backend ksweep_backend = {
    .magic = KS_ABI_MAGIC,
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_backend),
    .name = "recorder",
    .count_devices = count_devices,
    .describe_device = describe_device,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .write = write_buffer,
    .read = read_buffer,
    .release = release,
    .prepare = prepare,
    .launch = launch,
    .discard = discard,
};
