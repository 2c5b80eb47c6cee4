#include "tests/unit/unit.h"

#include "core/run/contest.h"
#include "workloads/data.h"

/* Each heat has a speed of its own, shared by both; each contender has 4% of noise besides. */
static int ties_in_a_thousand(double handicap)
{
    uint64_t draw = 0;
    int ties = 0;

    for (int contest = 0; contest < 1000; contest++) {
        struct ks_contender pair[2] = {{.case_index = 0}, {.case_index = 1}};

        for (size_t heat = 0; heat < KS_HEATS; heat++) {
            const double machine = 1 + (double)ks_draw_up_to(1, draw++, 100) / 100;

            for (size_t side = 0; side < 2; side++) {
                const double noise = 1 + (double)ks_draw_up_to(1, draw++, 400) / 10000;

                pair[side].seconds[heat] = machine * noise * (side == 0 ? handicap : 1);
            }
        }

        ks_contest_rank(pair, 2);
        assert_true(handicap == 1 || pair[0].case_index == 1);
        ties += ks_contest_is_tie(&pair[0], &pair[1], 0.01);
    }
    return ties;
}

static void equals_tie_and_a_real_lead_wins_on_a_drifting_machine(void **state)
{
    (void)state;
    assert_in_range(ties_in_a_thousand(1), 950, 1000);
    assert_int_equal(ties_in_a_thousand(1.05), 0);
}

static void a_steady_lead_within_the_precision_is_a_tie(void **state)
{
    const struct ks_contender leader = {0, .seconds = {1, 1, 1, 1, 1, 1}};
    const struct ks_contender other = {1, .seconds = {1.02, 1.02, 1.02, 1.02, 1.02, 1.5}};

    (void)state;
    assert_float_equal(ks_contest_margin(&leader, &other), 0.02, 1e-6);
    assert_true(ks_contest_is_tie(&leader, &other, 0.03));
    assert_false(ks_contest_is_tie(&leader, &other, 0.01));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_tie_and_a_real_lead_wins_on_a_drifting_machine),
        cmocka_unit_test(a_steady_lead_within_the_precision_is_a_tie),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
