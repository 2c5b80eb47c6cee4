/* The files that `runner new` writes, which embed.sh builds into the runner.
 *
 * In their names and texts, the word KS_STARTER_WORD stands for the user's name. They also run as they
 * lie in this folder. */
#ifndef KS_CLI_STARTER_FILES_H
#define KS_CLI_STARTER_FILES_H

#include <stddef.h>

#define KS_STARTER_WORD "starter"

struct ks_starter_file {
    const char *ending; /* of its name, after the word */
    const char *text;
};

/* The kernel file comes first. */
extern const struct ks_starter_file ks_starter_files[];
extern const size_t ks_starter_file_count;

#endif
