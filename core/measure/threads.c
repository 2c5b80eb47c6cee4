#include "core/measure/threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>

#include "core/util/clock.h"

/* The linker sets these two around the runner's own code. */
extern const char own_code_start[] __asm__("__executable_start");
extern const char own_code_end[] __asm__("etext");

static atomic_size_t alive;
static atomic_size_t most_alive;
static atomic_size_t ended_count;
static atomic_uint_fast64_t ended_nanoseconds;

/* Attributes that name no CPUs give a full set. */
static bool names_cpus(const pthread_attr_t *attributes, cpu_set_t *cpus)
{
    return pthread_attr_getaffinity_np(attributes, sizeof *cpus, cpus) == 0 &&
           CPU_COUNT(cpus) < CPU_SETSIZE;
}

/* A backend that binds its caller to one core names the CPUs for new threads in the default
 * attributes. */
static bool read_default_cpus(cpu_set_t *cpus)
{
    pthread_attr_t defaults;

    if (pthread_getattr_default_np(&defaults) != 0) {
        return false;
    }

    const bool are_named = names_cpus(&defaults, cpus);

    pthread_attr_destroy(&defaults);
    return are_named;
}

struct ks_ended_threads ks_take_ended_threads(void)
{
    const size_t now = alive;
    const size_t most = atomic_exchange(&most_alive, now);
    struct ks_ended_threads ended = {.count = atomic_exchange(&ended_count, 0),
                                     .at_once = most > now ? most - now : 0,
                                     .ran = 1e-9 * (double)atomic_exchange(&ended_nanoseconds, 0)};

    if (!read_default_cpus(&ended.cpus)) {
        sched_getaffinity(0, sizeof ended.cpus, &ended.cpus);
    }
    return ended;
}

/* One of the two functions is set. */
struct start {
    void *(*posix)(void *argument);
    thrd_start_t standard;
    void *argument;
    sem_t is_placed;
};

static pthread_key_t ending;
static union {
    void *address;
    int (*call)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
} libc_create;

/* As a key's destructor, this runs however the thread ends. */
static void count_end(void *start)
{
    ended_nanoseconds += (uint64_t)(1e9 * ks_seconds_on(CLOCK_THREAD_CPUTIME_ID));
    ended_count++;
    alive--;
    free(start);
}

static void set_up(void)
{
    libc_create.address = dlsym(RTLD_NEXT, "pthread_create");
    pthread_key_create(&ending, count_end);
}

static void *run_counted(void *context)
{
    struct start *start = context;

    while (sem_wait(&start->is_placed) != 0) {
    }
    pthread_setspecific(ending, start);

    /* NOLINTBEGIN(performance-no-int-to-ptr): thrd_join expects the result in this form */
    return start->posix != NULL ? start->posix(start->argument)
                                : (void *)(intptr_t)start->standard(start->argument);
    /* NOLINTEND(performance-no-int-to-ptr) */
}

/* For a thread with attributes of its own, as a runtime's or a pool's has. The C library does not
 * give it the default CPUs. It is also sent off its creator's CPU for a start: a runtime spins until
 * the thread arrives, and would keep it queued there for milliseconds. */
static void place(pthread_t thread, const pthread_attr_t *attributes)
{
    cpu_set_t cpus;
    const int here = sched_getcpu();

    if (names_cpus(attributes, &cpus) ||
        (!read_default_cpus(&cpus) && sched_getaffinity(0, sizeof cpus, &cpus) != 0)) {
        return;
    }

    cpu_set_t others = cpus;

    CPU_CLR(here, &others);
    pthread_setaffinity_np(thread, sizeof others, &others);
    pthread_setaffinity_np(thread, sizeof cpus, &cpus);
}

static int create(pthread_t *thread, const pthread_attr_t *attributes, struct start start)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const uintptr_t code = (uintptr_t)start.posix;

    pthread_once(&once, set_up);
    if (code >= (uintptr_t)own_code_start && code < (uintptr_t)own_code_end) {
        return libc_create.call(thread, attributes, start.posix, start.argument);
    }

    struct start *kept = malloc(sizeof *kept);

    if (kept == NULL) {
        return EAGAIN;
    }
    *kept = start;
    sem_init(&kept->is_placed, 0, attributes == NULL);

    const size_t count = ++alive;
    const int failure = libc_create.call(thread, attributes, run_counted, kept);

    if (failure != 0) {
        alive--;
        free(kept);
        return failure;
    }
    if (attributes != NULL) {
        place(*thread, attributes);
        sem_post(&kept->is_placed);
    }
    for (size_t most = most_alive;
         most < count && !atomic_compare_exchange_weak(&most_alive, &most, count);) {
    }
    return 0;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*routine)(void *),
                   void *arg)
{
    return create(thread, attr, (struct start){.posix = routine, .argument = arg});
}

int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
    const int failure = create(thr, NULL, (struct start){.standard = func, .argument = arg});

    return failure == 0 ? thrd_success : thrd_error;
}
