/* The runs before the samples. They warm the device up, find how long a run takes, and hold the
 * device's timer against the wall clock. */
#include <math.h>

#include "core/measure/timing/sampler.h"
#include "core/measure/timing/timing.h"

/* Governors of CPUs and GPUs raise the clock within some tens of milliseconds, and lower it again
 * after about as long an idle time. */
static const double AUTO_SECONDS = 0.08;
static const double IDLE_SECONDS = 0.02;
static const double QUICK_CASE_SECONDS = 0.01;

/* A GPU that was idle can take longer. The warm-up is repeated while its sensors show a clock
 * rising by this factor. */
static const double CLOCK_RISE = 1.02;
enum { MOST_WARM_UPS = 12 };

/* With a fixed count, batches grow only to this length in the search for a run's time. */
static const double FIXED_BATCH_SECONDS = 0.2e-3;

/* A wait for a CPU, after the device has finished and before the wall clock is read, is seldom half
 * as long as this. A stall by a CPU quota can be longer, so it takes several such batches to blame
 * a timer. */
static const double CONCLUSIVE_BATCH_SECONDS = 0.04;

/* Batches stop growing here even if the kernel has become far slower than its best pace. */
static const double LONGEST_BATCH_SECONDS = 1;

/* This much of the warm-up is left when the test of new data begins. */
static const double TESTING_SHARE = 0.6;

enum { MOST_LOOKS = 4, SEVERAL_RUNS = 4, SEVERAL_BATCHES = 3 };

double ks_warm_up_seconds(const struct ks_session *session, const struct ks_effort *effort)
{
    if (effort->warm_up_seconds >= 0) {
        return effort->warm_up_seconds;
    }

    /* Quick cases with a fixed count skip the warm-up on a warm device; otherwise a sweep of them
     * would be nearly all warm-up. */
    const double timed = (double)effort->runs * session->result->figures[KS_COLUMN_FIRST_US] / 1e6;

    if (effort->runs > 0 && timed < QUICK_CASE_SECONDS &&
        session->clock->now() - session->last_timed < IDLE_SECONDS) {
        return 0;
    }
    return fmin(AUTO_SECONDS, effort->max_seconds / 3);
}

static enum ks_status run_batch(struct ks_rotation *rotation, uint64_t runs, struct ks_pace *pace)
{
    pace->earlier = runs == pace->batch.runs ? pace->earlier + 1 : 0;
    KS_TRY(ks_time_batch(rotation, runs, &pace->batch));
    pace->run_seconds = fmin(pace->run_seconds, pace->batch.wall_seconds);
    return KS_OK;
}

/* Doubles the batch until it is as long as a sample. What a single run takes beyond its share of
 * a batch is the cost of timing and synchronising, which a sample has to swamp. */
static enum ks_status size_samples(struct ks_rotation *rotation, const struct ks_effort *effort,
                                   struct ks_pace *pace)
{
    const struct ks_timed_sample *batch = &pace->batch;
    double single = batch->runs == 1 ? pace->run_seconds : INFINITY;
    const int looks = (int)fmin(MOST_LOOKS, effort->max_seconds / 10 / pace->run_seconds);

    /* More single runs are timed, so that one interrupted run does not pass for a slow kernel. A
     * warm-up that never got past single runs has timed them already. */
    for (int look = batch->runs == 1 ? pace->earlier : 0; look < looks; look++) {
        KS_TRY(run_batch(rotation, 1, pace));
        single = fmin(single, ks_batch_seconds(batch));
    }

    for (;;) {
        const double overhead = isfinite(single) ? single - pace->run_seconds : 0;

        pace->sample_seconds = ks_sample_seconds(effort, overhead);
        if (ks_batch_seconds(batch) >=
            (effort->runs > 0 ? FIXED_BATCH_SECONDS : pace->sample_seconds)) {
            return KS_OK;
        }
        KS_TRY(run_batch(rotation, 2 * batch->runs, pace));
    }
}

/* The timer is sound if the two clocks agree on long batches. A batch on which they differ may have
 * been interrupted, so longer batches follow, unless the timer was off in the previous case as
 * well. A timer that reads a constant could agree by chance, so its reading must also differ from
 * that of the first run. */
static enum ks_status judge_timer(struct ks_rotation *rotation, double first_reading, int batches,
                                  struct ks_pace *pace)
{
    struct ks_session *session = rotation->session;
    const struct ks_timed_sample *batch = &pace->batch;

    /* A timer that sees only one launch of a batch is exposed by a batch of several runs, unless
     * just that launch is interrupted. So `batches` of them must agree. */
    const bool is_known = session->timer == KS_TIMER_WAS_SOUND;
    const uint64_t least_runs = is_known ? 1 : SEVERAL_RUNS;
    const int least_agreements = is_known ? 1 : batches;

    for (int failures = 0, agreements = 0;;) {
        /* The length is judged by the best pace so far, since a batch that was held up is long for
         * that reason alone. */
        const bool is_conclusive =
            (double)batch->runs * pace->run_seconds >= CONCLUSIVE_BATCH_SECONDS ||
            ks_batch_seconds(batch) >= LONGEST_BATCH_SECONDS;

        if (is_conclusive ||
            (ks_batch_seconds(batch) >= KS_LONG_BATCH_SECONDS && batch->runs >= least_runs)) {
            pace->is_timer_off =
                !ks_clocks_agree(batch) ||
                (batch->runs > 1 && (double)batch->runs * batch->seconds == first_reading);
            agreements = pace->is_timer_off ? 0 : agreements + 1;
            failures += pace->is_timer_off && (is_conclusive || session->timer == KS_TIMER_WAS_OFF);
            if (failures == SEVERAL_BATCHES || agreements == least_agreements) {
                break;
            }
        }
        if (is_conclusive) {
            ks_enter(session, KS_PHASE_JOB_AGAIN);
        }
        KS_TRY(run_batch(rotation, is_conclusive ? batch->runs : 2 * batch->runs, pace));
    }
    session->timer = pace->is_timer_off ? KS_TIMER_WAS_OFF : KS_TIMER_WAS_SOUND;
    return KS_OK;
}

/* The runner chooses how long the warm-up takes, so it keeps restarting `timeout`. */
static enum ks_status keep_busy(struct ks_rotation *rotation, const struct ks_effort *effort,
                                double end, struct ks_pace *pace)
{
    const struct ks_clock *clock = rotation->session->clock;
    const struct ks_timed_sample *batch = &pace->batch;

    for (double renewed = clock->now(); clock->now() < end;) {
        const bool is_long = ks_batch_seconds(batch) >= KS_LONG_BATCH_SECONDS;

        if (is_long && ks_is_past_cutoff(effort, pace->run_seconds, 0)) {
            break;
        }
        KS_TRY(run_batch(rotation, is_long ? batch->runs : 2 * batch->runs, pace));
        if (clock->now() > renewed + KS_RENEWAL_SECONDS) {
            ks_enter(rotation->session, KS_PHASE_JOB_AGAIN);
            renewed = clock->now();
        }
    }
    return KS_OK;
}

/* Without batches, the timer can be judged only on the samples. */
static enum ks_status warm_up_on_new_data(struct ks_rotation *rotation,
                                          const struct ks_effort *effort, double end,
                                          struct ks_pace *pace)
{
    const struct ks_session *session = rotation->session;
    const uint64_t runs = (uint64_t)ceil(KS_LONG_BATCH_SECONDS / rotation->new_data.turn_seconds);

    pace->run_seconds = rotation->new_data.run_seconds;
    pace->sample_seconds = ks_sample_seconds(effort, 0);
    while (session->clock->now() < end && !ks_is_past_cutoff(effort, pace->run_seconds, 0)) {
        KS_TRY(ks_time_sample(rotation, runs, &pace->batch));
        ks_enter(session, KS_PHASE_JOB_AGAIN);
    }
    pace->sensors = ks_read_sensors(session);
    return KS_OK;
}

enum ks_status ks_warm_up(struct ks_rotation *rotation, const struct ks_effort *effort,
                          double seconds, struct ks_pace *pace)
{
    const struct ks_session *session = rotation->session;
    const int most = seconds > 0 && effort->warm_up_seconds < 0 ? MOST_WARM_UPS : 1;
    double end = session->clock->now() + seconds;
    bool is_rising = true;

    *pace = (struct ks_pace){.run_seconds = INFINITY, .sensors = ks_read_sensors(session)};
    KS_TRY(ks_admit_batches(rotation));
    if (rotation->new_data.is_required) {
        return warm_up_on_new_data(rotation, effort, end, pace);
    }
    KS_TRY(run_batch(rotation, 1, pace));

    const double first_reading = pace->batch.seconds;

    /* The test's runs warm the device too, so here they cost no time. */
    KS_TRY(keep_busy(rotation, effort, end - seconds * TESTING_SHARE, pace));
    KS_TRY(ks_test_new_data(rotation, &pace->batch));

    for (int count = 0; is_rising && count < most; count++) {
        const struct ks_sensors before = pace->sensors;

        KS_TRY(keep_busy(rotation, effort, end, pace));
        pace->sensors = ks_read_sensors(session);
        is_rising = pace->sensors.core_mhz > CLOCK_RISE * before.core_mhz ||
                    pace->sensors.memory_mhz > CLOCK_RISE * before.memory_mhz;
        end = session->clock->now() + seconds;
    }
    KS_TRY(size_samples(rotation, effort, pace));
    return ks_has_timer(rotation) ? judge_timer(rotation, first_reading, 1, pace) : KS_OK;
}

enum ks_status ks_try_timer(struct ks_rotation *rotation, struct ks_pace *pace)
{
    *pace = (struct ks_pace){.run_seconds = INFINITY};
    KS_TRY(run_batch(rotation, 1, pace));

    const double first_reading = pace->batch.seconds;

    while (ks_batch_seconds(&pace->batch) < FIXED_BATCH_SECONDS) {
        KS_TRY(run_batch(rotation, 2 * pace->batch.runs, pace));
    }
    return ks_has_timer(rotation) ? judge_timer(rotation, first_reading, SEVERAL_BATCHES, pace)
                                  : KS_OK;
}
