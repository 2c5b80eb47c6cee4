/* All that timing learns from the system: the time, how many threads ran in a stretch of it, and
 * how long they waited for a CPU. A test supplies a clock of its own. Times are in seconds. */
#ifndef KS_MEASURE_CLOCK_H
#define KS_MEASURE_CLOCK_H

#include <stdbool.h>
#include <stddef.h>

/* `queued` and `stolen` are those of the thread or CPU that waited longest. An account that the
 * system does not keep shows no waiting. */
struct ks_usage {
    double seconds;
    double queued;     /* ready to run, while the CPU ran something else */
    double stolen;     /* by the hypervisor */
    double all_queued; /* the sum over all threads */
    double busiest;    /* the most that one thread ran */
    bool was_suspended;
    size_t threads; /* that did a real share of the work; 0 if that is not known */
    size_t cpus;    /* CPUs on which the counted threads may run */
};

struct ks_accounts;

struct ks_clock {
    double (*now)(void);
    double (*throttled)(void); /* all the time that a cgroup's quota has taken so far */

    /* Closing gives the usage since the opening, and frees the accounts. */
    struct ks_accounts *(*open_accounts)(void);
    struct ks_usage (*close_accounts)(struct ks_accounts *start);
};

/* Linux's clock and accounts. Call this before any thread starts, so that the accounts can see that
 * the process was stopped. */
const struct ks_clock *ks_system_clock(void);

#endif
