#include "core/csv/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/util/arena.h"

enum ks_status ks_make_parents(const char *path, struct ks_message *error)
{
    char folder[PATH_MAX];

    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (slash != path && mkdir(folder, 0777) != 0 && errno != EEXIST) {
            return ks_fail(error, "cannot create the folder %.800s: %s", folder, strerror(errno));
        }
    }
    return KS_OK;
}

static enum ks_status cannot_write(const struct ks_output *output, struct ks_message *error)
{
    const char *name = strcmp(output->path, "-") == 0 ? "to standard output" : output->path;

    return ks_fail(error, "cannot write %s: %s", name, strerror(errno));
}

/* Everything that must hold before the first byte of an open file may change. */
static enum ks_status claim(struct ks_output *output, bool existed, enum ks_existing existing,
                            char *const *inputs, size_t input_count, struct ks_message *error)
{
    struct stat file;
    struct stat input;

    if (fstat(output->descriptor, &file) != 0) {
        return cannot_write(output, error);
    }
    output->is_file = S_ISREG(file.st_mode);
    if (!output->is_file) {
        return KS_OK;
    }

    for (size_t index = 0; index < input_count; index++) {
        if (stat(inputs[index], &input) == 0 && input.st_dev == file.st_dev &&
            input.st_ino == file.st_ino) {
            return ks_fail(error, "the output %s is also an input", output->path);
        }
    }

    /* Some cluster file systems have no locks at all, which is no reason to refuse. */
    if (flock(output->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return ks_fail(error, "another runner is writing %s", output->path);
    }
    if (existed && existing == KS_EXISTING_REFUSE) {
        return ks_fail(error, "%s exists; choose another name, or overwrite it with --force",
                       output->path);
    }
    if (existing == KS_EXISTING_REPLACE && ftruncate(output->descriptor, 0) != 0) {
        return cannot_write(output, error);
    }
    return KS_OK;
}

enum ks_status ks_output_open(struct ks_output *output, const char *path, enum ks_existing existing,
                              char *const *inputs, size_t input_count, struct ks_message *error)
{
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;

    *output = (struct ks_output){.path = path, .descriptor = STDOUT_FILENO};
    if (strcmp(path, "-") == 0) {
        return KS_OK;
    }
    KS_TRY(ks_make_parents(path, error));

    output->descriptor = open(path, flags | O_EXCL, 0666);

    const bool existed = output->descriptor < 0 && errno == EEXIST;

    if (existed) {
        output->descriptor = open(path, flags, 0666);
    }
    if (output->descriptor < 0) {
        return cannot_write(output, error);
    }

    const enum ks_status status = claim(output, existed, existing, inputs, input_count, error);

    return status == KS_OK ? KS_OK : ks_output_close(output, status, error);
}

enum ks_status ks_output_write(struct ks_output *output, const char *record, size_t bytes,
                               struct ks_message *error)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t written = write(output->descriptor, record + done, bytes - done);

        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            const enum ks_status status = cannot_write(output, error);
            const off_t end = lseek(output->descriptor, 0, SEEK_END);

            if (done > 0 && end >= 0 && ftruncate(output->descriptor, end - (off_t)done) != 0) {
                return ks_fail(error, "cannot write %s, and its last line is torn", output->path);
            }
            return status;
        }
    }
    if (output->copy != NULL && fwrite(record, 1, bytes, output->copy) != bytes) {
        ks_out_of_memory();
    }
    return KS_OK;
}

enum ks_status ks_output_close(struct ks_output *output, enum ks_status status,
                               struct ks_message *error)
{
    if (strcmp(output->path, "-") != 0 && close(output->descriptor) != 0 && status == KS_OK) {
        return cannot_write(output, error);
    }
    return status;
}
