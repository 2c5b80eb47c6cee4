#include "core/measure/supervisor/build_digest.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#include <ksweep/backend.h>

/* These bits make the first of the twelve hex digits a letter, so that no spreadsheet sees a
 * number. */
static const uint64_t LETTER_BITS = UINT64_C(0xa) << 44;

static bool is_unchanged(const struct stat *before, const struct stat *now)
{
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           before->st_ctim.tv_sec == now->st_ctim.tv_sec &&
           before->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

void ks_build_digest_update(struct ks_build_digest *digest, const char *path)
{
    struct stat now;
    const bool is_file = stat(path, &now) == 0 && S_ISREG(now.st_mode);

    if (is_file && is_unchanged(&digest->file, &now)) {
        return;
    }

    FILE *file = is_file ? fopen(path, "re") : NULL;
    char block[1 << 14];
    uint64_t hash = 0;

    *digest = (struct ks_build_digest){0};
    if (file == NULL) {
        return;
    }
    while (!feof(file) && !ferror(file)) {
        hash = ks_hash(hash, block, fread(block, 1, sizeof block, file));
    }
    if (!ferror(file)) {
        snprintf(digest->text, sizeof digest->text, "%" PRIx64, hash >> 16 | LETTER_BITS);
        digest->file = now;
    }
    fclose(file);
}
