/* The CUDA device layer. Its functions are those of `struct gpu_layer` and of the ABI. */
#ifndef KSWEEP_CUDA_LAYER_H
#define KSWEEP_CUDA_LAYER_H

#include "libraries.h"
#include "plugins/gpu/plan.h"

struct ks_buffer {
    CUdeviceptr address;
    void *pinned; /* host memory, in place of that */
};

struct gpu_module {
    CUmodule handle;
    size_t name_count;
    struct {
        char *asked;
        char *lowered;
    } names[];
};

struct cuda_launch {
    CUfunction function;
    struct gpu_grid grid;
    unsigned shared_bytes;
    void *pointers[]; /* to the arguments' values, which follow them */
};

/* The device's primary context is current from open to close, so the CUDA runtime shares it. */
struct gpu_context {
    struct cuda_api api;
    CUdevice device;
    CUcontext primary;
    CUstream stream;
    struct cuda_timer *timer;

    struct cuda_nvml nvml;
    struct nvmlDevice_st *monitored; /* NULL without NVML */

    /* What NVRTC compiles for, as 90 for compute capability 9.0. Where it does not know the device
     * itself, it gives PTX for an older one, which the driver translates. */
    int architecture;
    bool compiles_to_ptx;

    bool wants_cub;  /* the option `library` */
    uint64_t writes; /* from the host, so far */
};

/* devices.c */
enum ks_status cuda_count_devices(uint32_t *count, struct ks_message *message);
enum ks_status cuda_describe_device(uint32_t index, struct ks_device_info *info,
                                    struct ks_message *message);
enum ks_status cuda_find_device(struct cuda_api *api, uint32_t index, CUdevice *device,
                                struct ks_message *message);
int cuda_attribute(const struct cuda_api *api, CUdevice device, CUdevice_attribute attribute);
void cuda_read_traits(const struct cuda_api *api, CUdevice device, struct gpu_traits *traits);

/* errors.c. Gives the status that a driver's result means. The message says that `what` failed. */
enum ks_status cuda_check(struct gpu_context *context, CUresult result, const char *what,
                          struct ks_message *message);

/* context.c */
enum ks_status cuda_open(uint32_t index, struct gpu_context **opened, struct gpu_traits *traits,
                         struct ks_message *message);
void cuda_close(struct gpu_context *context);
enum ks_status cuda_allocate(struct gpu_context *context, uint64_t bytes,
                             struct ks_buffer **allocated, struct ks_message *message);
enum ks_status cuda_allocate_pinned(struct gpu_context *context, uint64_t bytes,
                                    struct ks_buffer **allocated, void **address,
                                    struct ks_message *message);
enum ks_status cuda_write(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                          uint64_t bytes, const void *source, struct ks_message *message);
enum ks_status cuda_read(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                         uint64_t bytes, void *destination, struct ks_message *message);
void cuda_release(struct gpu_context *context, struct ks_buffer *buffer);

/* compile.c */
struct cuda_compilation {
    const char *text;
    const struct ks_source_request *source; /* NULL but for a kernel file: its flags and its log */
    const char *const *names;               /* C++ expressions, for cuda_lowered_name */
    size_t name_count;
};

enum ks_status cuda_build(struct gpu_context *context, const struct cuda_compilation *compilation,
                          struct gpu_module **module, struct ks_message *message);
const char *cuda_lowered_name(const struct gpu_module *module, const char *asked);
enum ks_status cuda_choose_architecture(struct gpu_context *context, struct ks_message *message);
enum ks_status cuda_compile(struct gpu_context *context, const char *source,
                            struct gpu_module **module, struct ks_message *message);
void cuda_unload(struct gpu_context *context, struct gpu_module *module);

/* source.c */
enum ks_status cuda_compile_source(struct gpu_context *context,
                                   const struct ks_source_request *source,
                                   struct gpu_module **module, struct ks_message *message);
void cuda_add_source_call(struct gpu_context *context, struct gpu_plan *plan,
                          struct gpu_module *module, const struct gpu_source_call *call);

/* launch.c. cuda_make_launch takes a launch that lacks only its function and its pointers. It looks
 * up the function `name`, and makes a step that owns a copy of the launch and of the values. */
enum ks_status cuda_make_launch(struct gpu_context *context, const struct gpu_module *module,
                                const char *name, struct cuda_launch *launch,
                                const struct gpu_value *values, size_t count, struct gpu_step *step,
                                struct gpu_plan *plan);
enum ks_status cuda_bind(struct gpu_context *context, struct gpu_module *module,
                         const struct gpu_call *call, struct gpu_step *step, struct gpu_plan *plan);
enum ks_status cuda_synchronize(struct gpu_context *context, struct ks_message *message);

/* timer.c. Destroy a timer even if its creation failed. */
CUresult cuda_create_timer(struct gpu_context *context);
void cuda_destroy_timer(struct gpu_context *context);
enum ks_status cuda_start_timer(struct gpu_context *context, struct ks_message *message);
enum ks_status cuda_before_step(struct gpu_context *context, struct ks_message *message);
enum ks_status cuda_stop_timer(struct gpu_context *context, double *seconds,
                               struct ks_message *message);
/* Lets the stream go on, after a failure between the start and the stop. */
void cuda_abandon_timer(struct gpu_context *context);

/* sensors.c */
void cuda_open_sensors(struct gpu_context *context);
void cuda_close_sensors(struct gpu_context *context);
void cuda_read_sensors(struct gpu_context *context, struct ks_sensors *sensors);

/* All of a `struct gpu_layer` but its hooks for kernel files and libraries. */
#define CUDA_LAYER_FUNCTIONS                                                                       \
    .dialect = "dialect/cuda.cl", .open = cuda_open, .close = cuda_close,                          \
    .allocate = cuda_allocate, .allocate_pinned = cuda_allocate_pinned, .write = cuda_write,       \
    .read = cuda_read, .release = cuda_release, .compile = cuda_compile, .unload = cuda_unload,    \
    .bind = cuda_bind, .synchronize = cuda_synchronize, .start_timer = cuda_start_timer,           \
    .before_step = cuda_before_step, .stop_timer = cuda_stop_timer,                                \
    .read_sensors = cuda_read_sensors

/* What a `struct ks_backend` over this layer has beside GPU_ABI_FUNCTIONS. */
#define CUDA_ABI_FUNCTIONS                                                                         \
    .count_devices = cuda_count_devices, .describe_device = cuda_describe_device,                  \
    .holds_launches = 1, .read_sensors = gpu_abi_read_sensors

#endif
