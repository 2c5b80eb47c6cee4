/* The file of `--samples`: a row for each timed sample of each `ok` row. */
#ifndef KS_RUN_SAMPLES_H
#define KS_RUN_SAMPLES_H

#include "core/sweep/run/destination.h"

struct ks_sample_file {
    struct ks_output output;
    struct ks_csv_writer writer;
};

/* Opens the file that `pattern` names and, as ks_destination_open does, the output. The same rules
 * hold for both, and neither changes if the other is refused. On failure there is nothing to close. */
enum ks_status ks_sample_file_open(struct ks_sample_file *file, const char *pattern,
                                   const struct ks_destination *destination, struct ks_rows *rows,
                                   struct ks_message *error);

enum ks_status ks_sample_file_write(struct ks_sample_file *file, const struct ks_rows *rows,
                                    const struct ks_row_facts *facts,
                                    const struct ks_timed_samples *samples,
                                    struct ks_message *error);

#endif
