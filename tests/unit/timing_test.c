/* What is in a sample, how many there are, and which warnings they get, on a simulated machine. */
#include "tests/unit/unit.h"

#include <math.h>

#include "tests/unit/simulation.h"

static struct ks_effort *const effort = &simulation.order.effort;
static const struct ks_result *const result = &simulation.reply.result;

static double figure(enum ks_column column)
{
    return result->figures[column];
}

static bool says(const char *text)
{
    return strstr(result->message.text, text) != NULL;
}

/* These give the warnings of a job, which must be ok. */
static unsigned warnings_of(unsigned tasks)
{
    assert_int_equal(serve(tasks)->outcome, KS_OUTCOME_OK);
    return result->warnings;
}

static unsigned measure(uint64_t runs)
{
    effort->runs = runs;
    return warnings_of(KS_MEASURE);
}

static unsigned check(void)
{
    return warnings_of((KS_MEASURE & ~KS_SAMPLE) | KS_CHECK);
}

/* Reading the clock takes 20 ns. */
#define assert_microseconds(column, expected) assert_float_equal(figure(column), expected, 0.1)

/* ---- Samples ------------------------------------------------------------------------------- */

static double a_microsecond(void)
{
    return 1e-6;
}

static void a_millisecond_reads_the_same_at_any_batch_size(void **state)
{
    static const uint64_t counts[] = {1, 8, 120, 0};

    (void)state;
    for (size_t index = 0; index < KS_COUNT(counts); index++) {
        assert_int_equal(measure(counts[index]), 0);
        assert_microseconds(KS_COLUMN_MIN_US, 1000);
        assert_microseconds(KS_COLUMN_MAX_US, 1000);
        assert_true(counts[index] == 0 || figure(KS_COLUMN_REPEATS) == (double)counts[index]);
    }
}

static void auto_takes_ten_samples_or_three_where_a_run_outlasts_max_time(void **state)
{
    (void)state;
    effort->max_seconds = 0.1e-3;
    measure(0);
    assert_true(figure(KS_COLUMN_SAMPLES) == 3 && figure(KS_COLUMN_REPEATS) == 3);
    assert_true(isnan(figure(KS_COLUMN_CI_LOW_US)) && isnan(figure(KS_COLUMN_PRECISION_PCT)));

    simulation.run_seconds = a_microsecond;
    effort->max_seconds = 1;
    measure(0);
    assert_true(figure(KS_COLUMN_SAMPLES) == 10 && figure(KS_COLUMN_REPEATS) > 10000);
}

static double slow_at_the_first_launch(void)
{
    return simulation.launches == 0 ? 0.5 : 1e-3;
}

static void a_slow_first_launch_is_in_first_us_and_in_no_sample(void **state)
{
    (void)state;
    simulation.run_seconds = slow_at_the_first_launch;
    effort->warm_up_seconds = 0;
    measure(20);
    assert_microseconds(KS_COLUMN_FIRST_US, 500000);
    assert_microseconds(KS_COLUMN_MAX_US, 1000);
}

static void cold_evicts_twice_the_cache_before_each_timed_run_and_outside_its_time(void **state)
{
    (void)state;
    measure(40);
    assert_int_equal(simulation.evictions, 0);

    /* One more run finds the length of a sample. */
    simulation.order.job.is_cold = true;
    measure(40);
    assert_int_equal(simulation.evictions, 40 + 1);
    assert_int_equal(simulation.evicted_bytes, 2 << 20);
    assert_microseconds(KS_COLUMN_MAX_US, 1000);
}

/* ---- The warm-up --------------------------------------------------------------------------- */

static double slow_for_60_ms(void)
{
    return simulation.age < 0.06 ? 8e-3 : 1e-3;
}

static double slow_for_400_ms(void)
{
    return simulation.age < 0.4 ? 20e-3 : 1e-3;
}

static void a_kernel_that_starts_slowly_reads_as_it_does_afterwards(void **state)
{
    (void)state;
    simulation.run_seconds = slow_for_60_ms;
    measure(0);
    assert_microseconds(KS_COLUMN_MAX_US, 1000);

    /* Each case of a sweep is warmed up, although the device was busy just before. */
    for (int count = 0; count < 2; count++) {
        measure(5);
        assert_microseconds(KS_COLUMN_MAX_US, 1000);
    }

    /* With no warm-up, the early samples are not taken for a precise result. */
    effort->warm_up_seconds = 0;
    measure(0);
    assert_microseconds(KS_COLUMN_MEDIAN_US, 1000);
}

static void a_warm_up_lasts_as_long_as_it_is_told(void **state)
{
    (void)state;
    simulation.run_seconds = slow_for_400_ms;
    measure(3);
    assert_microseconds(KS_COLUMN_MIN_US, 20000);
    effort->warm_up_seconds = 0.45;
    measure(3);
    assert_microseconds(KS_COLUMN_MAX_US, 1000);
}

static void a_quick_case_is_warmed_up_only_after_idleness(void **state)
{
    (void)state;
    measure(5);
    assert_true(simulation.age > 0.08);
    measure(5);
    assert_true(simulation.age < 0.02);
    simulation.now += 0.03;
    measure(5);
    assert_true(simulation.age > 0.08);
}

/* ---- Warnings of the samples --------------------------------------------------------------- */

static double ever_slower(void)
{
    return 1e-3 * (double)(2 + simulation.launches);
}

static double slow_every_other_time(void)
{
    return simulation.launches % 2 == 0 ? 10e-3 : 30e-3;
}

static void samples_that_trend_have_drift_and_a_wide_interval_is_imprecise(void **state)
{
    (void)state;
    simulation.run_seconds = ever_slower;
    assert_true((measure(30) & KS_DRIFT) != 0 && says("the samples rose by"));

    simulation.run_seconds = slow_every_other_time;
    assert_int_equal(measure(12), KS_IMPRECISE);
    assert_float_equal(figure(KS_COLUMN_PRECISION_PCT), 100, 0.1);
}

/* ---- Waiting for a CPU --------------------------------------------------------------------- */

static double half_the_time(void)
{
    return 0.5;
}

static double a_tenth_of_the_time(void)
{
    return 0.1;
}

static double only_at_first(void)
{
    return simulation.stretches == 0 ? 0.5 : 0;
}

static double least_in_the_second_attempt(void)
{
    return simulation.stretches == 1 ? 0.3 : 0.6;
}

static double faster_in_each_attempt(void)
{
    return 1e-3 * (double)(3 - (simulation.stretches < 2 ? simulation.stretches : 2));
}

/* Without a warm-up, each attempt is one stretch of the accounts. */
static void a_disturbed_job_is_measured_again_and_at_most_three_times(void **state)
{
    (void)state;
    effort->warm_up_seconds = 0;
    simulation.waiting = half_the_time;
    assert_int_equal(measure(40), KS_DISTURBED);
    assert_true(says("a thread waited for a CPU for 50% of the time"));
    assert_int_equal(simulation.stretches, 3);
    assert_true(figure(KS_COLUMN_REPEATS) == 40);

    simulation.stretches = 0;
    simulation.waiting = only_at_first;
    assert_int_equal(measure(40), 0);
    assert_int_equal(simulation.stretches, 2);

    simulation.stretches = 0;
    simulation.waiting = a_tenth_of_the_time;
    assert_int_equal(measure(40), 0);
    assert_int_equal(simulation.stretches, 1);
}

static void the_calmest_attempt_counts_and_not_the_fastest(void **state)
{
    (void)state;
    effort->warm_up_seconds = 0;
    simulation.waiting = least_in_the_second_attempt;
    simulation.run_seconds = faster_in_each_attempt;
    assert_int_equal(measure(10), KS_DISTURBED);
    assert_microseconds(KS_COLUMN_MEDIAN_US, 2000);
}

static void a_quota_a_suspension_and_too_many_threads_are_named(void **state)
{
    (void)state;
    simulation.throttling = 0.05;
    assert_int_equal(measure(10), KS_DISTURBED);
    assert_true(says("CPU quota stopped it for 5% of the time"));

    simulation.throttling = 0;
    simulation.is_suspended = true;
    assert_int_equal(measure(10), KS_DISTURBED);
    assert_true(says("suspended"));

    /* A backend with a timer may have a thread that only launches. */
    simulation.is_suspended = false;
    simulation.threads = 2;
    assert_int_equal(measure(10), KS_OVERSUBSCRIBED);
    assert_true(says("2 threads shared 1 CPU") && figure(KS_COLUMN_THREADS_USED) == 2);
    simulation.timer = SOUND;
    assert_int_equal(measure(10), 0);
}

/* ---- The device's timer -------------------------------------------------------------------- */

static void a_timer_that_is_off_gives_wall_times_whatever_repeat_and_cache_are(void **state)
{
    static const uint64_t counts[] = {1, 50, 0, 20};

    (void)state;
    simulation.run_seconds = a_microsecond;
    effort->max_seconds = 0.02;
    for (size_t index = 0; index < KS_COUNT(counts); index++) {
        simulation.order.job.is_cold = index == 3;
        for (simulation.timer = CONSTANT; simulation.timer >= SOUND; simulation.timer--) {
            const bool is_off = simulation.timer != SOUND;

            assert_int_equal(measure(counts[index]), is_off ? KS_TIMER : 0);
            assert_int_equal(says("the device timer gave"), is_off);
            assert_int_equal(figure(KS_COLUMN_MEDIAN_US) == figure(KS_COLUMN_WALL_US), is_off);
            assert_microseconds(KS_COLUMN_MEDIAN_US, 1);
        }
    }
}

static void a_check_finds_each_timer_that_is_off_even_for_a_slow_kernel(void **state)
{
    (void)state;
    for (simulation.timer = LAST_LAUNCH_ONLY; simulation.timer >= SOUND; simulation.timer--) {
        simulation.session->timer = KS_TIMER_UNTRIED;
        assert_int_equal(check(), simulation.timer != SOUND ? KS_TIMER : 0);
    }
}

static double quick_only_at_first(void)
{
    return simulation.batches > 0 ? 50e-3 : 1e-6;
}

static void a_check_ends_soon_if_the_kernel_was_quick_only_at_first(void **state)
{
    (void)state;
    simulation.timer = TOO_FAST;
    simulation.run_seconds = quick_only_at_first;
    assert_int_equal(check(), KS_TIMER);
    assert_true(simulation.age < 10);
}

/* Any of the first six batches may be held up. Three in a row from the start are left out, since
 * they cannot be told from a slow kernel with a bad timer. */
static void a_sound_timer_is_not_blamed_for_a_host_that_is_held_up(void **state)
{
    (void)state;
    simulation.timer = SOUND;
    for (uint64_t batches = 0; batches < 64; batches++) {
        simulation.session->timer = KS_TIMER_UNTRIED;
        simulation.held_up_batches = batches;
        simulation.batches = 0;
        assert_true((batches & 7) == 7 || check() == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(a_millisecond_reads_the_same_at_any_batch_size),
        SIMULATED(auto_takes_ten_samples_or_three_where_a_run_outlasts_max_time),
        SIMULATED(a_slow_first_launch_is_in_first_us_and_in_no_sample),
        SIMULATED(cold_evicts_twice_the_cache_before_each_timed_run_and_outside_its_time),
        SIMULATED(a_kernel_that_starts_slowly_reads_as_it_does_afterwards),
        SIMULATED(a_warm_up_lasts_as_long_as_it_is_told),
        SIMULATED(a_quick_case_is_warmed_up_only_after_idleness),
        SIMULATED(samples_that_trend_have_drift_and_a_wide_interval_is_imprecise),
        SIMULATED(a_disturbed_job_is_measured_again_and_at_most_three_times),
        SIMULATED(the_calmest_attempt_counts_and_not_the_fastest),
        SIMULATED(a_quota_a_suspension_and_too_many_threads_are_named),
        SIMULATED(a_timer_that_is_off_gives_wall_times_whatever_repeat_and_cache_are),
        SIMULATED(a_check_finds_each_timer_that_is_off_even_for_a_slow_kernel),
        SIMULATED(a_check_ends_soon_if_the_kernel_was_quick_only_at_first),
        SIMULATED(a_sound_timer_is_not_blamed_for_a_host_that_is_held_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
