/* The fixed columns of a result file, in their order, and the values of `status`. The columns of
 * parameters and options stand between `shape` and `cache`. */
#ifndef KS_CSV_COLUMNS_H
#define KS_CSV_COLUMNS_H

#include <stdbool.h>

/* Each column's constant, its name, and whether it holds a number. */
#define KS_COLUMNS(COLUMN)                                                                         \
    COLUMN(KS_COLUMN_EXPERIMENT, "experiment", false)                                              \
    COLUMN(KS_COLUMN_WORKLOAD, "workload", false)                                                  \
    COLUMN(KS_COLUMN_BACKEND, "backend", false)                                                    \
    COLUMN(KS_COLUMN_DEVICE_INDEX, "device_index", true)                                           \
    COLUMN(KS_COLUMN_DEVICE, "device", false)                                                      \
    COLUMN(KS_COLUMN_DTYPE, "dtype", false)                                                        \
    COLUMN(KS_COLUMN_SIZE_BYTES, "size_bytes", true)                                               \
    COLUMN(KS_COLUMN_ELEMENTS, "elements", true)                                                   \
    COLUMN(KS_COLUMN_SHAPE, "shape", false)                                                        \
    COLUMN(KS_COLUMN_CACHE, "cache", false)                                                        \
    COLUMN(KS_COLUMN_ROUND, "round", true)                                                         \
    COLUMN(KS_COLUMN_STATUS, "status", false)                                                      \
    COLUMN(KS_COLUMN_MESSAGE, "message", false)                                                    \
    COLUMN(KS_COLUMN_WARNINGS, "warnings", false)                                                  \
    COLUMN(KS_COLUMN_MEDIAN_US, "median_us", true)                                                 \
    COLUMN(KS_COLUMN_GB_PER_S, "gb_per_s", true)                                                   \
    COLUMN(KS_COLUMN_MELEM_PER_S, "melem_per_s", true)                                             \
    COLUMN(KS_COLUMN_GFLOP_PER_S, "gflop_per_s", true)                                             \
    COLUMN(KS_COLUMN_LATENCY_NS, "latency_ns", true)                                               \
    COLUMN(KS_COLUMN_PCT_OF_COPY, "pct_of_copy", true)                                             \
    COLUMN(KS_COLUMN_COPY_GB_PER_S, "copy_gb_per_s", true)                                         \
    COLUMN(KS_COLUMN_PCT_OF_ROOF, "pct_of_roof", true)                                             \
    COLUMN(KS_COLUMN_PEAK_GFLOP_PER_S, "peak_gflop_per_s", true)                                   \
    COLUMN(KS_COLUMN_BYTES_MOVED, "bytes_moved", true)                                             \
    COLUMN(KS_COLUMN_FLOPS, "flops", true)                                                         \
    COLUMN(KS_COLUMN_MIN_US, "min_us", true)                                                       \
    COLUMN(KS_COLUMN_MAX_US, "max_us", true)                                                       \
    COLUMN(KS_COLUMN_MEAN_US, "mean_us", true)                                                     \
    COLUMN(KS_COLUMN_STDDEV_US, "stddev_us", true)                                                 \
    COLUMN(KS_COLUMN_MAD_US, "mad_us", true)                                                       \
    COLUMN(KS_COLUMN_CI_LOW_US, "ci_low_us", true)                                                 \
    COLUMN(KS_COLUMN_CI_HIGH_US, "ci_high_us", true)                                               \
    COLUMN(KS_COLUMN_PRECISION_PCT, "precision_pct", true)                                         \
    COLUMN(KS_COLUMN_WALL_US, "wall_us", true)                                                     \
    COLUMN(KS_COLUMN_FIRST_US, "first_us", true)                                                   \
    COLUMN(KS_COLUMN_SETUP_US, "setup_us", true)                                                   \
    COLUMN(KS_COLUMN_SEARCH_S, "search_s", true)                                                   \
    COLUMN(KS_COLUMN_SAMPLES, "samples", true)                                                     \
    COLUMN(KS_COLUMN_REPEATS, "repeats", true)                                                     \
    COLUMN(KS_COLUMN_LAUNCHES, "launches", true)                                                   \
    COLUMN(KS_COLUMN_THREADS_USED, "threads_used", true)                                           \
    COLUMN(KS_COLUMN_SM_CLOCK_MHZ, "sm_clock_mhz", true)                                           \
    COLUMN(KS_COLUMN_MEMORY_CLOCK_MHZ, "memory_clock_mhz", true)                                   \
    COLUMN(KS_COLUMN_TEMPERATURE_C, "temperature_c", true)                                         \
    COLUMN(KS_COLUMN_POWER_W, "power_w", true)                                                     \
    COLUMN(KS_COLUMN_VERIFIED, "verified", false)                                                  \
    COLUMN(KS_COLUMN_MAX_ERROR, "max_error", true)                                                 \
    COLUMN(KS_COLUMN_CASE, "case", false)                                                          \
    COLUMN(KS_COLUMN_SETTINGS, "settings", false)                                                  \
    COLUMN(KS_COLUMN_TAGS, "tags", false)                                                          \
    COLUMN(KS_COLUMN_SHARD, "shard", false)                                                        \
    COLUMN(KS_COLUMN_SHARD_PLAN, "shard_plan", false)                                              \
    COLUMN(KS_COLUMN_HOST, "host", false)                                                          \
    COLUMN(KS_COLUMN_STARTED, "started", false)                                                    \
    COLUMN(KS_COLUMN_TOOLCHAIN, "toolchain", false)                                                \
    COLUMN(KS_COLUMN_BACKEND_BUILD, "backend_build", false)                                        \
    COLUMN(KS_COLUMN_MACHINE, "machine", false)                                                    \
    COLUMN(KS_COLUMN_RUNNER_VERSION, "runner_version", false)

#define KS_COLUMN_CONSTANT(constant, name, is_number) constant,

enum ks_column { KS_COLUMNS(KS_COLUMN_CONSTANT) KS_COLUMN_COUNT };

/* The workload that gives `peak_gflop_per_s`. */
#define KS_PEAK_WORKLOAD "fma"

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
