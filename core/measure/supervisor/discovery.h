/* Finds backends by name: NAME.so or libNAME.so, in KSWEEP_PLUGIN_PATH and then beside the
 * executable, whether it is built or installed. */
#ifndef KS_SUPERVISOR_DISCOVERY_H
#define KS_SUPERVISOR_DISCOVERY_H

#include <stdbool.h>

#include "core/util/arena.h"

struct ks_found {
    const char *name;
    const char *path; /* NULL for a bundled backend that was not built or installed */
    bool is_bundled;
};

/* Returns each name once, in the order of the search. */
struct ks_found *ks_discover(struct ks_arena *arena, size_t *count);

/* The name that a file's own name suggests: `mine` for `a/libMine.so`. */
const char *ks_name_of_file(struct ks_arena *arena, const char *path);

/* The folder of this program. Installed files are found from there, so that a prefix can be moved. */
const char *ks_own_folder(struct ks_arena *arena, bool *is_installed);

#endif
