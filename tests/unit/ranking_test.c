#include "tests/unit/unit.h"

#include "core/analysis/best/ranking.h"
#include "core/util/statistics.h"
#include "workloads/data.h"

enum { MOST_ROUNDS = 9, MOST_CANDIDATES = 4, CONTESTS = 1000 };

/* Each candidate's times by round, ending in 0. */
typedef double rounds[MOST_ROUNDS + 1];

/* Ranks the candidates, and copies their ranking into `ranking` without their series. */
static void rank(rounds *times, size_t count, unsigned warnings, struct ks_candidate *ranking)
{
    static const char *const names[MOST_CANDIDATES] = {"a", "b", "c", "d"};
    struct ks_observation observations[MOST_CANDIDATES][MOST_ROUNDS];
    struct ks_series series[MOST_CANDIDATES] = {0};
    const struct ks_series *entered[MOST_CANDIDATES];
    struct ks_arena arena;

    for (size_t candidate = 0; candidate < count; candidate++) {
        struct ks_series *one = &series[candidate];

        *one = (struct ks_series){names[candidate], .observations = observations[candidate],
                                  .warnings = warnings};
        for (; times[candidate][one->count] > 0; one->count++) {
            one->observations[one->count] =
                (struct ks_observation){times[candidate][one->count], .round = one->count + 1};
        }
        one->median = ks_median(times[candidate], one->count);
        entered[candidate] = one;
    }
    ks_arena_init(&arena);
    memcpy(ranking, ks_rank_candidates(&arena, entered, count), count * sizeof *ranking);
    ks_arena_free(&arena);
}

/* Each round has a speed of its own, shared by both, and each time has some noise besides. */
static int count_standings(double handicap, uint64_t noise_percent, enum ks_standing standing)
{
    uint64_t draw = 0;
    int count = 0;

    for (int contest = 0; contest < CONTESTS; contest++) {
        rounds times[2] = {0};
        struct ks_candidate ranking[2];

        for (size_t round = 0; round < MOST_ROUNDS; round++) {
            const double machine = 1 + (double)ks_draw_up_to(1, draw++, 100) / 100;

            for (size_t side = 0; side < 2; side++) {
                const double noise =
                    1 + (double)ks_draw_up_to(1, draw++, 100 * noise_percent) / 1e4;

                times[side][round] = machine * noise * (side == 0 ? handicap : 1);
            }
        }
        rank(times, 2, 0, ranking);
        assert_true(handicap < 1 + (double)noise_percent / 100 || ranking[0].index == 1);
        count += ranking[1].standing == standing;
    }
    return count;
}

static void equals_tie_if_the_noise_lets_that_be_shown(void **state)
{
    (void)state;
    assert_in_range(count_standings(1, 4, KS_TIE), 990, CONTESTS);
    assert_in_range(count_standings(1, 50, KS_UNSURE), 900, CONTESTS);
    assert_in_range(count_standings(1, 50, KS_SLOWER), 0, 60);
}

static void the_slower_is_no_tie(void **state)
{
    (void)state;
    assert_in_range(count_standings(1.1, 4, KS_SLOWER), 990, CONTESTS);
    assert_in_range(count_standings(1.1, 30, KS_TIE), 0, 20);
}

static void one_stumble_of_the_winner_makes_no_tie(void **state)
{
    rounds times[] = {{35, 35, 36, 35, 34, 35, 35}, {10, 10, 10, 40, 10, 10, 10}};
    struct ks_candidate ranking[2];

    (void)state;
    rank(times, 2, 0, ranking);
    assert_int_equal(ranking[0].index, 1);
    assert_int_equal(ranking[1].standing, KS_SLOWER);
    assert_float_equal(ranking[1].ratio, 3.5, 0.01);
}

static void a_lucky_first_round_does_not_win(void **state)
{
    rounds times[] = {{5, 11, 11, 11}, {9}, {10, 10, 10, 10}, {30}};
    struct ks_candidate ranking[4];

    (void)state;
    rank(times, 4, 0, ranking);
    assert_int_equal(ranking[0].index, 2);
    assert_int_equal(ranking[1].index, 0);
    assert_float_equal(ranking[1].ratio, 1.1, 1e-6);
    assert_int_equal(ranking[2].index, 1);
    assert_int_equal(ranking[2].standing, KS_UNSURE);
    assert_int_equal(ranking[3].standing, KS_SLOWER);
}

static void finals_without_the_leader_do_not_count(void **state)
{
    rounds times[] = {{10, 10, 10, 10}, {11, 11, 11, 11}, {5}};
    struct ks_candidate ranking[3];

    (void)state;
    rank(times, 3, 0, ranking);
    assert_int_equal(ranking[0].index, 2);
    assert_int_equal(ranking[1].standing, KS_SLOWER);
    assert_float_equal(ranking[1].ratio, 2, 1e-6);
}

static void finals_on_a_slower_machine_still_count(void **state)
{
    rounds times[] = {{9, 22, 22, 22}, {11, 20, 20, 20}, {10.5}};
    struct ks_candidate ranking[3];

    (void)state;
    rank(times, 3, 0, ranking);
    assert_int_equal(ranking[0].index, 1);
}

static void a_single_round_shows_only_large_differences(void **state)
{
    rounds times[] = {{10}, {10}, {20}, {40}};
    struct ks_candidate ranking[4];

    (void)state;
    rank(times, 4, 0, ranking);
    assert_int_equal(ranking[1].standing, KS_UNSURE);
    assert_int_equal(ranking[2].standing, KS_SLOWER);
    rank(times, 4, KS_DISTURBED, ranking);
    assert_int_equal(ranking[2].standing, KS_UNSURE);
    assert_int_equal(ranking[3].standing, KS_SLOWER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_tie_if_the_noise_lets_that_be_shown),
        cmocka_unit_test(the_slower_is_no_tie),
        cmocka_unit_test(one_stumble_of_the_winner_makes_no_tie),
        cmocka_unit_test(a_lucky_first_round_does_not_win),
        cmocka_unit_test(finals_without_the_leader_do_not_count),
        cmocka_unit_test(finals_on_a_slower_machine_still_count),
        cmocka_unit_test(a_single_round_shows_only_large_differences),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
