/* Times launches with events, on a stream that is held while they are queued.
 *
 * The host needs some microseconds to queue a launch. A GPU that started at once would wait for the
 * host after every short kernel, and that wait would be timed. So launches are queued behind a gate, a
 * stretch at a time, and the times of the stretches are added up. */
#include "cuda_layer.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

/* The driver's queue has room for about a thousand launches, which take longer than this to make. */
#define STRETCH_SECONDS 0.5e-3

/* A launch can wait for the stream: under a profiler or CUDA_LAUNCH_BLOCKING, or while the driver
 * loads code. A gate that is still closed after this long is opened from another thread. */
#define WATCH_NANOSECONDS 5000000

/* One stretch is queued while the one before it runs. */
enum { STRETCHES = 2 };

struct stretch {
    CUevent started;
    CUevent stopped;
    bool is_pending; /* its time is not yet in the sum */
};

struct cuda_timer {
    struct stretch stretches[STRETCHES];
    _Atomic uint32_t latest; /* the number of the latest stretch */
    _Atomic uint32_t *gate;  /* pinned host memory: the stretches up to this number may run */
    CUdeviceptr gate_on_device;

    bool is_running;
    bool has_step;     /* in the latest stretch */
    double first_step; /* when that was queued */
    double seconds;

    pthread_t watcher;
    sem_t closing;
    bool is_watched;
};

static double now(void)
{
    struct timespec time;

    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* ---- The gate ------------------------------------------------------------------------------ */

/* Does nothing if it is open for that stretch already. */
static void open_gate(struct cuda_timer *timer, uint32_t number)
{
    uint32_t closed = number - 1;

    (void)atomic_compare_exchange_strong(timer->gate, &closed, number);
}

static void *watch_gate(void *argument)
{
    struct cuda_timer *timer = argument;

    while (sem_trywait(&timer->closing) != 0) {
        const uint32_t seen = timer->latest;

        (void)nanosleep(&(struct timespec){.tv_nsec = WATCH_NANOSECONDS}, NULL);
        open_gate(timer, seen);
    }
    return NULL;
}

/* ---- Stretches ----------------------------------------------------------------------------- */

static CUresult collect(const struct cuda_api *api, struct cuda_timer *timer,
                        struct stretch *stretch)
{
    float milliseconds = 0;

    if (!stretch->is_pending) {
        return CUDA_SUCCESS;
    }
    stretch->is_pending = false;

    CUresult result = api->cuEventSynchronize(stretch->stopped);
    if (result == CUDA_SUCCESS) {
        result = api->cuEventElapsedTime(&milliseconds, stretch->started, stretch->stopped);
    }
    timer->seconds += milliseconds * 1e-3;
    return result;
}

static CUresult begin_stretch(struct gpu_context *context)
{
    const struct cuda_api *api = &context->api;
    struct cuda_timer *timer = context->timer;
    struct stretch *stretch = &timer->stretches[(timer->latest + 1) % STRETCHES];

    CUresult result = collect(api, timer, stretch);
    if (result == CUDA_SUCCESS) {
        result = api->cuStreamWaitValue32(context->stream, timer->gate_on_device, ++timer->latest,
                                          CU_STREAM_WAIT_VALUE_GEQ);
    }
    if (result == CUDA_ERROR_NOT_SUPPORTED) {
        open_gate(timer, timer->latest);
        result = CUDA_SUCCESS;
    }
    if (result == CUDA_SUCCESS) {
        result = api->cuEventRecord(stretch->started, context->stream);
    }
    timer->has_step = false;
    return result;
}

static CUresult end_stretch(struct gpu_context *context)
{
    struct cuda_timer *timer = context->timer;
    struct stretch *stretch = &timer->stretches[timer->latest % STRETCHES];
    const CUresult result = context->api.cuEventRecord(stretch->stopped, context->stream);

    stretch->is_pending = true;
    open_gate(timer, timer->latest);
    return result;
}

/* ---- The layer's functions ----------------------------------------------------------------- */

enum ks_status cuda_start_timer(struct gpu_context *context, struct ks_message *message)
{
    struct cuda_timer *timer = context->timer;

    cuda_abandon_timer(context);
    timer->is_running = true;
    return cuda_check(context, begin_stretch(context), "starting the timer", message);
}

enum ks_status cuda_before_step(struct gpu_context *context, struct ks_message *message)
{
    struct cuda_timer *timer = context->timer;
    CUresult result = CUDA_SUCCESS;

    /* No new stretch begins once the watcher has had to open the gate, since each further stretch
     * of this sample would wait for the watcher too. */
    if (timer->is_running && timer->has_step && *timer->gate != timer->latest &&
        now() > timer->first_step + STRETCH_SECONDS) {
        result = end_stretch(context);
        if (result == CUDA_SUCCESS) {
            result = begin_stretch(context);
        }
    }
    if (!timer->has_step) {
        timer->has_step = true;
        timer->first_step = now();
    }
    return cuda_check(context, result, "timing a kernel", message);
}

enum ks_status cuda_stop_timer(struct gpu_context *context, double *seconds,
                               struct ks_message *message)
{
    struct cuda_timer *timer = context->timer;
    CUresult result = end_stretch(context);

    for (int index = 0; index < STRETCHES && result == CUDA_SUCCESS; index++) {
        result = collect(&context->api, timer, &timer->stretches[index]);
    }
    timer->is_running = false;
    *seconds = timer->seconds;
    return cuda_check(context, result, "timing a kernel", message);
}

void cuda_abandon_timer(struct gpu_context *context)
{
    struct cuda_timer *timer = context->timer;

    for (int index = 0; index < STRETCHES; index++) {
        timer->stretches[index].is_pending = false;
    }
    timer->is_running = false;
    timer->seconds = 0;
    open_gate(timer, timer->latest);
}

/* ---- Its life ------------------------------------------------------------------------------ */

CUresult cuda_create_timer(struct gpu_context *context)
{
    const struct cuda_api *api = &context->api;
    struct cuda_timer *timer = calloc(1, sizeof *timer);
    void *gate = NULL;

    if (timer == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    context->timer = timer;

    CUresult result = api->cuMemHostAlloc(&gate, sizeof *timer->gate, CU_MEMHOSTALLOC_DEVICEMAP);
    if (result == CUDA_SUCCESS) {
        timer->gate = gate;
        *timer->gate = 0;
        result = api->cuMemHostGetDevicePointer(&timer->gate_on_device, gate, 0);
    }
    for (int index = 0; index < STRETCHES && result == CUDA_SUCCESS; index++) {
        result = api->cuEventCreate(&timer->stretches[index].started, CU_EVENT_DEFAULT);
        if (result == CUDA_SUCCESS) {
            result = api->cuEventCreate(&timer->stretches[index].stopped, CU_EVENT_DEFAULT);
        }
    }
    if (result != CUDA_SUCCESS) {
        return result;
    }

    (void)sem_init(&timer->closing, 0, 0);
    timer->is_watched = pthread_create(&timer->watcher, NULL, watch_gate, timer) == 0;
    return timer->is_watched ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

void cuda_destroy_timer(struct gpu_context *context)
{
    const struct cuda_api *api = &context->api;
    struct cuda_timer *timer = context->timer;

    if (timer->is_watched) {
        (void)sem_post(&timer->closing);
        (void)pthread_join(timer->watcher, NULL);
    }
    for (int index = 0; index < STRETCHES; index++) {
        if (timer->stretches[index].started != NULL) {
            (void)api->cuEventDestroy(timer->stretches[index].started);
        }
        if (timer->stretches[index].stopped != NULL) {
            (void)api->cuEventDestroy(timer->stretches[index].stopped);
        }
    }
    if (timer->gate != NULL) {
        (void)api->cuMemFreeHost((void *)timer->gate);
    }
    free(timer);
}
