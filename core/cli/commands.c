#include "core/cli/commands.h"

const struct ks_command *const ks_commands[] = {
    &ks_compare_command,
    &ks_merge_command,
    NULL,
};
