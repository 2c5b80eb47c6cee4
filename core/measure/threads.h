/* The threads that other people's code starts in this process. One that begins and ends within a
 * run leaves no trace in /proc, so the runner defines pthread_create and thrd_create itself, and
 * the dynamic linker gives those to every backend, library and kernel. */
#ifndef KS_MEASURE_THREADS_H
#define KS_MEASURE_THREADS_H

#include <sched.h>
#include <stddef.h>

struct ks_ended_threads {
    size_t count;
    size_t at_once; /* the most threads that were alive together, less those that still are */
    double ran;     /* the CPU time of all that have ended, in seconds */
    cpu_set_t cpus; /* on which a new thread may run */
};

/* Those since the previous call. The runner's own threads do not count. */
struct ks_ended_threads ks_take_ended_threads(void);

#endif
