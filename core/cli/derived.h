/* The inputs and the output of a command that derives a file from result files. */
#ifndef KS_CLI_DERIVED_H
#define KS_CLI_DERIVED_H

#include "core/analysis/results/table.h"
#include "core/cli/command.h"
#include "core/util/memory_file.h"

/* Reads a table for each operand. Refuses a command line without operands or without `--output`. */
enum ks_status ks_derived_read(const struct ks_invocation *invocation,
                               const struct ks_command *command, struct ks_table ***tables,
                               struct ks_message *error);

/* Whether the name of `--output` ends in `ending`, such as ".md", in any letter case. */
bool ks_derived_is_named(const struct ks_invocation *invocation, const char *ending);

/* Whether `signature` stands in the first bytes of the file of `--output`. */
bool ks_derived_is_signed(const struct ks_invocation *invocation, const char *signature);

/* Closes and frees `file`. If `status` is KS_OK, writes its content to the file of `--output`,
 * which must not be an operand. An existing file is replaced with `--force`, or if it is an earlier
 * output of the same command, which can be made again. A failure leaves the existing file as it
 * was. */
enum ks_status ks_derived_finish(const struct ks_invocation *invocation, bool is_earlier_output,
                                 struct ks_memory_file *file, enum ks_status status,
                                 struct ks_message *error);

/* The stream for messages: stdout, or stderr if the output goes to stdout. */
FILE *ks_derived_messages(const struct ks_invocation *invocation);

#endif
