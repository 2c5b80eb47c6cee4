#include "core/measure/verify/shortcut.h"

#include <unistd.h>

#include "core/measure/verify/doubt.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

/* These are in bytes a second. A core that moves three L1 cache lines in each cycle, at 6 GHz,
 * reaches about half of FASTEST_CPU. All the L1 caches of a large GPU together reach under half of
 * FASTEST_DEVICE. */
static const double FASTEST_CPU = 2e12;
static const double FASTEST_DEVICE = 100e12;

/* A run is far slower than another if it takes FAR times as long, plus JITTER_SECONDS. */
static const double FAR = 10;
static const double JITTER_SECONDS = 20e-6;

/* Fresh data may lie in another core's cache or in memory, and arrive at as few bytes a second as
 * this. */
static const double SLOWEST_MEMORY = 1e9;

/* The accounts of a run cover more time than the run itself, so a wait that they show may lie
 * outside it. A run that is compared with a fresh one is never cut below this by subtracting its
 * wait. */
static const double SHORTEST_CORRECTED_SECONDS = 200e-6;

/* One probe that shows no shortcut clears a kernel; it takes UNCLEAR_PROBES if their runs had to
 * wait for a CPU. Such a wait may lie outside the run, so until PROBING_SECONDS are up, a probe does
 * not count if only its waits excuse the kernel. After MOST_PROBES that show a shortcut, nothing but
 * a fast run on fresh data clears it. It is wrong once the time is up and FEWEST_PROBES have shown
 * one, so a brief spell of noise cannot accuse it. */
enum { MOST_PROBES = 7, FEWEST_PROBES = 3, UNCLEAR_PROBES = 5 };
static const double PROBING_SECONDS = 1;

/* After a pause this long, the threads of any runtime have stopped spinning. */
static const double LONGEST_PAUSE_SECONDS = 0.25;

enum { MARKER_BYTES = 4096 };

/* A marker that is written over the start of an output must still be there when it is read. */
enum ks_status ks_refuse_late_work(const struct ks_instance *instance)
{
    unsigned char *chunk = instance->session->chunk;
    unsigned char marker[MARKER_BYTES];

    memset(marker, 0x3c, sizeof marker);
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];
        const uint64_t bytes =
            ks_array_bytes(array) < sizeof marker ? ks_array_bytes(array) : sizeof marker;

        if (!ks_is_output(array->role)) {
            continue;
        }
        KS_TRY(ks_buffer_write(instance, index, 0, bytes, marker));
        KS_TRY(ks_buffer_read(instance, index, 0, bytes, chunk));
        if (memcmp(chunk, marker, bytes) != 0) {
            ks_say(
                instance->error, KS_FAILED,
                "the timed runs skip work: %s was computed after they had ended, when it was read",
                array->name);
            return ks_mark_wrong(instance->session);
        }
    }
    return KS_OK;
}

enum ks_status ks_refuse_impossible_rate(const struct ks_instance *instance, double timed)
{
    struct ks_result *result = instance->session->result;
    const uint64_t bytes = instance->recipe.bytes_moved;
    const double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
    const double limit =
        instance->session->info.kind == KS_DEVICE_CPU ? FASTEST_CPU * cpus : FASTEST_DEVICE;

    if ((double)bytes <= limit * timed) {
        return KS_OK;
    }
    if (instance->problem.workload->sources != NULL) {
        result->figures[KS_COLUMN_BYTES_MOVED] = result->figures[KS_COLUMN_GB_PER_S] = NAN;
        result->is_unlike_copy = true;
        ks_note(&result->advice,
                "no GB/s, since no memory moves %s in that time: give the key bytes what a run "
                "really touches",
                ks_format_bytes(bytes).text);
        return KS_OK;
    }
    ks_say(instance->error, KS_FAILED,
           "the timed runs skip work: %s in %s is faster than any memory",
           ks_format_bytes(bytes).text, ks_format_seconds(timed).text);
    return ks_mark_wrong(instance->session);
}

/* ---- Single runs, compared ----------------------------------------------------------------- An
 * honest run on fresh data can take a hundred times as long as one of a batch, since it wakes
 * threads, finds cold caches and waits for a launch. So it is held against single runs that pay
 * those costs too, and differ only in finding their work done. */

static enum ks_status rewrite(const struct ks_instance *instance)
{
    unsigned char *chunk = instance->session->chunk;

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const uint64_t bytes = ks_array_bytes(&instance->recipe.arrays[index]);

        for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
            const uint64_t length = ks_chunk_length(offset, bytes);

            KS_TRY(ks_buffer_read(instance, index, (int64_t)offset, length, chunk));
            KS_TRY(ks_buffer_write(instance, index, (int64_t)offset, length, chunk));
        }
    }
    return KS_OK;
}

/* A driver's threads hand a launch from one to the next, so their waits add up. A team's threads
 * wait side by side, but then one of them is running for the rest of the time. */
static double time_lost(struct ks_usage usage)
{
    return fmax(usage.queued, fmin(usage.all_queued, usage.seconds - usage.busiest));
}

static enum ks_status time_run(const struct ks_instance *instance, bool restores,
                               enum ks_start kind, struct ks_probe *probe)
{
    const struct ks_clock *clock = instance->session->clock;

    KS_TRY(restores ? ks_load_set(instance, false, instance->set->staged->inputs) : KS_OK);

    struct ks_accounts *accounts = clock->open_accounts();
    const enum ks_status status = ks_instance_run(instance, &probe->seconds[kind]);

    probe->waited[kind] = time_lost(clock->close_accounts(accounts));
    return status;
}

/* Each run comes after an equally long pause. The two passes take turns, so that where their inputs
 * differ, a kernel cannot pass by keeping its last result. */
static enum ks_status make_probe(struct ks_instance *instance, bool restores, size_t number,
                                 struct ks_probe *probe)
{
    const struct ks_clock *clock = instance->session->clock;
    double unreported = 0;
    double start = clock->now();

    ks_enter(instance->session, KS_PHASE_JOB_AGAIN);
    KS_TRY(ks_stage(instance, &instance->set->passes[number % KS_PASS_COUNT], &unreported));

    const double pause = clock->now() - start;

    KS_TRY(time_run(instance, restores, KS_START_FRESH, probe));
    KS_TRY(ks_judge(instance));
    for (enum ks_start kind = KS_START_REWRITTEN; kind < KS_START_COUNT; kind++) {
        start = clock->now();
        KS_TRY(kind == KS_START_REWRITTEN ? rewrite(instance) : KS_OK);
        while (clock->now() < start + fmin(pause, LONGEST_PAUSE_SECONDS)) {
        }
        KS_TRY(time_run(instance, restores, kind, probe));
    }
    return KS_OK;
}

static bool is_far_slower(double seconds, double other)
{
    return seconds > FAR * other + JITTER_SECONDS;
}

static double compared_seconds(const struct ks_probe *probe, enum ks_start kind)
{
    return fmax(probe->seconds[kind] - probe->waited[kind],
                fmin(probe->seconds[kind], SHORTEST_CORRECTED_SECONDS));
}

/* Noise only adds time, so the work takes no longer than the fastest run on fresh data. */
bool ks_probe_shows_shortcut(const struct ks_probe *probe, double timed, double fresh,
                             uint64_t bytes)
{
    const double work = fmin(fresh, probe->seconds[KS_START_FRESH] - probe->waited[KS_START_FRESH]);
    const double fetching = (double)bytes / SLOWEST_MEMORY;

    return is_far_slower(work, timed) &&
           (is_far_slower(work, compared_seconds(probe, KS_START_REWRITTEN)) ||
            is_far_slower(work - fetching, compared_seconds(probe, KS_START_UNTOUCHED)));
}

static double total_wait(const struct ks_probe *probe)
{
    return probe->waited[KS_START_FRESH] + probe->waited[KS_START_REWRITTEN] +
           probe->waited[KS_START_UNTOUCHED];
}

static enum ks_status refuse(const struct ks_instance *instance, double timed, double fresh)
{
    ks_say(instance->error, KS_FAILED,
           "the timed runs skip work: each takes %s, and a run on fresh data %s",
           ks_format_seconds(timed).text, ks_format_seconds(fresh).text);
    return ks_mark_wrong(instance->session);
}

enum ks_status ks_refuse_shortcuts(struct ks_instance *instance, bool restores, double timed,
                                   double fresh)
{
    const struct ks_clock *clock = instance->session->clock;
    const double end = clock->now() + PROBING_SECONDS;
    const uint64_t bytes = ks_recipe_bytes(&instance->recipe);
    struct ks_probe evidence = {{0}, {0}};
    size_t against = 0;
    size_t unclear = 0;

    for (size_t count = 0; is_far_slower(fresh, timed) && unclear < UNCLEAR_PROBES; count++) {
        struct ks_probe probe = {{0}, {0}};

        KS_TRY(make_probe(instance, restores, count, &probe));
        fresh = fmin(fresh, probe.seconds[KS_START_FRESH]);

        const bool is_time_up = clock->now() >= end;

        if (ks_probe_shows_shortcut(&probe, timed, fresh, bytes)) {
            evidence = probe;
            against++;
        } else if (against < MOST_PROBES) {
            if (total_wait(&probe) < fresh / FAR) {
                break;
            }
            memset(probe.waited, 0, sizeof probe.waited);
            unclear += is_time_up || !ks_probe_shows_shortcut(&probe, timed, fresh, bytes);
        }
        if (is_time_up && against >= FEWEST_PROBES) {
            return ks_probe_shows_shortcut(&evidence, timed, fresh, bytes)
                       ? refuse(instance, timed, fresh)
                       : KS_OK;
        }
    }
    return KS_OK;
}
