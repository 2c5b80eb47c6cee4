#include "tests/unit/unit.h"

#include "core/measure/verify/shortcut.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_longer_than_the_run_does_not_make_the_run_free),
        cmocka_unit_test(a_slow_probe_does_not_outweigh_a_fast_verified_run),
        cmocka_unit_test(skipped_work_shows_on_an_idle_machine_and_on_a_busy_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
