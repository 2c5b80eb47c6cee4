#include "tests/unit/unit.h"

#include "core/measure/verify/shortcut.h"
#include "tests/unit/simulation.h"

/* All times are in microseconds, and the arrays hold 1 KiB. */
static bool shows_shortcut(struct ks_probe probe, double timed, double fresh)
{
    for (size_t kind = 0; kind < KS_START_COUNT; kind++) {
        probe.seconds[kind] /= 1e6;
        probe.waited[kind] /= 1e6;
    }
    return ks_probe_shows_shortcut(&probe, timed / 1e6, fresh / 1e6, 1024);
}

/* This test and the next hold probes of an honest `copy_if` on PoCL, on a busy machine. */
static void a_wait_longer_than_the_run_does_not_make_the_run_free(void **state)
{
    (void)state;
    assert_false(shows_shortcut((struct ks_probe){{91, 83, 72}, {0, 49, 86}}, 4.1, 75));
    assert_false(shows_shortcut((struct ks_probe){{288, 64, 81}, {17, 76, 91}}, 7.2, 116));
}

static void a_slow_probe_does_not_outweigh_a_fast_verified_run(void **state)
{
    (void)state;
    assert_false(shows_shortcut((struct ks_probe){{643, 36, 40}, {0, 0, 0}}, 2.6, 55));
}

static void skipped_work_shows_on_an_idle_machine_and_on_a_busy_one(void **state)
{
    (void)state;
    assert_true(shows_shortcut((struct ks_probe){{643, 36, 40}, {0, 0, 0}}, 2.6, 600));
    assert_true(shows_shortcut((struct ks_probe){{60, 61, 1}, {0, 0, 0}}, 0.1, 55));
    assert_true(shows_shortcut((struct ks_probe){{9000, 4030, 4010}, {4000, 4000, 4000}}, 3, 5000));
}

/* ---- Whole cases, whose runs take 8 ms after a write and 3 us otherwise ---------------------- */

static double spell_seconds; /* for how long that lasts, from the last verified run */
static double spell_start;
static unsigned spared_run; /* one run of the spell, counted from 1, is fast all the same */
static unsigned slow_runs;

static double slow_after_a_write(void)
{
    if (simulation.writes == 0) {
        return 3e-6;
    }
    spell_start = ++slow_runs <= 2 ? simulation.now : spell_start;
    return simulation.now - spell_start < spell_seconds && slow_runs != spared_run ? 8e-3 : 50e-6;
}

static enum ks_outcome outcome_of_spell(double seconds, unsigned spared)
{
    spell_seconds = seconds;
    spared_run = spared;
    slow_runs = 0;
    simulation.run_seconds = slow_after_a_write;
    return serve(KS_MEASURE)->outcome;
}

static void a_spell_of_noise_that_no_account_shows_accuses_nobody(void **state)
{
    (void)state;
    assert_int_equal(outcome_of_spell(0.8, 0), KS_OUTCOME_OK);
    assert_int_equal(outcome_of_spell(INFINITY, 0), KS_OUTCOME_WRONG);
}

static void one_fast_run_on_fresh_data_clears_a_kernel(void **state)
{
    (void)state;
    assert_int_equal(outcome_of_spell(INFINITY, 41), KS_OUTCOME_OK);
}

static double half(void)
{
    return 0.5;
}

static void waits_add_up_only_where_threads_take_turns(void **state)
{
    (void)state;
    simulation.waiting = half;
    assert_int_equal(outcome_of_spell(INFINITY, 0), KS_OUTCOME_WRONG);
    simulation.takes_turns = true;
    assert_int_equal(outcome_of_spell(INFINITY, 0), KS_OUTCOME_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_longer_than_the_run_does_not_make_the_run_free),
        cmocka_unit_test(a_slow_probe_does_not_outweigh_a_fast_verified_run),
        cmocka_unit_test(skipped_work_shows_on_an_idle_machine_and_on_a_busy_one),
        SIMULATED(a_spell_of_noise_that_no_account_shows_accuses_nobody),
        SIMULATED(one_fast_run_on_fresh_data_clears_a_kernel),
        SIMULATED(waits_add_up_only_where_threads_take_turns),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
