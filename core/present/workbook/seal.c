/* A workbook ends in a zip comment with a digest of all bytes before it. A workbook that a user has
 * edited and saved has lost the comment, or no longer matches it. */
#include <inttypes.h>
#include <sys/stat.h>

#include "core/present/workbook/workbook.h"

#define PREFIX "ksweep report "

enum {
    LENGTH_BYTES = 2, /* a zip file ends in the length of its comment, and the comment */
    COMMENT_BYTES = sizeof PREFIX - 1 + 16,
    SEAL_BYTES = LENGTH_BYTES + COMMENT_BYTES
};

/* Spells the seal of all but the last `spared` bytes of the file, and copies the sealed bytes to
 * `copy` unless it is NULL. */
static bool read_body(FILE *file, off_t spared, FILE *copy, char seal[SEAL_BYTES + 1])
{
    uint64_t digest = 0;
    unsigned char chunk[BUFSIZ];
    struct stat about;

    if (fstat(fileno(file), &about) != 0 || about.st_size <= spared) {
        return false;
    }
    for (size_t left = (size_t)(about.st_size - spared), bytes = 0; left > 0; left -= bytes) {
        bytes = fread(chunk, 1, left < sizeof chunk ? left : sizeof chunk, file);
        if (bytes == 0 || (copy != NULL && fwrite(chunk, 1, bytes, copy) != bytes)) {
            return false;
        }
        digest = ks_hash(digest, chunk, bytes);
    }
    seal[0] = COMMENT_BYTES;
    seal[1] = 0;
    snprintf(seal + LENGTH_BYTES, COMMENT_BYTES + 1, PREFIX "%016" PRIx64, digest);
    return true;
}

bool ks_seal_copy(FILE *zip, FILE *stream)
{
    char seal[SEAL_BYTES + 1];

    return read_body(zip, LENGTH_BYTES, stream, seal) && fwrite(seal, SEAL_BYTES, 1, stream) == 1;
}

bool ks_workbook_is_ours(const char *path)
{
    char expected[SEAL_BYTES + 1];
    char found[SEAL_BYTES];
    struct stat about;

    /* Opening a pipe would wait for a writer. */
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;

    if (file == NULL) {
        return false;
    }

    const bool is_ours = read_body(file, SEAL_BYTES, NULL, expected) &&
                         fread(found, SEAL_BYTES, 1, file) == 1 &&
                         memcmp(found, expected, SEAL_BYTES) == 0;

    fclose(file);
    return is_ours;
}
