#include "core/cli/derived.h"

#include <unistd.h>

#include "core/analysis/results/reader.h"
#include "core/cli/seal.h"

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

static enum ks_status replace(struct ks_arena *arena, struct ks_output *output,
                              const struct ks_memory_file *file, struct ks_message *error)
{
    struct ks_draft draft;

    KS_TRY(
        ks_draft_open(&draft, output, ks_arena_format(arena, ".%d.part", getpid()), arena, error));
    return ks_draft_finish(
        &draft, output, ks_output_write(&draft.output, file->content, file->bytes, error), error);
}

/* `sealed` is the form of a sealed file, or NULL. */
static enum ks_status write_file(const struct ks_invocation *invocation, const enum ks_form *sealed,
                                 const struct ks_memory_file *file, struct ks_message *error)
{
    const char *path = ks_flag_value(invocation, "output");
    const char *command = invocation->command->name;
    const bool is_forced = ks_flag_value(invocation, "force") != NULL;
    enum ks_status status = KS_OK;
    struct ks_output output;

    KS_TRY(ks_output_open(&output, path,
                          is_forced || sealed != NULL ? KS_EXISTING_KEEP : KS_EXISTING_REFUSE,
                          invocation->operands, invocation->operand_count, error));
    if (!output.is_file || output.is_new) {
        status = ks_output_write(&output, file->content, file->bytes, error);
    } else if (is_forced || (sealed != NULL && ks_seal_is_intact(path, *sealed, command))) {
        status = replace(invocation->arena, &output, file, error);
    } else {
        status = ks_fail(error,
                         "%s exists, and is not as 'runner %s' left it; choose another name, or "
                         "overwrite it with --force",
                         path, command);
    }

    if (status != KS_OK && output.is_new) {
        unlink(path);
    }
    return ks_output_close(&output, status, error);
}

static enum ks_status finish(const struct ks_invocation *invocation, const enum ks_form *sealed,
                             struct ks_memory_file *file, enum ks_status status,
                             struct ks_message *error)
{
    ks_memory_close(file);
    status = status == KS_OK ? write_file(invocation, sealed, file, error) : status;
    free(file->content);
    return status;
}

enum ks_status ks_derived_finish(const struct ks_invocation *invocation,
                                 struct ks_memory_file *file, enum ks_status status,
                                 struct ks_message *error)
{
    return finish(invocation, NULL, file, status, error);
}

enum ks_status ks_derived_finish_sealed(const struct ks_invocation *invocation, enum ks_form form,
                                        struct ks_memory_file *file, enum ks_status status,
                                        struct ks_message *error)
{
    if (status == KS_OK) {
        ks_seal(file, form, invocation->command->name);
    }
    return finish(invocation, &form, file, status, error);
}

FILE *ks_derived_messages(const struct ks_invocation *invocation)
{
    const char *path = ks_flag_value(invocation, "output");

    return path != NULL && strcmp(path, "-") == 0 ? stderr : stdout;
}
