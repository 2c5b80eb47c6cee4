/* The column `backend_build`: a short digest of a backend's file. */
#ifndef KS_SUPERVISOR_BUILD_DIGEST_H
#define KS_SUPERVISOR_BUILD_DIGEST_H

#include <sys/stat.h>

/* Start with a zeroed one. */
struct ks_build_digest {
    char text[16];    /* "" if the file cannot be read */
    struct stat file; /* as it was then */
};

/* Reads the file, unless it is as it was the last time. */
void ks_build_digest_update(struct ks_build_digest *digest, const char *path);

#endif
