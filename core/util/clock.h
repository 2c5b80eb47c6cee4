/* The wall clock. */
#ifndef KS_UTIL_CLOCK_H
#define KS_UTIL_CLOCK_H

#include <time.h>

/* Seconds since the machine started. A double resolves them to 4 ns after a year. */
static inline double ks_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
