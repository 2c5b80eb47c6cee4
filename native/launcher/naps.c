/* ThreadSanitizer sees a race only between two threads, and one thread can finish all the chunks or
 * tasks of a small case before another wakes. So these functions make their callers nap now and
 * then. Each order that results is one that OpenMP allows. */
#ifndef KS_LAUNCHER_OPENMP_H
#include "openmp.h"
#endif

enum { MOST_NAPS = 48, NAP_NANOSECONDS = 150000, MOST_ROUTINES = 256 };

static __thread int naps;

UNWATCHED static void nap(void)
{
    const struct timespec length = {0, NAP_NANOSECONDS};

    if (naps < MOST_NAPS) {
        naps++;
        (void)nanosleep(&length, NULL);
    }
}

UNWATCHED static void nap_by_chance(void)
{
    struct timespec now;

    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    if (now.tv_nsec / 1000 % 2 == 0) {
        nap();
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the runtime's names */

/* ---- Loops: a thread naps on its first chunks ---------------------------------------------- */

#define DISPATCH(name)                                                                             \
    EXTERNAL UNWATCHED int name(void *place, int thread, void *last, void *lower, void *upper,     \
                                void *step)                                                        \
    {                                                                                              \
        static __thread int (*real)(void *, int, void *, void *, void *, void *);                  \
        static __thread int chunks;                                                                \
                                                                                                   \
        FIND(real);                                                                                \
        const int has_chunk = real(place, thread, last, lower, upper, step);                       \
                                                                                                   \
        chunks = has_chunk ? chunks + 1 : 0;                                                       \
        if (has_chunk && chunks <= 3) {                                                            \
            nap();                                                                                 \
        }                                                                                          \
        return has_chunk;                                                                          \
    }

DISPATCH(__kmpc_dispatch_next_4)
DISPATCH(__kmpc_dispatch_next_4u)
DISPATCH(__kmpc_dispatch_next_8)
DISPATCH(__kmpc_dispatch_next_8u)

/* ---- Any thread may be the first ----------------------------------------------------------- */

EXTERNAL UNWATCHED int __kmpc_single(void *place, int thread)
{
    static __thread int (*real)(void *, int);

    FIND(real);
    nap_by_chance();
    return real(place, thread);
}

EXTERNAL UNWATCHED void __kmpc_critical(void *place, int thread, void *name)
{
    static __thread void (*real)(void *, int, void *);

    FIND(real);
    nap_by_chance();
    real(place, thread, name);
}

/* ---- Tasks: their maker naps until one is taken, and its taker until the next is ----------- */

struct task;
typedef int task_routine(int thread, struct task *task);

/* The start of the runtime's kmp_task_t, whose padding holds the index of the real routine. */
struct task {
    void *shared;
    task_routine *routine;
    int32_t part;
    int32_t index;
};

static task_routine *routines[MOST_ROUTINES];

/* The runtime gives a finished task's memory to a new one, which would look like a race. */
UNWATCHED static int nap_and_run(int thread, struct task *task)
{
    excuse_block_of(task);
    nap_by_chance();
    nap();
    return routines[task->index](thread, task);
}

EXTERNAL UNWATCHED struct task *__kmpc_omp_task_alloc(void *place, int thread, int flags,
                                                      size_t bytes, size_t shared_bytes,
                                                      task_routine *routine)
{
    static __thread struct task *(*real)(void *, int, int, size_t, size_t, task_routine *);

    FIND(real);

    struct task *task = real(place, thread, flags, bytes, shared_bytes, routine);

    excuse_block_of(task);
    for (int index = 0; index < MOST_ROUTINES && task->routine == routine; index++) {
        task_routine *known = NULL;

        if (__atomic_compare_exchange_n(&routines[index], &known, routine, 0, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) ||
            known == routine) {
            task->index = index;
            task->routine = nap_and_run;
        }
    }
    return task;
}

EXTERNAL UNWATCHED int __kmpc_omp_task(void *place, int thread, struct task *task)
{
    static __thread int (*real)(void *, int, struct task *);

    FIND(real);

    const int status = real(place, thread, task);

    nap_by_chance();
    return status;
}

EXTERNAL UNWATCHED int __kmpc_omp_task_with_deps(void *place, int thread, struct task *task,
                                                 int count, void *dependences, int other_count,
                                                 void *others)
{
    static __thread int (*real)(void *, int, struct task *, int, void *, int, void *);

    FIND(real);

    const int status = real(place, thread, task, count, dependences, other_count, others);

    nap_by_chance();
    return status;
}

/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
