/* One of several parts of a plan, for a job array or an MPI launcher. */
#ifndef KS_PLAN_SHARD_H
#define KS_PLAN_SHARD_H

#include <stdbool.h>

#include "core/util/error.h"

/* A zeroed struct stands for the whole plan. */
struct ks_shard {
    uint64_t number; /* from 1 */
    uint64_t count;
};

/* Reads `K/N`, or for `auto` the launcher's environment. */
enum ks_status ks_shard_parse(const char *text, struct ks_shard *shard, struct ks_message *error);

/* Groups (an experiment's workload, dtype and size) are numbered in the order of the file. */
bool ks_shard_takes(const struct ks_shard *shard, uint64_t group);

#endif
