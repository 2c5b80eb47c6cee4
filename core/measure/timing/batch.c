/* Timing some runs in a row, by the wall clock and by the device's timer. */
#include <math.h>

#include "core/measure/timing/timing.h"
#include "core/measure/verify/input_sets.h"

/* The wall clock also sees the first launch and the last wait, so it reads more than a sound
 * timer. */
static const double LEAST_DEVICE_SHARE = 0.5;
static const double MOST_DEVICE_SHARE = 1.1;
static const double TIMER_TICK_SECONDS = 2e-6;

bool ks_has_timer(const struct ks_rotation *rotation)
{
    return rotation->session->backend.start_timer != NULL &&
           !rotation->instances->recipe.is_awaited;
}

struct ks_sensors ks_read_sensors(const struct ks_session *session)
{
    struct ks_sensors sensors = {sizeof sensors, NAN, NAN, NAN, NAN, NULL};

    if (session->backend.read_sensors != NULL) {
        session->backend.read_sensors(session->device, &sensors);
    }
    return sensors;
}

enum ks_status ks_time_batch(struct ks_rotation *rotation, uint64_t runs,
                             struct ks_timed_sample *batch)
{
    const struct ks_instance *first = rotation->instances;
    double (*const now)(void) = rotation->session->clock->now;
    const bool has_timer = ks_has_timer(rotation);
    double device = 0;
    const double start = now();

    if (has_timer) {
        KS_TRY(first->backend->start_timer(first->device, first->error));
    }
    for (uint64_t run = 0; run < runs; run++) {
        KS_TRY(ks_instance_launch(&rotation->instances[rotation->next]));
        rotation->next = rotation->next + 1 < rotation->count ? rotation->next + 1 : 0;
    }

    const double held = first->backend->holds_launches ? now() - start : 0;

    if (has_timer) {
        KS_TRY(first->backend->stop_timer(first->device, &device, first->error));
    }
    KS_TRY(ks_instance_wait(first));

    const double wall = now() - start;

    *batch = (struct ks_timed_sample){runs, (has_timer ? device : wall) / (double)runs,
                                      wall / (double)runs, held / (double)runs};
    return KS_OK;
}

/* Overwrites a buffer of twice the size of the device's cache, and waits. */
static enum ks_status evict(const struct ks_rotation *rotation)
{
    struct ks_session *session = rotation->session;
    const uint64_t bytes = ks_eviction_bytes(&session->info);

    if (session->backend.evict_caches != NULL) {
        KS_TRY(session->backend.evict_caches(session->device, rotation->eviction, bytes,
                                             &session->error));
        return ks_instance_wait(rotation->instances);
    }

    /* The buffer is written in chunks, since a large memcpy would bypass the cache. */
    memset(session->chunk, 1, KS_CHUNK_BYTES);
    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        KS_TRY(session->backend.write(session->device, rotation->eviction, offset,
                                      ks_chunk_length(offset, bytes), session->chunk,
                                      &session->error));
    }
    return KS_OK;
}

bool ks_times_single_runs(const struct ks_rotation *rotation)
{
    return rotation->is_cold || rotation->new_data.is_used;
}

/* A backend with a timer runs its kernels on other threads, which sleep meanwhile. Otherwise the
 * caller has a share of each run, and a run is as slow as its slowest share. */
enum ks_status ks_load_new_data(struct ks_rotation *rotation)
{
    const struct ks_instance *instance = &rotation->instances[rotation->next];

    KS_TRY(rotation->new_data.stock.count > 0
               ? ks_stock_load_next(&rotation->new_data.stock, instance)
               : ks_load_set(instance, false, instance->set->staged->inputs));
    KS_TRY(ks_has_calls_before(&instance->recipe)
               ? ks_instance_run_untimed(instance, KS_WHEN_BEFORE)
               : KS_OK);
    if (rotation->new_data.flushes) {
        rotation->session->flush_predictor(ks_has_timer(rotation));
    }
    return KS_OK;
}

/* A reading that is no time stays so, to expose the timer. */
static double without_overhead(const struct ks_new_data *new_data, double seconds)
{
    return seconds > 0 ? fmax(seconds - new_data->overhead, new_data->least_seconds) : seconds;
}

enum ks_status ks_time_sample(struct ks_rotation *rotation, uint64_t runs,
                              struct ks_timed_sample *sample)
{
    const struct ks_new_data *new_data = &rotation->new_data;

    if (!ks_times_single_runs(rotation)) {
        return ks_time_batch(rotation, runs, sample);
    }

    *sample = (struct ks_timed_sample){.runs = runs};
    for (uint64_t run = 0; run < runs; run++) {
        struct ks_timed_sample single = {0};

        KS_TRY(new_data->is_used ? ks_load_new_data(rotation) : KS_OK);
        KS_TRY(rotation->is_cold ? evict(rotation) : KS_OK);
        KS_TRY(ks_time_batch(rotation, 1, &single));
        sample->seconds += single.seconds / (double)runs;
        sample->wall_seconds += single.wall_seconds / (double)runs;
        sample->held_seconds += single.held_seconds / (double)runs;

        /* The next load would hide the damage. */
        KS_TRY(new_data->stock.count > 0
                   ? ks_stock_check_inputs(&new_data->stock, rotation->instances)
                   : KS_OK);
    }

    /* Cold runs are single on old data too, so they keep their overhead. */
    if (!rotation->is_cold) {
        sample->seconds = without_overhead(new_data, sample->seconds);
        sample->wall_seconds = without_overhead(new_data, sample->wall_seconds);
    }
    return KS_OK;
}

bool ks_clocks_agree(const struct ks_timed_sample *batch)
{
    const bool is_long = ks_batch_seconds(batch) >= KS_LONG_BATCH_SECONDS;

    return batch->seconds >
               (is_long ? LEAST_DEVICE_SHARE * (batch->wall_seconds - batch->held_seconds) : 0) &&
           batch->seconds <=
               MOST_DEVICE_SHARE * batch->wall_seconds + TIMER_TICK_SECONDS / (double)batch->runs;
}
