/* When a baseline is measured, and when it is trusted. A script stands in for the supervisor. */
#include "tests/unit/unit.h"

#include <math.h>

#include "core/sweep/run/baseline.h"
#include "workloads/machine.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

static struct script {
    unsigned warnings;  /* that each baseline gets */
    uint64_t long_from; /* a peak of this many elements takes long enough */
    int copies;         /* measured so far */
    int peaks;
    struct ks_baselines baselines;
} script;

enum ks_status ks_supervisor_run(struct ks_supervisor *supervisor, struct ks_target *target,
                                 struct ks_order *order, double timeout, struct ks_reply *reply,
                                 struct ks_message *error)
{
    double *figures = reply->result.figures;

    (void)supervisor, (void)target, (void)timeout, (void)error;
    assert_false(order->job.uses_cache);
    ++*(strcmp(order->job.workload, "copy") == 0 ? &script.copies : &script.peaks);
    reply->result = (struct ks_result){.warnings = script.warnings};
    figures[KS_COLUMN_GB_PER_S] = 10;
    figures[KS_COLUMN_GFLOP_PER_S] = 50;
    figures[KS_COLUMN_MIN_US] = order->job.shape.extent[0] >= script.long_from ? 500 : 499;
    figures[KS_COLUMN_MEDIAN_US] = 2 * figures[KS_COLUMN_MIN_US];
    return KS_OK;
}

static int start(void **state)
{
    static struct ks_arena arena;
    static struct ks_supervisor supervisor = {.arena = &arena};

    (void)state;
    ks_arena_init(&arena);
    script = (struct script){.baselines = {.supervisor = &supervisor}};
    return 0;
}

static int end(void **state)
{
    (void)state;
    ks_arena_free(script.baselines.supervisor->arena);
    return 0;
}

/* A row of 5 GB/s, after it has been held against baselines that get these warnings. */
static struct ks_result row(double flops, unsigned warnings)
{
    static const struct ks_study study = {.settings = ""};
    static struct ks_target target;
    const struct ks_variant variant = {.target = &target};
    struct ks_point point = {
        &study, {ks_workload_find("saxpy"), KS_F32, .seed = 1}, .size_bytes = 4096};
    struct ks_given defaults[KS_MAX_PARAMETERS];
    struct ks_result result = {.figures = {[KS_COLUMN_GB_PER_S] = 5, [KS_COLUMN_FLOPS] = flops}};
    struct ks_message error;

    ks_problem_take_defaults(&point.problem, defaults);
    script.warnings = warnings;
    assert_int_equal(ks_hold_against_baselines(
                         &script.baselines, &(struct ks_case){&point, &variant}, &result, &error),
                     KS_OK);
    return result;
}

static void a_disturbed_copy_flatters_no_row_and_is_tried_three_times(void **state)
{
    (void)state;
    for (int count = 1; count <= 5; count++) {
        const struct ks_result result = row(NAN, count <= 3 ? KS_DISTURBED : 0);

        assert_true(isnan(result.figures[KS_COLUMN_PCT_OF_COPY]));
        assert_string_equal(result.message.text, "no pct_of_copy: copy was disturbed");
        assert_int_equal(script.copies, count < 3 ? count : 3);
    }
}

static void the_first_calm_copy_serves_all_later_rows(void **state)
{
    (void)state;
    row(NAN, KS_DISTURBED);
    assert_true(row(NAN, KS_DRIFT).figures[KS_COLUMN_PCT_OF_COPY] == 50);
    assert_true(row(NAN, KS_DISTURBED).figures[KS_COLUMN_PCT_OF_COPY] == 50);
    assert_int_equal(script.copies, 2);
    assert_int_equal(script.peaks, 0);
}

static void an_oversubscribed_copy_is_not_tried_again(void **state)
{
    (void)state;
    row(NAN, KS_DISTURBED | KS_OVERSUBSCRIBED);
    assert_true(isnan(row(NAN, 0).figures[KS_COLUMN_PCT_OF_COPY]));
    assert_int_equal(script.copies, 1);
}

static void the_peak_grows_until_it_takes_long_and_a_retry_starts_from_there(void **state)
{
    struct ks_given given[KS_MAX_PARAMETERS];

    (void)state;
    script.long_from = ks_peak_problem(2, given).shape.extent[0];
    assert_true(isnan(row(1, KS_DISTURBED).figures[KS_COLUMN_PEAK_GFLOP_PER_S]));
    assert_int_equal(script.peaks, 3);

    /* Its rate is that of the fastest sample. */
    assert_true(row(1, 0).figures[KS_COLUMN_PEAK_GFLOP_PER_S] == 100);
    assert_int_equal(script.peaks, 4);
}

static void the_peak_stops_at_its_last_level(void **state)
{
    (void)state;
    script.long_from = UINT64_MAX;
    assert_true(row(1, 0).figures[KS_COLUMN_PEAK_GFLOP_PER_S] == 100);
    assert_int_equal(script.peaks, KS_PEAK_LEVELS);
}

#define SCRIPTED(test) cmocka_unit_test_setup_teardown(test, start, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED(a_disturbed_copy_flatters_no_row_and_is_tried_three_times),
        SCRIPTED(the_first_calm_copy_serves_all_later_rows),
        SCRIPTED(an_oversubscribed_copy_is_not_tried_again),
        SCRIPTED(the_peak_grows_until_it_takes_long_and_a_retry_starts_from_there),
        SCRIPTED(the_peak_stops_at_its_last_level),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
