#include "core/cli/derived.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/results/reader.h"

enum { SIGNATURE_SPAN = 128 };

enum ks_status ks_derived_read(const struct ks_invocation *invocation,
                               const struct ks_command *command, struct ks_table ***tables,
                               struct ks_message *error)
{
    if (invocation->operand_count == 0 || ks_flag_value(invocation, "output") == NULL) {
        return ks_fail(error, "%s needs %s: runner %s %s", command->name,
                       invocation->operand_count == 0 ? "files to read" : "an output",
                       command->name, command->usage);
    }

    *tables = KS_NEW(invocation->arena, struct ks_table *, invocation->operand_count);
    for (size_t index = 0; index < invocation->operand_count; index++) {
        KS_TRY(ks_table_read(invocation->arena, invocation->operands[index], &(*tables)[index],
                             error));
    }
    return KS_OK;
}

static bool is_earlier_output(const char *path, const char *signature)
{
    struct stat status;
    char start[SIGNATURE_SPAN];
    size_t bytes = 0;

    if (signature == NULL || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }

    FILE *file = fopen(path, "re");

    if (file != NULL) {
        bytes = fread(start, 1, sizeof start, file);
        fclose(file);
    }
    return memmem(start, bytes, signature, strlen(signature)) != NULL;
}

bool ks_derived_is_named(const struct ks_invocation *invocation, const char *ending)
{
    return ks_ends_with(ks_flag_value(invocation, "output"), ending);
}

static enum ks_status cannot_write(const char *path, struct ks_message *error)
{
    return ks_fail(error, "cannot write %s: %s", path, strerror(errno));
}

/* Writes a draft beside the file that `output` has open, or that it links to, and names it. */
static enum ks_status write_draft(const struct ks_output *output, const char *content, size_t bytes,
                                  char *draft, struct ks_message *error)
{
    const int descriptor = mkostemp(draft, O_CLOEXEC);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    struct stat old;

    if (file == NULL) {
        return cannot_write(output->path, error);
    }

    const bool is_written = fwrite(content, 1, bytes, file) == bytes && fflush(file) == 0 &&
                            fstat(output->descriptor, &old) == 0 &&
                            fchmod(descriptor, old.st_mode) == 0;
    const enum ks_status status = is_written ? KS_OK : cannot_write(output->path, error);

    return fclose(file) != 0 && is_written ? cannot_write(output->path, error) : status;
}

static enum ks_status replace(struct ks_arena *arena, struct ks_output *output, const char *content,
                              size_t bytes, struct ks_message *error)
{
    char path[PATH_MAX];

    if (realpath(output->path, path) == NULL) {
        return ks_output_close(output, cannot_write(output->path, error), error);
    }

    char *draft = ks_arena_format(arena, "%.*s.ksweep-XXXXXX", (int)(basename(path) - path), path);
    enum ks_status status =
        ks_output_close(output, write_draft(output, content, bytes, draft, error), error);

    if (status == KS_OK && rename(draft, path) != 0) {
        status = cannot_write(output->path, error);
    }
    if (status != KS_OK) {
        unlink(draft);
    }
    return status;
}

enum ks_status ks_derived_write(const struct ks_invocation *invocation, const char *signature,
                                const char *content, size_t bytes, struct ks_message *error)
{
    const char *path = ks_flag_value(invocation, "output");
    const bool may_replace =
        ks_flag_value(invocation, "force") != NULL || is_earlier_output(path, signature);
    struct stat old;
    const bool is_new = lstat(path, &old) != 0;
    struct ks_output output;

    KS_TRY(ks_output_open(&output, path, may_replace ? KS_EXISTING_KEEP : KS_EXISTING_REFUSE,
                          invocation->operands, invocation->operand_count, error));
    if (output.is_file && !is_new) {
        return replace(invocation->arena, &output, content, bytes, error);
    }

    const enum ks_status status =
        ks_output_close(&output, ks_output_write(&output, content, bytes, error), error);

    if (status != KS_OK && output.is_file) {
        unlink(path);
    }
    return status;
}

FILE *ks_derived_messages(const struct ks_invocation *invocation)
{
    const char *path = ks_flag_value(invocation, "output");

    return path != NULL && strcmp(path, "-") == 0 ? stderr : stdout;
}
