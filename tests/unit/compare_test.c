/* The error rates of `compare`, on seeded files of noise. */
#include "tests/unit/unit.h"

#include <math.h>

#include "core/analysis/compare/comparison.h"
#include "core/analysis/results/reader.h"

enum { CASES = 100, TRIALS = 100 };

struct scenario {
    int rounds;
    double noise;      /* the standard deviation of log(time) between rounds */
    double rare_noise; /* that of every tenth case, if not 0 */
    double slowdown;   /* of the first case in the second file, if not 0 */
    double spike;      /* the factor on that case's first round in the first file, if not 0 */
};

static double normal(unsigned short *seed)
{
    return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

static void make_file(struct ks_series_set *set, const struct scenario *scenario, bool is_second,
                      unsigned short *seed)
{
    struct ks_message error;
    struct ks_table *table = NULL;
    FILE *file = tmpfile();

    fputs("experiment,case,round,status,median_us\n", file);
    for (int index = 0; index < CASES * scenario->rounds; index++) {
        const int number = index % CASES;
        const bool is_rare = number % 10 == 5 && scenario->rare_noise > 0;
        double time =
            (100 + number) * exp((is_rare ? scenario->rare_noise : scenario->noise) * normal(seed));

        time *= is_second && number == 0 && scenario->slowdown > 0 ? scenario->slowdown : 1;
        time *= !is_second && index == 0 && scenario->spike > 0 ? scenario->spike : 1;
        fprintf(file, "e,size=%d,%d,ok,%.2f\n", number, 1 + index / CASES, time);
    }

    rewind(file);
    assert_int_equal(ks_table_read_stream(set->arena, file, "f", NULL, &table, &error), KS_OK);
    assert_int_equal(ks_series_collect(set, table, &error), KS_OK);
    ks_series_finish(set);
    fclose(file);
}

static struct ks_comparison compare_files(struct ks_arena *arena, const struct scenario *scenario,
                                          unsigned short *seed)
{
    struct ks_message error;
    struct ks_series_set first = {.arena = arena};
    struct ks_series_set second = {.arena = arena};
    struct ks_comparison comparison = {.arena = arena, .threshold = 0.05};

    make_file(&first, scenario, false, seed);
    make_file(&second, scenario, true, seed);
    assert_int_equal(ks_match_files(&comparison, &first, "1", &second, "2", &error), KS_OK);
    assert_int_equal(ks_comparison_judge(&comparison, &error), KS_OK);
    return comparison;
}

/* In how many trials the planted case is `slower`; without one, in how many any case is. */
static int count_alarms(struct scenario scenario, int trials)
{
    unsigned short seed[3] = {1, 2, 3};
    int alarms = 0;

    for (int trial = 0; trial < trials; trial++) {
        struct ks_arena arena;

        ks_arena_init(&arena);

        const struct ks_comparison comparison = compare_files(&arena, &scenario, seed);

        alarms += scenario.slowdown > 0 ? comparison.pairs[0].verdict == KS_VERDICT_SLOWER
                                        : ks_regression_count(&comparison) > 0;
        ks_arena_free(&arena);
    }
    return alarms;
}

static void unchanged_files_raise_at_most_5_percent_of_alarms(void **state)
{
    static const struct scenario scenarios[] = {
        {.rounds = 10, .noise = 0.08},
        {.rounds = 3, .noise = 0.08},
        {.rounds = 3, .noise = 0.02, .rare_noise = 0.15},
    };

    (void)state;
    for (size_t index = 0; index < KS_COUNT(scenarios); index++) {
        assert_in_range(count_alarms(scenarios[index], 2 * TRIALS), 0, 10);
    }
}

static void a_25_percent_slowdown_is_caught_in_90_percent(void **state)
{
    static const struct scenario scenarios[] = {
        {.rounds = 10, .noise = 0.08, .slowdown = 1.25},
        {.rounds = 3, .noise = 0.02, .slowdown = 1.25},
        {.rounds = 10, .noise = 0.03, .slowdown = 1.25, .spike = 3},
    };

    (void)state;
    for (size_t index = 0; index < KS_COUNT(scenarios); index++) {
        assert_in_range(count_alarms(scenarios[index], TRIALS), 90, TRIALS);
    }
}

static void intervals_hold_the_truth_and_agree_with_the_verdicts(void **state)
{
    static const struct scenario scenario = {.rounds = 5, .noise = 0.05, .slowdown = 1.2};
    unsigned short seed[3] = {1, 2, 3};
    int trials_with_a_miss = 0;
    int caught = 0;

    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct ks_arena arena;
        bool has_miss = false;

        ks_arena_init(&arena);

        const struct ks_comparison comparison = compare_files(&arena, &scenario, seed);

        for (size_t index = 0; index < CASES; index++) {
            const struct ks_pair *pair = &comparison.pairs[index];
            const struct ks_interval interval = ks_pair_interval(pair);
            const double truth = index == 0 ? 1 / scenario.slowdown : 1;

            has_miss |= truth < interval.low || truth > interval.high;
            assert_true(interval.low <= pair->speedup && pair->speedup <= interval.high);
            assert_true(pair->verdict == KS_VERDICT_SAME ||
                        (pair->verdict == KS_VERDICT_UNSURE) ==
                            (interval.low < 1 && interval.high > 1));
        }
        trials_with_a_miss += has_miss;
        caught += comparison.pairs[0].verdict == KS_VERDICT_SLOWER;
        ks_arena_free(&arena);
    }
    assert_in_range(trials_with_a_miss, 0, 5);
    assert_in_range(caught, 10, TRIALS - 10); /* both verdicts were met */
}

static void student_tail_agrees_with_its_closed_forms(void **state)
{
    static const double values[] = {0, 0.1, 1, 3, 50, 1000};

    (void)state;
    for (size_t index = 0; index < KS_COUNT(values); index++) {
        const double t = values[index];

        assert_float_equal(ks_student_tail(t, 1) / (1 - 2 * atan(t) / M_PI), 1, 1e-6);
        assert_float_equal(ks_student_tail(-t, 2) / (1 - t / sqrt(2 + t * t)), 1, 1e-6);
    }
    assert_float_equal(ks_student_tail(2, 1e6), erfc(M_SQRT2), 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_files_raise_at_most_5_percent_of_alarms),
        cmocka_unit_test(a_25_percent_slowdown_is_caught_in_90_percent),
        cmocka_unit_test(intervals_hold_the_truth_and_agree_with_the_verdicts),
        cmocka_unit_test(student_tail_agrees_with_its_closed_forms),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
