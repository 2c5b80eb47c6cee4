#include "core/measure/timing/timing.h"

#include <math.h>

#include "core/measure/timing/sampler.h"
#include "core/util/statistics.h"
#include "core/util/text.h"

enum { MOST_ATTEMPTS = 3 };
static const double PAUSE_SECONDS = 0.02; /* between attempts */

/* A row gets a warning past these shares. The limit for a quota's stalls is low, since they are too
 * rare to move the median, and never cease. */
static const double MOST_WAITING = 0.15;
static const double MOST_THROTTLING = 0.03;
static const double MOST_TREND = 0.1;
static const double WIDEST_INTERVAL = 0.1;

/* In a batch shorter than this, reading the wall clock is several percent of the time. */
static const double SHORT_BATCH_SECONDS = 1e-6;

/* One set of samples. A row has all the samples of a single attempt. */
struct attempt {
    struct ks_pace pace;
    struct ks_sampler sampler;
    struct ks_sensors sensors; /* after the last sample */
    struct ks_usage usage;     /* during the samples */

    /* The warm-up counts for `waits` and `throttling`, since a few short samples can fall between
     * two stalls, and still find cold caches or threads out of place. */
    struct ks_usage waits; /* of the warm-up or of the samples, whichever waited more */
    double throttling;     /* the share of the time that a cgroup's quota took */
};

static double waiting_share(const struct ks_usage *usage)
{
    return (usage->queued + usage->stolen) / usage->seconds;
}

/* Above 1 if the attempt is `disturbed`. */
static double disturbance_of(const struct attempt *attempt)
{
    return attempt->usage.was_suspended ? INFINITY
                                        : fmax(waiting_share(&attempt->waits) / MOST_WAITING,
                                               attempt->throttling / MOST_THROTTLING);
}

/* ---- One attempt --------------------------------------------------------------------------- */

static enum ks_status start_sampler(struct ks_rotation *rotation, const struct ks_effort *effort,
                                    double warm_up_seconds, struct attempt *attempt)
{
    const struct ks_clock *clock = rotation->session->clock;
    const double start = clock->now();

    KS_TRY(ks_warm_up(rotation, effort, warm_up_seconds, &attempt->pace));

    const struct ks_new_data *new_data = &rotation->new_data;
    struct ks_timed_sample run = {.wall_seconds = attempt->pace.run_seconds};
    double sample_seconds = attempt->pace.sample_seconds;

    if (rotation->is_cold) {
        KS_TRY(ks_time_sample(rotation, 1, &run));
        sample_seconds = 0;
    } else if (new_data->is_used) {
        /* A sample lasts as long as usual, with its loads. */
        run.wall_seconds = new_data->run_seconds;
        sample_seconds *= new_data->run_seconds / new_data->turn_seconds;
    }
    ks_sampler_start(&attempt->sampler, effort, run.wall_seconds, sample_seconds,
                     clock->now() - start);
    return KS_OK;
}

static enum ks_status run_sampler(struct ks_rotation *rotation, struct attempt *attempt)
{
    const struct ks_clock *clock = rotation->session->clock;
    struct ks_sampler *sampler = &attempt->sampler;
    struct ks_timed_sample sample = {0};

    /* Reading the accounts has cooled the L1 caches, and let threads fall asleep. */
    if (attempt->pace.run_seconds < KS_LONG_BATCH_SECONDS) {
        KS_TRY((rotation->new_data.is_used ? ks_time_sample
                                           : ks_time_batch)(rotation, rotation->count, &sample));
    }

    const double start = clock->now();

    for (uint64_t runs = 0; (runs = ks_sampler_next(sampler)) > 0;) {
        /* The loads may take far longer than a large count of runs, and are not the kernel's time. */
        if (rotation->new_data.is_used &&
            (double)runs * rotation->new_data.turn_seconds > KS_RENEWAL_SECONDS) {
            ks_enter(rotation->session, KS_PHASE_JOB_AGAIN);
        }
        KS_TRY(ks_time_sample(rotation, runs, &sample));
        sample.seconds = attempt->pace.is_timer_off ? sample.wall_seconds : sample.seconds;
        ks_sampler_add(sampler, sample, clock->now() - start);
    }
    attempt->sensors = ks_read_sensors(rotation->session);
    return KS_OK;
}

/* A timer that was right on one batch may still be wrong on the samples, as a timer that reads a
 * constant would be. The samples then get their wall times. */
static void judge_sampled_timer(const struct ks_rotation *rotation, struct attempt *attempt)
{
    struct ks_sampler *sampler = &attempt->sampler;
    const size_t count = sampler->samples.count;
    const bool is_quiet = count >= 3 && disturbance_of(attempt) <= 1;
    size_t disagreements = 0;
    bool has_no_time = false;

    if (attempt->pace.is_timer_off || !ks_has_timer(rotation)) {
        return;
    }
    for (size_t index = 0; index < count; index++) {
        struct ks_timed_sample batch = sampler->samples.items[index];
        const bool is_no_time = !(isfinite(batch.seconds) && batch.seconds > 0);

        batch.runs = ks_times_single_runs(rotation) ? 1 : batch.runs;

        /* Too little time proves nothing if the wall clock's reading may have been held up. */
        if (is_no_time ||
            (!ks_clocks_agree(&batch) && (batch.seconds > batch.wall_seconds || is_quiet))) {
            attempt->pace.batch = batch;
            disagreements++;
        }
        has_no_time |= is_no_time;
    }

    attempt->pace.is_timer_off = has_no_time || disagreements > count / 2;
    if (attempt->pace.is_timer_off) {
        ks_sampler_use_wall_times(sampler);
    }
}

/* Between single runs, the caller loads data and the backend's threads empty the caches. They need
 * not be among a user's threads, so those are counted again, in runs with nothing between them. */
static enum ks_status count_threads_alone(struct ks_rotation *rotation, struct attempt *attempt)
{
    const struct ks_clock *clock = rotation->session->clock;
    const bool is_new = rotation->new_data.is_used;
    const double runs =
        is_new ? 1 : ceil(KS_LONG_BATCH_SECONDS / fmax(attempt->pace.run_seconds, 1e-6));
    struct ks_timed_sample unused;

    if (rotation->session->backend.language != KS_LANGUAGE_C ||
        rotation->instances->problem.workload->sources == NULL ||
        !(rotation->is_cold || (is_new && attempt->usage.threads > attempt->usage.cpus))) {
        return KS_OK;
    }
    KS_TRY(is_new ? ks_load_new_data(rotation) : KS_OK);

    struct ks_accounts *accounts = clock->open_accounts();
    const enum ks_status status = ks_time_batch(rotation, (uint64_t)runs, &unused);
    const struct ks_usage usage = clock->close_accounts(accounts);

    attempt->usage.threads = usage.threads;
    attempt->usage.cpus = usage.cpus;
    return status;
}

static enum ks_status make_attempt(struct ks_rotation *rotation, const struct ks_effort *effort,
                                   double warm_up_seconds, struct attempt *attempt)
{
    const struct ks_clock *clock = rotation->session->clock;
    const double start = clock->now();
    const double throttled = clock->throttled();
    const bool warms_up = warm_up_seconds > 0;
    struct ks_accounts *accounts = warms_up ? clock->open_accounts() : NULL;
    enum ks_status status = start_sampler(rotation, effort, warm_up_seconds, attempt);

    if (warms_up) {
        attempt->waits = clock->close_accounts(accounts);
    }
    KS_TRY(status);

    accounts = clock->open_accounts();
    status = run_sampler(rotation, attempt);
    attempt->usage = clock->close_accounts(accounts);
    KS_TRY(status);
    KS_TRY(count_threads_alone(rotation, attempt));

    const double cpus = fmax(1, fmin((double)attempt->usage.threads, (double)attempt->usage.cpus));

    if (!warms_up || waiting_share(&attempt->usage) > waiting_share(&attempt->waits)) {
        attempt->waits = attempt->usage;
    }
    attempt->throttling = (clock->throttled() - throttled) / cpus / (clock->now() - start);
    judge_sampled_timer(rotation, attempt);
    return KS_OK;
}

/* ---- An attempt's warnings ----------------------------------------------------------------- */

/* A backend with a timer of its own may have one extra thread, which only launches. */
static bool is_oversubscribed(const struct ks_session *session, const struct ks_usage *usage)
{
    return session->info.kind == KS_DEVICE_CPU &&
           usage->threads > usage->cpus + (session->backend.start_timer != NULL);
}

static void warn_of_waiting(const struct ks_session *session, const struct attempt *attempt)
{
    struct ks_result *result = session->result;
    const struct ks_usage *usage = &attempt->usage;
    const struct ks_usage *waits = &attempt->waits;

    if (is_oversubscribed(session, usage)) {
        result->warnings |= KS_OVERSUBSCRIBED;
        ks_note(&result->message, "%zu threads shared %zu CPU%s", usage->threads, usage->cpus,
                usage->cpus == 1 ? "" : "s");
    }

    result->warnings |= disturbance_of(attempt) > 1 ? KS_DISTURBED : 0;
    if (usage->was_suspended) {
        ks_note(&result->message, "the job was suspended during the samples");
    } else if (attempt->throttling > MOST_THROTTLING) {
        ks_note(&result->message, "the cgroup's CPU quota stopped it for %.0f%% of the time",
                100 * fmin(attempt->throttling, 1));
    } else if (waiting_share(waits) > MOST_WAITING) {
        ks_note(&result->message, "a thread waited for %s for %.0f%% of the time",
                waits->stolen > waits->queued ? "the hypervisor" : "a CPU",
                100 * fmin(waiting_share(waits), 1));
    }
}

static void warn_of_timer(struct ks_result *result, const struct ks_pace *pace)
{
    const double device = (double)pace->batch.runs * pace->batch.seconds;

    if (pace->is_timer_off) {
        result->warnings |= KS_TIMER;
        ks_note(&result->message,
                "the device timer gave %s for a batch that took %s by the wall clock",
                isfinite(device) && device > 0 ? ks_format_seconds(device).text : "no time",
                ks_format_seconds(ks_batch_seconds(&pace->batch)).text);
    }
}

static void warn_of_throttling(struct ks_result *result, const struct attempt *attempt)
{
    const struct ks_sensors *sensors =
        attempt->sensors.throttled_by != NULL ? &attempt->sensors : &attempt->pace.sensors;

    if (sensors->throttled_by != NULL) {
        result->warnings |= KS_THROTTLED;
        ks_note(&result->message, "the device's clocks were held down by %s",
                sensors->throttled_by);
    }
}

static void warn_of_samples(struct ks_result *result, const struct ks_sampler *sampler,
                            double batch)
{
    const double *figures = result->figures;
    const double trend = ks_sampler_trend(sampler);

    if (fabs(trend) > MOST_TREND) {
        result->warnings |= KS_DRIFT;
        ks_note(&result->message, "the samples %s by %.0f%%", trend > 0 ? "rose" : "fell",
                100 * fabs(trend));
    }
    if (figures[KS_COLUMN_PRECISION_PCT] > 100 * WIDEST_INTERVAL) {
        result->warnings |= KS_IMPRECISE;
    }
    if (figures[KS_COLUMN_WALL_US] * batch < 1e6 * SHORT_BATCH_SECONDS) {
        ks_note(&result->message, "warning: samples under 1 us include the cost of the clock");
    }
}

/* ---- The row ------------------------------------------------------------------------------- */

static double median_wall_seconds(const struct ks_timed_samples *samples)
{
    double times[KS_MAX_SAMPLES];

    for (size_t index = 0; index < samples->count; index++) {
        times[index] = samples->items[index].wall_seconds;
    }
    return ks_median(times, samples->count);
}

static enum ks_status record(const struct ks_rotation *rotation, const struct attempt *attempt)
{
    struct ks_session *session = rotation->session;
    struct ks_result *result = session->result;
    const struct ks_sampler *sampler = &attempt->sampler;
    const double precision = ks_sampler_precision(sampler);
    const bool has_threads = session->info.kind == KS_DEVICE_CPU && attempt->usage.threads > 0;
    double *figures = result->figures;
    double times[KS_MAX_SAMPLES];
    const struct ks_spread time =
        ks_spread_of(memcpy(times, sampler->sorted, sampler->samples.count * sizeof *times),
                     sampler->samples.count);

    if (!(time.minimum > 0)) {
        return ks_fail(&session->error, "a sample was shorter than a tick of the clock; "
                                        "raise repeat, or set it to auto");
    }

    figures[KS_COLUMN_SAMPLES] = (double)sampler->samples.count;
    figures[KS_COLUMN_REPEATS] = (double)sampler->runs;
    figures[KS_COLUMN_WALL_US] = 1e6 * median_wall_seconds(&sampler->samples);
    figures[KS_COLUMN_MEDIAN_US] = 1e6 * time.median;
    figures[KS_COLUMN_MIN_US] = 1e6 * time.minimum;
    figures[KS_COLUMN_MAX_US] = 1e6 * time.maximum;
    figures[KS_COLUMN_MEAN_US] = 1e6 * time.mean;
    figures[KS_COLUMN_STDDEV_US] = 1e6 * time.stddev;
    figures[KS_COLUMN_MAD_US] = 1e6 * time.mad;
    figures[KS_COLUMN_CI_LOW_US] = 1e6 * time.ci_low;
    figures[KS_COLUMN_CI_HIGH_US] = 1e6 * time.ci_high;
    figures[KS_COLUMN_PRECISION_PCT] = isfinite(precision) ? 100 * precision : NAN;
    figures[KS_COLUMN_THREADS_USED] = has_threads ? (double)attempt->usage.threads : NAN;
    figures[KS_COLUMN_SM_CLOCK_MHZ] = attempt->sensors.core_mhz;
    figures[KS_COLUMN_MEMORY_CLOCK_MHZ] = attempt->sensors.memory_mhz;
    figures[KS_COLUMN_TEMPERATURE_C] = attempt->sensors.celsius;
    figures[KS_COLUMN_POWER_W] = attempt->sensors.watts;
    result->was_cut_short = ks_sampler_is_cut_short(sampler);

    if (rotation->new_data.is_used) {
        ks_note(&result->message, "%s", rotation->new_data.note.text);
    }
    warn_of_waiting(session, attempt);
    warn_of_timer(result, &attempt->pace);
    warn_of_throttling(result, attempt);
    warn_of_samples(result, sampler,
                    rotation->is_cold ? 1 : (double)sampler->runs / (double)sampler->samples.count);
    return KS_OK;
}

/* Samples in batches do not count if new data turn out to be needed. */
static enum ks_status make_first_attempt(struct ks_rotation *rotation,
                                         const struct ks_effort *effort, double warm_up_seconds,
                                         struct attempt *attempt)
{
    KS_TRY(make_attempt(rotation, effort, warm_up_seconds, attempt));
    if (rotation->new_data.is_used || rotation->is_cold) {
        return KS_OK;
    }

    const struct ks_sampler *sampler = &attempt->sampler;
    const struct ks_timed_sample median = {1, sampler->sorted[sampler->samples.count / 2],
                                           median_wall_seconds(&sampler->samples), 0};

    KS_TRY(ks_retest_new_data(rotation, &median));
    return rotation->new_data.is_used
               ? make_attempt(rotation, effort, fmin(warm_up_seconds, PAUSE_SECONDS), attempt)
               : KS_OK;
}

/* The accounts of waiting decide which attempt counts; the measured times never do. */
enum ks_status ks_take_samples(struct ks_rotation *rotation, const struct ks_effort *effort,
                               struct ks_timed_samples *samples)
{
    struct ks_session *session = rotation->session;
    const double warm_up_seconds = ks_warm_up_seconds(session, effort);
    struct attempt kept;
    struct attempt other;

    KS_TRY(make_first_attempt(rotation, effort, warm_up_seconds, &kept));
    for (int count = 1; count < MOST_ATTEMPTS && disturbance_of(&kept) > 1 &&
                        !is_oversubscribed(session, &kept.usage);
         count++) {
        /* The device is warm already, and a short warm-up lets a disturbance pass. A quota shows
         * only in a full warm-up. */
        const bool is_throttled = kept.throttling > MOST_THROTTLING;

        ks_enter(session, KS_PHASE_JOB_AGAIN);
        KS_TRY(make_attempt(rotation, effort,
                            is_throttled ? warm_up_seconds : fmin(warm_up_seconds, PAUSE_SECONDS),
                            &other));
        if (disturbance_of(&other) < disturbance_of(&kept)) {
            kept = other;
        }
    }
    session->last_timed = session->clock->now();

    KS_TRY(ks_load_first_data(rotation));
    KS_TRY(record(rotation, &kept));
    *samples = kept.sampler.samples;
    rotation->run_seconds =
        fmin(kept.pace.run_seconds, session->result->figures[KS_COLUMN_WALL_US] / 1e6);
    return KS_OK;
}

enum ks_status ks_check_timer(struct ks_rotation *rotation)
{
    struct ks_pace pace;

    KS_TRY(ks_try_timer(rotation, &pace));
    warn_of_timer(rotation->session->result, &pace);
    rotation->run_seconds = pace.run_seconds;
    return KS_OK;
}
