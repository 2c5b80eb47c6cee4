/* Which CPU each of cpu-omp's threads gets, on made-up machines with sockets, SMT and unlike cores. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugins/cpu-omp/device/topology.h"

/* Core n has the CPUs 2n and 2n + 1. The second socket starts at CPU 16. */
#define TWO_SOCKETS "pack:2 numa:1 l3:1(size=1000000) core:8 pu:2"

struct kind {
    const char *cpus;
    char *mhz;
    char *type;
};

static struct topology topology;

static void add_kind(hwloc_topology_t machine, const struct kind *kind, hwloc_bitmap_t cpus)
{
#if HWLOC_API_VERSION >= 0x00020400
    struct hwloc_info_s infos[] = {{"FrequencyMaxMHz", kind->mhz}, {"CoreType", kind->type}};

    assert_int_equal(hwloc_bitmap_list_sscanf(cpus, kind->cpus), 0);
    assert_int_equal(hwloc_cpukinds_register(machine, cpus, -1, kind->type ? 2 : 1, infos, 0), 0);
#else
    (void)machine, (void)kind, (void)cpus;
    skip();
#endif
}

/* `kept` lists the CPUs that exist. `kinds` ends with a row of zeros, or is NULL. */
static void load(const char *description, const char *kept, const struct kind *kinds)
{
    const int file = memfd_create("machine", 0);
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    hwloc_topology_t machine = NULL;
    char path[32];

    assert_int_equal(hwloc_topology_init(&machine), 0);
    assert_int_equal(hwloc_topology_set_synthetic(machine, description), 0);
    assert_int_equal(hwloc_topology_load(machine), 0);
    for (; kinds != NULL && kinds->cpus != NULL; kinds++) {
        add_kind(machine, kinds, cpus);
    }
    assert_int_equal(hwloc_bitmap_list_sscanf(cpus, kept), 0);
    assert_int_equal(hwloc_topology_restrict(machine, cpus, 0), 0);

    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    assert_int_equal(hwloc_topology_export_xml(machine, path, 0), 0);
    (void)setenv("HWLOC_XMLFILE", path, 1);
    assert_true(topology_load(&topology));
    hwloc_topology_destroy(machine);
    hwloc_bitmap_free(cpus);
    (void)close(file);
}

static int unload(void **state)
{
    (void)state;
    if (topology.machine != NULL) {
        topology_destroy(&topology);
    }
    topology.machine = NULL;
    return 0;
}

/* `expected` has each thread's CPUs, in the threads' order. */
static void assert_places(enum binding binding, const char *expected)
{
    char found[256] = "";
    int count = 1;

    for (const char *letter = expected; *letter != '\0'; letter++) {
        count += *letter == ' ';
    }
    for (int index = 0; index < count; index++) {
        char cpus[32];

        (void)hwloc_bitmap_list_snprintf(cpus, sizeof cpus,
                                         topology_place(&topology, binding, index, count));
        (void)snprintf(found + strlen(found), sizeof found - strlen(found), " %s", cpus);
    }
    assert_string_equal(found + 1, expected);
}

static int threads_in_first_socket(enum binding binding, int count)
{
    int threads = 0;

    for (int index = 0; index < count; index++) {
        threads += hwloc_bitmap_first(topology_place(&topology, binding, index, count)) < 16;
    }
    return threads;
}

static void spread_halves_any_team_between_two_sockets(void **state)
{
    (void)state;
    load(TWO_SOCKETS, "0-31", NULL);
    assert_places(BIND_SPREAD, "0-1 8-9 16-17 24-25");
    assert_places(BIND_CLOSE, "0-1 2-3 4-5 6-7");
    for (int count = 1; count <= 70; count++) {
        assert_int_equal(threads_in_first_socket(BIND_SPREAD, count), (count + 1) / 2);
    }
    assert_int_equal(threads_in_first_socket(BIND_CLOSE, 24), 16);
}

static void spread_uses_a_socket_of_which_the_mask_has_little(void **state)
{
    (void)state;
    load(TWO_SOCKETS, "0-15,28-31", NULL);
    assert_places(BIND_SPREAD, "0-1 28-29");
    assert_places(BIND_SPREAD, "0-1 4-5 8-9 12-13 28-29 30-31");
    assert_places(BIND_CLOSE, "0-1 2-3");
}

/* The CPUs 0 to 3 are two cores with SMT, and 4, 6, 8 and 10 are slower cores without. */
static void performance_cores_come_first_and_their_siblings_last(void **state)
{
    (void)state;
    load("pack:1 core:6 pu:2", "0-4,6,8,10",
         (struct kind[]){{"0-3", "5000", "IntelCore"}, {"4-11", "4600", "IntelAtom"}, {0}});
    assert_places(BIND_SPREAD, "0-1 2-3");
    assert_places(BIND_SPREAD, "0-1 2-3 4 8");
    assert_places(BIND_CLOSE, "0-1 2-3 4 6");
    assert_places(BIND_SPREAD, "0-1 2-3 4 6 8 10");
    assert_places(BIND_SPREAD, "0 1 2 4 6 8 10");
    assert_int_equal(topology_slow_threads(&topology, 2), 0);
    assert_int_equal(topology_slow_threads(&topology, 7), 4);
}

static void the_first_thread_is_fastest_where_slow_cores_are_numbered_first(void **state)
{
    (void)state;
    load("pack:1 core:8 pu:1", "0-7",
         (struct kind[]){{"0-3", "1800", NULL}, {"4-6", "2400", NULL}, {"7", "3000", NULL}, {0}});
    assert_places(BIND_SPREAD, "7");
    assert_places(BIND_CLOSE, "7 4 5");
    assert_places(BIND_SPREAD, "7 4 5 6 0 2");
    assert_places(BIND_NONE, "0-7 0-7");
}

static void favoured_cores_are_not_a_kind_of_their_own(void **state)
{
    (void)state;
    load("pack:1 core:8 pu:1", "0-7",
         (struct kind[]){{"0-1,4-7", "4800", NULL}, {"2-3", "5000", NULL}, {0}});
    assert_places(BIND_SPREAD, "0 4");
    assert_int_equal(topology_slow_threads(&topology, 8), 0);
}

static void a_mask_of_slow_cores_has_none_that_is_slower(void **state)
{
    (void)state;
    load("pack:1 core:8 pu:1", "0-3",
         (struct kind[]){{"0-3", "1800", NULL}, {"4-7", "3000", NULL}, {0}});
    assert_int_equal(topology_slow_threads(&topology, 4), 0);
}

static void unlike_cores_in_two_sockets_are_each_used_once(void **state)
{
    (void)state;
    load(TWO_SOCKETS, "0-31",
         (struct kind[]){{"0-11,16-27", "2000", NULL}, {"12-15,28-31", "3000", NULL}, {0}});
    assert_places(BIND_SPREAD, "12-13 28-29");
    assert_places(BIND_SPREAD, "12-13 14-15 28-29 30-31 0-1 16-17");
    assert_int_equal(topology_cache_bytes(&topology, BIND_SPREAD, 16), 2000000);

    for (int count = 1; count <= 32; count++) {
        for (int binding = BIND_SPREAD; binding <= BIND_CLOSE; binding++) {
            uint32_t cpus = 0;

            for (int index = 0; index < count; index++) {
                cpus |= 1U << hwloc_bitmap_first(topology_place(&topology, binding, index, count));
            }
            assert_int_equal(__builtin_popcount(cpus), count);
            assert_int_equal(__builtin_popcount(cpus & 0x55555555), count < 16 ? count : 16);
        }
    }
}

static void a_machine_may_name_neither_cores_nor_sockets(void **state)
{
    (void)state;
    load("pu:4", "0-3", NULL);
    assert_places(BIND_SPREAD, "0 2");
    assert_places(BIND_CLOSE, "0 0 1 2 2 3");
}

#define TEST(name) cmocka_unit_test_teardown(name, unload)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(spread_halves_any_team_between_two_sockets),
        TEST(spread_uses_a_socket_of_which_the_mask_has_little),
        TEST(performance_cores_come_first_and_their_siblings_last),
        TEST(the_first_thread_is_fastest_where_slow_cores_are_numbered_first),
        TEST(favoured_cores_are_not_a_kind_of_their_own),
        TEST(a_mask_of_slow_cores_has_none_that_is_slower),
        TEST(unlike_cores_in_two_sockets_are_each_used_once),
        TEST(a_machine_may_name_neither_cores_nor_sockets),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
