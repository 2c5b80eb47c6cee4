#include "core/csv/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/util/text.h"

/* Creates the folders that lead to the file `path`. */
static enum ks_status make_parents(const char *path, struct ks_message *error)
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

static bool is_same_file(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

/* Copies a file that has been deleted while open, and would vanish on closing. `path` is a template
 * for mkstemp. */
static bool rescue(const struct ks_output *output, const struct stat *file, char *path)
{
    struct ks_message ignored;
    char link[64];
    off_t done = 0;

    snprintf(link, sizeof link, "/proc/self/fd/%d", output->descriptor);

    const int source = open(link, O_RDONLY | O_CLOEXEC);

    if (source < 0) {
        return false;
    }

    const int copy = make_parents(path, &ignored) == KS_OK ? mkostemp(path, O_CLOEXEC) : -1;
    bool is_saved = copy >= 0;

    while (is_saved && done < file->st_size) {
        is_saved = sendfile(copy, source, &done, (size_t)(file->st_size - done)) > 0;
    }
    if (copy >= 0) {
        fchmod(copy, file->st_mode);
        is_saved = close(copy) == 0 && is_saved;
        if (!is_saved) {
            unlink(path);
        }
    }
    close(source);
    return is_saved;
}

static enum ks_status tell_of_loss(const struct ks_output *output, const struct stat *file,
                                   const char *fate, struct ks_message *error)
{
    char saved[PATH_MAX];

    snprintf(saved, sizeof saved, "%s.rescued-XXXXXX", output->path);
    ks_say(error, KS_FAILED, "%s was %s while the runner was writing it", output->path, fate);
    if (file->st_nlink == 0 && file->st_size > 0 && rescue(output, file, saved)) {
        ks_append(error->text, sizeof error->text, "; what had been written is saved in %s", saved);
    }
    if (output->can_resume) {
        ks_append(error->text, sizeof error->text,
                  "; to go on, give --resume and -o with the file that has the rows to keep");
    }
    return KS_FAILED;
}

/* A file that has grown counts as changed too: an editor may have saved an older state with a long
 * note in it. */
static enum ks_status check_file(const struct ks_output *output, struct ks_message *error)
{
    struct stat file;
    struct stat named;

    if (!output->is_file) {
        return KS_OK;
    }
    if (fstat(output->descriptor, &file) != 0) {
        return cannot_write(output, error);
    }
    if (stat(output->path, &named) != 0) {
        return errno == ENOENT || errno == ENOTDIR
                   ? tell_of_loss(output, &file, file.st_nlink == 0 ? "deleted" : "moved away",
                                  error)
                   : cannot_write(output, error);
    }
    if (!is_same_file(&file, &named)) {
        return tell_of_loss(output, &file, "replaced", error);
    }
    if (file.st_size != output->bytes) {
        return tell_of_loss(output, &file, file.st_size < output->bytes ? "truncated" : "changed",
                            error);
    }
    return KS_OK;
}

enum ks_status ks_output_refuse_input(const char *path, char *const *inputs, size_t input_count,
                                      struct ks_message *error)
{
    struct stat file;
    struct stat input;

    if (stat(path, &file) != 0) {
        return KS_OK;
    }
    for (size_t index = 0; index < input_count; index++) {
        if (stat(inputs[index], &input) == 0 && is_same_file(&input, &file)) {
            return ks_fail(error, "the output %s is also an input", path);
        }
    }
    return KS_OK;
}

/* Everything that must hold before the first byte of an open file may change. */
static enum ks_status claim(struct ks_output *output, enum ks_existing existing,
                            char *const *inputs, size_t input_count, struct ks_message *error)
{
    struct stat file;

    if (fstat(output->descriptor, &file) != 0) {
        return cannot_write(output, error);
    }
    output->is_file = S_ISREG(file.st_mode);
    if (!output->is_file) {
        return KS_OK;
    }

    KS_TRY(ks_output_refuse_input(output->path, inputs, input_count, error));

    /* Some cluster file systems have no locks at all, which is no reason to refuse. */
    if (flock(output->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return ks_fail(error, "another runner is writing %s", output->path);
    }
    if (!output->is_new && existing == KS_EXISTING_REFUSE) {
        return ks_fail(error, "%s exists; choose another name, or overwrite it with --force",
                       output->path);
    }
    if (existing == KS_EXISTING_REPLACE && ftruncate(output->descriptor, 0) != 0) {
        return cannot_write(output, error);
    }
    output->bytes = lseek(output->descriptor, 0, SEEK_END);
    return output->bytes >= 0 ? KS_OK : cannot_write(output, error);
}

enum ks_status ks_output_open(struct ks_output *output, const char *path, enum ks_existing existing,
                              char *const *inputs, size_t input_count, struct ks_message *error)
{
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;

    *output = (struct ks_output){.path = path, .descriptor = STDOUT_FILENO};
    if (strcmp(path, "-") == 0) {
        return KS_OK;
    }
    KS_TRY(make_parents(path, error));

    output->descriptor = open(path, flags | O_EXCL, 0666);
    output->is_new = output->descriptor >= 0;
    if (!output->is_new && errno == EEXIST) {
        output->descriptor = open(path, flags, 0666);
    }
    if (output->descriptor < 0) {
        return cannot_write(output, error);
    }
    return claim(output, existing, inputs, input_count, error) == KS_OK
               ? KS_OK
               : ks_output_close(output, KS_FAILED, error);
}

enum ks_status ks_output_write(struct ks_output *output, const char *record, size_t bytes,
                               struct ks_message *error)
{
    KS_TRY(check_file(output, error));
    for (size_t done = 0; done < bytes && output->descriptor >= 0;) {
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
    output->bytes += (off_t)bytes;
    if (output->copy != NULL && fwrite(record, 1, bytes, output->copy) != bytes) {
        ks_out_of_memory();
    }
    return KS_OK;
}

enum ks_status ks_output_cut(struct ks_output *output, off_t bytes, struct ks_message *error)
{
    KS_TRY(check_file(output, error));
    if (ftruncate(output->descriptor, bytes) != 0) {
        return cannot_write(output, error);
    }
    output->bytes = bytes;
    return KS_OK;
}

enum ks_status ks_draft_open(struct ks_draft *draft, const struct ks_output *output,
                             const char *ending, struct ks_arena *arena, struct ks_message *error)
{
    if (realpath(output->path, draft->target) == NULL) {
        return cannot_write(output, error);
    }
    return ks_output_open(&draft->output, ks_arena_format(arena, "%s%s", draft->target, ending),
                          KS_EXISTING_REPLACE, NULL, 0, error);
}

static enum ks_status replace(struct ks_output *output, const struct ks_output *draft,
                              const char *target, struct ks_message *error)
{
    struct stat old;

    KS_TRY(check_file(output, error));
    if (fstat(output->descriptor, &old) != 0 || fchmod(draft->descriptor, old.st_mode) != 0 ||
        fsync(draft->descriptor) != 0 || rename(draft->path, target) != 0) {
        return cannot_write(output, error);
    }

    close(output->descriptor);
    output->descriptor = draft->descriptor;
    output->bytes = draft->bytes;
    return KS_OK;
}

enum ks_status ks_draft_finish(struct ks_draft *draft, struct ks_output *output,
                               enum ks_status status, struct ks_message *error)
{
    if (status == KS_OK && replace(output, &draft->output, draft->target, error) == KS_OK) {
        return KS_OK;
    }
    unlink(draft->output.path);
    return ks_output_close(&draft->output, KS_FAILED, error);
}

enum ks_status ks_output_close(struct ks_output *output, enum ks_status status,
                               struct ks_message *error)
{
    status = status == KS_OK ? check_file(output, error) : status;
    if (strcmp(output->path, "-") != 0 && close(output->descriptor) != 0 && status == KS_OK) {
        return cannot_write(output, error);
    }
    return status;
}
