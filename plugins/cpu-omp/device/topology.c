#include "plugins/cpu-omp/device/topology.h"

#include <omp.h>
#include <stdlib.h>

static bool add_openmp_place(hwloc_cpuset_t mask, int place)
{
    const int count = omp_get_place_num_procs(place);
    int *cpus = calloc((size_t)count, sizeof *cpus);

    if (cpus == NULL) {
        return false;
    }

    omp_get_place_proc_ids(place, cpus);
    for (int index = 0; index < count; index++) {
        (void)hwloc_bitmap_set(mask, (unsigned)cpus[index]);
    }
    free(cpus);
    return true;
}

/* Where OpenMP has places, loading it has already pinned this thread to the first of them. */
static bool read_inherited_mask(hwloc_topology_t machine, hwloc_cpuset_t mask)
{
    const int places = omp_get_num_places();

    for (int place = 0; place < places; place++) {
        if (!add_openmp_place(mask, place)) {
            return false;
        }
    }
    return places > 0 || hwloc_get_cpubind(machine, mask, HWLOC_CPUBIND_THREAD) == 0;
}

static bool restrict_to_inherited_mask(hwloc_topology_t machine)
{
    hwloc_cpuset_t mask = hwloc_bitmap_alloc();
    const bool done = mask != NULL && read_inherited_mask(machine, mask) &&
                      hwloc_topology_restrict(machine, mask, 0) == 0;

    hwloc_bitmap_free(mask);
    return done;
}

static void count_cpus(struct topology *topology)
{
    const int core_depth = hwloc_get_type_or_below_depth(topology->machine, HWLOC_OBJ_CORE);

    topology->cores = (int)hwloc_get_nbobjs_by_depth(topology->machine, core_depth);
    topology->hardware_threads = hwloc_get_nbobjs_by_type(topology->machine, HWLOC_OBJ_PU);
}

bool topology_load(struct topology *topology)
{
    if (hwloc_topology_init(&topology->machine) != 0) {
        return false;
    }

    hwloc_topology_t machine = topology->machine;

    if (hwloc_topology_load(machine) != 0 || !restrict_to_inherited_mask(machine)) {
        hwloc_topology_destroy(machine);
        return false;
    }

    count_cpus(topology);
    return true;
}

bool topology_of_node(const struct topology *whole, int node, struct topology *part)
{
    hwloc_obj_t found = hwloc_get_numanode_obj_by_os_index(whole->machine, (unsigned)node);
    hwloc_topology_t machine = NULL;

    if (found == NULL || hwloc_topology_dup(&machine, whole->machine) != 0) {
        return false;
    }
    if (hwloc_topology_restrict(machine, found->cpuset, 0) != 0) {
        hwloc_topology_destroy(machine);
        return false;
    }
    part->machine = machine;
    count_cpus(part);
    return true;
}

bool topology_bind_memory(const struct topology *topology, int node, void *start, size_t bytes)
{
    hwloc_obj_t found = hwloc_get_numanode_obj_by_os_index(topology->machine, (unsigned)node);

    return found != NULL && hwloc_set_area_membind(
                                topology->machine, start, bytes, found->nodeset, HWLOC_MEMBIND_BIND,
                                HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT) == 0;
}

void topology_destroy(struct topology *topology)
{
    hwloc_topology_destroy(topology->machine);
}

/* With more threads than cores, the hardware threads that are used are each core's first, and the
 * earliest of the others. */
static hwloc_obj_t find_hardware_thread(const struct topology *topology, int index, int count)
{
    int spare = count - topology->cores;
    hwloc_obj_t cpu = hwloc_get_obj_by_type(topology->machine, HWLOC_OBJ_PU, 0);

    for (; cpu->next_cousin != NULL; cpu = cpu->next_cousin) {
        const bool shares_core = cpu->parent->type == HWLOC_OBJ_CORE && cpu->sibling_rank > 0;

        if ((!shares_core || spare-- > 0) && index-- == 0) {
            break;
        }
    }
    return cpu;
}

hwloc_const_cpuset_t topology_place(const struct topology *topology, enum binding binding,
                                    int index, int count)
{
    hwloc_topology_t machine = topology->machine;

    if (binding == BIND_NONE) {
        return hwloc_topology_get_topology_cpuset(machine);
    }
    if (count > topology->hardware_threads) {
        const int cpu = index * topology->hardware_threads / count;

        return hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, (unsigned)cpu)->cpuset;
    }
    if (count > topology->cores) {
        return find_hardware_thread(topology, index, count)->cpuset;
    }

    const int core = binding == BIND_SPREAD ? index * topology->cores / count : index;
    const int depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE);

    return hwloc_get_obj_by_depth(machine, depth, (unsigned)core)->cpuset;
}

static hwloc_obj_t last_cache_above(hwloc_obj_t object)
{
    hwloc_obj_t last = NULL;

    for (; object != NULL; object = object->parent) {
        if (hwloc_obj_type_is_dcache(object->type)) {
            last = object;
        }
    }
    return last;
}

uint64_t topology_cache_bytes(const struct topology *topology, enum binding binding, int count)
{
    /* Left to itself, the system spreads threads too. */
    const enum binding likely = binding == BIND_NONE ? BIND_SPREAD : binding;
    hwloc_obj_t previous = NULL;
    uint64_t bytes = 0;

    for (int index = 0; index < count; index++) {
        const int cpu = hwloc_bitmap_first(topology_place(topology, likely, index, count));
        hwloc_obj_t cache =
            last_cache_above(hwloc_get_pu_obj_by_os_index(topology->machine, (unsigned)cpu));

        if (cache != NULL && cache != previous) {
            bytes += cache->attr->cache.size;
        }
        previous = cache;
    }
    return bytes;
}

uint64_t topology_memory_bytes(const struct topology *topology)
{
    return hwloc_get_root_obj(topology->machine)->total_memory;
}

const char *topology_cpu_model(const struct topology *topology)
{
    hwloc_obj_t object = hwloc_get_obj_by_type(topology->machine, HWLOC_OBJ_PU, 0);

    for (; object != NULL; object = object->parent) {
        const char *model = hwloc_obj_get_info_by_name(object, "CPUModel");

        if (model != NULL) {
            return model;
        }
    }
    return "CPU";
}
