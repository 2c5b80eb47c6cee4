/* A recipe, set up on a device: its buffers and its prepared kernels. A job has one instance for
 * each set of inputs. */
#ifndef KS_MEASURE_INSTANCE_H
#define KS_MEASURE_INSTANCE_H

#include "core/measure/session.h"
#include "core/measure/stock.h"

struct ks_instance {
    struct ks_session *session;
    const struct ks_backend *backend; /* the session's, unless the worker runs the program itself */
    struct ks_device *device;
    struct ks_message *error; /* the session's */
    struct ks_problem problem;
    void (*plan)(const struct ks_problem *problem, struct ks_recipe *recipe);
    struct ks_input_set *set; /* what its verified runs start from, and must leave */

    const struct ks_instance *lender;         /* owns all buffers but scratch; or NULL */
    struct ks_buffer *buffers[KS_MAX_ARRAYS]; /* by array */
    size_t buffer_count;
    char *hosted[KS_MAX_ARRAYS]; /* the memory of those that lie on the host */
    void *judged[KS_MAX_ARRAYS]; /* room on the host for the arrays that the workload judges */
    struct ks_kernel *kernels[KS_MAX_STEPS]; /* by step */
    size_t kernel_count;
    unsigned char guard_mask; /* changes what its guard zones hold */

    /* Whether its program's calls that are made once have been made, and on which inputs. */
    bool has_made_once;
    struct ks_filling once_filling;

    struct ks_recipe recipe;
};

/* What is known of timing a job on new data, which are then loaded before each timed run. */
struct ks_new_data {
    double tested_seconds; /* the pace of the batches when it was last tested, or 0 */
    bool is_used;
    bool is_required; /* no run may meet what another has left, so there are no batches */

    /* The rest applies if they are used. */
    struct ks_stock stock; /* if it is empty, the carried arrays get their first data again */
    bool flushes;          /* the branch predictor, since the stock alone would be learnt */
    double overhead;       /* of a single run; below 0 if a run in a batch takes longer */
    double least_seconds;  /* the overhead is not taken off beyond this */
    double run_seconds;
    double turn_seconds; /* of a load and a run together */
    struct ks_message note;
};

/* The instances of a job, which its runs take in turn. */
struct ks_rotation {
    struct ks_session *session;
    struct ks_instance *instances;
    size_t count;
    size_t next;
    bool is_cold;               /* the caches are evicted before each timed run */
    struct ks_buffer *eviction; /* by overwriting this buffer */
    double run_seconds; /* the least that a timed run has taken in a batch, by the wall clock */
    struct ks_new_data new_data;
};

/* A step as the ABI wants it, with the storage that `request` points into. */
struct ks_bound_request {
    struct ks_request request;
    struct ks_setting parameters[KS_MAX_STEP_PARAMETERS + 1];
    struct ks_buffer *buffers[KS_MAX_STEP_ARRAYS];
    uint64_t buffer_bytes[KS_MAX_STEP_ARRAYS];
};

static inline bool ks_is_carrying(const struct ks_recipe *recipe)
{
    return ks_stock_set_bytes(recipe, false) > 0;
}

static inline bool ks_has_calls_before(const struct ks_recipe *recipe)
{
    return recipe->program.call_counts[KS_WHEN_BEFORE] > 0;
}

/* Puts a zeroed instance on the session's device, and lets `plan` write its recipe. */
enum ks_status ks_instance_plan(struct ks_instance *instance, struct ks_session *session,
                                const struct ks_problem *problem,
                                void (*plan)(const struct ks_problem *, struct ks_recipe *));

/* Gives the device the options of the session's job. No buffer or kernel may exist on it. */
enum ks_status ks_instance_configure(const struct ks_instance *instance);

/* Prepares the kernels, once the buffers are open. What the backend says of them goes into `notes`.
 * Discard the kernels whatever the status. */
enum ks_status ks_instance_prepare(struct ks_instance *instance, struct ks_message *notes);
void ks_instance_discard(struct ks_instance *instance);

void ks_instance_bind(const struct ks_instance *instance, const struct ks_step *step,
                      struct ks_bound_request *bound);

/* Launches one run without waiting. */
enum ks_status ks_instance_launch(const struct ks_instance *instance);
enum ks_status ks_instance_wait(const struct ks_instance *instance);

/* Makes those calls of the recipe's program, if it has one, and waits for them. */
enum ks_status ks_instance_run_untimed(const struct ks_instance *instance, enum ks_when when);

/* Makes the calls that come before a run. Then launches one run, waits for it, and gives its time by
 * the wall clock. */
enum ks_status ks_instance_run(const struct ks_instance *instance, double *seconds);

/* The same, but the worker is stopped after `allowance` seconds, unless that is 0. It then goes on
 * in the phase `after`. */
enum ks_status ks_instance_run_within(const struct ks_instance *instance, double allowance,
                                      enum ks_phase after, double *seconds);

/* ---- Buffers ------------------------------------------------------------------------------- */

/* Allocates a buffer for each array, or takes the lender's. Close them whatever the status. */
enum ks_status ks_buffers_open(struct ks_instance *instance);
void ks_buffers_close(struct ks_instance *instance);

/* Offsets count from an array's first element, so those of the guard zone before it are
 * negative. */
enum ks_status ks_buffer_write(const struct ks_instance *instance, size_t array, int64_t offset,
                               uint64_t bytes, const void *source);
enum ks_status ks_buffer_read(const struct ks_instance *instance, size_t array, int64_t offset,
                              uint64_t bytes, void *destination);

/* The length of the chunk at `offset` in an array of `bytes` bytes. */
uint64_t ks_chunk_length(uint64_t offset, uint64_t bytes);

/* The next two let all the host's CPUs work on a large array, if the backend can map it.
 * ks_buffer_fill gives each 8 bytes of the array those of `source`, XOR `mask`. A NULL source
 * stands for zeros. */
enum ks_status ks_buffer_fill(const struct ks_instance *instance, size_t array, const void *source,
                              uint64_t mask);

/* Sets `is_equal` if it can tell in place that the array's first `bytes` equal `expected`. */
enum ks_status ks_buffer_match(const struct ks_instance *instance, size_t array,
                               const void *expected, uint64_t bytes, bool *is_equal);

/* ---- A recipe's program -------------------------------------------------------------------- */

/* The instance's buffers must be open. */
enum ks_status ks_program_prepare(struct ks_instance *instance, struct ks_kernel **kernel);

/* For a job that has failed with this compile log: appends the log's first error to the message,
 * unless it is a traceback, which the message sums up already. Prints the whole log unless the order lists that error as shown. */
void ks_program_report(const struct ks_workload *workload, const struct ks_order *order, char *log,
                       struct ks_message *message);

#endif
