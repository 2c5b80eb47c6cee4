/* A case set up on a device: its buffers, their twins on the host, and its prepared kernels. With
 * `inputs = N` a case has N trials, each with its own seed and buffers. */
#ifndef KS_WORKER_TRIAL_H
#define KS_WORKER_TRIAL_H

#include "core/measure/worker/session.h"

struct ks_mapping {
    void *room;  /* as it was mapped */
    void *start; /* aligned within `room`; NULL if there is no mapping */
    uint64_t bytes;
};

struct ks_trial {
    struct ks_session *session;
    const struct ks_backend *backend;
    struct ks_device *device;
    const struct ks_job *job;
    struct ks_result *result;
    struct ks_timed_samples *samples;
    struct ks_message *message; /* the result's: the reason for any status but KS_OK */
    struct ks_message *notes;   /* what an `ok` row will say */

    size_t set; /* of inputs, from 0 */

    FILE *log; /* for all that a compiler says */

    struct ks_given parameters[KS_MAX_PARAMETERS];
    struct ks_problem problem;
    struct ks_recipe recipe;

    const struct ks_answer *answer; /* of a kernel file, for the current pass */
    void *host[KS_MAX_ARRAYS];   /* a built-in workload's inputs, and later its expected values */
    void *judged[KS_MAX_ARRAYS]; /* what came back, for the arrays that the workload judges */
    bool is_worn; /* the trial has been timed: a kernel file's scratch stays as the runs left it */
    unsigned char *chunk; /* KS_CHUNK_BYTES */

    /* The mapping is set if `host` lies on the shelf. The shelf also keeps the inputs, in
     * `initial`, apart from the values that a run turns them into. */
    struct ks_mapping shelf;
    void *initial[KS_MAX_ARRAYS];
    bool is_shelved; /* `host` and `initial` are filled, and cannot be written */

    /* One buffer for each array, then the buffer that evicts the caches, if any; only set 0 has
     * that. */
    struct ks_buffer *buffers[KS_MAX_ARRAYS + 1];
    size_t buffer_count;
    void *hosted; /* a transfer's array on the host; if it is pageable, its buffer is NULL */
    struct ks_kernel *kernels[KS_MAX_STEPS];
    size_t kernel_count;
};

/* The trials of a case, which its runs take in turn. */
struct ks_rotation {
    struct ks_trial *trials;
    size_t count;
    size_t next;
};

/* A step as the ABI wants it, with the storage that `request` points into. */
struct ks_bound_request {
    struct ks_request request;
    struct ks_setting parameters[KS_MAX_STEP_PARAMETERS + 1];
    struct ks_buffer *buffers[KS_MAX_STEP_ARRAYS];
    uint64_t buffer_bytes[KS_MAX_STEP_ARRAYS];
};

/* Allocates memory and prepares the kernels. Each trial's members after `recipe` must be zero.
 * Declines what the backend declines. Close the trials whatever the status. */
enum ks_status ks_trials_open(struct ks_trial *trials, size_t count);
void ks_trials_close(struct ks_trial *trials, size_t count);

void ks_trial_bind(const struct ks_trial *trial, const struct ks_step *step,
                   struct ks_bound_request *bound);

/* Adds a warning, unless it is empty, to the row and for the terminal. */
void ks_trial_warn(struct ks_trial *trial, const char *warning);

/* Launches one run without waiting. */
enum ks_status ks_trial_launch(const struct ks_trial *trial);
enum ks_status ks_trial_wait(const struct ks_trial *trial);

/* Whether the trial's runs are timed by the device's own clock. */
bool ks_trial_has_timer(const struct ks_trial *trial);

/* Launches one run, waits for it, and gives its time by the wall clock. */
enum ks_status ks_trial_run(const struct ks_trial *trial, double *seconds);

/* Overwrites a buffer of twice the size of the device's cache, and waits. */
enum ks_status ks_trial_evict(const struct ks_trial *trial);

/* Every reading is NaN for a backend without sensors, and in a check. */
struct ks_sensors ks_trial_sense(const struct ks_trial *trial);

/* The length of the chunk at `offset` in an array of `bytes` bytes. */
uint64_t ks_chunk_length(uint64_t offset, uint64_t bytes);

/* Zeroed memory of the host, which the caller frees. */
enum ks_status ks_trial_allocate(const struct ks_trial *trial, uint64_t bytes, void **memory);

/* Offsets count from the array's first element, so those of the guard zone before it are negative. */
enum ks_status ks_trial_write(const struct ks_trial *trial, size_t array, int64_t offset,
                              uint64_t bytes, const void *source);
enum ks_status ks_trial_read_into(const struct ks_trial *trial, size_t array, int64_t offset,
                                  uint64_t bytes, void *destination);

/* Reads at most a chunk of an array into `trial->chunk`. */
enum ks_status ks_trial_read(const struct ks_trial *trial, size_t array, uint64_t offset,
                             uint64_t bytes);

#endif
