/* A command of `runner`: one table of flags drives its parsing, its errors and its help. */
#ifndef KS_CLI_COMMAND_H
#define KS_CLI_COMMAND_H

#include <stdbool.h>

#include "core/util/arena.h"
#include "core/util/error.h"

enum ks_exit {
    KS_EXIT_OK = 0,
    KS_EXIT_FAILURES = 1, /* a case failed, or a comparison found a regression */
    KS_EXIT_USAGE = 2,    /* a bad command line, input file or output */
    KS_EXIT_ALL_SKIPPED = 3,
    KS_EXIT_SIGNAL = 128 /* plus the signal's number */
};

struct ks_flag {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* its name in the help; NULL for a switch */
    const char *help;
};

/* A parsed command line. The arena is freed when the command has returned. */
struct ks_invocation {
    struct ks_arena *arena;
    const struct ks_command *command;
    char **words; /* the whole command line, ending in NULL */
    char **operands;
    size_t operand_count;
    struct ks_setting *flags; /* by long name, in the order given; a switch has the value "" */
    size_t flag_count;
    int exit_code; /* what a command that returns KS_OK exits with; starts as KS_EXIT_OK */
};

struct ks_command {
    const char *name;
    const char *usage; /* what follows the name */
    const char *summary;
    const struct ks_flag *flags;
    size_t flag_count;
    /* Any status but KS_OK prints the message and exits with KS_EXIT_USAGE. */
    enum ks_status (*run)(struct ks_invocation *invocation, struct ks_message *error);
};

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

/* Parses `arguments`, whose first entry is ignored, and runs the command or answers `--help`. */
enum ks_status ks_command_run(const struct ks_command *command, int count, char **arguments,
                              struct ks_invocation *invocation, struct ks_message *error);

/* The flag's last value, or NULL if it was not given. */
const char *ks_flag_value(const struct ks_invocation *invocation, const char *name);

/* Every value of a flag that may be repeated. */
const char **ks_flag_values(const struct ks_invocation *invocation, const char *name,
                            size_t *count);

void ks_command_print_help(const struct ks_command *command, struct ks_arena *arena);

#endif
