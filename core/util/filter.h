/* Runs another program from its standard input to its standard output. Its streams are files in
 * memory, so neither side can wait for the other. */
#ifndef KS_UTIL_FILTER_H
#define KS_UTIL_FILTER_H

#include <stdio.h>

#include "core/util/error.h"

struct ks_filter {
    FILE *input; /* the caller fills it before ks_filter_run */
    FILE *output;
    FILE *complaints;
};

/* Call ks_filter_close even if this function fails. */
enum ks_status ks_filter_open(struct ks_filter *filter, struct ks_message *error);
void ks_filter_close(struct ks_filter *filter);

/* Leaves `output` at its start. If the program is missing, the error names the Debian `package`. */
enum ks_status ks_filter_run(struct ks_filter *filter, char *const *arguments, const char *package,
                             struct ks_message *error);

/* Fails with the last line that `program` wrote to its standard error. */
enum ks_status ks_filter_explain(struct ks_filter *filter, const char *program,
                                 struct ks_message *error);

#endif
