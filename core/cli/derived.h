/* The inputs and the output of a command that derives a file from result files. */
#ifndef KS_CLI_DERIVED_H
#define KS_CLI_DERIVED_H

#include "core/cli/command.h"
#include "core/results/table.h"

/* Reads a table for each operand. Refuses a command line without operands or without `--output`. */
enum ks_status ks_derived_read(const struct ks_invocation *invocation,
                               const struct ks_command *command, struct ks_table ***tables,
                               struct ks_message *error);

/* Whether the name of `--output` ends in `ending`, such as ".md", in any letter case. */
bool ks_derived_is_named(const struct ks_invocation *invocation, const char *ending);

/* Makes `content` the file of `--output`, which may be none of the operands. An existing one is
 * replaced with `--force`, or if `signature` stands in its first bytes: it is then an earlier output
 * of the same command, which can be made again. `signature` may be NULL. A failure leaves an
 * existing file as it was. */
enum ks_status ks_derived_write(const struct ks_invocation *invocation, const char *signature,
                                const char *content, size_t bytes, struct ks_message *error);

/* Where messages go that would otherwise go to stdout. */
FILE *ks_derived_messages(const struct ks_invocation *invocation);

#endif
