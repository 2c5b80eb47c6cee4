/* The column `backend_build`: a short digest of a backend's file. */
#ifndef KS_SUPERVISOR_BUILD_DIGEST_H
#define KS_SUPERVISOR_BUILD_DIGEST_H

#include <sys/stat.h>

/* Start with a zeroed struct. */
struct ks_build_digest {
    char text[16];    /* "" if the file cannot be read */
    struct stat file; /* when the digest was made */
};

/* Reads the file, unless it is unchanged since the last call. */
void ks_build_digest_update(struct ks_build_digest *digest, const char *path);

#endif
