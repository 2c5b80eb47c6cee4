/* Which files a run writes to, and how they are opened. */
#ifndef KS_RUN_DESTINATION_H
#define KS_RUN_DESTINATION_H

#include "core/sweep/run/rows.h"

struct ks_destination {
    const char *pattern;         /* of `-o`; NULL for a new file in results/ */
    const char *dump_pattern;    /* of `--dump`, or NULL */
    const char *experiment_file; /* or NULL */
    enum ks_existing existing;   /* KS_EXISTING_KEEP resumes */
    struct ks_shard shard;
    bool wants_copy; /* if the output cannot be read back; the caller closes the copy */
};

/* Fills in `%h`, `%s` and `%%`. NULL stays NULL. */
const char *ks_destination_path(const struct ks_destination *destination,
                                const struct ks_rows *rows, const char *pattern);

/* Opens the file that `pattern` names. It must not be the experiment file, a kernel file or one of
 * its sources, or a backend. */
enum ks_status ks_destination_open_file(const struct ks_destination *destination,
                                        const struct ks_rows *rows, const char *pattern,
                                        enum ks_existing existing, struct ks_output *output,
                                        struct ks_message *error);

/* Opens `rows->output`, and leaves it ready for the next row. Rows that are kept are added to
 * `rows`. An earlier dump is refused, removed or kept, as an earlier output would be. On failure
 * there is nothing to close. */
enum ks_status ks_destination_open(const struct ks_destination *destination, struct ks_rows *rows,
                                   struct ks_message *error);

/* Adds the rows of the open output, and makes it ready for more rows. If it holds a row that
 * the plan lacks, or one with other settings or from another device of this host, it is refused and
 * left untouched. A title and comments are kept. */
enum ks_status ks_resume(struct ks_rows *rows, struct ks_message *error);

/* Opens results/NAME-DATE-TIME, then the suffix and the ending. NAME is that of `file`. A number is
 * added if another run has that name already. */
enum ks_status ks_open_in_results(struct ks_arena *arena, const char *file, const char *suffix,
                                  const char *ending, struct ks_output *output,
                                  struct ks_message *error);

#endif
