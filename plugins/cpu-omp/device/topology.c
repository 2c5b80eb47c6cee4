#include "plugins/cpu-omp/device/topology.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A core counts as fast if its clock is at least this fraction of the best. The system also lists a
 * chip's favoured cores as a kind of their own, though their clock is only a few percent higher. */
#define LEAST_CLOCK_OF_A_FAST_CORE 0.9

/* A hardware thread. The topology lists them by kind, fastest first, and then in hwloc's order. */
struct cpu {
    hwloc_obj_t object;
    hwloc_obj_t socket;
    int slowness; /* 0 for the fastest kind of core */
    int rank;     /* lower ranks get threads first; sorts by place in the core, then slowness */
};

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

/* If OpenMP has places, loading the OpenMP runtime has already pinned this thread to the first
 * place. So the inherited mask is the union of the places. */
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

#if HWLOC_API_VERSION >= 0x00020400

struct kind {
    int efficiency; /* 0 for the slowest kind and higher for faster ones; -1 if hwloc cannot rank */
    double mhz;
    const char *type;
};

static struct kind kind_numbered(hwloc_topology_t machine, int number)
{
    struct kind kind = {-1, 0, ""};
    struct hwloc_info_s *infos = NULL;
    unsigned count = 0;

    (void)hwloc_cpukinds_get_info(machine, (unsigned)number, NULL, &kind.efficiency, &count, &infos,
                                  0);
    for (unsigned index = 0; index < count; index++) {
        if (strcmp(infos[index].name, "FrequencyMaxMHz") == 0) {
            kind.mhz = strtod(infos[index].value, NULL);
        } else if (strcmp(infos[index].name, "CoreType") == 0) {
            kind.type = infos[index].value;
        }
    }
    return kind;
}

static int slowness_of(hwloc_topology_t machine, hwloc_obj_t cpu)
{
    const struct kind best = kind_numbered(machine, hwloc_cpukinds_get_nr(machine, 0) - 1);
    const struct kind own =
        kind_numbered(machine, hwloc_cpukinds_get_by_cpuset(machine, cpu->cpuset, 0));
    const bool is_alike = strcmp(own.type, best.type) == 0 && best.mhz > 0 &&
                          own.mhz >= LEAST_CLOCK_OF_A_FAST_CORE * best.mhz;

    return is_alike ? 0 : MAX(best.efficiency - own.efficiency, 0);
}

#else
#define slowness_of(machine, cpu) 0
#endif

static int compare_cpus(const void *left, const void *right)
{
    const struct cpu *first = left;
    const struct cpu *second = right;

    return first->slowness != second->slowness
               ? first->slowness - second->slowness
               : (int)first->object->logical_index - (int)second->object->logical_index;
}

/* Takes ownership of `machine`, and destroys it if there is no memory for the list. */
static bool list_cpus(struct topology *topology, hwloc_topology_t machine)
{
    const int core_depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE);
    const int count = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU);
    struct cpu *cpus = count > 0 ? calloc((size_t)count, sizeof *cpus) : NULL;

    if (cpus == NULL) {
        hwloc_topology_destroy(machine);
        return false;
    }

    for (int index = 0; index < count; index++) {
        hwloc_obj_t cpu = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, (unsigned)index);

        cpus[index] = (struct cpu){
            .object = cpu,
            .socket = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_PACKAGE, cpu),
            .slowness = slowness_of(machine, cpu),
        };
    }
    qsort(cpus, (size_t)count, sizeof *cpus, compare_cpus);

    for (struct cpu *cpu = cpus; cpu < cpus + count; cpu++) {
        const bool has_core = cpu->object->parent->type == HWLOC_OBJ_CORE;
        const int sibling = has_core ? (int)cpu->object->sibling_rank : 0;

        cpu->rank = sibling * (cpus[count - 1].slowness + 1) + cpu->slowness;
    }

    *topology = (struct topology){
        .machine = machine,
        .cpus = cpus,
        .cores = (int)hwloc_get_nbobjs_by_depth(machine, core_depth),
        .hardware_threads = count,
        .nodes = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE),
    };
    return true;
}

bool topology_load(struct topology *topology)
{
    hwloc_topology_t machine = NULL;

    if (hwloc_topology_init(&machine) != 0) {
        return false;
    }
    if (hwloc_topology_load(machine) != 0 || !restrict_to_inherited_mask(machine)) {
        hwloc_topology_destroy(machine);
        return false;
    }
    return list_cpus(topology, machine);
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
    return list_cpus(part, machine);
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
    free(topology->cpus);
}

/* Some CPUs of one rank, and how many of them are to get a thread. */
struct pool {
    int cpus;
    int sockets;
    int threads;
};

/* Counts the CPUs of `rank` from `first` on. With `one_socket`, only the socket of `first`
 * counts. */
static struct pool pool_from(const struct topology *topology, const struct cpu *first, int rank,
                             bool one_socket)
{
    const struct cpu *previous = NULL;
    struct pool pool = {0};

    for (const struct cpu *cpu = first; cpu < topology->cpus + topology->hardware_threads; cpu++) {
        if (cpu->rank == rank && (!one_socket || cpu->socket == first->socket)) {
            pool.cpus++;
            pool.sockets += previous == NULL || previous->socket != cpu->socket;
            previous = cpu;
        }
    }
    return pool;
}

/* Returns the CPU of thread `index` of `count`. The team fills the lower ranks, and part of one
 * more rank. With `spread`, each socket gets an equal number of that last rank's threads if it has
 * the room, and the threads are evenly spaced within the socket. */
static const struct cpu *find_cpu(const struct topology *topology, bool spread, int index,
                                  int count)
{
    const struct cpu *cpu = topology->cpus;
    struct pool rest = pool_from(topology, cpu, 0, false);
    struct pool socket = {0};
    int rank = 0;

    if (count > topology->hardware_threads) {
        return cpu + index * topology->hardware_threads / count;
    }
    while (count > rest.cpus) {
        count -= rest.cpus;
        rest = pool_from(topology, cpu, ++rank, false);
    }
    rest.threads = count;

    for (int seen = 0, taken = 0;; cpu++) {
        bool is_used = cpu->rank < rank;

        if (cpu->rank == rank && seen == socket.cpus) {
            const int fair = spread ? howmany(rest.threads, rest.sockets) : rest.threads;

            socket = pool_from(topology, cpu, rank, true);
            rest.cpus -= socket.cpus;
            rest.sockets--;
            socket.threads = MIN(socket.cpus, MAX(fair, rest.threads - rest.cpus));
            rest.threads -= socket.threads;
            seen = taken = 0;
        }
        if (cpu->rank == rank) {
            is_used =
                taken < socket.threads && (!spread || seen == taken * socket.cpus / socket.threads);
            taken += is_used;
            seen++;
        }
        if (is_used && index-- == 0) {
            return cpu;
        }
    }
}

hwloc_const_cpuset_t topology_place(const struct topology *topology, enum binding binding,
                                    int index, int count)
{
    if (binding == BIND_NONE) {
        return hwloc_topology_get_topology_cpuset(topology->machine);
    }

    hwloc_obj_t cpu = find_cpu(topology, binding == BIND_SPREAD, index, count)->object;
    const bool has_whole_core = count <= topology->cores && cpu->parent->type == HWLOC_OBJ_CORE;

    return has_whole_core ? cpu->parent->cpuset : cpu->cpuset;
}

int topology_slow_threads(const struct topology *topology, int count)
{
    int slow = 0;

    for (int index = 0; index < count; index++) {
        slow += find_cpu(topology, true, index, count)->slowness > 0;
    }
    return slow;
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
    hwloc_cpuset_t reached = hwloc_bitmap_alloc();
    uint64_t bytes = 0;

    /* BIND_NONE counts as spread, because the system spreads unbound threads too. */
    for (int index = 0; reached != NULL && index < count; index++) {
        hwloc_obj_t cache =
            last_cache_above(find_cpu(topology, binding != BIND_CLOSE, index, count)->object);

        if (cache != NULL && !hwloc_bitmap_intersects(reached, cache->cpuset)) {
            bytes += cache->attr->cache.size;
            (void)hwloc_bitmap_or(reached, reached, cache->cpuset);
        }
    }
    hwloc_bitmap_free(reached);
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
