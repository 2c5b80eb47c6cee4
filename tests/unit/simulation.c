#include "tests/unit/simulation.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/measure/predictor.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

struct simulation simulation;

/* ---- The clock ----------------------------------------------------------------------------- */

struct ks_accounts {
    double opened;
};

static double now(void)
{
    return simulation.now += 20e-9;
}

static double throttled(void)
{
    return simulation.throttling * simulation.now;
}

static struct ks_accounts *open_accounts(void)
{
    static struct ks_accounts accounts;

    accounts.opened = now();
    return &accounts;
}

static struct ks_usage close_accounts(struct ks_accounts *start)
{
    const double seconds = now() - start->opened;
    const double share = simulation.waiting != NULL ? simulation.waiting() : 0;

    simulation.stretches++;
    return (struct ks_usage){.seconds = seconds,
                             .queued = share * seconds,
                             .all_queued = 2 * share * seconds,
                             .busiest = simulation.takes_turns ? 0 : (1 - share) * seconds,
                             .was_suspended = simulation.is_suspended,
                             .threads = simulation.threads,
                             .cpus = 1};
}

static const struct ks_clock simulated_clock = {now, throttled, open_accounts, close_accounts};

/* ---- The device ---------------------------------------------------------------------------- */

struct ks_kernel {
    void *from;
    void *to;
    uint64_t bytes;
};

static double first_launch;
static double timer_start;

static void close_device(struct ks_device *device)
{
    (void)device;
}

static enum ks_status configure(struct ks_device *device, const struct ks_setting *options,
                                uint64_t option_count, struct ks_message *message)
{
    (void)device, (void)options, (void)option_count, (void)message;
    simulation.launches = 0;
    return KS_OK;
}

static enum ks_status allocate(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message)
{
    (void)device, (void)message;
    *buffer = malloc(bytes);
    simulation.buffers++;
    return KS_OK;
}

static enum ks_status write_buffer(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t offset, uint64_t bytes, const void *source,
                                   struct ks_message *message)
{
    (void)device, (void)message;
    memcpy((char *)buffer + offset, source, bytes);
    simulation.writes++;
    simulation.now += simulation.write_seconds;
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
    simulation.buffers--;
}

static enum ks_status prepare(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **kernel, struct ks_message *message)
{
    (void)device;
    if (simulation.fails_to_prepare) {
        return ks_fail(message, "it did not compile");
    }
    if (strcmp(request->kernel, "copy") != 0 || request->dtype != KS_F32 ||
        request->parameter_count != 1 || strcmp(request->parameters->value, "array") != 0) {
        return ks_decline(message, "it only copies");
    }
    *kernel = malloc(sizeof **kernel);
    **kernel = (struct ks_kernel){request->buffers[0], request->buffers[1],
                                  simulation.skips_copying ? 0 : request->buffer_bytes[0]};
    simulation.kernels++;
    return KS_OK;
}

static enum ks_status launch(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message)
{
    (void)device, (void)message;
    first_launch = simulation.launches == 0 ? simulation.now : first_launch;
    timer_start = simulation.timer == LAST_LAUNCH_ONLY ? simulation.now : timer_start;
    simulation.age = simulation.now - first_launch;
    simulation.input = kernel->from;
    simulation.now += simulation.run_seconds != NULL ? simulation.run_seconds() : 1e-3;
    simulation.launches++;
    simulation.writes = 0;
    if (simulation.copy != NULL) {
        simulation.copy(kernel->to, kernel->from, kernel->bytes);
    } else {
        memcpy(kernel->to, kernel->from, kernel->bytes);
    }
    return KS_OK;
}

static void discard(struct ks_device *device, struct ks_kernel *kernel)
{
    (void)device;
    free(kernel);
    simulation.kernels--;
}

static enum ks_status start_timer(struct ks_device *device, struct ks_message *message)
{
    (void)device, (void)message;
    timer_start = simulation.now;
    return KS_OK;
}

static enum ks_status stop_timer(struct ks_device *device, double *seconds,
                                 struct ks_message *message)
{
    const double truth = simulation.now - timer_start - simulation.launch_gap;
    const double readings[] = {
        [SOUND] = truth,           [TOO_FAST] = truth / 1000, [ZERO] = 0,
        [TOO_SLOW] = truth * 1000, [CONSTANT] = 1.1e-3,       [LAST_LAUNCH_ONLY] = truth};

    (void)device, (void)message;
    *seconds = readings[simulation.timer];
    if (simulation.batches < 64 && (simulation.held_up_batches >> simulation.batches & 1) != 0) {
        simulation.now += 0.1;
    }
    simulation.batches++;
    return KS_OK;
}

static enum ks_status evict_caches(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t bytes, struct ks_message *message)
{
    (void)device, (void)buffer, (void)message;
    simulation.now += 5e-3;
    simulation.evictions++;
    simulation.evicted_bytes = bytes;
    return KS_OK;
}

static void flush_predictor(bool on_all_cpus)
{
    (void)on_all_cpus;
    simulation.now += KS_FLUSH_SECONDS;
    if (simulation.forget != NULL) {
        simulation.forget();
    }
}

/* ---- The worker ---------------------------------------------------------------------------- */

int start_simulation(void **state)
{
    struct ks_problem copy = {ks_copy_workload(), KS_F32, ks_line(16), .seed = 1};
    struct ks_given defaults[KS_MAX_PARAMETERS];

    (void)state;
    simulation = (struct simulation){
        .threads = 1,
        .now = 1000,
        .session = ks_session_open(-1, memfd_create("cache", 0), &simulated_clock),
        .order = {.job = {.inputs = 1, .uses_cache = true},
                  .effort = {0, 0.01, 0.25, -1, KS_USUAL_SAMPLES}},
    };
    ks_problem_take_defaults(&copy, defaults);
    ks_job_set_problem(&simulation.order.job, &copy);

    struct ks_session *session = simulation.session;

    session->is_open = true;
    session->flush_predictor = flush_predictor;
    session->info = (struct ks_device_info){.kind = KS_DEVICE_CPU, .cache_bytes = 1 << 20};
    session->backend = (struct ks_backend){
        .close = close_device,
        .configure = configure,
        .allocate = allocate,
        .write = write_buffer,
        .read = read_buffer,
        .release = release,
        .prepare = prepare,
        .launch = launch,
        .discard = discard,
        .stop_timer = stop_timer,
        .evict_caches = evict_caches,
    };
    return 0;
}

int end_simulation(void **state)
{
    (void)state;
    close(simulation.session->cache);
    ks_session_close(simulation.session);
    return simulation.buffers != 0 || simulation.kernels != 0;
}

const struct ks_result *serve(unsigned tasks)
{
    simulation.session->backend.start_timer = simulation.timer != NO_TIMER ? start_timer : NULL;
    simulation.order.tasks = tasks;
    ks_serve_order(simulation.session, &simulation.order, &simulation.reply);
    return &simulation.reply.result;
}
