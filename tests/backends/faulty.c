/* A test backend: cpu-omp on one thread, with a fault. The option `fault` spoils a case; the
 * variable FAULTY spoils loading or opening, or changes what the device claims to be. */
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#include <ksweep/backend.h>

#define FAULTS                                                                                     \
    "none idle last short overrun input late crash exit hang error lost print "                    \
    "millisecond fast_timer zero_timer slow_timer lenient no_copy "                                \
    "lazy once escapes no_fma short_write scribble"

enum { MOST_BUFFERS = 16 };

struct ks_device {
    const struct ks_backend *inner;
    struct ks_device *device;
    char fault[32];
    uint64_t launches; /* of this case */
    double timer_start;
    uint64_t writes;           /* counts only long writes */
    bool is_written;           /* since the last launch */
    struct ks_kernel *put_off; /* what the fault `lazy` delays until the next read */
};

struct ks_kernel {
    struct ks_kernel *inner; /* NULL for a request that `lenient` let through */
    struct ks_buffer *buffers[MOST_BUFFERS];
    uint64_t buffer_bytes[MOST_BUFFERS];
    uint64_t buffer_count;
    uint64_t element_bytes;
    bool builds_tables; /* or might; the fault `last` then spares i64, as a bad table crashes */
};

static bool in_environment(const char *word)
{
    return ks_word_index(getenv("FAULTY"), ' ', word) >= 0;
}

static bool has(const struct ks_device *device, const char *fault)
{
    return strcmp(device->fault, fault) == 0;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void spin(double seconds)
{
    for (const double end = now() + seconds; now() < end;) {
    }
}

static void hang(void)
{
    fputs("hanging\n", stderr);
    for (;;) {
        pause();
    }
}

static void fail_if_told(const char *crash, const char *hanging)
{
    if (in_environment(crash)) {
        fputs("crashing\n", stderr);
        raise(SIGSEGV);
    }
    if (in_environment(hanging)) {
        hang();
    }
}

__attribute__((constructor)) static void on_load(void)
{
    fail_if_told("crash_on_load", "hang_on_load");
}

static enum ks_status count_devices(uint32_t *count, struct ks_message *message)
{
    *count = in_environment("two_devices") ? 2 : 1;
    return in_environment("no_device") ? ks_say(message, KS_DECLINED, "no driver") : KS_OK;
}

static enum ks_status describe_device(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message)
{
    (void)message;
    snprintf(info->name, sizeof info->name, "=faulty \"%u\"\n\xff", index);
    info->kind = in_environment("gpu") ? KS_DEVICE_GPU : KS_DEVICE_CPU;
    info->cache_bytes = in_environment("no_cache") ? 0 : 1 << 20;
    if (in_environment("small")) {
        info->memory_bytes = 5 << 20;
        info->largest_buffer_bytes = 2 << 20;
    }
    return KS_OK;
}

static enum ks_status open_device(uint32_t index, struct ks_device **device,
                                  struct ks_message *message)
{
    char path[4096];

    fail_if_told("crash_on_open", "hang_on_open");
    if (index == 1 && in_environment("second_is_busy")) {
        return ks_say(message, KS_DECLINED, "it is busy");
    }

    snprintf(path, sizeof path, "%s/backends/cpu-omp.so", getenv("BUILD"));

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (library == NULL) {
        return ks_say(message, KS_FAILED, "%s", dlerror());
    }
    *device = calloc(1, sizeof **device);
    (*device)->inner = dlsym(library, "ksweep_backend");
    return (*device)->inner->open(0, &(*device)->device, message);
}

static void close_device(struct ks_device *device)
{
    device->inner->close(device->device);
    free(device);
}

static enum ks_status configure(struct ks_device *device, const struct ks_setting *options,
                                uint64_t option_count, struct ks_message *message)
{
    static const struct ks_setting inner[] = {
        {"threads", "1"}, {"bind", "none"}, {"isa", "auto"}, {"stores", "auto"}};

    snprintf(device->fault, sizeof device->fault, "%s",
             ks_setting_value(options, option_count, "fault"));
    device->launches = 0;
    return device->inner->configure(device->device, inner, sizeof inner / sizeof *inner, message);
}

static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    return device->inner->allocate(device->device, bytes, buffer, message);
}

static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    device->is_written = true;
    if (has(device, "scribble") && bytes > 1 << 20) {
        *(unsigned char *)source ^= 1;
    }
    bytes -= has(device, "short_write") && bytes > 4096 && offset == 0 && ++device->writes > 1;
    return device->inner->write(device->device, buffer, offset, bytes, source, message);
}

static enum ks_status read_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                  uint64_t offset, uint64_t bytes, void *destination,
                                  struct ks_message *message)
{
    if (device->put_off != NULL) {
        device->inner->launch(device->device, device->put_off, message);
        device->put_off = NULL;
    }
    return device->inner->read(device->device, buffer, offset, bytes, destination, message);
}

static void release(struct ks_device *device, struct ks_buffer *buffer)
{
    device->inner->release(device->device, buffer);
}

static enum ks_status prepare(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **kernel, struct ks_message *message)
{
    struct ks_request changed = *request;
    struct ks_kernel *inner = NULL;

    if (has(device, "no_copy") && strcmp(request->kernel, "copy") == 0) {
        return ks_say(message, KS_DECLINED, "no copy here");
    }
    if (has(device, "no_fma") && strcmp(request->kernel, "fma") == 0) {
        return ks_say(message, KS_DECLINED, "no fma here");
    }
    if (has(device, "short") || has(device, "overrun")) {
        changed.elements += has(device, "short") ? -1 : 1;
        changed.shape.extent[0] = changed.elements;
    }

    const enum ks_status status = device->inner->prepare(device->device, &changed, &inner, message);

    if (status != KS_OK && !has(device, "lenient")) {
        return status;
    }

    *kernel = calloc(1, sizeof **kernel);
    (*kernel)->inner = status == KS_OK ? inner : NULL;
    (*kernel)->element_bytes = ks_dtype_describe(request->dtype).bytes;
    (*kernel)->builds_tables =
        strncmp(request->kernel, "grid_", 5) == 0 && request->dtype == KS_I64;
    (*kernel)->buffer_count = request->buffer_count;
    for (uint64_t index = 0; index < request->buffer_count; index++) {
        (*kernel)->buffers[index] = request->buffers[index];
        (*kernel)->buffer_bytes[index] = request->buffer_bytes[index];
    }
    return KS_OK;
}

static char *contents(struct ks_device *device, const struct ks_kernel *kernel, uint64_t index,
                      struct ks_message *message)
{
    char *bytes = malloc(kernel->buffer_bytes[index]);

    read_buffer(device, kernel->buffers[index], 0, kernel->buffer_bytes[index], bytes, message);
    return bytes;
}

/* Runs the kernel, then puts back the last element that it changed in each buffer. */
static enum ks_status launch_but_last(struct ks_device *device, const struct ks_kernel *kernel,
                                      struct ks_message *message)
{
    const uint64_t count = kernel->buffer_count;
    char *before[MOST_BUFFERS];

    for (uint64_t index = 0; index < count; index++) {
        before[index] = contents(device, kernel, index, message);
    }
    device->inner->launch(device->device, kernel->inner, message);

    for (uint64_t index = 0; index < count; index++) {
        char *after = contents(device, kernel, index, message);
        uint64_t last = kernel->buffer_bytes[index] - 1;

        while (last > 0 && after[last] == before[index][last]) {
            last--;
        }

        const uint64_t start = last - last % kernel->element_bytes;

        write_buffer(device, kernel->buffers[index], start, last + 1 - start, before[index] + start,
                     message);
        free(after);
        free(before[index]);
    }
    return KS_OK;
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    const bool is_first = device->launches++ == 0;
    const bool is_written = device->is_written;

    device->is_written = false;
    if (has(device, "lazy")) {
        device->put_off = kernel->inner;
        spin(5e-6);
        return KS_OK;
    }
    if (has(device, "escapes")) {
        fputs("\033[31mred\033[0m \033]0;title\a\n", stderr);
        return ks_say(message, KS_FAILED,
                      "\033[2Jwiped\r\xc2\x9b"
                      "2J");
    }

    if (has(device, "crash")) {
        raise(SIGSEGV);
    } else if (has(device, "exit")) {
        _exit(0);
    } else if (has(device, "hang")) {
        hang();
    } else if (has(device, "error") || has(device, "lost")) {
        return ks_say(message, has(device, "lost") ? KS_DEVICE_LOST : KS_FAILED, "it broke in %d",
                      getpid());
    } else if (has(device, "idle") || (has(device, "late") && !is_first) ||
               (has(device, "once") && !is_written)) {
        return KS_OK;
    } else if (has(device, "last") && !kernel->builds_tables) {
        return launch_but_last(device, kernel, message);
    } else if (has(device, "print") && is_first) {
        puts("chatter,from,a,backend");
    } else if (has(device, "millisecond") || has(device, "once") || in_environment("slow")) {
        spin(has(device, "once") ? 5e-3 : 1e-3);
    }

    const enum ks_status status = device->inner->launch(device->device, kernel->inner, message);

    return has(device, "input") ? write_buffer(device, kernel->buffers[0], 0, 4, "oops", message)
                                : status;
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    device->put_off = NULL;
    if (kernel->inner != NULL) {
        device->inner->discard(device->device, kernel->inner);
    }
    free(kernel);
}

static enum ks_status start_timer(struct ks_device *device, struct ks_message *message)
{
    (void)message;
    device->timer_start = now();
    return KS_OK;
}

static enum ks_status stop_timer(struct ks_device *device, double *seconds,
                                 struct ks_message *message)
{
    (void)message;
    *seconds = now() - device->timer_start;
    *seconds *= has(device, "fast_timer") ? 1e-3 : has(device, "slow_timer") ? 1e3 : 1;
    *seconds = has(device, "zero_timer") ? 0 : *seconds;
    return KS_OK;
}

/* Loud, so that a test can tell when it happens. */
static enum ks_status evict_caches(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t bytes, struct ks_message *message)
{
    fprintf(stderr, "evicting %llu\n", (unsigned long long)bytes);
    return device->inner->evict_caches(device->device, buffer, bytes, message);
}

static const struct ks_option options[] = {
    {"fault", FAULTS, 0, 0, "none", "what goes wrong"},
    {"spare", NULL, 1, 1000000, "1", "changes nothing"},
};

const struct ks_backend ksweep_backend = {
    .magic = KS_ABI_MAGIC,
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_backend),
    .name = "faulty",
    .description = "for \033[1mtests",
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
    .start_timer = start_timer,
    .stop_timer = stop_timer,
    .evict_caches = evict_caches,
};
