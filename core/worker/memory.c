#include "core/worker/memory.h"

#include <limits.h>

#include "core/util/text.h"
#include "workloads/recipe.h"

/* Left for the backend's compiler and the runner's own small allocations. */
enum { HOST_RESERVE_BYTES = 32 << 20 };

uint64_t ks_lead_bytes(const struct ks_recipe *recipe)
{
    return recipe->program.code != NULL ? KS_GUARD_BYTES : 0;
}

uint64_t ks_eviction_bytes(const struct ks_device_info *device)
{
    return ks_times(ks_divide_up(device->cache_bytes, 4096), 2 * 4096);
}

struct ks_memory_need ks_memory_need(const struct ks_recipe *recipe,
                                     const struct ks_device_info *device, bool is_cold)
{
    const uint64_t eviction = is_cold ? ks_eviction_bytes(device) : 0;
    struct ks_memory_need need = {
        .host = ks_plus(recipe->host_bytes, ks_recipe_bytes(recipe)),
        .device = ks_plus(recipe->scratch_bytes, eviction),
        .largest_buffer = eviction,
    };

    for (size_t index = 0; index < recipe->array_count; index++) {
        const uint64_t bytes =
            ks_plus(ks_array_bytes(&recipe->arrays[index]), ks_lead_bytes(recipe) + KS_GUARD_BYTES);

        need.device = ks_plus(need.device, bytes);
        need.host = ks_plus(need.host, recipe->arrays[index].is_judged ? bytes : 0);
        need.largest_buffer = bytes > need.largest_buffer ? bytes : need.largest_buffer;
    }
    need.host = ks_plus(need.host, device->uses_host_memory ? need.device : 0);
    return need;
}

/* The number after `label` on the first line of the file that starts with it, or `otherwise`. */
static uint64_t read_number(const char *folder, const char *name, const char *label,
                            uint64_t otherwise)
{
    char path[2 * PATH_MAX];
    char line[256];
    uint64_t number = otherwise;

    snprintf(path, sizeof path, "%s/%s", folder, name);

    FILE *file = fopen(path, "re");

    while (file != NULL && fgets(line, sizeof line, file) != NULL) {
        if (strncmp(line, label, strlen(label)) == 0) {
            char *end = NULL;
            const uint64_t parsed = strtoull(line + strlen(label), &end, 10);

            number = end != line + strlen(label) ? parsed : otherwise;
            break;
        }
    }
    if (file != NULL) {
        fclose(file);
    }
    return number;
}

static const struct cgroup_version {
    const char *controller; /* as /proc/self/cgroup names it */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *file_cache[2];
} cgroup_versions[] = {
    {"", "/sys/fs/cgroup", "memory.max", "memory.current", {"inactive_file ", "active_file "}},
    {"memory",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_inactive_file ", "total_active_file "}},
};

/* Lowers `room` to that of the group and of each group above it. Cuts `group` up as it goes. */
static uint64_t cgroup_room(const char *root, const struct cgroup_version *version, char *group,
                            uint64_t room)
{
    for (char *end = group + strlen(group); end != NULL; end = strrchr(group, '/')) {
        char folder[PATH_MAX];

        *end = '\0';
        snprintf(folder, sizeof folder, "%s%s%s", root, version->mount, group);

        uint64_t limit = read_number(folder, version->limit, "", UINT64_MAX);

        if (limit < INT64_MAX / 2) {
            const uint64_t usage = read_number(folder, version->usage, "", 0);

            limit += read_number(folder, "memory.stat", version->file_cache[0], 0);
            limit += read_number(folder, "memory.stat", version->file_cache[1], 0);
            limit = limit > usage ? limit - usage : 0;
            room = limit < room ? limit : room;
        }
    }
    return room;
}

uint64_t ks_available_host_memory(const char *root)
{
    uint64_t room = ks_times(read_number(root, "proc/meminfo", "MemAvailable:", UINT64_MAX), 1024);
    char line[PATH_MAX];

    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);

    FILE *file = fopen(line, "re");

    /* Each line is ID:CONTROLLERS:GROUP. */
    while (file != NULL && fgets(line, sizeof line, file) != NULL) {
        char *group = ks_trim(line);

        strsep(&group, ":");

        const char *controllers = strsep(&group, ":");

        for (size_t index = 0; group != NULL && index < KS_COUNT(cgroup_versions); index++) {
            if (ks_word_index(controllers, ',', cgroup_versions[index].controller) >= 0) {
                room = cgroup_room(root, &cgroup_versions[index], group, room);
            }
        }
    }
    if (file != NULL) {
        fclose(file);
    }
    return room;
}

enum ks_status ks_memory_admit(const struct ks_memory_need *need,
                               const struct ks_device_info *device, struct ks_message *message)
{
    const uint64_t available = ks_available_host_memory("");
    const struct {
        uint64_t needed;
        uint64_t limit; /* 0: unknown */
        const char *what;
        const char *why;
    } limits[] = {
        {ks_plus(need->host, HOST_RESERVE_BYTES), available > 0 ? available : 1, "of host memory",
         "is available"},
        {need->device, device->memory_bytes, "of device memory", "is all there is"},
        {need->largest_buffer, device->largest_buffer_bytes, "and a guard zone in one buffer",
         "is the device's limit"},
    };

    for (size_t index = 0; index < KS_COUNT(limits); index++) {
        if (limits[index].limit > 0 && limits[index].needed > limits[index].limit) {
            return ks_decline(message, "needs %s %s; %s %s",
                              ks_format_bytes(limits[index].needed).text, limits[index].what,
                              ks_format_bytes(limits[index].limit).text, limits[index].why);
        }
    }
    return KS_OK;
}
