/* A whole ksweep backend: three kernels as plain OpenMP loops, and one option.
 *
 *     cc -O3 -fopenmp -shared -fPIC $(pkg-config --cflags ksweep) example.c -o example.so
 *     runner check ./example.so
 *     runner example.ini
 *
 * <ksweep/backend.h> says when each function is called, and what each kernel computes. */
#include <ksweep/backend.h>

/* The runner only passes pointers to these structs back, so they hold whatever the backend likes.
 * The third such type, struct ks_buffer, stays undefined here: a struct ks_buffer pointer is simply
 * the address of the buffer's memory. */
struct ks_device {
    int threads;
};

struct ks_kernel {
    void (*loop)(const struct ks_kernel *kernel, int threads);
    float *array[3];
    uint64_t elements;
    float alpha;
};

/* ---- Kernels ------------------------------------------------------------------------------- */

/* Offer `copy` if you can: every other row's pct_of_copy is measured against it. */
static void copy(const struct ks_kernel *kernel, int threads)
{
    const float *x = kernel->array[0];
    float *y = kernel->array[1];

#pragma omp parallel for simd num_threads(threads)
    for (uint64_t i = 0; i < kernel->elements; i++) {
        y[i] = x[i];
    }
}

static void saxpy(const struct ks_kernel *kernel, int threads)
{
    const float *x = kernel->array[0];
    const float *y = kernel->array[1];
    float *z = kernel->array[2];
    const float alpha = kernel->alpha;

#pragma omp parallel for simd num_threads(threads)
    for (uint64_t i = 0; i < kernel->elements; i++) {
        z[i] = alpha * x[i] + y[i];
    }
}

/* Inputs are small whole numbers, so the sum is exact in any order. */
static void sum(const struct ks_kernel *kernel, int threads)
{
    const float *x = kernel->array[0];
    float total = 0;

#pragma omp parallel for simd num_threads(threads) reduction(+ : total)
    for (uint64_t i = 0; i < kernel->elements; i++) {
        total += x[i];
    }
    *kernel->array[1] = total;
}

static const struct offer {
    const char *kernel;
    const char *parameters; /* the ones that it accepts; a name without `=` takes any value */
    void (*loop)(const struct ks_kernel *kernel, int threads);
} offers[] = {
    {"copy", "container=array", copy},
    {"saxpy", "container=array alpha", saxpy},
    {"reduce", "container=array op=add method=tree", sum},
    {NULL, NULL, NULL},
};

/* This call is not timed, so compile and allocate scratch memory here. A declined request becomes a
 * `skipped` row. */
static enum ks_status prepare(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **prepared, struct ks_message *message)
{
    const struct offer *offer = offers;

    (void)device;
    while (offer->kernel != NULL && strcmp(offer->kernel, request->kernel) != 0) {
        offer++;
    }
    if (offer->kernel == NULL || request->dtype != KS_F32) {
        return ks_say(message, KS_DECLINED, "it has only copy, saxpy and reduce, on f32");
    }
    if (ks_accept_parameters(request, offer->parameters, message) != KS_OK) {
        return KS_DECLINED;
    }

    struct ks_kernel *kernel = calloc(1, sizeof *kernel);

    if (kernel == NULL) {
        return ks_say(message, KS_DECLINED, "out of memory");
    }

    /* The request is gone after this call, so copy what a launch needs. */
    kernel->loop = offer->loop;
    kernel->elements = request->elements;
    kernel->alpha = (float)ks_parameter_integer(request, "alpha");
    for (uint64_t index = 0; index < request->buffer_count; index++) {
        kernel->array[index] = (float *)request->buffers[index];
    }
    *prepared = kernel;
    return KS_OK;
}

/* This call is timed. A backend whose `launch` returns before the work is done must also define
 * `synchronize`. */
static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    (void)message;
    kernel->loop(kernel, device->threads);
    return KS_OK;
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    free(kernel);
}

/* ---- The device, and its option: users write `example.threads = 1, 2, 4` ------------------- */

static const struct ks_option options[] = {
    {.name = "threads",
     .minimum = 1,
     .maximum = 1024,
     .default_value = "1",
     .help = "how many threads share a loop"},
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
    (void)index, (void)message;
    info->kind = KS_DEVICE_CPU;
    snprintf(info->name, sizeof info->name, "the host");
    snprintf(info->compiler, sizeof info->compiler, "cc %s", __VERSION__);
    return KS_OK;
}

static enum ks_status open_device(uint32_t index, struct ks_device **device,
                                  struct ks_message *message)
{
    (void)index;
    *device = calloc(1, sizeof **device);
    return *device != NULL ? KS_OK : ks_say(message, KS_FAILED, "out of memory");
}

static void close_device(struct ks_device *device)
{
    free(device);
}

/* Starts each case. The runner has checked the value against `options`. */
static enum ks_status configure(struct ks_device *device, const struct ks_setting *values,
                                uint64_t count, struct ks_message *message)
{
    (void)message;
    device->threads = atoi(ks_setting_value(values, count, "threads"));
    return KS_OK;
}

/* ---- Buffers: on a GPU these would be device memory and transfers -------------------------- */

static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    (void)device;
    *buffer = aligned_alloc(64, (bytes + 63) / 64 * 64);
    return *buffer != NULL ? KS_OK : ks_say(message, KS_DECLINED, "out of memory");
}

static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    (void)device, (void)message;
    memcpy((char *)buffer + offset, source, bytes);
    return KS_OK;
}

static enum ks_status read_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                  uint64_t offset, uint64_t bytes, void *destination,
                                  struct ks_message *message)
{
    (void)device, (void)message;
    memcpy(destination, (char *)buffer + offset, bytes);
    return KS_OK;
}

static void release(struct ks_device *device, struct ks_buffer *buffer)
{
    (void)device;
    free(buffer);
}

/* The one exported symbol. The members that are left out are optional. */
const struct ks_backend ksweep_backend = {
    .magic = KS_ABI_MAGIC,
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_backend),
    .name = "example",
    .description = "plain OpenMP loops on f32",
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
