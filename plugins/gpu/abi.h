/* The kernel ABI, implemented once over a device layer (layer.h). */
#ifndef KSWEEP_GPU_ABI_H
#define KSWEEP_GPU_ABI_H

#include <ksweep/backend.h>

struct gpu_layer;

/* A backend's `open` calls this with its layer, which must outlive the device. */
enum ks_status gpu_abi_open(const struct gpu_layer *layer, uint32_t index,
                            struct ks_device **opened, struct ks_message *message);
void gpu_abi_close(struct ks_device *device);
enum ks_status gpu_abi_configure(struct ks_device *device, const struct ks_setting *options,
                                 uint64_t option_count, struct ks_message *message);
enum ks_status gpu_abi_allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                                struct ks_message *message);
enum ks_status gpu_abi_allocate_pinned(struct ks_device *device, uint64_t bytes,
                                       struct ks_buffer **buffer, void **address,
                                       struct ks_message *message);
enum ks_status gpu_abi_write(struct ks_device *device, struct ks_buffer *buffer, uint64_t offset,
                             uint64_t bytes, const void *source, struct ks_message *message);
enum ks_status gpu_abi_read(struct ks_device *device, struct ks_buffer *buffer, uint64_t offset,
                            uint64_t bytes, void *destination, struct ks_message *message);
void gpu_abi_release(struct ks_device *device, struct ks_buffer *buffer);
enum ks_status gpu_abi_prepare(struct ks_device *device, const struct ks_request *request,
                               struct ks_kernel **kernel, struct ks_message *message);
enum ks_status gpu_abi_prepare_source(struct ks_device *device,
                                      const struct ks_source_request *request,
                                      struct ks_kernel **kernel, struct ks_message *message);
enum ks_status gpu_abi_launch(struct ks_device *device, struct ks_kernel *kernel,
                              struct ks_message *message);
enum ks_status gpu_abi_launch_untimed(struct ks_device *device, struct ks_kernel *kernel,
                                      enum ks_when when, struct ks_message *message);
void gpu_abi_discard(struct ks_device *device, struct ks_kernel *kernel);
enum ks_status gpu_abi_synchronize(struct ks_device *device, struct ks_message *message);
enum ks_status gpu_abi_start_timer(struct ks_device *device, struct ks_message *message);
enum ks_status gpu_abi_stop_timer(struct ks_device *device, double *seconds,
                                  struct ks_message *message);
enum ks_status gpu_abi_evict_caches(struct ks_device *device, struct ks_buffer *buffer,
                                    uint64_t bytes, struct ks_message *message);
void gpu_abi_read_sensors(struct ks_device *device, struct ks_sensors *sensors);

/* All of a `struct ks_backend` but its name, description, options, the listing of devices, kernel files and sensors. */
#define GPU_ABI_FUNCTIONS(open_device)                                                             \
    .magic = KS_ABI_MAGIC, .abi_version = KS_ABI_VERSION, .size = sizeof(struct ks_backend),       \
    .open = (open_device), .close = gpu_abi_close, .configure = gpu_abi_configure,                 \
    .allocate = gpu_abi_allocate, .write = gpu_abi_write, .read = gpu_abi_read,                    \
    .release = gpu_abi_release, .prepare = gpu_abi_prepare, .launch = gpu_abi_launch,              \
    .discard = gpu_abi_discard, .synchronize = gpu_abi_synchronize,                                \
    .start_timer = gpu_abi_start_timer, .stop_timer = gpu_abi_stop_timer,                          \
    .evict_caches = gpu_abi_evict_caches, .allocate_pinned = gpu_abi_allocate_pinned

#endif
