/* The protocol: tasks in one order or in several, and several jobs on one set of buffers. */
#include "tests/unit/unit.h"

#include "tests/unit/simulation.h"

static struct ks_order *const order = &simulation.order;
static const struct ks_result *const result = &simulation.reply.result;

static enum ks_outcome outcome_of(size_t held, unsigned tasks)
{
    order->held = held;
    return serve(tasks)->outcome;
}

static double two_milliseconds(void)
{
    return 2e-3;
}

static void tasks_may_come_one_by_one_and_the_samples_come_with_the_result(void **state)
{
    (void)state;
    order->effort.runs = 7;
    assert_int_equal(outcome_of(0, KS_PREPARE), KS_OUTCOME_OK);
    assert_int_equal(simulation.launches, 0);
    assert_int_equal(outcome_of(0, KS_VERIFY), KS_OUTCOME_OK);
    assert_int_equal(simulation.launches, 1);

    assert_int_equal(outcome_of(0, KS_SAMPLE), KS_OUTCOME_OK);
    assert_int_equal(simulation.reply.samples.count, 7);
    assert_float_equal(simulation.reply.samples.items[6].seconds, 1e-3, 1e-7);

    assert_int_equal(outcome_of(0, KS_CONFIRM | KS_RELEASE), KS_OUTCOME_OK);
    assert_float_equal(result->figures[KS_COLUMN_MEDIAN_US], 1000, 0.1);
    assert_true(result->figures[KS_COLUMN_BYTES_MOVED] == 2 * 16 * 4);
    assert_int_equal(simulation.buffers, 0);
}

static void no_job_is_timed_before_it_is_verified(void **state)
{
    (void)state;
    assert_int_equal(outcome_of(0, KS_SAMPLE), KS_OUTCOME_ERROR);
    assert_int_equal(outcome_of(0, KS_PREPARE | KS_SAMPLE), KS_OUTCOME_ERROR);
    assert_int_equal(simulation.launches, 0);
}

static void later_tasks_repeat_a_failure(void **state)
{
    (void)state;
    simulation.fails_to_prepare = true;
    assert_int_equal(outcome_of(0, KS_PREPARE), KS_OUTCOME_ERROR);
    assert_int_equal(outcome_of(0, KS_MEASURE & ~KS_PREPARE), KS_OUTCOME_ERROR);
    assert_string_equal(result->message.text, "it did not compile");
    assert_int_equal(simulation.launches + simulation.buffers, 0);
}

static void several_jobs_share_their_buffers_and_are_sampled_in_turns(void **state)
{
    (void)state;
    order->job.inputs = 2;
    order->job.is_cold = true;
    order->effort.runs = 3;
    for (size_t held = 0; held < 3; held++) {
        assert_int_equal(outcome_of(held, KS_PREPARE | KS_VERIFY), KS_OUTCOME_OK);
    }
    assert_int_equal(simulation.buffers, 2 * 2 + 1);
    assert_int_equal(simulation.kernels, 3 * 2);

    for (size_t turn = 0; turn < 6; turn++) {
        simulation.run_seconds = turn % 3 == 1 ? two_milliseconds : NULL;
        assert_int_equal(outcome_of(turn % 3, KS_SAMPLE), KS_OUTCOME_OK);
        assert_int_equal(simulation.reply.samples.count, 3);
    }
    for (size_t held = 3; held-- > 0;) {
        assert_int_equal(outcome_of(held, KS_CONFIRM | KS_RELEASE), KS_OUTCOME_OK);
        assert_float_equal(result->figures[KS_COLUMN_MEDIAN_US], held == 1 ? 2000 : 1000, 0.1);
        assert_int_equal(simulation.kernels, held * 2);
    }
}

static void a_job_does_not_pass_on_the_output_of_another(void **state)
{
    (void)state;
    assert_int_equal(outcome_of(0, KS_PREPARE | KS_VERIFY), KS_OUTCOME_OK);
    simulation.skips_copying = true;
    assert_int_equal(outcome_of(1, KS_MEASURE), KS_OUTCOME_WRONG);
    assert_int_equal(outcome_of(0, KS_SAMPLE | KS_CONFIRM), KS_OUTCOME_OK);
}

static void invert_the_poison(unsigned char *to, unsigned char *from, uint64_t bytes)
{
    (void)from;
    for (uint64_t index = 0; index < bytes; index++) {
        to[index] ^= 0xff;
    }
}

static void overrun_in_one_timed_run(unsigned char *to, unsigned char *from, uint64_t bytes)
{
    memcpy(to, from, bytes + (simulation.launches == 3));
}

static void change_the_input_in_one_timed_run(unsigned char *to, unsigned char *from,
                                              uint64_t bytes)
{
    memcpy(to, from, bytes);
    from[0] ^= simulation.launches == 3;
}

static void the_last_pass_has_another_poison_and_shows_what_the_timed_runs_damaged(void **state)
{
    void (*const copies[])(unsigned char *, unsigned char *, uint64_t) = {
        invert_the_poison, overrun_in_one_timed_run, change_the_input_in_one_timed_run};

    (void)state;
    for (size_t index = 0; index < KS_COUNT(copies); index++) {
        simulation.copy = copies[index];
        assert_int_equal(outcome_of(0, KS_MEASURE), KS_OUTCOME_WRONG);
        assert_non_null(strstr(result->message.text, "the first run was right"));
    }
}

static void a_job_that_does_not_fit_the_buffers_is_refused(void **state)
{
    (void)state;
    assert_int_equal(outcome_of(1, KS_PREPARE), KS_OUTCOME_ERROR);
    assert_int_equal(outcome_of(0, KS_PREPARE), KS_OUTCOME_OK);
    order->job.shape.extent[0]++;
    assert_int_equal(outcome_of(1, KS_PREPARE), KS_OUTCOME_ERROR);
    order->job.shape.extent[0]--;
    order->job.options[0].value[0] = '2';
    assert_int_equal(outcome_of(1, KS_PREPARE), KS_OUTCOME_ERROR);
    order->job.options[0].value[0] = '\0';
    assert_int_equal(outcome_of(1, KS_PREPARE), KS_OUTCOME_OK);

    assert_int_equal(outcome_of(0, KS_RELEASE), KS_OUTCOME_OK);
    assert_int_equal(simulation.kernels + simulation.buffers, 0);
}

static void a_cutoff_ends_the_samples_and_the_result_says_so(void **state)
{
    (void)state;
    assert_false(serve(KS_MEASURE)->was_cut_short);
    order->effort.cutoffs[2] = 0.9e-3;
    assert_true(serve(KS_MEASURE)->was_cut_short);
    assert_int_equal(simulation.reply.samples.count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(tasks_may_come_one_by_one_and_the_samples_come_with_the_result),
        SIMULATED(no_job_is_timed_before_it_is_verified),
        SIMULATED(later_tasks_repeat_a_failure),
        SIMULATED(several_jobs_share_their_buffers_and_are_sampled_in_turns),
        SIMULATED(a_job_does_not_pass_on_the_output_of_another),
        SIMULATED(the_last_pass_has_another_poison_and_shows_what_the_timed_runs_damaged),
        SIMULATED(a_job_that_does_not_fit_the_buffers_is_refused),
        SIMULATED(a_cutoff_ends_the_samples_and_the_result_says_so),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
