/* The OpenCL device layer. Its functions are those of `struct gpu_layer` and of the ABI. */
#ifndef KSWEEP_OPENCL_H
#define KSWEEP_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "plugins/gpu/plan.h"

struct ks_buffer {
    cl_mem memory;
    uint64_t bytes;
    cl_mem view;  /* what a kernel file sees of it, or NULL */
    void *mapped; /* where the host has it, if it is pinned */
};

/* The values for clSetKernelArg, followed by the bytes that they point to. */
struct opencl_arguments {
    cl_uint count;
    struct opencl_argument {
        size_t bytes;
        const void *data;
    } items[];
};

/* A launch has a cl_kernel of its own, so that its arguments are set once. But the calls of a kernel
 * file's loop share one, and each sets those `arguments` that differ from the last call's. */
struct opencl_launch {
    cl_kernel kernel;
    size_t global_size[3];
    size_t local_size[3];
    bool driver_chooses_group;

    struct opencl_arguments *arguments;     /* or NULL */
    struct opencl_launch *first;            /* of those that share the kernel */
    const struct opencl_arguments *current; /* in the first: what the kernel has now */
};

struct gpu_context {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    bool is_cpu;
    size_t buffer_count;

    /* While the timer runs (launch.c). */
    bool is_timing;
    cl_event first_event;
    const struct opencl_launch *held_back;
};

/* errors.c: the status that an OpenCL error means, with a message that names `call`. */
enum ks_status opencl_check(cl_int error, const char *call, struct ks_message *message);

/* The same for a call that waits for the device, where an unknown error means that it is lost. */
enum ks_status opencl_check_wait(cl_int error, const char *call, struct ks_message *message);

/* devices.c. Devices are numbered across all platforms, GPUs first. */
enum ks_status opencl_count_devices(uint32_t *count, struct ks_message *message);
enum ks_status opencl_describe_device(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message);
enum ks_status opencl_find_device(uint32_t index, cl_device_id *device, struct ks_message *message);
void opencl_read_traits(cl_device_id device, struct gpu_traits *traits);

/* context.c */
enum ks_status opencl_open(uint32_t index, struct gpu_context **opened, struct gpu_traits *traits,
                           struct ks_message *message);
void opencl_close(struct gpu_context *context);
enum ks_status opencl_allocate(struct gpu_context *context, uint64_t bytes,
                               struct ks_buffer **allocated, struct ks_message *message);
enum ks_status opencl_allocate_pinned(struct gpu_context *context, uint64_t bytes,
                                      struct ks_buffer **allocated, void **address,
                                      struct ks_message *message);
enum ks_status opencl_write(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                            uint64_t bytes, const void *source, struct ks_message *message);
enum ks_status opencl_read(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                           uint64_t bytes, void *destination, struct ks_message *message);
enum ks_status opencl_map(struct gpu_context *context, struct ks_buffer *buffer,
                          void (*use)(void *address, void *user), void *user,
                          struct ks_message *message);
void opencl_release(struct gpu_context *context, struct ks_buffer *buffer);

/* compile.c */
enum ks_status opencl_compile_source(struct gpu_context *context,
                                     const struct ks_source_request *source,
                                     struct gpu_module **module, struct ks_message *message);

/* parameters.c: fails unless the call's arguments fit its kernel, as far as the driver can tell. */
enum ks_status opencl_check_arguments(struct gpu_context *context, cl_kernel kernel,
                                      const struct gpu_source_call *call,
                                      struct ks_message *message);
enum ks_status opencl_refuse_argument(cl_kernel kernel, const struct gpu_source_call *call,
                                      cl_uint index, struct ks_message *message);

/* source.c */
void opencl_add_source_call(struct gpu_context *context, struct gpu_plan *plan,
                            struct gpu_module *module, const struct gpu_source_call *call);

/* launch.c. `source` is NULL except for a kernel file, and then the compiler's output goes to its
 * log. */
enum ks_status opencl_build(struct gpu_context *context, const char *text, const char *options,
                            const struct ks_source_request *source, struct gpu_module **module,
                            struct ks_message *message);

/* Sets the arguments that differ from `current`, which may be NULL. On an error, `failed` is the
 * index of the argument. */
cl_int opencl_set_arguments(cl_kernel kernel, const struct opencl_arguments *wanted,
                            const struct opencl_arguments *current, cl_uint *failed);

/* Takes `kernel` over, and releases it on any failure: `status` is that of setting its arguments. */
enum ks_status opencl_make_launch(struct gpu_context *context, cl_kernel kernel,
                                  enum ks_status status, const struct gpu_grid *grid,
                                  bool driver_chooses_group, struct gpu_step *step,
                                  struct gpu_plan *plan);
enum ks_status opencl_compile(struct gpu_context *context, const char *source,
                              struct gpu_module **module, struct ks_message *message);
void opencl_unload(struct gpu_context *context, struct gpu_module *module);
enum ks_status opencl_bind(struct gpu_context *context, struct gpu_module *module,
                           const struct gpu_call *call, struct gpu_step *step,
                           struct gpu_plan *plan);
enum ks_status opencl_synchronize(struct gpu_context *context, struct ks_message *message);
enum ks_status opencl_start_timer(struct gpu_context *context, struct ks_message *message);
enum ks_status opencl_stop_timer(struct gpu_context *context, double *seconds,
                                 struct ks_message *message);

#endif
