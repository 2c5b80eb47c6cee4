/* The tables of the opencl backend. */
#include "opencl.h"

#include "plugins/gpu/abi.h"
#include "plugins/gpu/device.h"

static const struct gpu_layer layer = {
    .dialect = "dialect/opencl.cl",
    .open = opencl_open,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .allocate_pinned = opencl_allocate_pinned,
    .write = opencl_write,
    .read = opencl_read,
    .release = opencl_release,
    .compile = opencl_compile,
    .unload = opencl_unload,
    .bind = opencl_bind,
    .compile_source = opencl_compile_source,
    .add_source_call = opencl_add_source_call,
    .can_choose_groups = true,
    .synchronize = opencl_synchronize,
    .start_timer = opencl_start_timer,
    .stop_timer = opencl_stop_timer,
};

static enum ks_status open_device(uint32_t index, struct ks_device **opened,
                                  struct ks_message *message)
{
    return gpu_abi_open(&layer, index, opened, message);
}

static enum ks_status map(struct ks_device *device, struct ks_buffer *buffer,
                          void (*use)(void *address, void *context), void *context,
                          struct ks_message *message)
{
    return opencl_map(device->context, buffer, use, context, message);
}

static const struct ks_option options[] = {
    {"tuning", "auto cpu gpu", 0, 0, "auto",
     "the kernels' access pattern; auto follows the kind of device"},
    {"work_group", "auto", 1, 8192, "auto",
     "work-items in a work-group; auto is 256, or 1 with tuning = cpu"},
};

const struct ks_backend ksweep_backend = {
    GPU_ABI_FUNCTIONS(open_device),
    .name = "opencl",
    .description = "any OpenCL 1.2 device",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .count_devices = opencl_count_devices,
    .describe_device = opencl_describe_device,
    .prepare_source = gpu_abi_prepare_source,
    .launch_untimed = gpu_abi_launch_untimed,
    .map = map,
    .language = KS_LANGUAGE_OPENCL,
    .holds_launches = 1, /* a driver need not start any before the queue is flushed */
};
