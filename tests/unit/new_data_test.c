/* When a job is timed on new data, and which time it then gets, on a simulated machine. */
#include "tests/unit/unit.h"

#include <math.h>

#include "tests/unit/simulation.h"
#include "workloads/recipe.h"

static struct ks_job *const job = &simulation.order.job;
static const struct ks_result *const result = &simulation.reply.result;

/* A kernel that is quick on any of the last REMEMBERED inputs, and slow to start after a write. */
enum { REMEMBERED = 100 };
static struct kernel {
    double learnt;
    double unlearnt;
    double waking;
    double (*noise)(void);
    uint32_t seen[REMEMBERED];
    size_t count;
    size_t flushes;
} kernel;

static double run_seconds(void)
{
    const double extra =
        (simulation.writes > 0 ? kernel.waking : 0) + (kernel.noise != NULL ? kernel.noise() : 0);

    for (size_t index = 0; index < REMEMBERED; index++) {
        if (kernel.seen[index] == simulation.input[0]) {
            return kernel.learnt + extra;
        }
    }
    kernel.seen[kernel.count++ % REMEMBERED] = simulation.input[0];
    return kernel.unlearnt + extra;
}

static void forget(void)
{
    memset(kernel.seen, 0, sizeof kernel.seen);
    kernel.flushes++;
}

static void set_kernel(double learnt, double unlearnt, double waking)
{
    kernel = (struct kernel){learnt, unlearnt, .waking = waking};
    simulation.run_seconds = run_seconds;
    simulation.forget = forget;
    simulation.write_seconds = 1e-6;
    job->may_renew_inputs = true;
}

static void assert_timed(double seconds, bool is_on_new_data)
{
    assert_int_equal(serve(KS_MEASURE)->outcome, KS_OUTCOME_OK);
    assert_float_equal(result->figures[KS_COLUMN_MEDIAN_US] / 1e6 / seconds, 1, 0.02);
    assert_int_equal(strstr(result->message.text, "timed on new data") != NULL, is_on_new_data);
    assert_int_equal(result->warnings, 0);
}

static void learnt_inputs_get_the_time_of_new_ones_without_the_overhead(void **state)
{
    static const double times[][3] = {
        {50e-9, 300e-9, 0}, {50e-9, 300e-9, 1e-6}, {1.4e-6, 15e-6, 5e-6}, {20e-6, 40e-6, 50e-6}};

    (void)state;
    for (size_t index = 0; index < 2 * KS_COUNT(times); index++) {
        const double *time = times[index / 2];

        simulation.timer = index % 2 == 0 ? NO_TIMER : SOUND;
        set_kernel(time[0], time[1], time[2]);
        assert_timed(time[1], true);
        assert_int_equal(kernel.flushes, 0);
    }
}

static void so_they_do_with_a_fixed_count_or_cold_caches(void **state)
{
    (void)state;
    set_kernel(1e-6, 10e-6, 0);
    simulation.order.effort = (struct ks_effort){20, 0.01, 0.25, .warm_up_seconds = 0};
    assert_timed(10e-6, true);
    assert_true(result->figures[KS_COLUMN_REPEATS] == 20);

    job->is_cold = true;
    assert_timed(10e-6, true);
}

static void the_gap_between_launches_counts_as_in_a_batch(void **state)
{
    (void)state;
    simulation.timer = SOUND;
    simulation.launch_gap = 2e-6;
    set_kernel(3e-6, 5e-6, 0);
    assert_timed(5e-6, true);
}

static void a_timer_that_is_off_does_not_hide_the_difference(void **state)
{
    (void)state;
    for (enum timer timer = TOO_FAST; timer <= CONSTANT; timer++) {
        simulation.timer = timer;
        simulation.session->timer = KS_TIMER_UNTRIED;
        set_kernel(1e-6, 10e-6, 3e-6);
        assert_int_equal(serve(KS_MEASURE)->warnings, KS_TIMER);
        assert_float_equal(result->figures[KS_COLUMN_MEDIAN_US], 10, 0.2);
    }
}

static void a_kernel_that_is_only_slow_after_a_load_keeps_its_batches(void **state)
{
    (void)state;
    set_kernel(1e-6, 1e-6, 15e-6);
    assert_timed(1e-6, false);
}

static void the_test_fits_into_the_warm_up(void **state)
{
    double ages[2];

    (void)state;
    for (size_t index = 0; index < 2; index++) {
        set_kernel(100e-6, 100e-6, 0);
        simulation.write_seconds = 1e-3;
        job->may_renew_inputs = index == 1;
        assert_timed(100e-6, false);
        ages[index] = simulation.age;
    }
    assert_float_equal(ages[1], ages[0], 3e-3);
}

static uint64_t disturbed_from;

/* Nine single runs in a row are held up, which is one side of a whole round. */
static double a_disturbance(void)
{
    static uint64_t singles;

    singles = simulation.launches == 0 ? 0 : singles + (simulation.writes > 0);
    return simulation.writes > 0 && singles - disturbed_from < 9 ? 50e-6 : 0;
}

static void a_disturbed_round_changes_neither_verdict(void **state)
{
    (void)state;
    for (disturbed_from = 1; disturbed_from < 30; disturbed_from++) {
        set_kernel(1e-6, 1e-6, 0);
        kernel.noise = a_disturbance;
        assert_timed(1e-6, false);
        set_kernel(1e-6, 10e-6, 0);
        kernel.noise = a_disturbance;
        assert_timed(10e-6, true);
    }
}

static void a_count_of_inputs_is_kept_to(void **state)
{
    (void)state;
    for (job->inputs = 1; job->inputs <= 3; job->inputs++) {
        set_kernel(1e-6, 10e-6, 0);
        job->may_renew_inputs = false;
        assert_timed(1e-6, false);
        assert_int_equal(kernel.count, job->inputs);
    }
}

static void large_inputs_stay_and_the_predictor_is_flushed(void **state)
{
    (void)state;
    job->shape = ks_line(UINT64_C(1) << 20);
    set_kernel(20e-6, 60e-6, 0);
    assert_timed(60e-6, true);
    assert_true(kernel.flushes > 10);

    set_kernel(500e-6, 500e-6, 100e-6);
    assert_timed(500e-6, false);
    set_kernel(5e-3, 5e-3, 1e-3);
    assert_timed(5e-3, false);
    assert_int_equal(kernel.flushes, 0);

    simulation.session->info.kind = KS_DEVICE_GPU;
    set_kernel(20e-6, 60e-6, 0);
    assert_timed(20e-6, false);
}

/* Every single run of the trial is held up, and none of the samples. */
static double a_disturbed_trial(void)
{
    return simulation.writes > 0 && simulation.age < 0.075 ? 1e-3 * (1 + (kernel.count > 1)) : 0;
}

static void a_wrong_overhead_cannot_erase_the_time(void **state)
{
    (void)state;
    set_kernel(2e-6, 2e-6, 0);
    kernel.noise = a_disturbed_trial;
    assert_int_equal(serve(KS_MEASURE)->outcome, KS_OUTCOME_OK);
    assert_float_equal(result->figures[KS_COLUMN_MIN_US], 2, 0.05);
}

/* It is right, and as quick as it can be, only while it does the copying. */
static double copying_only_after_a_write(void)
{
    return simulation.writes > 0 ? run_seconds() : 50e-9;
}

static void a_backend_that_skips_work_is_wrong_on_new_data_too(void **state)
{
    (void)state;
    set_kernel(1e-3, 3e-3, 0);
    simulation.run_seconds = copying_only_after_a_write;
    assert_int_equal(serve(KS_MEASURE)->outcome, KS_OUTCOME_WRONG);
    assert_non_null(strstr(result->message.text, "skip work"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(learnt_inputs_get_the_time_of_new_ones_without_the_overhead),
        SIMULATED(so_they_do_with_a_fixed_count_or_cold_caches),
        SIMULATED(the_gap_between_launches_counts_as_in_a_batch),
        SIMULATED(a_timer_that_is_off_does_not_hide_the_difference),
        SIMULATED(a_kernel_that_is_only_slow_after_a_load_keeps_its_batches),
        SIMULATED(the_test_fits_into_the_warm_up),
        SIMULATED(a_disturbed_round_changes_neither_verdict),
        SIMULATED(a_count_of_inputs_is_kept_to),
        SIMULATED(large_inputs_stay_and_the_predictor_is_flushed),
        SIMULATED(a_wrong_overhead_cannot_erase_the_time),
        SIMULATED(a_backend_that_skips_work_is_wrong_on_new_data_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
