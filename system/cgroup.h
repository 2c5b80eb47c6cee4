/* What this process's cgroup and those above it allow, in version 1 or 2. `root` is put before
 * /proc and /sys, and is "" except in tests. */
#ifndef KS_SYSTEM_CGROUP_H
#define KS_SYSTEM_CGROUP_H

#include <stdint.h>

/* The bytes that can still be taken, with the file cache counted as free; UINT64_MAX with no limit. */
uint64_t cgroup_memory_room(const char *root);

/* How many CPUs' worth of time the cgroups allow; INFINITY with no quota. */
double cgroup_cpu_quota(const char *root);

/* How long the cgroups' quotas have held threads back so far, summed over the CPUs. */
double cgroup_throttled_seconds(const char *root);

#endif
