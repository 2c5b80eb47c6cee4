/* The names of the files that a run writes and reads. */
#ifndef KS_RUN_PATHS_H
#define KS_RUN_PATHS_H

#include "core/sweep/run/rows.h"

/* Fills in `%h`, `%s` and `%%`. `shard` is 0 if there is none. */
const char *ks_expand_path(struct ks_arena *arena, const char *pattern, const char *host,
                           uint64_t shard);

/* The experiment file (which may be NULL), the kernel files with their sources, and the backends:
 * an output must be none of them. `count` starts at 0. */
char **ks_input_paths(const char *experiment_file, const struct ks_rows *rows, size_t *count);

#endif
