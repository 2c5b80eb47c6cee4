/* A report or a comparison ends in a seal: the command's name and a digest of all bytes before it,
 * in a place that the file's form ignores. A file that someone has edited has lost its seal, or no
 * longer matches it. */
#ifndef KS_CLI_SEAL_H
#define KS_CLI_SEAL_H

#include "core/cli/forms.h"
#include "core/util/memory_file.h"

/* Seals a whole file, which stays open. */
void ks_seal(struct ks_memory_file *file, enum ks_form form, const char *command);

/* Whether this command sealed the regular file at `path`, and no byte has changed since. */
bool ks_seal_is_intact(const char *path, enum ks_form form, const char *command);

#endif
