/* The inputs and the output of a command that derives a file from result files. */
#ifndef KS_CLI_DERIVED_H
#define KS_CLI_DERIVED_H

#include "core/analysis/results/table.h"
#include "core/cli/forms.h"
#include "core/util/memory_file.h"

/* Reads a table for each operand. Refuses a command line without operands or without `--output`. */
enum ks_status ks_derived_read(const struct ks_invocation *invocation,
                               const struct ks_command *command, struct ks_table ***tables,
                               struct ks_message *error);

/* Closes and frees `file`. If `status` is KS_OK, writes its content to the file of `--output`,
 * which must not be an operand. An existing file is replaced only with `--force`. A failure leaves
 * it as it was. */
enum ks_status ks_derived_finish(const struct ks_invocation *invocation,
                                 struct ks_memory_file *file, enum ks_status status,
                                 struct ks_message *error);

/* The same for a file that can be made again from the operands. It is sealed, and also replaces an
 * earlier output of this command whose seal is intact. */
enum ks_status ks_derived_finish_sealed(const struct ks_invocation *invocation, enum ks_form form,
                                        struct ks_memory_file *file, enum ks_status status,
                                        struct ks_message *error);

/* The stream for messages: stdout, or stderr if the output goes to stdout. */
FILE *ks_derived_messages(const struct ks_invocation *invocation);

#endif
