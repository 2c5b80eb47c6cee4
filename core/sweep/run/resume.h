/* `--resume`: takes over the rows that the output already has. */
#ifndef KS_RUN_RESUME_H
#define KS_RUN_RESUME_H

#include "core/sweep/run/rows.h"

/* Adds the rows of the open output, and makes it ready for more rows. If it holds a row that
 * the plan lacks, or one with other settings or from another device of this host, it is refused and
 * left untouched. A title and comments are kept. */
enum ks_status ks_resume(struct ks_rows *rows, struct ks_message *error);

#endif
