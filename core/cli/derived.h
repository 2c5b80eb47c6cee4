/* The output of a command that derives it from result files. */
#ifndef KS_CLI_DERIVED_H
#define KS_CLI_DERIVED_H

#include "core/cli/command.h"
#include "core/csv/output.h"

/* Opens the file of `--output`, which may be none of the operands. An existing one is replaced with
 * `--force`, or if `signature` stands in its first bytes: it is then an earlier output of the same
 * command, which can be made again. `signature` may be NULL. */
enum ks_status ks_derived_open(struct ks_output *output, const struct ks_invocation *invocation,
                               const char *signature, struct ks_message *error);

/* Where messages go that would otherwise go to stdout. */
FILE *ks_derived_messages(const struct ks_invocation *invocation);

#endif
