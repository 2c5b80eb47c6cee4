#include "core/cli/derived.h"

#include <sys/stat.h>

enum { SIGNATURE_SPAN = 128 };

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

FILE *ks_derived_messages(const struct ks_invocation *invocation)
{
    const char *path = ks_flag_value(invocation, "output");

    return path != NULL && strcmp(path, "-") == 0 ? stderr : stdout;
}
