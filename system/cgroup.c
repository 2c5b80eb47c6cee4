#include "system/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>

#include <ksweep/backend.h>

#include "system/files.h"

typedef void visitor(const char *folder, bool is_version_1, void *result);

/* Visits `group` and each group above it. The text of `group` is overwritten. */
static void climb(const char *root, const char *mount, char *group, visitor *visit, void *result)
{
    for (char *end = group + strlen(group); end != NULL; end = strrchr(group, '/')) {
        char folder[PATH_MAX];

        *end = '\0';
        (void)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, mount, group);
        if (strcmp(group, "/") != 0) {
            visit(folder, *mount != '\0', result);
        }
    }
}

/* Visits each group, from the process's own to the top, that may have the controller. */
static void visit_groups(const char *root, const char *controller, visitor *visit, void *result)
{
    char line[PATH_MAX];

    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);

    FILE *file = fopen(line, "re");

    if (file == NULL) {
        return;
    }

    /* Each line is ID:CONTROLLERS:GROUP, and the line of version 2 names no controller. */
    while (fgets(line, sizeof line, file) != NULL) {
        char *group = line;

        line[strcspn(line, "\n")] = '\0';
        (void)strsep(&group, ":");

        const char *controllers = strsep(&group, ":");

        if (group != NULL && *controllers == '\0') {
            climb(root, "", group, visit, result);
        } else if (group != NULL && ks_word_index(controllers, ',', controller) >= 0) {
            climb(root, controller, group, visit, result);
        }
    }
    (void)fclose(file);
}

static void lower_room(const char *folder, bool is_version_1, void *result)
{
    static const struct {
        const char *limit;
        const char *usage;
        const char *file_cache[2];
    } names[] = {
        [false] = {"memory.max", "memory.current", {"inactive_file ", "active_file "}},
        [true] = {"memory.limit_in_bytes",
                  "memory.usage_in_bytes",
                  {"total_inactive_file ", "total_active_file "}},
    };
    uint64_t *room = result;
    uint64_t limit = system_number(folder, names[is_version_1].limit, "", UINT64_MAX);

    if (limit < INT64_MAX / 2) {
        const uint64_t usage = system_number(folder, names[is_version_1].usage, "", 0);

        limit += system_number(folder, "memory.stat", names[is_version_1].file_cache[0], 0);
        limit += system_number(folder, "memory.stat", names[is_version_1].file_cache[1], 0);
        limit = limit > usage ? limit - usage : 0;
        *room = limit < *room ? limit : *room;
    }
}

uint64_t cgroup_memory_room(const char *root)
{
    uint64_t room = UINT64_MAX;

    visit_groups(root, "memory", lower_room, &room);
    return room;
}

/* With no quota, version 1 says -1 and version 2 says `max`. */
static void lower_quota(const char *folder, bool is_version_1, void *result)
{
    enum { QUOTA, PERIOD, BOTH };
    double *cpus = result;
    uint64_t microseconds[BOTH] = {UINT64_MAX, 0};

    if (is_version_1) {
        microseconds[QUOTA] = system_number(folder, "cpu.cfs_quota_us", "", UINT64_MAX);
        microseconds[PERIOD] = system_number(folder, "cpu.cfs_period_us", "", 0);
    } else {
        (void)system_numbers(folder, "cpu.max", "", microseconds, BOTH);
    }
    if (microseconds[QUOTA] != UINT64_MAX && microseconds[PERIOD] > 0) {
        const double quota = (double)microseconds[QUOTA] / (double)microseconds[PERIOD];

        *cpus = quota < *cpus ? quota : *cpus;
    }
}

double cgroup_cpu_quota(const char *root)
{
    double cpus = INFINITY;

    visit_groups(root, "cpu", lower_quota, &cpus);
    return cpus;
}

/* A group counts only the throttling that its own quota caused, so the groups are summed. */
static void add_throttling(const char *folder, bool is_version_1, void *result)
{
    *(double *)result +=
        is_version_1 ? 1e-9 * (double)system_number(folder, "cpu.stat", "throttled_time ", 0)
                     : 1e-6 * (double)system_number(folder, "cpu.stat", "throttled_usec ", 0);
}

double cgroup_throttled_seconds(const char *root)
{
    double seconds = 0;

    visit_groups(root, "cpu", add_throttling, &seconds);
    return seconds;
}
