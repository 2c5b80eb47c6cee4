#include "tests/unit/unit.h"

#include <ftw.h>
#include <math.h>

#include "core/csv/output.h"
#include "core/measure/memory.h"
#include "system/cgroup.h"

static int make_root(void **state)
{
    char name[] = "/tmp/ksweep-root-XXXXXX";

    *state = mkdtemp(name) != NULL ? strdup(name) : NULL;
    return *state == NULL;
}

static int remove_one(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

static int remove_root(void **state)
{
    const int status = nftw(*state, remove_one, 8, FTW_DEPTH | FTW_PHYS);

    free(*state);
    return status;
}

static void put(const char *root, const char *name, const char *text)
{
    struct ks_message error;
    struct ks_output file;
    char path[256];

    snprintf(path, sizeof path, "%s/%s", root, name);
    assert_int_equal(ks_output_open(&file, path, KS_EXISTING_REPLACE, NULL, 0, &error), KS_OK);
    assert_int_equal(
        ks_output_close(&file, ks_output_write(&file, text, strlen(text), &error), &error), KS_OK);
}

static void the_tightest_cgroup_above_counts_less_its_file_cache(void **state)
{
    put(*state, "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    put(*state, "proc/self/cgroup", "0::/job/step\n");
    put(*state, "sys/fs/cgroup/job/step/memory.max", "max\n");
    assert_int_equal(ks_available_host_memory(*state), 8000 * 1024);

    put(*state, "sys/fs/cgroup/job/memory.max", "5000\n");
    put(*state, "sys/fs/cgroup/job/memory.current", "3000\n");
    put(*state, "sys/fs/cgroup/job/memory.stat", "anon 9\ninactive_file 200\nactive_file 30\n");
    assert_int_equal(ks_available_host_memory(*state), 2230);
}

static void a_version_1_limit_counts_and_never_goes_below_zero(void **state)
{
    put(*state, "proc/meminfo", "MemAvailable: 8000 kB\n");
    put(*state, "proc/self/cgroup", "5:cpu:/other\n4:blkio,memory:/slurm\n0::/\n");
    put(*state, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put(*state, "sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "4000\n");
    put(*state, "sys/fs/cgroup/memory/slurm/memory.usage_in_bytes", "1000\n");
    assert_int_equal(ks_available_host_memory(*state), 3000);

    put(*state, "sys/fs/cgroup/memory/slurm/memory.usage_in_bytes", "4001\n");
    assert_int_equal(ks_available_host_memory(*state), 0);
}

static void the_tightest_cpu_quota_counts_and_throttling_adds_up(void **state)
{
    put(*state, "proc/self/cgroup", "0::/job/step\n");
    put(*state, "sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    assert_true(isinf(cgroup_cpu_quota(*state)));

    put(*state, "sys/fs/cgroup/job/cpu.max", "125000 50000\n");
    put(*state, "sys/fs/cgroup/job/cpu.stat", "nr_throttled 7\nthrottled_usec 1500000\n");
    put(*state, "sys/fs/cgroup/cpu.max", "800000 100000\n");
    put(*state, "sys/fs/cgroup/cpu.stat", "throttled_usec 500000\n");
    assert_true(cgroup_cpu_quota(*state) == 2.5);
    assert_float_equal(cgroup_throttled_seconds(*state), 2, 1e-6);
}

/* A container sees its own group as the top one. */
static void a_version_1_quota_at_the_top_counts_once(void **state)
{
    put(*state, "proc/self/cgroup", "4:cpuset:/other\n3:cpu,cpuacct:/\n");
    put(*state, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put(*state, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_true(isinf(cgroup_cpu_quota(*state)));

    put(*state, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    put(*state, "sys/fs/cgroup/cpu/cpu.stat", "throttled_time 3000000000\n");
    assert_true(cgroup_cpu_quota(*state) == 0.5);
    assert_float_equal(cgroup_throttled_seconds(*state), 3, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_tightest_cgroup_above_counts_less_its_file_cache,
                                        make_root, remove_root),
        cmocka_unit_test_setup_teardown(a_version_1_limit_counts_and_never_goes_below_zero,
                                        make_root, remove_root),
        cmocka_unit_test_setup_teardown(the_tightest_cpu_quota_counts_and_throttling_adds_up,
                                        make_root, remove_root),
        cmocka_unit_test_setup_teardown(a_version_1_quota_at_the_top_counts_once, make_root,
                                        remove_root),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
