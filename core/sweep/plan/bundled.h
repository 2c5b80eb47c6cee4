/* The experiments and example kernels that come with ksweep. */
#ifndef KS_PLAN_BUNDLED_H
#define KS_PLAN_BUNDLED_H

#include "core/util/arena.h"
#include "core/util/error.h"

/* The path of a file that is named in `file`, or on the command line if that is NULL. It is the
 * bundled one if `name` has no folder, and the user has no such file. */
const char *ks_find_file(struct ks_arena *arena, const char *file, const char *name);

/* The path of a bundled experiment, whatever the current folder holds. */
const char *ks_bundled_experiment(struct ks_arena *arena, const char *name);

/* Prints each bundled file's name and the first sentence of its opening comment. */
enum ks_status ks_list_bundled(struct ks_arena *arena, struct ks_message *error);

#endif
