/* The cores and caches that this process may use, and where a team's threads go. */
#ifndef KS_CPU_OMP_TOPOLOGY_H
#define KS_CPU_OMP_TOPOLOGY_H

#include <hwloc.h>
#include <stdbool.h>
#include <stdint.h>

enum binding { BIND_SPREAD, BIND_CLOSE, BIND_NONE };

struct topology {
    hwloc_topology_t machine; /* cut down to the inherited CPU mask */
    struct cpu *cpus;         /* one for each hardware thread */
    int cores;
    int hardware_threads;
    int nodes; /* NUMA nodes */
};

/* Returns false, with nothing to destroy, if the machine cannot be read. */
bool topology_load(struct topology *topology);
void topology_destroy(struct topology *topology);

/* Makes `part` from the CPUs of `whole` that belong to a NUMA node, given by the system's number
 * for it. Returns false, with nothing to destroy, if `whole` has no CPU on that node. */
bool topology_of_node(const struct topology *whole, int node, struct topology *part);

/* Binds pages that have not been touched yet to a NUMA node. Returns false if there is no such
 * node, or if the system refuses. */
bool topology_bind_memory(const struct topology *topology, int node, void *start, size_t bytes);

/* The CPUs on which thread `index` of `count` may run; the topology owns the set. Every core gets
 * a thread before any gets two, and fast cores before slow ones. The first threads have the fastest
 * cores, and neighbouring threads get neighbouring cores of a kind. */
hwloc_const_cpuset_t topology_place(const struct topology *topology, enum binding binding,
                                    int index, int count);

/* How many of `count` threads get a core that is not of the fastest kind. */
int topology_slow_threads(const struct topology *topology, int count);

/* The total size of the last-level caches that `count` threads reach under `binding`; 0 if
 * unknown. */
uint64_t topology_cache_bytes(const struct topology *topology, enum binding binding, int count);

uint64_t topology_memory_bytes(const struct topology *topology);

/* The topology owns the text. */
const char *topology_cpu_model(const struct topology *topology);

#endif
