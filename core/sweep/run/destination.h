/* Which file a run writes to, and how it is opened. */
#ifndef KS_RUN_DESTINATION_H
#define KS_RUN_DESTINATION_H

#include "core/sweep/run/rows.h"

struct ks_destination {
    const char *pattern;         /* of `-o`; NULL for a new file in results/ */
    const char *experiment_file; /* or NULL */
    enum ks_existing existing;   /* KS_EXISTING_KEEP resumes */
    struct ks_shard shard;
    bool wants_copy; /* if the output cannot be read back; the caller closes the copy */
};

/* Opens `rows->output`, and leaves it ready for the next row. Rows that are kept are added to
 * `rows`. On failure there is nothing to close. */
enum ks_status ks_destination_open(const struct ks_destination *destination, struct ks_rows *rows,
                                   struct ks_message *error);

#endif
