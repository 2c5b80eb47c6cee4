/* Runs every row of the plan that is still missing, round by round, and then the searches and finals. */
#ifndef KS_RUN_EXECUTE_H
#define KS_RUN_EXECUTE_H

#include "core/sweep/run/samples.h"

struct ks_execution {
    struct ks_supervisor *supervisor;
    struct ks_rows *rows;
    struct ks_sample_file *samples; /* or NULL */
    const char *dump_folder;        /* or NULL */
    bool is_quiet;
};

/* A case that fails is a row. This fails only on a stop signal, or when output cannot be written. */
enum ks_status ks_execute(const struct ks_execution *execution, struct ks_message *error);

#endif
