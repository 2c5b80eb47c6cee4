/* The commands of `runner`. */
#ifndef KS_CLI_COMMANDS_H
#define KS_CLI_COMMANDS_H

#include "core/cli/command.h"

/* In the order of the help, ending in NULL. */
extern const struct ks_command *const ks_commands[];

extern const struct ks_command ks_run_command;
extern const struct ks_command ks_tune_command;
extern const struct ks_command ks_best_command;
extern const struct ks_command ks_machine_command;
extern const struct ks_command ks_new_command;
extern const struct ks_command ks_list_command;
extern const struct ks_command ks_check_command;
extern const struct ks_command ks_compare_command;
extern const struct ks_command ks_merge_command;
extern const struct ks_command ks_report_command;

#endif
