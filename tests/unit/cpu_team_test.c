/* cpu-omp's division of work, where it puts threads on machines that hwloc makes up, and what its
 * rehearsals choose from made-up times. */
#include "tests/unit/unit.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "plugins/cpu-omp/device/team.h"
#include "plugins/cpu-omp/device/topology.h"
#include "plugins/cpu-omp/rehearsal.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)

/* 16 cores of two hardware threads, four to each 32 MiB cache. Core n has CPUs 2n and 2n + 1. */
static int load_big_machine(void **state)
{
    static struct topology topology;

    (void)setenv("HWLOC_SYNTHETIC", "pack:2 numa:1 l3:2(size=33554432) core:4 pu:2", 1);
    const bool loaded = topology_load(&topology);

    (void)unsetenv("HWLOC_SYNTHETIC");
    *state = &topology;
    return loaded ? 0 : -1;
}

static int unload(void **state)
{
    topology_destroy(*state);
    return 0;
}

static void assert_shares_tile(uint64_t total, uint64_t grain, int count)
{
    uint64_t next = 0;

    for (int index = 0; index < count; index++) {
        const struct range share = team_share((struct member){index, count}, total, grain);

        assert_int_equal(share.begin, next);
        assert_true(share.begin == share.end || share.begin % grain == 0);
        assert_in_range(share.end - share.begin, 0, total / (uint64_t)count + grain);
        next = share.end;
    }
    assert_int_equal(next, total);
}

static void shares_cover_the_work_once(void **state)
{
    static const uint64_t totals[] = {0, 1, 63, 64, 65, 1000003, (UINT64_C(1) << 62) + 1};

    (void)state;
    for (size_t total = 0; total < sizeof totals / sizeof *totals; total++) {
        for (int count = 1; count < 40; count++) {
            assert_shares_tile(totals[total], 1, count);
            assert_shares_tile(totals[total], 48, count);
        }
    }
}

static void spread_reaches_every_cache_and_close_few(void **state)
{
    const struct topology *topology = *state;

    for (int index = 0; index < 4; index++) {
        assert_int_equal(hwloc_bitmap_first(topology_place(topology, BIND_SPREAD, index, 4)),
                         8 * index);
        assert_int_equal(hwloc_bitmap_first(topology_place(topology, BIND_CLOSE, index, 4)),
                         2 * index);
    }
    assert_int_equal(hwloc_bitmap_weight(topology_place(topology, BIND_NONE, 0, 4)), 32);

    assert_int_equal(topology_cache_bytes(topology, BIND_SPREAD, 1), 32 * MIB);
    assert_int_equal(topology_cache_bytes(topology, BIND_SPREAD, 4), 128 * MIB);
    assert_int_equal(topology_cache_bytes(topology, BIND_CLOSE, 4), 32 * MIB);
    assert_int_equal(topology_cache_bytes(topology, BIND_CLOSE, 5), 64 * MIB);
    assert_int_equal(topology_cache_bytes(topology, BIND_CLOSE, 100), 128 * MIB);
}

static void every_core_gets_a_thread_before_any_gets_two(void **state)
{
    for (int count = 1; count <= 32; count++) {
        uint32_t cpus = 0;
        uint32_t cores = 0;

        for (int index = 0; index < count; index++) {
            const int cpu = hwloc_bitmap_first(topology_place(*state, BIND_SPREAD, index, count));

            cpus |= UINT32_C(1) << cpu;
            cores |= UINT32_C(1) << (cpu / 2);
        }
        assert_int_equal(__builtin_popcount(cpus), count);
        assert_int_equal(__builtin_popcount(cores), count < 16 ? count : 16);
    }
}

static void an_automatic_team_grows_with_the_work(void **state)
{
    (void)unsetenv("OMP_NUM_THREADS");
    struct team team = team_plan(*state, 0, BIND_SPREAD);

    assert_false(team_grow(&team, 1024));
    assert_int_equal(team.size, 1);
    assert_true(team_grow(&team, MIB / 2));
    assert_in_range(team.size, 2, 15);
    assert_true(team_grow(&team, 1024 * MIB));
    assert_int_equal(team.size, 16);
    assert_false(team_grow(&team, 1024));
    assert_int_equal(team.size, 16);
}

static void record_mask(const void *context, struct member member)
{
    cpu_set_t *const *masks = context;

    (void)sched_getaffinity(0, sizeof(cpu_set_t), masks[member.index]);
}

static void threads_are_bound_apart_and_the_caller_is_freed(void **state)
{
    struct topology topology;
    cpu_set_t inherited;
    cpu_set_t first;
    cpu_set_t second;
    cpu_set_t *const masks[] = {&first, &second};

    (void)state;
    assert_int_equal(sched_getaffinity(0, sizeof inherited, &inherited), 0);
    assert_true(topology_load(&topology));
    struct team team = team_plan(&topology, 2, BIND_SPREAD);

    if (topology.cores < 2 || team.bound_by_user) {
        topology_destroy(&topology);
        skip();
    }

    assert_true(team_grow(&team, 1));
    assert_int_equal(team_run(&team, record_mask, masks), 2);
    CPU_AND(&first, &first, &second);
    assert_int_equal(CPU_COUNT(&first), 0);

    team_dismiss(&team);
    record_mask(masks, (struct member){0, 1});
    assert_true(CPU_EQUAL(&first, &inherited));
    topology_destroy(&topology);
}

/* A launch takes `work / threads + barrier * (threads - 1)`, times `streaming` if it streams. */
struct model {
    double work;
    double barrier;
    double streaming;
    int slow_timings; /* the first ones, which take twice as long */
};

static int timings;

static double model_seconds(const void *context, struct choice choice)
{
    const struct model *model = context;

    return (model->work / choice.threads + model->barrier * (choice.threads - 1)) *
           (choice.streaming ? model->streaming : 1) * (timings++ < model->slow_timings ? 2 : 1);
}

/* On 64 cores with 256 MiB of cache. The estimate is 5 threads, streaming past the cache. */
static struct choice rehearsed(uint64_t bytes, struct model model)
{
    const struct rehearsal rehearsal = {
        .most_threads = 64,
        .work_bytes = bytes,
        .cache_bytes = 256 * MIB,
        .footprint_bytes = bytes,
        .seconds = model_seconds,
        .context = &model,
    };

    timings = 0;
    return rehearse(&rehearsal, (struct choice){5, bytes > 256 * MIB});
}

static void a_rehearsal_finds_the_fastest_team(void **state)
{
    (void)state;
    assert_int_equal(rehearsed(MIB, (struct model){64, 0, 1, 0}).threads, 64);
    assert_int_equal(rehearsed(MIB, (struct model){64, 1, 1, 0}).threads, 8);
    assert_int_equal(rehearsed(MIB, (struct model){64, 100, 1, 0}).threads, 2);
    assert_int_equal(rehearsed(256 * KIB, (struct model){64, 100, 1, 0}).threads, 1);
    assert_int_equal(rehearsed(32 * KIB, (struct model){64, 0, 1, 0}).threads, 2);
}

static void a_rehearsal_changes_the_stores_only_for_a_clear_gain(void **state)
{
    (void)state;
    assert_true(rehearsed(64 * MIB, (struct model){64, 0, 0.8, 0}).streaming);
    assert_false(rehearsed(64 * MIB, (struct model){64, 0, 0.99, 0}).streaming);
    assert_false(rehearsed(512 * MIB, (struct model){64, 0, 1.2, 0}).streaming);
    assert_true(rehearsed(512 * MIB, (struct model){64, 0, 1.01, 0}).streaming);
}

static void nothing_is_timed_far_from_a_crossover(void **state)
{
    const struct model model = {64, 0, 1, 0};

    (void)state;
    assert_int_equal(rehearsed(4 * KIB, model).threads, 1);
    assert_int_equal(timings, 0);
    assert_false(rehearsed(32 * MIB, model).streaming);
    assert_int_equal(timings, 0);
    assert_true(rehearsed(1024 * MIB, model).streaming);
    assert_int_equal(timings, 0);
}

static void a_disturbance_does_not_decide_a_rehearsal(void **state)
{
    (void)state;
    assert_int_equal(rehearsed(32 * KIB, (struct model){64, 16, 1, 1}).threads, 2);
    assert_int_equal(rehearsed(MIB, (struct model){NAN, 0, 1, 0}).threads, 5);
    assert_false(rehearsed(64 * MIB, (struct model){64, 0, NAN, 0}).streaming);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_cover_the_work_once),
        cmocka_unit_test(spread_reaches_every_cache_and_close_few),
        cmocka_unit_test(every_core_gets_a_thread_before_any_gets_two),
        cmocka_unit_test(threads_are_bound_apart_and_the_caller_is_freed),
        cmocka_unit_test(an_automatic_team_grows_with_the_work),
        cmocka_unit_test(a_rehearsal_finds_the_fastest_team),
        cmocka_unit_test(a_rehearsal_changes_the_stores_only_for_a_clear_gain),
        cmocka_unit_test(nothing_is_timed_far_from_a_crossover),
        cmocka_unit_test(a_disturbance_does_not_decide_a_rehearsal),
    };

    return cmocka_run_group_tests(tests, load_big_machine, unload);
}
