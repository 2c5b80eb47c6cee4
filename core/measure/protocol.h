/* What the supervisor asks of a worker, and what it hears back. Both ends are the same program, so
 * the messages are plain structs, free of pointers. */
#ifndef KS_MEASURE_PROTOCOL_H
#define KS_MEASURE_PROTOCOL_H

#include <limits.h>

#include "core/csv/columns.h"
#include "core/csv/warnings.h"
#include "core/input/kernel/dependencies.h"
#include "core/measure/tools.h"
#include "core/util/arena.h"
#include "core/util/error.h"
#include "workloads/workload.h"

/* `runner --worker` serves the socket on the first descriptor, and finds the reference cache on the
 * second. */
#define KS_WORKER_FLAG "--worker"
enum { KS_WORKER_SOCKET = 3, KS_WORKER_CACHE };

enum { KS_MAX_DEVICES = 64, KS_MAX_HELD_JOBS = 16, KS_SHOWN_ERRORS = 64, KS_CUTOFFS = 4 };

/* `auto` sizes its samples so that about a hundred fill `max_time`, so it never needs the most. */
enum { KS_FEWEST_SAMPLES = 3, KS_USUAL_SAMPLES = 10, KS_MAX_SAMPLES = 2048 };

/* ---- Jobs ---------------------------------------------------------------------------------- */

enum { KS_MAX_OPTIONS = 16, KS_NAME_BYTES = 64 };

/* A problem, and a backend's options. */
struct ks_job {
    char workload[PATH_MAX]; /* a name, or the absolute path of a kernel file */
    uint64_t digest;         /* of that file in the backend's language, as the plan found it */
    struct ks_stamps stamps; /* of its sources */
    enum ks_dtype dtype;
    struct ks_shape shape;
    uint64_t seed;
    char parameters[KS_MAX_PARAMETERS][KS_VALUE_BYTES]; /* "" for one that does not apply */

    struct {
        char name[KS_NAME_BYTES];
        char value[KS_VALUE_BYTES];
    } options[KS_MAX_OPTIONS];
    size_t option_count;

    uint64_t inputs;       /* the number of sets of inputs, with the seeds from `seed` up */
    bool may_renew_inputs; /* `inputs = auto`: further sets are made if they change the time */
    bool needs_new_data;   /* it has failed after runs that met what earlier runs had left */
    bool is_cold;
    bool uses_cache; /* its expectations may replace those in the reference cache */
    bool will_recur; /* after other problems, so the cache should keep them */

    bool is_quick;          /* it is verified on random inputs alone */
    unsigned lost_patterns; /* a bit for each on which the reference has cost a worker */

    /* These are for `runner check`. */
    bool is_extreme; /* it is verified on the extreme patterns too */
    enum ks_tool tool;
    unsigned tool_threads; /* of OpenMP, under a tool on the host */
    bool is_abridged;      /* the tool runs only some of the work-groups */
    bool runs_reference;   /* in place of the kernel, under a tool on the host */
};

/* Sets the members from `workload` to `parameters`. */
void ks_job_set_problem(struct ks_job *job, const struct ks_problem *problem);

/* The way back, for a backend of this language. The problem points into the job and the arena. */
enum ks_status ks_job_problem(const struct ks_job *job, enum ks_language language,
                              struct ks_arena *arena, struct ks_problem *problem,
                              struct ks_message *error);

/* ---- Orders -------------------------------------------------------------------------------- */

/* An order is a set of tasks, which the worker does in this order. A new worker gets one of the
 * first two. The others concern a job, which the worker holds from KS_PREPARE to KS_RELEASE. Once a
 * task has failed, the job's later tasks only repeat that failure. */
enum ks_task {
    KS_DESCRIBE = 1 << 0, /* the backend and its devices */
    KS_OPEN = 1 << 1,     /* one device */
    KS_PREPARE = 1 << 2,  /* allocate the buffers, and compile */
    KS_VERIFY = 1 << 3,   /* the first run */
    KS_CHECK = 1 << 4,    /* the ABI's rules and the device's timer, in place of samples */
    KS_SAMPLE = 1 << 5,   /* warm up, and take samples */
    KS_CONFIRM = 1 << 6,  /* that other inputs come out right, and any timed runs did their work */
    KS_RELEASE = 1 << 7,

    KS_MEASURE = KS_PREPARE | KS_VERIFY | KS_SAMPLE | KS_CONFIRM | KS_RELEASE
};

/* How much time a job gets. */
struct ks_effort {
    uint64_t runs; /* 0: until `precision` or `max_seconds` is reached */
    double precision;
    double max_seconds;
    double warm_up_seconds; /* below 0: auto */
    size_t least_samples;   /* that are taken even past `max_seconds`, if `runs` is 0 */

    /* These cut a slow job short, and 0 sets no limit. The worker is stopped if the first run needs
     * more than `first_run_seconds` and its time to start. Sampling ends after N samples if the
     * fastest run took more than `cutoffs[N]` seconds. The first cutoff ends the warm-up, and the
     * last holds for all later samples. */
    double first_run_seconds;
    double cutoffs[KS_CUTOFFS];
};

struct ks_order {
    unsigned tasks; /* a set of enum ks_task */

    char path[PATH_MAX]; /* of the backend, to describe or open */
    uint32_t device;     /* to open */
    uint64_t target;     /* from 1: the same for all workers of that device under one label */

    /* Which of the held jobs the tasks concern. Job 0 owns the buffers and the expectations, and
     * its release ends all jobs. Any other job is another way to solve the same problem: it has
     * kernels and scratch of its own, and shares the rest. */
    size_t held;
    struct ks_job job; /* to prepare */
    struct ks_effort effort;
    bool is_winner;             /* so it is confirmed by many runs */
    bool shares_cpus;           /* other workers are compiling meanwhile */
    char dump_folder[PATH_MAX]; /* for the buffers of the first run, or "" */

    /* The identities of the latest `error` rows, whose compile logs have been shown. */
    uint64_t shown_errors[KS_SHOWN_ERRORS];
};

/* ---- Replies ------------------------------------------------------------------------------- */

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

enum ks_verified { KS_VERIFIED_EXACT, KS_VERIFIED_TOLERANCE, KS_VERIFIED_CHECK, KS_VERIFIED_SELF };

/* A sketch of how a result differs from that of the default configuration. Two results agree if
 * they have the same `place`, and each of their sums is within the `slack` of the other's. */
struct ks_dissent {
    uint64_t place; /* of the inputs and the array; 0 if there is no such result */
    double sums[2];
    double slack;
};

/* What all the tasks of a job have found so far. */
struct ks_result {
    enum ks_outcome outcome;
    struct ks_message message; /* the notes of a job that is ok, or else the reason */
    bool
        is_output_failure; /* a dump or a compiled program could not be written, which ends the sweep */
    bool is_problems_fault; /* a helper failed, as it would for any job */
    bool was_cut_short;     /* by a limit of its effort */
    bool is_suspect;        /* it is ok, but its message holds a note that people must see */
    bool is_unlike_copy;    /* as its recipe says */
    unsigned warnings;      /* a set of enum ks_warning */
    enum ks_verified verified;
    struct ks_message advice; /* on the kernel file; it ends the message of a row that is ok */
    uint64_t further_runs;    /* that confirmed a winner */
    struct ks_dissent dissent;
    char buffer[32];              /* that was wrong, or "" */
    enum ks_pattern pattern;      /* on which the kernel failed */
    enum ks_pattern lost_pattern; /* on which the reference failed, so that it is to be left out */
    double figures[KS_COLUMN_COUNT]; /* if it is ok: by column, in its unit, or NAN */
};

/* Some runs in a row. Times are of one run. */
struct ks_timed_sample {
    uint64_t runs;
    double seconds; /* by the device's timer, unless there is none or it is off */
    double wall_seconds;
    double held_seconds; /* of those, spent in making launches that the backend holds back */
};

struct ks_timed_samples {
    size_t count;
    struct ks_timed_sample items[KS_MAX_SAMPLES]; /* in the order in which they were taken */
};

/* What a worker is doing, which decides how `timeout` counts. */
enum ks_phase {
    KS_PHASE_JOB,
    KS_PHASE_JOB_AGAIN, /* `timeout` starts anew */
    KS_PHASE_RUNNER,    /* the runner's own work, which `timeout` leaves out */
    KS_PHASE_LIMITED,   /* a first run, which is stopped after `allowance` */
    KS_PHASE_CHECKER,   /* this and the next three are a kernel file's code, timed like the job */
    KS_PHASE_SETUP,     /* from here on, a failure is the problem's */
    KS_PHASE_REFERENCE,
    KS_PHASE_DEFAULT_CONFIGURATION,
    KS_PHASE_DONE
};

/* A worker announces each phase, and the last announcement comes with the rest of the reply. */
struct ks_announcement {
    enum ks_phase phase;
    double allowance; /* in seconds */

    /* Runs are meeting what earlier runs left in the carried arrays. No kernel file promises to
     * bear that, so after a failure the job is to be done again, with `needs_new_data`. */
    bool is_reusing;

    enum ks_pattern pattern; /* in hand */
    bool is_making_pattern;  /* so a failure is the reference's, and no fault of the job */
};

struct ks_reply {
    struct ks_announcement next;
    struct ks_result result;
    union {
        struct ks_timed_samples samples;   /* of this order */
        struct ks_description description; /* for KS_DESCRIBE */
    };
};

/* The same for messages whose logs say the same. */
uint64_t ks_identity_of_error(const struct ks_message *message);

/* What a message about a failure in that phase ends with. */
const char *ks_phase_note(enum ks_phase phase);

/* `a ramp`. The text is the same for all wide integers. */
const char *ks_pattern_name(enum ks_pattern pattern);

/* Notes that a kernel failed on that pattern. The message says so unless the inputs were random. */
void ks_blame_pattern(enum ks_pattern pattern, struct ks_result *result,
                      struct ks_message *message);

#endif
