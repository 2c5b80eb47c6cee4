/* What the supervisor asks of a worker, and what it hears back. Both ends are the same program, so
 * the messages are plain structs, free of pointers. */
#ifndef KS_WORKER_PROTOCOL_H
#define KS_WORKER_PROTOCOL_H

#include <limits.h>

#include "core/csv/columns.h"
#include "core/csv/warnings.h"
#include "core/util/statistics.h"
#include "workloads/workload.h"

/* `runner --worker` serves the socket on the first descriptor, and finds the shelf on the second. */
#define KS_WORKER_FLAG "--worker"
enum { KS_WORKER_SOCKET = 3, KS_WORKER_SHELF };

enum { KS_MAX_OPTIONS = 16, KS_MAX_DEVICES = 64, KS_NAME_BYTES = 64, KS_SHOWN_ERRORS = 64 };

/* This many are enough: `auto` sizes its samples so that about a hundred fill `max_time`. */
enum { KS_MAX_SAMPLES = 2048 };

struct ks_named_value {
    char name[KS_NAME_BYTES];
    char value[KS_VALUE_BYTES];
};

/* How long a case is timed for. */
struct ks_effort {
    uint64_t runs; /* 0: until `precision` or `max_seconds` is reached */
    double precision;
    double max_seconds;
    double warm_up_seconds; /* below 0: auto */
    double leader_seconds;  /* in a search, the best run so far; otherwise 0 */
    bool is_brief; /* in a search or its finals, where `max_seconds` may cut the samples short */
};

struct ks_job {
    char workload[PATH_MAX]; /* a name, or the absolute path of a kernel file */
    uint64_t digest;         /* of that file in the backend's language, as the plan found it */
    enum ks_dtype dtype;
    struct ks_shape shape;
    uint64_t seed;
    uint64_t inputs; /* the number of sets of inputs, with the seeds from `seed` up */
    char parameters[KS_MAX_PARAMETERS]
                   [KS_VALUE_BYTES]; /* in the workload's order; "" if one does not apply */
    struct ks_named_value options[KS_MAX_OPTIONS];
    size_t option_count;
    bool is_cold;
    bool is_check;     /* no samples are taken, and the ABI's rules are tried as well */
    bool is_yardstick; /* the job runs between two cases, and has no row */
    bool is_ahead; /* other jobs are compiling too, so this job waits for its turn to be timed */
    bool wants_samples;
    struct ks_effort effort;
    char dump_folder[PATH_MAX]; /* or "" */

    /* Hashes of the messages of the latest `error` rows, whose compile logs have been shown. */
    uint64_t shown_errors[KS_SHOWN_ERRORS];
};

/* A job that is ahead gets its turn when the worker receives a second KS_ORDER_RUN. */
struct ks_order {
    enum { KS_ORDER_DESCRIBE, KS_ORDER_OPEN, KS_ORDER_RUN } kind;
    char path[PATH_MAX]; /* of the backend, to describe or open */
    uint32_t device;     /* to open */
    struct ks_job job;   /* to run */
};

struct ks_description {
    bool is_loaded; /* the backend's table is sound, even if there is no device */
    char name[KS_NAME_BYTES];
    char summary[256];
    enum ks_language language; /* of the kernel files' sources that it takes */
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

enum ks_verified { KS_VERIFIED_EXACT, KS_VERIFIED_TOLERANCE, KS_VERIFIED_SELF };

struct ks_result {
    enum ks_outcome outcome;
    bool is_output_failure; /* a dump could not be written, which ends the sweep */
    struct ks_message message;
    bool
        is_problems_fault; /* the setup or the reference hung or crashed, as it would for every configuration */
    bool is_suspect;     /* the case is ok, but its message holds a warning that people must see */
    bool is_unlike_copy; /* as its recipe says */
    unsigned warnings;   /* a set of enum ks_warning */
    enum ks_verified verified;
    double figures[KS_COLUMN_COUNT]; /* if the case is ok: by column, in its unit, or NAN */
};

/* The samples behind a result, in the order in which they were taken. Times are of one run. */
struct ks_timed_samples {
    size_t count;
    struct ks_timed_sample {
        double seconds; /* by the same clock as the result's median */
        double wall_seconds;
        uint64_t runs;
    } items[KS_MAX_SAMPLES];
};

struct ks_reply {
    /* Every kind but KS_REPLY_DONE announces what the worker does next, and is sent without the
     * result. `description` and `samples` are sent only when they were asked for. */
    enum ks_reply_kind {
        KS_REPLY_RESUME, /* the case itself */
        KS_REPLY_AGAIN,  /* the case once more, for which `timeout` starts anew */
        KS_REPLY_PAUSE,  /* the runner's own work, which `timeout` leaves out */
        KS_REPLY_RACING, /* a first run, which is stopped after `allowance` */
        KS_REPLY_READY,  /* a job that is ahead waits for its turn */
        KS_REPLY_SETUP,  /* a kernel file's code, under `timeout` like the case */
        KS_REPLY_REFERENCE,
        KS_REPLY_DEFAULT_CONFIGURATION,
        KS_REPLY_DONE
    } kind;
    double allowance; /* in seconds */
    struct ks_result result;
    union {
        struct ks_description description;
        struct ks_timed_samples samples;
    };
};

/* What a message about a failure in that phase ends with. */
static inline const char *ks_phase_remark(enum ks_reply_kind phase)
{
    static const char *const remarks[KS_REPLY_DONE] = {
        [KS_REPLY_SETUP] = " (in the setup)",
        [KS_REPLY_REFERENCE] = " (in the reference)",
        [KS_REPLY_DEFAULT_CONFIGURATION] =
            " (in the default configuration, which is the reference)",
    };

    return phase >= KS_REPLY_SETUP && phase < KS_REPLY_DONE ? remarks[phase] : "";
}

#endif
