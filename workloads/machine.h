/* What the runner needs to know of the workloads that measure the machine itself. Each of these is
 * defined beside the parameters that it names. */
#ifndef KS_WORKLOADS_MACHINE_H
#define KS_WORKLOADS_MACHINE_H

#include "workloads/workload.h"

/* A line on the card of `runner machine`. It has one figure for each value of `key`. */
struct ks_card_line {
    const char *title;
    const char *key;
    struct ks_setting only; /* if it has a name, only rows with this value are on the line */
    const char *(*caption)(const char *value); /* words a value for the card; NULL leaves it */
};

extern const struct ks_card_line ks_to_device_line;
extern const struct ks_card_line ks_from_device_line;
extern const struct ks_card_line ks_launch_line;

/* A `reduce` measures the bandwidth of a cache or of memory only if its case sets this parameter,
 * which only these dtypes take. */
extern const char *const ks_bandwidth_parameter;
extern const char *const ks_bandwidth_dtypes;

enum { KS_PEAK_LEVELS = 5 };

/* The problem that measures the peak, without its dtype and seed. Each level has more work than the one
 * before. The problem points into `given`. */
struct ks_problem ks_peak_problem(size_t level, struct ks_given given[KS_MAX_PARAMETERS]);

#endif
