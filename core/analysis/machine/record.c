#include "core/analysis/machine/record.h"

#include <hwloc.h>
#include <inttypes.h>
#include <math.h>
#include <sys/utsname.h>

#include "core/util/error.h"

static void add_term(struct ks_message *terms, const char *key, const char *value)
{
    ks_append(terms->text, sizeof terms->text, "%s%s=%s", *terms->text != '\0' ? " " : "", key,
              value);
}

/* `48KiB`: exact, in the largest unit that divides it. */
static struct ks_label spell_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    struct ks_label label;
    size_t unit = 0;

    for (; bytes % 1024 == 0 && bytes > 0 && unit + 1 < KS_COUNT(units); unit++) {
        bytes /= 1024;
    }
    snprintf(label.text, sizeof label.text, "%" PRIu64 "%s", bytes, units[unit]);
    return label;
}

/* The size is rounded. What the system keeps for itself changes from boot to boot, and that must
 * not look like a change of the machine. */
static struct ks_label spell_memory(uint64_t bytes)
{
    const double unit = bytes >> 30 > 0 ? 0x1p30 : 0x1p20;

    return spell_size((uint64_t)(round((double)bytes / unit) * unit));
}

/* Where cores are unlike, each run of like caches is one part of a sum: `8x2MiB+2x4MiB`. */
static void add_caches(hwloc_topology_t machine, hwloc_obj_type_t type, const char *key,
                       struct ks_message *terms)
{
    struct ks_label sum = {""};
    unsigned count = 0;

    for (hwloc_obj_t cache = hwloc_get_obj_by_type(machine, type, 0); cache != NULL;
         cache = cache->next_cousin) {
        const uint64_t bytes = cache->attr->cache.size;

        count++;
        if (bytes > 0 &&
            (cache->next_cousin == NULL || cache->next_cousin->attr->cache.size != bytes)) {
            ks_append(sum.text, sizeof sum.text, "%s%ux%s", *sum.text != '\0' ? "+" : "", count,
                      spell_size(bytes).text);
            count = 0;
        }
    }
    if (*sum.text != '\0') {
        add_term(terms, key, sum.text);
    }
}

static void list_nodes(hwloc_topology_t machine, struct ks_host *host)
{
    for (hwloc_obj_t node = hwloc_get_obj_by_type(machine, HWLOC_OBJ_NUMANODE, 0);
         node != NULL && host->node_count < KS_MOST_NUMA_NODES; node = node->next_cousin) {
        host->nodes[host->node_count++] = node->os_index;
        if (!hwloc_bitmap_iszero(node->cpuset)) {
            host->cpu_nodes[host->cpu_node_count++] = node->os_index;
        }
    }
}

static void add_governor(hwloc_topology_t machine, struct ks_message *terms)
{
    struct ks_label path;
    char name[64] = "";

    snprintf(path.text, sizeof path.text, "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor",
             hwloc_bitmap_first(hwloc_topology_get_topology_cpuset(machine)));

    FILE *file = fopen(path.text, "re");
    const bool is_read = file != NULL && fscanf(file, "%63s", name) == 1;

    if (file != NULL) {
        fclose(file);
    }
    add_term(terms, "governor", is_read ? name : "none");
}

static void describe(hwloc_topology_t machine, struct ks_host *host)
{
    struct ks_message *terms = &host->terms;
    struct utsname system;

    list_nodes(machine, host);
    ks_say(
        terms, KS_OK, "cores=%u cpus=%d",
        hwloc_get_nbobjs_by_depth(machine, hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE)),
        hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU));
    add_caches(machine, HWLOC_OBJ_L1CACHE, "l1", terms);
    add_caches(machine, HWLOC_OBJ_L2CACHE, "l2", terms);
    add_caches(machine, HWLOC_OBJ_L3CACHE, "l3", terms);
    add_term(terms, "memory", spell_memory(hwloc_get_root_obj(machine)->total_memory).text);
    ks_append(terms->text, sizeof terms->text, " numa_nodes=%d",
              hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE));
    if (uname(&system) == 0) {
        add_term(terms, "kernel", system.release);
    }
    add_governor(machine, terms);
}

void ks_host_read(struct ks_host *host)
{
    hwloc_topology_t machine = NULL;
    hwloc_cpuset_t mask = hwloc_bitmap_alloc();

    *host = (struct ks_host){.terms = {""}};
    if (mask != NULL && hwloc_topology_init(&machine) == 0) {
        if (hwloc_topology_load(machine) == 0 &&
            hwloc_get_cpubind(machine, mask, HWLOC_CPUBIND_PROCESS) == 0 &&
            hwloc_topology_restrict(machine, mask, 0) == 0) {
            describe(machine, host);
        }
        hwloc_topology_destroy(machine);
    }
    hwloc_bitmap_free(mask);
}

struct ks_message ks_machine_record(const struct ks_host *host, const struct ks_device_info *device)
{
    struct ks_message terms = host->terms;

    if (device->kind != KS_DEVICE_CPU && device->memory_bytes > 0) {
        add_term(&terms, "device_memory", spell_memory(device->memory_bytes).text);
    }
    if (device->kind != KS_DEVICE_CPU && device->cache_bytes > 0) {
        add_term(&terms, "device_cache", spell_size(device->cache_bytes).text);
    }
    return terms;
}
