/* A backend that is cpu-omp with 64 threads, and prints what each kernel of one case asks of them.
 * KSWEEP_COUNTED_BACKEND is the path of cpu-omp.
 *
 * Each kernel has a twin that is prepared for one thread. The two take the launches in turn, so that
 * they meet the same data and the same noise. With `pages = small`, pages are watched as well.
 *
 * KSWEEP_COUNTED_REDO spoils a kernel, to check the measure: that many members do a twentieth of the
 * whole once more. */
#include <dlfcn.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/peers/counted/pages.h"
#include "bench/peers/counted/turns.h"
#include "plugins/cpu-omp/kernel.h"

#define MOST_OPTIONS 32

struct twins {
    struct ks_kernel *shared;
    struct ks_kernel *alone;
    char name[32];
    uint64_t launches;
    double seconds_alone;
    struct page_uses uses;
    struct turns turns;
};

/* The ABI's one symbol, under a second name because it is filled in on loading. */
__attribute__((visibility("default"))) struct ks_backend counted __asm__("ksweep_backend");

static const struct ks_backend *original;
static struct ks_device *lone_device;
static bool watches_pages;
static uint64_t data_bytes;
static task_function *unspoiled;
static long redoers;

static enum ks_status configure_threads(struct ks_device *device, const struct ks_setting *given,
                                        uint64_t count, const char *threads,
                                        struct ks_message *message)
{
    struct ks_setting settings[MOST_OPTIONS] = {{"threads", threads}, {"bind", "none"}};

    /* The first setting of a name counts. */
    memcpy(settings + 2, given, count * sizeof *given);
    return original->configure(device, settings, count + 2, message);
}

static enum ks_status configure(struct ks_device *device, const struct ks_setting *settings,
                                uint64_t count, struct ks_message *message)
{
    if (lone_device != NULL) {
        return ks_say(message, KS_DECLINED, "only the first case of a process is counted");
    }
    watches_pages = strcmp(ks_setting_value(settings, count, "pages"), "small") == 0;
    if (original->open(0, &lone_device, message) != KS_OK ||
        configure_threads(lone_device, settings, count, "1", message) != KS_OK) {
        return KS_FAILED;
    }
    return configure_threads(device, settings, count, "64", message);
}

static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    const enum ks_status status = original->allocate(device, bytes, buffer, message);

    data_bytes += bytes;
    if (status == KS_OK && watches_pages) {
        pages_watch(*buffer);
    }
    return status;
}

static void spoiled(const struct ks_kernel *kernel, struct member member)
{
    if (member.index < redoers) {
        unspoiled(kernel, (struct member){0, 20});
    }
    unspoiled(kernel, member);
}

static enum ks_status prepare(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **kernel, struct ks_message *message)
{
    struct twins *twins = calloc(1, sizeof *twins);
    struct ks_message unread = {0};
    enum ks_status status =
        twins != NULL ? original->prepare(device, request, &twins->shared, message) : KS_FAILED;

    if (status == KS_OK) {
        status = original->prepare(lone_device, request, &twins->alone, &unread);
    }
    if (status != KS_OK) {
        free(twins);
        return status;
    }

    if (redoers > 0) {
        unspoiled = twins->shared->task;
        twins->shared->task = spoiled;
    }
    (void)snprintf(twins->name, sizeof twins->name, "%s", request->kernel);
    *kernel = (struct ks_kernel *)twins;
    return KS_OK;
}

static enum ks_status run(struct ks_device *device, struct ks_kernel *kernel,
                          struct ks_message *message)
{
    const enum ks_status status = original->launch(device, kernel, message);

    return status == KS_OK ? original->synchronize(device, message) : status;
}

/* Keeps the shorter time of two clocks. The CPU clock leaves out other processes, and the wall
 * clock leaves out the cost of reading the CPU clock. */
static enum ks_status run_alone(struct twins *twins, struct ks_message *message)
{
    const double cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    const double wall = seconds_on(CLOCK_MONOTONIC);
    const enum ks_status status = run(lone_device, twins->alone, message);

    keep_least(&twins->seconds_alone, seconds_on(CLOCK_MONOTONIC) - wall);
    keep_least(&twins->seconds_alone, seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu);
    return status;
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    struct twins *twins = (struct twins *)kernel;
    const uint64_t number = twins->launches++;

    if (number % 2 != 0) {
        return run_alone(twins, message);
    }
    if (number == 0) {
        pages_begin(&twins->uses);
    }
    turns_begin(&twins->turns);
    const enum ks_status status = run(device, twins->shared, message);

    turns_end();
    if (number == 0) {
        pages_end();
    }
    return status;
}

static uint64_t resident_scratch(const struct ks_kernel *kernel)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t bytes = 0;

    for (const struct ks_buffer *scratch = kernel->scratch; scratch; scratch = scratch->next) {
        for (size_t offset = 0; offset < scratch->mapping_bytes; offset += page) {
            unsigned char flags = 0;

            (void)mincore((unsigned char *)scratch->mapping + offset, page, &flags);
            bytes += (flags & 1U) * page;
        }
    }
    return bytes;
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    struct twins *twins = (struct twins *)kernel;
    double total = 0;
    double span = 0;

    turns_add_up(&twins->turns, &total, &span);
    (void)fprintf(stderr,
                  "counted %s launches=%" PRIu64
                  " phases=%d alone=%g total=%g span=%g data=%" PRIu64 " scratch=%" PRIu64
                  " scratch_alone=%" PRIu64 " uses=%" PRIu64 " remote=%" PRIu64 "\n",
                  twins->name, twins->launches, twins->turns.phases, twins->seconds_alone, total,
                  span, data_bytes, resident_scratch(twins->shared), resident_scratch(twins->alone),
                  twins->uses.all, twins->uses.remote);
    original->discard(device, twins->shared);
    original->discard(lone_device, twins->alone);
    free(twins);
}

__attribute__((constructor)) static void load_original(void)
{
    const char *path = getenv("KSWEEP_COUNTED_BACKEND");
    const char *redo = getenv("KSWEEP_COUNTED_REDO");
    Dl_info self;

    /* cpu-omp must find turns.c before libgomp, and must not wait at a barrier of its own. */
    if (path == NULL || dladdr(&original, &self) == 0 ||
        dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == NULL ||
        setenv("OMP_WAIT_POLICY", "passive", 1) != 0) {
        return;
    }

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    original = library != NULL ? dlsym(library, "ksweep_backend") : NULL;
    if (original == NULL) {
        return;
    }

    redoers = redo != NULL ? strtol(redo, NULL, 10) : 0;
    counted = *original;
    counted.configure = configure;
    counted.allocate = allocate;
    counted.prepare = prepare;
    counted.launch = launch;
    counted.discard = discard;
    counted.prepare_source = NULL;
    counted.language = 0;
}
