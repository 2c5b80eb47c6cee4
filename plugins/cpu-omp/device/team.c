#include "plugins/cpu-omp/device/team.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

#include "plugins/cpu-omp/device/topology.h"
#include "system/cgroup.h"

/* Streaming this much from a core's own caches takes about a microsecond, which is what a parallel
 * region or OpenMP's barrier costs. The figure sizes the team of a kernel that is not rehearsed. */
#define LEAST_BYTES_PER_THREAD (UINT64_C(96) * 1024)

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value != NULL && *value != '\0';
}

/* If there were more threads than the cgroup's CPU quota allows, all of them would be stopped for a
 * part of each period. */
static int affordable_cores(const struct topology *topology)
{
    const double quota = cgroup_cpu_quota("");

    return quota >= topology->cores ? topology->cores : quota >= 1 ? (int)quota : 1;
}

struct team team_plan(const struct topology *topology, int threads, int binding)
{
    const int usual =
        is_set("OMP_NUM_THREADS") ? omp_get_max_threads() : affordable_cores(topology);
    const int wanted = threads > 0 ? threads : usual;

    return (struct team){
        .topology = topology,
        .binding = binding,
        .bound_by_user = is_set("OMP_PROC_BIND") || omp_get_proc_bind() != omp_proc_bind_false,
        .may_spin = wanted <= topology->hardware_threads && !is_set("OMP_WAIT_POLICY") &&
                    !is_set("GOMP_SPINCOUNT"),
        .automatic = threads == 0,
        .limit = wanted < omp_get_thread_limit() ? wanted : omp_get_thread_limit(),
    };
}

void team_bind_member(const void *context, struct member member)
{
    const struct team *team = context;
    const struct topology *topology = team->topology;

    /* Where the system forbids binding, threads run unbound. */
    if (!team->bound_by_user) {
        (void)hwloc_set_cpubind(topology->machine,
                                topology_place(topology, team->binding, member.index, member.count),
                                HWLOC_CPUBIND_THREAD);
    }
}

static void unbind_caller(const struct team *team)
{
    struct team unbound = *team;

    unbound.binding = BIND_NONE;
    team_bind_member(&unbound, (struct member){0, 1});
}

void team_resize(struct team *team, int size)
{
    if (size == team->size) {
        return;
    }

    /* New threads inherit the caller's mask, and would start by queueing for its core. */
    if (team->size > 0) {
        unbind_caller(team);
    }

    /* Threads that are left over would spin for some milliseconds beside the calling thread. */
    if (size == 1) {
        (void)omp_pause_resource_all(omp_pause_soft);
    }
    team->size = size;
    team->granted = team_run(team, team_bind_member, team);
}

bool team_grow(struct team *team, uint64_t bytes)
{
    const uint64_t useful = bytes > LEAST_BYTES_PER_THREAD ? bytes / LEAST_BYTES_PER_THREAD : 1;
    const int wanted =
        team->automatic && useful < (uint64_t)team->limit ? (int)useful : team->limit;

    if (wanted > team->size) {
        team_resize(team, wanted);
    }
    return wanted > 1;
}

/* With NULL, new threads inherit their creator's CPUs again. */
static void set_cpus_of_new_threads(const cpu_set_t *cpus)
{
    pthread_attr_t defaults;

    if (pthread_getattr_default_np(&defaults) == 0) {
        (void)pthread_attr_setaffinity_np(&defaults, cpus != NULL ? sizeof *cpus : 0,
                                          cpus != NULL ? cpus : &(cpu_set_t){0});
        (void)pthread_setattr_default_np(&defaults);
        (void)pthread_attr_destroy(&defaults);
    }
}

static void add_own_cpus(const void *context, struct member member)
{
    cpu_set_t *const *cpus = context;
    cpu_set_t own;

    (void)member;
    if (sched_getaffinity(0, sizeof own, &own) == 0) {
#pragma omp critical
        CPU_OR(*cpus, *cpus, &own);
    }
}

/* The members are asked, since OpenMP may have placed them. */
void team_lend(struct team *team)
{
    cpu_set_t *const cpus = &team->cpus;

    if (!team->is_lent) {
        CPU_ZERO(cpus);
        (void)team_run(team, add_own_cpus, &cpus);
        (void)sched_getaffinity(0, sizeof team->callers_cpus, &team->callers_cpus);
        set_cpus_of_new_threads(cpus);
        team->is_lent = true;
    }
}

void team_dismiss(struct team *team)
{
    if (team->is_lent) {
        set_cpus_of_new_threads(NULL);
        (void)sched_setaffinity(0, sizeof team->callers_cpus, &team->callers_cpus);
    }
    team->is_lent = team->is_idle = false;
    if (team->size > 0) {
        unbind_caller(team);
    }
    team->size = 0;
}

static int run_region(const struct team *team,
                      void (*work)(const void *context, struct member member), const void *context)
{
    int count = 1;

    if (team->size <= 1) {
        work(context, (struct member){0, 1});
        return count;
    }

#pragma omp parallel num_threads(team->size)
    {
        const struct member member = {omp_get_thread_num(), omp_get_num_threads()};

        /* An idle team's threads may be new ones. */
        if (team->is_idle && member.index > 0) {
            team_bind_member(team, member);
        }
        work(context, member);
        if (member.index == 0) {
            count = member.count;
        }
    }
    return count;
}

/* LLVM's runtime lets its threads sleep at once if it is told so before a region. GCC's can only end
 * them. */
int team_run(const struct team *team, void (*work)(const void *context, struct member member),
             const void *context)
{
    if (!team->is_idle) {
        return run_region(team, work, context);
    }

#ifdef KMP_VERSION_MAJOR
    const int usual = kmp_get_blocktime();

    kmp_set_blocktime(0);
    const int count = run_region(team, work, context);
    kmp_set_blocktime(usual);
#else
    const int count = run_region(team, work, context);
    (void)omp_pause_resource_all(omp_pause_soft);
#endif
    return count;
}

static void do_nothing(const void *context, struct member member)
{
    (void)context, (void)member;
}

void team_rest(struct team *team)
{
    team->is_idle = true;
    (void)team_run(team, do_nothing, NULL);
}

uint64_t team_cache_bytes(const struct team *team)
{
    const bool packed = omp_get_proc_bind() == omp_proc_bind_close;
    const int users_binding = packed ? BIND_CLOSE : BIND_SPREAD;

    return topology_cache_bytes(team->topology, team->bound_by_user ? users_binding : team->binding,
                                team->granted);
}
