#include "abi.h"

#include "device.h"
#include "families.h"

enum ks_status gpu_abi_open(const struct gpu_layer *layer, uint32_t index,
                            struct ks_device **opened, struct ks_message *message)
{
    struct ks_device *device = calloc(1, sizeof *device);
    if (device == NULL) {
        return gpu_out_of_host_memory(message);
    }

    const enum ks_status status = layer->open(index, &device->context, &device->traits, message);
    if (status != KS_OK) {
        free(device);
        return status;
    }
    device->layer = layer;
    *opened = device;
    return KS_OK;
}

void gpu_abi_close(struct ks_device *device)
{
    gpu_programs_clear(device);
    device->layer->close(device->context);
    free(device);
}

enum ks_status gpu_abi_configure(struct ks_device *device, const struct ks_setting *options,
                                 uint64_t option_count, struct ks_message *message)
{
    const char *tuning = ks_setting_value(options, option_count, "tuning");
    const char *work_group = ks_setting_value(options, option_count, "work_group");

    device->tuning_is_auto = strcmp(tuning, "auto") == 0;
    const bool for_cpu =
        device->tuning_is_auto ? device->traits.kind == KS_DEVICE_CPU : strcmp(tuning, "cpu") == 0;
    device->tuning = for_cpu ? GPU_TUNING_CPU : GPU_TUNING_GPU;

    device->work_group = (uint32_t)strtoul(work_group, NULL, 10);
    if (device->work_group > device->traits.largest_group) {
        return ks_say(message, KS_DECLINED, "work_group = %u is past the device's limit of %u",
                      device->work_group, device->traits.largest_group);
    }

    if (device->layer->configure != NULL) {
        device->layer->configure(device->context, options, option_count);
    }
    gpu_programs_trim(device);
    return KS_OK;
}

/* ---- Buffers ------------------------------------------------------------------------------- */

enum ks_status gpu_abi_allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                                struct ks_message *message)
{
    return device->layer->allocate(device->context, bytes, buffer, message);
}

enum ks_status gpu_abi_allocate_pinned(struct ks_device *device, uint64_t bytes,
                                       struct ks_buffer **buffer, void **address,
                                       struct ks_message *message)
{
    return device->layer->allocate_pinned(device->context, bytes, buffer, address, message);
}

enum ks_status gpu_abi_write(struct ks_device *device, struct ks_buffer *buffer, uint64_t offset,
                             uint64_t bytes, const void *source, struct ks_message *message)
{
    return device->layer->write(device->context, buffer, offset, bytes, source, message);
}

enum ks_status gpu_abi_read(struct ks_device *device, struct ks_buffer *buffer, uint64_t offset,
                            uint64_t bytes, void *destination, struct ks_message *message)
{
    return device->layer->read(device->context, buffer, offset, bytes, destination, message);
}

static void forget_eviction(struct ks_device *device)
{
    if (device->eviction != NULL) {
        gpu_abi_discard(device, device->eviction);
    }
    device->eviction = NULL;
    device->eviction_buffer = NULL;
}

void gpu_abi_release(struct ks_device *device, struct ks_buffer *buffer)
{
    if (buffer == device->eviction_buffer) {
        forget_eviction(device);
    }
    device->layer->release(device->context, buffer);
}

/* ---- Kernels ------------------------------------------------------------------------------- */

static void plan_request(struct gpu_plan *plan)
{
    const struct ks_request *request = plan->request;
    const struct gpu_entry *entry = gpu_find_entry(request->kernel);

    if (entry == NULL) {
        gpu_decline(plan, "this backend has no kernel %s", request->kernel);
        return;
    }
    if ((unsigned)request->dtype >= KS_CATALOGUE_DTYPES ||
        (entry->dtypes & GPU_DTYPE(request->dtype)) == 0) {
        gpu_decline(plan, "%s on %s is not supported", request->kernel, plan->dtype.name);
        return;
    }
    plan->status = ks_accept_parameters(request, entry->parameters, plan->message);
    if (plan->status != KS_OK) {
        return;
    }

    if (plan->layer->take_over == NULL || !plan->layer->take_over(plan->owner->context, plan)) {
        entry->plan(plan);
    }

    if (plan->owner->tuning_is_auto) {
        gpu_note(plan, "tuning=%s", plan->tuning == GPU_TUNING_CPU ? "cpu" : "gpu");
    }
    if (plan->group_size_is_auto && plan->kernel->largest_group > 0) {
        gpu_note(plan, "work_group=%u", plan->kernel->largest_group);
    }
}

enum ks_status gpu_abi_prepare(struct ks_device *device, const struct ks_request *request,
                               struct ks_kernel **kernel, struct ks_message *message)
{
    return gpu_kernel_build(device, (struct gpu_plan){.request = request, .message = message},
                            plan_request, kernel);
}

static enum ks_status enqueue_steps(struct ks_device *device, const struct ks_kernel *kernel,
                                    size_t start, size_t end, struct ks_message *message)
{
    enum ks_status status = KS_OK;

    for (size_t index = start; index < end && status == KS_OK; index++) {
        const struct gpu_step *step = &kernel->steps[index];

        if (device->layer->before_step != NULL) {
            status = device->layer->before_step(device->context, message);
        }
        if (status == KS_OK) {
            status = step->enqueue(device->context, step->state, message);
        }
    }
    return status;
}

enum ks_status gpu_abi_launch(struct ks_device *device, struct ks_kernel *kernel,
                              struct ks_message *message)
{
    return enqueue_steps(device, kernel, kernel->starts[KS_WHEN_TIMED], kernel->step_count,
                         message);
}

enum ks_status gpu_abi_launch_untimed(struct ks_device *device, struct ks_kernel *kernel,
                                      enum ks_when when, struct ks_message *message)
{
    return enqueue_steps(device, kernel, kernel->starts[when], kernel->starts[when + 1], message);
}

void gpu_abi_discard(struct ks_device *device, struct ks_kernel *kernel)
{
    struct ks_message ignored;

    /* After a failure, launches may still be queued that use what is about to go. */
    (void)device->layer->synchronize(device->context, &ignored);
    gpu_kernel_free(device, kernel);
}

enum ks_status gpu_abi_synchronize(struct ks_device *device, struct ks_message *message)
{
    return device->layer->synchronize(device->context, message);
}

enum ks_status gpu_abi_start_timer(struct ks_device *device, struct ks_message *message)
{
    return device->layer->start_timer(device->context, message);
}

enum ks_status gpu_abi_stop_timer(struct ks_device *device, double *seconds,
                                  struct ks_message *message)
{
    return device->layer->stop_timer(device->context, seconds, message);
}

void gpu_abi_read_sensors(struct ks_device *device, struct ks_sensors *sensors)
{
    device->layer->read_sensors(device->context, sensors);
}

/* ---- Cold caches --------------------------------------------------------------------------- */

static void plan_eviction(struct gpu_plan *plan)
{
    struct gpu_program program = gpu_program(plan, "evict.cl", KS_U32);
    const uint64_t words = plan->request->elements;

    GPU_LAUNCH(&program, "evict", gpu_span_grid(plan, words, 1), gpu_operand(plan, 0),
               gpu_integer((int64_t)words));
    if (plan->tuning == GPU_TUNING_GPU) {
        GPU_LAUNCH(&program, "clean", gpu_span_grid(plan, words, 1), gpu_operand(plan, 0),
                   gpu_integer((int64_t)words));
    }
}

enum ks_status gpu_abi_evict_caches(struct ks_device *device, struct ks_buffer *buffer,
                                    uint64_t bytes, struct ks_message *message)
{
    if (buffer != device->eviction_buffer || bytes != device->eviction_bytes) {
        const struct ks_request request = {
            .kernel = "evict",
            .dtype = KS_U32,
            .elements = bytes / sizeof(uint32_t),
            .buffers = &buffer,
            .buffer_count = 1,
        };

        forget_eviction(device);
        const enum ks_status status =
            gpu_kernel_build(device, (struct gpu_plan){.request = &request, .message = message},
                             plan_eviction, &device->eviction);
        if (status != KS_OK) {
            return status;
        }
        device->eviction_buffer = buffer;
        device->eviction_bytes = bytes;
    }
    return gpu_abi_launch(device, device->eviction, message);
}
