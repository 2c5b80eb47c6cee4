#include "core/measure/verify/shortcut.h"

#include <math.h>
#include <unistd.h>

#include "core/measure/timing/accounts.h"
#include "core/measure/verify/answers.h"
#include "core/measure/verify/verify.h"
#include "core/measure/worker/memory.h"
#include "core/util/clock.h"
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

/* The accounts of a run cover more time than the run itself, so a wait that they show may lie outside
 * it. A run that is compared with a fresh one is never cut below this by subtracting its wait. */
static const double SHORTEST_CORRECTED_SECONDS = 200e-6;

/* A kernel is wrong after MOST_PROBES probes that show a shortcut, or after FEWEST_PROBES once
 * probing has taken PROBING_SECONDS. One probe that shows none clears the kernel; it takes
 * UNCLEAR_PROBES if their runs had to wait for a CPU. */
enum { MOST_PROBES = 7, FEWEST_PROBES = 3, UNCLEAR_PROBES = 5 };
static const double PROBING_SECONDS = 1;

/* After a pause this long, the threads of any runtime have stopped spinning. */
static const double LONGEST_PAUSE_SECONDS = 0.25;

enum { MARKER_BYTES = 4096 };

/* A marker that is written over the start of an output must still be there when it is read. A kernel
 * file's `inout` data are left alone, since they are yet to be examined. */
enum ks_status ks_refuse_late_work(const struct ks_trial *trial)
{
    unsigned char marker[MARKER_BYTES];

    memset(marker, 0x3c, sizeof marker);
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];
        const uint64_t bytes =
            ks_array_bytes(array) < sizeof marker ? ks_array_bytes(array) : sizeof marker;

        if (array->role != KS_OUT && (array->role != KS_INOUT || trial->answer != NULL)) {
            continue;
        }
        KS_TRY(ks_trial_write(trial, index, 0, bytes, marker));
        KS_TRY(ks_trial_read(trial, index, 0, bytes));
        if (memcmp(trial->chunk, marker, bytes) != 0) {
            ks_say(
                trial->message, KS_FAILED,
                "the timed runs skip work: %s was computed after they had ended, when it was read",
                array->name);
            return ks_mark_wrong(trial);
        }
    }
    return KS_OK;
}

static enum ks_status refuse_impossible_rate(const struct ks_trial *trial, double timed)
{
    const uint64_t bytes = trial->recipe.bytes_moved;
    const double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
    const double limit =
        trial->session->info.kind == KS_DEVICE_CPU ? FASTEST_CPU * cpus : FASTEST_DEVICE;

    if ((double)bytes <= limit * timed) {
        return KS_OK;
    }
    ks_say(
        trial->message, KS_FAILED, "the timed runs skip work: %s in %s is faster than any memory%s",
        ks_format_bytes(bytes).text, ks_format_seconds(timed).text,
        trial->answer != NULL ? "; if a run really touches less, say so with the key bytes" : "");
    return ks_mark_wrong(trial);
}

/* ---- Single runs, compared -----------------------------------------------------------------
 * An honest run on fresh data can take a hundred times as long as one of a batch, since it wakes
 * threads, finds cold caches and waits for a launch. So it is held against single runs that pay those
 * costs too, and differ only in finding their work done. */

static enum ks_status rewrite(const struct ks_trial *trial)
{
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const uint64_t bytes = ks_array_bytes(&trial->recipe.arrays[index]);

        for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
            const uint64_t length = ks_chunk_length(offset, bytes);

            KS_TRY(ks_trial_read(trial, index, offset, length));
            KS_TRY(ks_trial_write(trial, index, (int64_t)offset, length, trial->chunk));
        }
    }
    return KS_OK;
}

static enum ks_status time_run(const struct ks_trial *trial, enum ks_start kind,
                               struct ks_probe *probe)
{
    struct ks_accounts accounts;
    struct ks_arena arena;

    ks_arena_init(&arena);
    ks_accounts_open(&arena, &accounts);

    const enum ks_status status = ks_trial_run(trial, &probe->seconds[kind]);

    probe->waited[kind] = ks_accounts_close(&arena, &accounts).queued;
    ks_arena_free(&arena);
    return status;
}

/* Each run comes after an equally long pause. A kernel file's two sets of inputs take turns, so
 * that a kernel cannot pass by keeping its last result. */
static enum ks_status make_probe(struct ks_trial *trial, size_t number, struct ks_probe *probe)
{
    const bool takes_first = trial->answer != NULL && number % 2 == 0;
    double unreported = 0;
    double start = ks_now();

    ks_session_notify(trial->session, KS_REPLY_AGAIN);
    KS_TRY(ks_stage_case(trial, takes_first ? KS_PASS_FIRST : KS_PASS_LAST, &unreported));

    const double pause = ks_now() - start;

    KS_TRY(time_run(trial, KS_START_FRESH, probe));
    KS_TRY(ks_verify_compare(trial));
    for (enum ks_start kind = KS_START_REWRITTEN; kind < KS_START_COUNT; kind++) {
        start = ks_now();
        KS_TRY(kind == KS_START_REWRITTEN ? rewrite(trial) : KS_OK);
        while (ks_now() < start + fmin(pause, LONGEST_PAUSE_SECONDS)) {
        }
        KS_TRY(time_run(trial, kind, probe));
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

static enum ks_status refuse(const struct ks_trial *trial, double timed, double fresh)
{
    bool has_inout = false;

    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        has_inout |= trial->answer != NULL && trial->recipe.arrays[index].role == KS_INOUT;
    }
    ks_say(trial->message, KS_FAILED,
           "the timed runs skip work: each takes %s, and a run on fresh data %s%s",
           ks_format_seconds(timed).text, ks_format_seconds(fresh).text,
           has_inout ? "; they reuse inout data, so copy from an in buffer in each run" : "");
    return ks_mark_wrong(trial);
}

enum ks_status ks_refuse_shortcuts(struct ks_trial *trial, double timed, double fresh)
{
    const double end = ks_now() + PROBING_SECONDS;
    size_t against = 0;

    KS_TRY(refuse_impossible_rate(trial, timed));
    for (size_t count = 0; is_far_slower(fresh, timed) && count - against < UNCLEAR_PROBES;
         count++) {
        struct ks_probe probe = {{0}, {0}};

        KS_TRY(make_probe(trial, count, &probe));
        if (ks_probe_shows_shortcut(&probe, timed, fresh, ks_recipe_bytes(&trial->recipe))) {
            against++;
        } else if (total_wait(&probe) < fresh / FAR) {
            break;
        }
        if (against >= (ks_now() < end ? MOST_PROBES : FEWEST_PROBES)) {
            return refuse(trial, timed, fresh);
        }
    }
    return KS_OK;
}
