#include "plugins/cpu-omp/device/guest.h"

#include <dlfcn.h>
#include <fenv.h>
#include <link.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/cpu-omp/device/memory.h"
#include "plugins/cpu-omp/device/topology.h"

#define POOL_VARIABLE "OMP_NUM_THREADS" /* OpenBLAS, BLIS and MKL read it too */

static unsigned char *address_of(struct ks_buffer *buffer)
{
    return buffer->data;
}

enum ks_status guest_load(const struct team *team, const struct ks_source_request *request,
                          struct native_program **program, struct ks_message *message)
{
    hwloc_topology_t machine = team->topology->machine;
    const char *users = getenv(POOL_VARIABLE);
    char *kept = users != NULL ? strdup(users) : NULL;
    char threads[16];

    (void)snprintf(threads, sizeof threads, "%d", team->size);
    (void)setenv(POOL_VARIABLE, threads, 1);

    /* OpenBLAS's new threads would spin for 0.1 s, into the samples, even if they get no work. With
     * 2^24 cycles they wait about as long as OpenMP's do. */
    (void)setenv("OPENBLAS_THREAD_TIMEOUT", "24", 0);
    (void)hwloc_set_cpubind(machine, hwloc_topology_get_topology_cpuset(machine),
                            HWLOC_CPUBIND_THREAD);

    const enum ks_status status = native_load(request, NULL, address_of, program, message);

    (void)sched_setaffinity(0, sizeof team->callers_cpus, &team->callers_cpus);
    (void)(kept != NULL ? setenv(POOL_VARIABLE, kept, 1) : unsetenv(POOL_VARIABLE));
    free(kept);
    return status;
}

/* ---- What the program is linked to --------------------------------------------------------- */

static void look_up(void *library, const char *name, void *function)
{
    const void *address = dlsym(library, name);

    memcpy(function, &address, sizeof address);
}

/* LLVM's and Intel's runtimes have GCC's entry points too. */
static struct runtime runtime_of(void *library)
{
    struct runtime runtime;

    look_up(library, "GOMP_parallel", &runtime.parallel);
    look_up(library, "omp_get_thread_num", &runtime.thread_number);
    look_up(library, "omp_get_num_threads", &runtime.thread_count);
    look_up(library, "omp_get_max_threads", &runtime.max_threads);
    look_up(library, "omp_set_num_threads", &runtime.set_threads);
    return runtime.parallel != NULL ? runtime : (struct runtime){0};
}

static bool is_compilers_library(const char *name)
{
    static const char *const stems[] = {"libc.",    "libm.",       "libmvec.",   "libgomp.",
                                        "libomp.",  "libc++.",     "libstdc++.", "libgcc_s.",
                                        "ld-linux", "libgfortran."};

    for (size_t index = 0; index < sizeof stems / sizeof *stems; index++) {
        if (strncmp(name, stems[index], strlen(stems[index])) == 0) {
            return true;
        }
    }
    return false;
}

/* True if the program needs any other library, or names a function that starts a thread or a
 * process. The table of strings holds both kinds of name. */
static bool may_start_threads(void *library)
{
    static const char *const starters[] = {"pthread_create", "thrd_create", "_M_start_thread",
                                           "dlopen",         "posix_spawn", "fork"};
    struct link_map *map = NULL;
    uintptr_t table = 0;
    size_t bytes = 0;
    bool may = false;

    (void)dlinfo(library, RTLD_DI_LINKMAP, &map);
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        table = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : table;
        bytes = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : bytes;
    }

    /* The loader has made the address absolute, unless the section is read-only. */
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const char *names = (const char *)(table < map->l_addr ? table + map->l_addr : table);

    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        may |= entry->d_tag == DT_NEEDED && !is_compilers_library(names + entry->d_un.d_val);
    }
    for (const char *name = names; name < names + bytes; name += strlen(name) + 1) {
        for (size_t index = 0; index < sizeof starters / sizeof *starters; index++) {
            may |= strstr(name, starters[index]) != NULL && strstr(name, "__kmpc_") != name;
        }
    }
    return may;
}

/* ---- Handing the cores over ---------------------------------------------------------------- */

struct admission {
    const struct team *team;
    const struct runtime *runtime;
};

/* An earlier kernel may also have changed how the thread rounds, or treats denormals. */
static void settle_thread(void *context)
{
    const struct admission *admission = context;
    const struct runtime *runtime = admission->runtime;

    team_bind_member(admission->team,
                     (struct member){runtime->thread_number(), runtime->thread_count()});
    (void)fesetenv(FE_DFL_ENV);
}

/* LLVM's idle threads would spin for 0.2 s, and pass for threads that work, so they are told to sleep
 * after this one region. GCC's spin only for a moment. */
static void settle_runtime(const struct team *team, const struct runtime *runtime, void *library)
{
    int (*get_spin)(void) = NULL;
    void (*set_spin)(int milliseconds) = NULL;

    look_up(library, "kmp_get_blocktime", &get_spin);
    look_up(library, "kmp_set_blocktime", &set_spin);

    const int usual = get_spin != NULL ? get_spin() : 0;

    if (usual > 0) {
        set_spin(0);
    }
    runtime->parallel(settle_thread, &(struct admission){team, runtime}, (unsigned)team->size, 0);
    if (usual > 0) {
        set_spin(usual);
    }
}

struct runtime guest_admit(struct team *team, const struct native_program *program)
{
    void *library = native_library(program);
    const struct runtime runtime = runtime_of(library);

    if (runtime.set_threads != omp_set_num_threads && !team->is_idle) {
        team_rest(team);
    }

    /* A runtime that starts now takes the caller's CPUs for all that there are. */
    (void)sched_setaffinity(0, sizeof team->cpus, &team->cpus);
    if (runtime.parallel != NULL) {
        settle_runtime(team, &runtime, library);
    }

    /* Libraries such as TBB size their pools by the caller's CPUs, so it is then left free among
     * the team's. Otherwise it keeps its own core, which is steadier. */
    (void)sched_setaffinity(0, sizeof team->cpus,
                            may_start_threads(library) ? &team->cpus : &team->callers_cpus);
    return runtime;
}
