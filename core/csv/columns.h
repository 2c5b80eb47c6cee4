/* The fixed columns of a result file, in their order, and the values of `status`. The columns of
 * parameters and options stand between `shape` and `cache`. */
#ifndef KS_CSV_COLUMNS_H
#define KS_CSV_COLUMNS_H

#include <stdbool.h>

enum ks_column {
    KS_COLUMN_EXPERIMENT,
    KS_COLUMN_WORKLOAD,
    KS_COLUMN_BACKEND,
    KS_COLUMN_DEVICE_INDEX,
    KS_COLUMN_DEVICE,
    KS_COLUMN_DTYPE,
    KS_COLUMN_SIZE_BYTES,
    KS_COLUMN_ELEMENTS,
    KS_COLUMN_SHAPE,
    KS_COLUMN_CACHE,
    KS_COLUMN_ROUND,
    KS_COLUMN_STATUS,
    KS_COLUMN_MESSAGE,
    KS_COLUMN_WARNINGS,
    KS_COLUMN_MEDIAN_US,
    KS_COLUMN_GB_PER_S,
    KS_COLUMN_MELEM_PER_S,
    KS_COLUMN_GFLOP_PER_S,
    KS_COLUMN_PCT_OF_COPY,
    KS_COLUMN_COPY_GB_PER_S,
    KS_COLUMN_BYTES_MOVED,
    KS_COLUMN_FLOPS,
    KS_COLUMN_MIN_US,
    KS_COLUMN_MAX_US,
    KS_COLUMN_MEAN_US,
    KS_COLUMN_STDDEV_US,
    KS_COLUMN_MAD_US,
    KS_COLUMN_CI_LOW_US,
    KS_COLUMN_CI_HIGH_US,
    KS_COLUMN_PRECISION_PCT,
    KS_COLUMN_WALL_US,
    KS_COLUMN_FIRST_US,
    KS_COLUMN_SETUP_US,
    KS_COLUMN_SEARCH_S,
    KS_COLUMN_SAMPLES,
    KS_COLUMN_REPEATS,
    KS_COLUMN_LAUNCHES,
    KS_COLUMN_THREADS_USED,
    KS_COLUMN_VERIFIED,
    KS_COLUMN_MAX_ERROR,
    KS_COLUMN_CASE,
    KS_COLUMN_SETTINGS,
    KS_COLUMN_SHARD,
    KS_COLUMN_HOST,
    KS_COLUMN_STARTED,
    KS_COLUMN_TOOLCHAIN,
    KS_COLUMN_RUNNER_VERSION,
    KS_COLUMN_COUNT
};

struct ks_column_info {
    const char *name;
    bool is_number;
};

extern const struct ks_column_info ks_columns[KS_COLUMN_COUNT];

enum ks_outcome {
    KS_OUTCOME_OK,
    KS_OUTCOME_SKIPPED,
    KS_OUTCOME_WRONG,
    KS_OUTCOME_CRASHED,
    KS_OUTCOME_TIMEOUT,
    KS_OUTCOME_ERROR,
    KS_OUTCOME_COUNT
};

extern const char *const ks_outcome_names[KS_OUTCOME_COUNT];

#endif
