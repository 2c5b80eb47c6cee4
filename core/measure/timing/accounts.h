/* Linux's accounts of this process's threads over a stretch of time: how many ran, and how long they
 * waited for a CPU. An account that the system does not keep shows no waiting. */
#ifndef KS_TIMING_ACCOUNTS_H
#define KS_TIMING_ACCOUNTS_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/util/arena.h"

/* The readings at one moment. Times are in seconds. */
struct ks_accounts {
    double time;
    double ran; /* CPU time of all threads, including those that have ended */
    uint64_t stolen_ticks[CPU_SETSIZE];
    struct ks_thread_account *threads; /* in the arena */
    size_t thread_count;
};

/* Each wait is in seconds, and is that of the thread or CPU that waited longest. */
struct ks_usage {
    double seconds;
    double queued; /* ready to run, while the CPU ran something else */
    double stolen; /* by the hypervisor */
    bool was_suspended;
    size_t threads; /* that did a real share of the work; 0 if that is not known */
    size_t cpus;    /* CPUs on which the counted threads may run */
};

/* Lets ks_accounts_close see that the process was stopped. Call it before any thread starts. */
void ks_accounts_watch_for_suspension(void);

void ks_accounts_open(struct ks_arena *arena, struct ks_accounts *start);
struct ks_usage ks_accounts_close(struct ks_arena *arena, const struct ks_accounts *start);

#endif
