/* Reads a result file as the runner writes it, or as a spreadsheet or an editor saves it. */
#ifndef KS_RESULTS_READER_H
#define KS_RESULTS_READER_H

#include "core/analysis/results/table.h"

/* Reads `stream` to its end. `path` is borrowed and names it in messages. Lines that are left out
 * (a torn last row, NUL bytes at the end, a comment) are told to `warnings`, unless that is
 * NULL. */
enum ks_status ks_table_read_stream(struct ks_arena *arena, FILE *stream, const char *path,
                                    FILE *warnings, struct ks_table **result,
                                    struct ks_message *error);

/* The same for a file, or for stdin if `path` is "-", with warnings on stderr. */
enum ks_status ks_table_read(struct ks_arena *arena, const char *path, struct ks_table **table,
                             struct ks_message *error);

#endif
