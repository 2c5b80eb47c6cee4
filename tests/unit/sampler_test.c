#include "tests/unit/unit.h"

#include <math.h>

#include "core/measure/timing/sampler.h"
#include "core/sweep/run/race.h"
#include "core/util/statistics.h"
#include "workloads/data.h"

static struct ks_effort effort_of(uint64_t runs)
{
    return (struct ks_effort){runs, .precision = 0.01, .max_seconds = 0.25,
                              .least_samples = KS_USUAL_SAMPLES};
}

/* Samples runs of `seconds`, with that much uniform noise, on a clock that only they advance. */
static void drive(struct ks_sampler *sampler, struct ks_effort effort, double seconds, double noise)
{
    double elapsed = 0;

    ks_sampler_start(sampler, &effort, seconds, ks_sample_seconds(&effort, 0), 1);
    for (uint64_t runs = 0; (runs = ks_sampler_next(sampler)) > 0;) {
        const double time =
            seconds * (1 + noise * (double)ks_draw_up_to(5, sampler->samples.count, 999) / 999);

        elapsed += time * (double)runs;
        ks_sampler_add(sampler, (struct ks_timed_sample){runs, .seconds = time}, elapsed);
    }
}

static void a_fixed_count_is_exact_in_at_most_thirty_samples(void **state)
{
    struct ks_sampler sampler;

    (void)state;
    for (uint64_t runs = 1; runs < 5000; runs += 1 + runs / 20) {
        drive(&sampler, effort_of(runs), 1e-3, 0.5);
        assert_int_equal(sampler.runs, runs);
        assert_int_equal(sampler.samples.count, runs < 30 ? runs : 30);

        /* Short runs go into fewer, longer samples. */
        drive(&sampler, effort_of(runs), 1e-8, 0.5);
        assert_int_equal(sampler.runs, runs);
        assert_int_equal(sampler.samples.count, runs < 10 ? runs : 10);
    }
}

static void auto_stops_at_precision_or_at_max_time(void **state)
{
    const struct ks_effort effort = effort_of(0);
    struct ks_sampler sampler;

    (void)state;
    drive(&sampler, effort, 1e-6, 0.001);
    assert_int_equal(sampler.samples.count, 10);
    assert_in_range(sampler.batch, 2500, 2501);

    drive(&sampler, effort, 1e-6, 0.03);
    assert_in_range(sampler.samples.count, 11, 90);
    assert_true(ks_sampler_precision(&sampler) <= 0.01);

    drive(&sampler, effort, 1e-6, 1);
    assert_true(sampler.elapsed >= 0.25 && sampler.elapsed < 0.26);
    assert_true(ks_sampler_precision(&sampler) > 0.01);
}

static void auto_takes_ten_samples_or_three_long_ones(void **state)
{
    struct ks_sampler sampler;

    (void)state;
    drive(&sampler, effort_of(0), 0.2, 0.1);
    assert_int_equal(sampler.samples.count, 10);
    drive(&sampler, effort_of(0), 0.3, 0.1);
    assert_int_equal(sampler.samples.count, 3);

    /* In a search, max_time applies from the third sample on. */
    drive(&sampler, (struct ks_effort){.max_seconds = 0.25, .least_samples = KS_FEWEST_SAMPLES},
          0.06, 0);
    assert_int_equal(sampler.samples.count, 5);
    drive(&sampler, (struct ks_effort){.max_seconds = 0.25, .least_samples = KS_FEWEST_SAMPLES},
          0.2, 0);
    assert_int_equal(sampler.samples.count, 3);
}

static void the_further_behind_the_leader_the_fewer_the_samples(void **state)
{
    struct ks_effort effort = effort_of(20);
    struct ks_sampler sampler;

    (void)state;
    ks_race_limit(&effort, 0.01);
    drive(&sampler, effort, 0.04, 0);
    assert_int_equal(sampler.samples.count, 1);
    drive(&sampler, effort, 0.013, 0);
    assert_int_equal(sampler.samples.count, 2);
    drive(&sampler, effort, 0.012, 0);
    assert_int_equal(sampler.samples.count, 3);
    assert_true(ks_sampler_is_cut_short(&sampler));
    drive(&sampler, effort, 0.0105, 0);
    assert_int_equal(sampler.samples.count, 20);
    assert_false(ks_sampler_is_cut_short(&sampler));
}

static void a_rising_clock_is_not_taken_for_convergence(void **state)
{
    const struct ks_effort effort = effort_of(0);
    struct ks_sampler sampler;
    double elapsed = 0;

    (void)state;
    ks_sampler_start(&sampler, &effort, 2e-3, ks_sample_seconds(&effort, 0), 0);
    for (uint64_t runs = 0; (runs = ks_sampler_next(&sampler)) > 0;) {
        const double time = elapsed < 0.06 ? 2e-3 : 1e-3;

        elapsed += time * (double)runs;
        ks_sampler_add(&sampler, (struct ks_timed_sample){runs, .seconds = time}, elapsed);
    }
    assert_true(ks_median(sampler.sorted, sampler.samples.count) == 1e-3);
}

/* The trend of `count` samples that change by `slope` in all, with 20% of noise from that random
 * stream. */
static double trend_of(uint64_t count, double slope, uint64_t stream)
{
    const struct ks_effort effort = effort_of(count);
    struct ks_sampler sampler;

    ks_sampler_start(&sampler, &effort, 1, 0, 0);
    for (uint64_t index = 0; index < count; index++) {
        const double noise = 0.2 * (double)ks_draw_up_to(stream, index, 999) / 999;
        const double time = 1 + noise + slope * (double)index / (double)count;

        ks_sampler_add(&sampler, (struct ks_timed_sample){1, .seconds = time}, 0);
    }
    return ks_sampler_trend(&sampler);
}

static void a_trend_is_told_from_noise(void **state)
{
    int false_trends = 0;

    (void)state;
    for (uint64_t stream = 0; stream < 500; stream++) {
        false_trends += (trend_of(10, 0, stream) != 0) + (trend_of(30, 0, stream) != 0);
        assert_true(trend_of(30, 0.6, stream) > 0.2);
        assert_true(trend_of(30, -0.6, stream) < -0.2);
    }
    assert_in_range(false_trends, 0, 5);
    assert_true(trend_of(3, 5, 0) == 0);
}

static void the_interval_has_the_ranks_of_the_sign_test(void **state)
{
    (void)state;
    assert_int_equal(ks_interval_rank(5), 0);
    assert_int_equal(ks_interval_rank(6), 1);
    assert_int_equal(ks_interval_rank(10), 2);
    assert_int_equal(ks_interval_rank(30), 10);
    assert_int_equal(ks_interval_rank(100), 40);
    assert_int_equal(ks_interval_rank(2000), 956);
}

static void no_sample_is_dropped_from_the_spread(void **state)
{
    double values[] = {4, 1000, 2, 1, 5, 3};
    double one[] = {7};
    const struct ks_spread spread = ks_spread_of(values, 6);

    (void)state;
    assert_true(spread.median == 3.5 && spread.minimum == 1 && spread.maximum == 1000);
    assert_true(spread.mad == 1.5 && spread.ci_low == 1 && spread.ci_high == 1000);
    assert_float_equal(spread.mean, 169.1667, 1e-3);
    assert_float_equal(spread.stddev, 407.026, 1e-2);
    assert_true(isnan(ks_spread_of(one, 1).stddev));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fixed_count_is_exact_in_at_most_thirty_samples),
        cmocka_unit_test(auto_stops_at_precision_or_at_max_time),
        cmocka_unit_test(auto_takes_ten_samples_or_three_long_ones),
        cmocka_unit_test(the_further_behind_the_leader_the_fewer_the_samples),
        cmocka_unit_test(a_rising_clock_is_not_taken_for_convergence),
        cmocka_unit_test(a_trend_is_told_from_noise),
        cmocka_unit_test(the_interval_has_the_ranks_of_the_sign_test),
        cmocka_unit_test(no_sample_is_dropped_from_the_spread),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
