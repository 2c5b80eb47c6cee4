#include "core/cli/commands.h"

/* clang-format off */
const struct ks_command *const ks_commands[] = {
    &ks_run_command,
    &ks_tune_command,
    &ks_best_command,
    &ks_machine_command,
    &ks_new_command,
    &ks_list_command,
    &ks_check_command,
    &ks_compare_command,
    &ks_report_command,
    &ks_merge_command,
    NULL,
};
/* clang-format on */
