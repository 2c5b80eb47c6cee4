#include "core/measure/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/util/text.h"
#include "system/cgroup.h"
#include "system/files.h"
#include "workloads/recipe.h"

/* Left for the backend's compiler and the runner's own small allocations. */
enum { HOST_RESERVE_BYTES = 32 << 20 };

uint64_t ks_lead_bytes(const struct ks_recipe *recipe)
{
    return recipe->program.launch_count > 0 && !recipe->is_bare ? KS_GUARD_BYTES : 0;
}

uint64_t ks_eviction_bytes(const struct ks_device_info *device)
{
    return ks_times(ks_divide_up(device->cache_bytes, 4096), 2 * 4096);
}

struct ks_memory_need ks_memory_need(const struct ks_recipe *recipe,
                                     const struct ks_device_info *device, bool is_cold,
                                     uint64_t inputs)
{
    const uint64_t eviction = is_cold ? ks_eviction_bytes(device) : 0;
    struct ks_memory_need need = {
        .host = ks_plus(recipe->host_bytes, ks_recipe_bytes(recipe)),
        .device = recipe->scratch_bytes,
        .largest_buffer = eviction,
    };

    for (size_t index = 0; index < recipe->array_count; index++) {
        const uint64_t bytes =
            ks_plus(ks_array_bytes(&recipe->arrays[index]), ks_lead_bytes(recipe) + KS_GUARD_BYTES);
        const bool is_hosted = ks_is_hosted(&recipe->arrays[index]);

        need.device = ks_plus(need.device, is_hosted ? 0 : bytes);
        need.host = ks_plus(need.host, recipe->arrays[index].is_judged || is_hosted ? bytes : 0);
        need.largest_buffer = bytes > need.largest_buffer ? bytes : need.largest_buffer;
    }
    need.device = ks_plus(ks_times(need.device, inputs), eviction);
    need.host = ks_times(need.host, inputs);
    need.host = ks_plus(need.host, device->uses_host_memory ? need.device : 0);
    return need;
}

uint64_t ks_available_host_memory(const char *root)
{
    const uint64_t available =
        ks_times(system_number(root, "proc/meminfo", "MemAvailable:", UINT64_MAX), 1024);
    const uint64_t room = cgroup_memory_room(root);

    return room < available ? room : available;
}

enum ks_status ks_memory_admit(const struct ks_memory_need *need, uint64_t available,
                               const struct ks_device_info *device, struct ks_message *message)
{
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

void ks_ask_for_huge_pages(void *memory, uint64_t bytes)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);

    if (memory != NULL && bytes >= KS_HUGE_PAGE_BYTES) {
        madvise((char *)memory + -(uintptr_t)memory % page, bytes - 2 * page, MADV_HUGEPAGE);
    }
}

enum ks_status ks_allocate_on_host(uint64_t bytes, void **memory, struct ks_message *error)
{
    *memory = calloc(1, bytes);
    if (*memory == NULL) {
        return ks_decline(error, "cannot allocate %s of host memory", ks_format_bytes(bytes).text);
    }
    ks_ask_for_huge_pages(*memory, bytes);
    return KS_OK;
}
