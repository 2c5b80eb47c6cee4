#include "core/cli/derived.h"

#include <sys/stat.h>
#include <unistd.h>

#include "core/analysis/results/reader.h"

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

bool ks_derived_is_signed(const struct ks_invocation *invocation, const char *signature)
{
    const char *path = ks_flag_value(invocation, "output");
    struct stat status;
    char start[SIGNATURE_SPAN];
    size_t bytes = 0;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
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

static enum ks_status replace(struct ks_arena *arena, struct ks_output *output,
                              const struct ks_memory_file *file, struct ks_message *error)
{
    struct ks_draft draft;

    KS_TRY(
        ks_draft_open(&draft, output, ks_arena_format(arena, ".%d.part", getpid()), arena, error));
    return ks_draft_finish(
        &draft, output, ks_output_write(&draft.output, file->content, file->bytes, error), error);
}

static enum ks_status write_file(const struct ks_invocation *invocation, bool is_earlier_output,
                                 const struct ks_memory_file *file, struct ks_message *error)
{
    const char *path = ks_flag_value(invocation, "output");
    const bool may_replace = is_earlier_output || ks_flag_value(invocation, "force") != NULL;
    struct ks_output output;

    KS_TRY(ks_output_open(&output, path, may_replace ? KS_EXISTING_KEEP : KS_EXISTING_REFUSE,
                          invocation->operands, invocation->operand_count, error));

    const enum ks_status status = output.is_file && !output.is_new
                                      ? replace(invocation->arena, &output, file, error)
                                      : ks_output_write(&output, file->content, file->bytes, error);

    if (status != KS_OK && output.is_new) {
        unlink(path);
    }
    return ks_output_close(&output, status, error);
}

enum ks_status ks_derived_finish(const struct ks_invocation *invocation, bool is_earlier_output,
                                 struct ks_memory_file *file, enum ks_status status,
                                 struct ks_message *error)
{
    ks_memory_close(file);
    status = status == KS_OK ? write_file(invocation, is_earlier_output, file, error) : status;
    free(file->content);
    return status;
}

FILE *ks_derived_messages(const struct ks_invocation *invocation)
{
    const char *path = ks_flag_value(invocation, "output");

    return path != NULL && strcmp(path, "-") == 0 ? stderr : stdout;
}
