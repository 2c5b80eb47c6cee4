#include "system/programs.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ksweep/backend.h>

static uint64_t stamp_of(const char *path)
{
    struct stat file;

    return access(path, X_OK) == 0 && stat(path, &file) == 0
               ? ks_hash((uint64_t)file.st_size, &file.st_mtime, sizeof file.st_mtime) | 1
               : 0;
}

uint64_t system_program_stamp(const char *command)
{
    const int length = (int)strcspn(command, " ");
    const char *folder = memchr(command, '/', (size_t)length) != NULL ? "" : getenv("PATH");
    uint64_t stamp = 0;

    for (; folder != NULL && stamp == 0; folder = strchr(folder, ':')) {
        char path[PATH_MAX];

        folder += *folder == ':';

        const int span = (int)strcspn(folder, ":");

        (void)snprintf(path, sizeof path, "%.*s%s%.*s", span, folder, span > 0 ? "/" : "", length,
                       command);
        stamp = stamp_of(path);
    }
    return stamp;
}
