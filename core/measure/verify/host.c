/* A buffer of the host is its memory, and a kernel is a native_program. */
#include "core/measure/verify/maker.h"
#include "native/native.h"

enum { ALIGNMENT = 4096 };

static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    (void)device;
    return posix_memalign((void **)buffer, ALIGNMENT, bytes) == 0
               ? KS_OK
               : ks_decline(message, "out of host memory");
}

static unsigned char *address_of(struct ks_buffer *buffer)
{
    return (unsigned char *)buffer;
}

static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    (void)device, (void)message;
    memcpy(address_of(buffer) + offset, source, bytes);
    return KS_OK;
}

static enum ks_status read_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                  uint64_t offset, uint64_t bytes, void *destination,
                                  struct ks_message *message)
{
    (void)device, (void)message;
    memcpy(destination, address_of(buffer) + offset, bytes);
    return KS_OK;
}

static void release(struct ks_device *device, struct ks_buffer *buffer)
{
    (void)device;
    free(buffer);
}

static enum ks_status prepare_source(struct ks_device *device,
                                     const struct ks_source_request *request,
                                     struct ks_kernel **kernel, struct ks_message *message)
{
    static struct native_compiler compiler;

    (void)device;

    /* A reference keeps to IEEE arithmetic, whatever the kernel's flags are. */
    return native_load(&compiler, request, "-fno-fast-math", address_of,
                       (struct native_program **)kernel, message);
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    (void)device, (void)message;
    native_run((struct native_program *)kernel);
    return KS_OK;
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    native_unload((struct native_program *)kernel);
}

const struct ks_backend ks_host_backend = {
    .name = "the host",
    .allocate = allocate,
    .write = write_buffer,
    .read = read_buffer,
    .release = release,
    .launch = launch,
    .discard = discard,
    .prepare_source = prepare_source,
    .language = KS_LANGUAGE_C,
};
