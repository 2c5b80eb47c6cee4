/* Command lines for people to paste. */
#ifndef KS_RUN_COMMAND_LINE_H
#define KS_RUN_COMMAND_LINE_H

#include "core/analysis/best/contest.h"
#include "core/sweep/plan/plan.h"

/* A word, quoted for a shell where that is needed. */
const char *ks_shell_word(struct ks_arena *arena, const char *word);

/* The same for a file's name, with `./` before one that would be taken for an option. */
const char *ks_shell_path(struct ks_arena *arena, const char *path);

/* Prints on stderr the command that runs one case of a kernel file with no worker, as under gdb. */
void ks_print_how_to_repeat(struct ks_supervisor *supervisor, const struct ks_case *subject);

/* An absolute path, without the current folder if it lies there. */
const char *ks_short_path(const char *path);

/* The `runner check` of one case's configuration: at that shape alone, or else at all. */
const char *ks_command_to_check(struct ks_supervisor *supervisor, const struct ks_case *subject,
                                const struct ks_shape *shape);

/* Prints that command for each winner of a kernel file. */
void ks_print_how_to_check(struct ks_supervisor *supervisor, const struct ks_plan *plan,
                           struct ks_contests contests, FILE *stream);

#endif
