/* What the supervisor asks of a worker, and what it hears back. Both ends are the same program, so
 * the messages are plain structs, free of pointers. */
#ifndef KS_WORKER_PROTOCOL_H
#define KS_WORKER_PROTOCOL_H

#include <limits.h>

#include "core/csv/columns.h"
#include "core/util/statistics.h"
#include "workloads/workload.h"

/* `runner --worker` serves the socket on this descriptor. */
#define KS_WORKER_FLAG "--worker"
enum { KS_WORKER_SOCKET = 3 };

enum { KS_MAX_OPTIONS = 16, KS_MAX_DEVICES = 64, KS_NAME_BYTES = 64 };

struct ks_named_value {
    char name[KS_NAME_BYTES];
    char value[KS_VALUE_BYTES];
};

/* How long a case is timed for. */
struct ks_effort {
    uint64_t runs; /* 0: until `precision` or `max_seconds` is reached */
    double precision;
    double max_seconds;
};

struct ks_job {
    char workload[KS_NAME_BYTES];
    enum ks_dtype dtype;
    struct ks_shape shape;
    uint64_t seed;
    struct ks_named_value parameters[KS_MAX_PARAMETERS];
    size_t parameter_count;
    struct ks_named_value options[KS_MAX_OPTIONS];
    size_t option_count;
    bool is_cold;
    bool is_check; /* nothing is timed, and the ABI's rules are tried as well */
    struct ks_effort effort;
    char dump_folder[PATH_MAX]; /* or "" */
};

struct ks_order {
    enum { KS_ORDER_DESCRIBE, KS_ORDER_OPEN, KS_ORDER_RUN } kind;
    char path[PATH_MAX]; /* of the backend, to describe or open */
    uint32_t device;     /* to open */
    struct ks_job job;   /* to run */
};

/* Times are in seconds, for one run. */
struct ks_measurement {
    struct ks_spread time;
    double wall;
    double first;
    double setup;
    uint64_t samples;
    uint64_t repeats;
    uint64_t launches;
    uint64_t bytes_moved;
};

struct ks_description {
    bool is_loaded; /* the table is sound, even if there is no device */
    char name[KS_NAME_BYTES];
    char summary[256];
    struct {
        char name[KS_NAME_BYTES];
        char words[512];
        int64_t minimum;
        int64_t maximum;
        char default_value[KS_VALUE_BYTES];
        char help[256];
    } options[KS_MAX_OPTIONS];
    size_t option_count;
    struct ks_device_info devices[KS_MAX_DEVICES];
    uint32_t device_count;
};

struct ks_result {
    enum ks_outcome outcome;
    bool is_output_failure; /* a dump could not be written, which ends the whole run */
    struct ks_message message;
    struct ks_measurement measurement;
};

struct ks_reply {
    /* The first two bracket the runner's own work, which `timeout` leaves out. They are sent
     * without the rest of the struct, and `description` only when it was asked for. */
    enum ks_reply_kind { KS_REPLY_PAUSE, KS_REPLY_RESUME, KS_REPLY_DONE } kind;
    struct ks_result result;
    struct ks_description description;
};

#endif
