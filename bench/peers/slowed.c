/* A backend that is another one, with its kernels made 25% slower. KSWEEP_SLOWED_BACKEND is the
 * path of the other, which must do its work within `launch` and `synchronize`. */
#include <dlfcn.h>
#include <time.h>

#include <ksweep/backend.h>

static const double slowdown = 1.25;

/* The ABI's one symbol, under a second name because it is filled in on loading. If that fails, the
 * runner refuses it for its magic number. */
__attribute__((visibility("default"))) struct ks_backend slowed __asm__("ksweep_backend");

static const struct ks_backend *original;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Stretches a call that began at `start`, and passes its status on. */
static enum ks_status stretch(double start, enum ks_status status)
{
    const double end = start + slowdown * (now() - start);

    while (now() < end) {
    }
    return status;
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    const double start = now();

    return stretch(start, original->launch(device, kernel, message));
}

static enum ks_status synchronize(struct ks_device *device, struct ks_message *message)
{
    const double start = now();

    return stretch(start, original->synchronize(device, message));
}

__attribute__((constructor)) static void load_original(void)
{
    const char *path = getenv("KSWEEP_SLOWED_BACKEND");
    void *library = path != NULL ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;

    original = library != NULL ? dlsym(library, "ksweep_backend") : NULL;
    if (original == NULL) {
        return;
    }

    slowed = *original;
    slowed.launch = launch;
    slowed.synchronize = original->synchronize != NULL ? synchronize : NULL;
    slowed.start_timer = NULL;
    slowed.stop_timer = NULL;
}
