/* Finds backends by name: NAME.so or libNAME.so, in KSWEEP_PLUGIN_PATH and then beside the
 * executable, whether it is built or installed. It also tells one build of such a file from
 * another. */
#ifndef KS_SUPERVISOR_DISCOVERY_H
#define KS_SUPERVISOR_DISCOVERY_H

#include <stdbool.h>
#include <sys/stat.h>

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

/* The folder of this program. Installed files are found from there, so that a prefix can be
 * moved. */
const char *ks_own_folder(struct ks_arena *arena, bool *is_installed);

/* The column `backend_build`: a short digest of a backend's file. Start with zeros. */
struct ks_build_digest {
    char text[16];    /* "" if the file cannot be read */
    struct stat file; /* when the digest was made */
};

/* Reads the file, unless it is unchanged since the last call. */
void ks_build_digest_update(struct ks_build_digest *digest, const char *path);

#endif
