/* The wall clock, and the system's other clocks. */
#ifndef KS_UTIL_CLOCK_H
#define KS_UTIL_CLOCK_H

#include <time.h>

/* Returns 0 for a clock that cannot be read, such as that of a thread which has ended. */
static inline double ks_seconds_on(clockid_t clock)
{
    struct timespec time = {0, 0};

    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Seconds since the machine started. A double resolves them to 4 ns after a year. */
static inline double ks_now(void)
{
    return ks_seconds_on(CLOCK_MONOTONIC);
}

#endif
