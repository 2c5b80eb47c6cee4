#include "core/cli/derived.h"

#include <strings.h>
#include <sys/stat.h>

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
    char start[SIGNATURE_SPAN + 1] = "";

    if (signature == NULL || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }

    FILE *file = fopen(path, "re");

    if (file != NULL) {
        start[fread(start, 1, SIGNATURE_SPAN, file)] = '\0';
        fclose(file);
    }
    return strstr(start, signature) != NULL;
}

enum ks_status ks_derived_open(struct ks_output *output, const struct ks_invocation *invocation,
                               const char *signature, struct ks_message *error)
{
    const char *path = ks_flag_value(invocation, "output");
    const bool may_replace =
        ks_flag_value(invocation, "force") != NULL || is_earlier_output(path, signature);

    return ks_output_open(output, path, may_replace ? KS_EXISTING_REPLACE : KS_EXISTING_REFUSE,
                          invocation->operands, invocation->operand_count, error);
}

bool ks_derived_is_named(const struct ks_invocation *invocation, const char *ending)
{
    const char *dot = strrchr(ks_flag_value(invocation, "output"), '.');

    return dot != NULL && strcasecmp(dot, ending) == 0;
}

enum ks_status ks_derived_write(const struct ks_invocation *invocation, const char *signature,
                                const char *content, size_t bytes, struct ks_message *error)
{
    struct ks_output output;

    KS_TRY(ks_derived_open(&output, invocation, signature, error));
    return ks_output_close(&output, ks_output_write(&output, content, bytes, error), error);
}

FILE *ks_derived_messages(const struct ks_invocation *invocation)
{
    const char *path = ks_flag_value(invocation, "output");

    return path != NULL && strcmp(path, "-") == 0 ? stderr : stdout;
}
