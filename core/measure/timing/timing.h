/* Taking a job's samples, and deciding how far they can be trusted. */
#ifndef KS_TIMING_TIMING_H
#define KS_TIMING_TIMING_H

#include "core/measure/instance.h"

/* Fills in the times, counts and warnings of the session's result, and explains the warnings in its
 * message. Sets the rotation's `run_seconds`. */
enum ks_status ks_take_samples(struct ks_rotation *rotation, const struct ks_effort *effort,
                               struct ks_timed_samples *samples);

/* The same without samples, so that the only possible warning is `timer`. */
enum ks_status ks_check_timer(struct ks_rotation *rotation);

/* Work whose length the runner chooses restarts `timeout` about this often. */
#define KS_RENEWAL_SECONDS 0.025

/* ---- Batches ------------------------------------------------------------------------------- */

/* A batch this long hides the launch latency of any real device, so its two clocks should agree. */
#define KS_LONG_BATCH_SECONDS 1e-3

/* Times `runs` runs, which are launched together and waited for once. */
enum ks_status ks_time_batch(struct ks_rotation *rotation, uint64_t runs,
                             struct ks_timed_sample *batch);

/* The same, but on new data or with `cache = cold` it gives the mean of single runs, with a load or
 * an eviction before each. */
enum ks_status ks_time_sample(struct ks_rotation *rotation, uint64_t runs,
                              struct ks_timed_sample *sample);

bool ks_times_single_runs(const struct ks_rotation *rotation);

/* Loads the data of the rotation's next run, and makes the calls that come before it. */
enum ks_status ks_load_new_data(struct ks_rotation *rotation);

static inline double ks_batch_seconds(const struct ks_timed_sample *batch)
{
    return (double)batch->runs * batch->wall_seconds;
}

/* Whether the runs are timed by the device's own clock, and whether a reading of it is
 * plausible. */
bool ks_has_timer(const struct ks_rotation *rotation);
bool ks_clocks_agree(const struct ks_timed_sample *batch);

/* Every reading is NaN for a backend without sensors. */
struct ks_sensors ks_read_sensors(const struct ks_session *session);

/* ---- New data ------------------------------------------------------------------------------ */

/* Call this before the first batch. It requires new data for a kernel that cannot run on old, or
 * that has calls before each run. */
enum ks_status ks_admit_batches(struct ks_rotation *rotation);

/* Each decides whether new data are used. The first acts once for a job, and is given the latest
 * batch. The second acts if the samples' median shows that carried data have changed the pace since
 * then. */
enum ks_status ks_test_new_data(struct ks_rotation *rotation, const struct ks_timed_sample *batch);
enum ks_status ks_retest_new_data(struct ks_rotation *rotation,
                                  const struct ks_timed_sample *median);

/* After runs on new data, the buffers get back what the first verified run started from. */
enum ks_status ks_load_first_data(const struct ks_rotation *rotation);

/* ---- The warm-up --------------------------------------------------------------------------- */

struct ks_pace {
    double run_seconds;    /* by the wall clock, in the fastest batch, with hot caches */
    double sample_seconds; /* how long a sample should last */
    bool is_timer_off;
    struct ks_timed_sample
        batch;                 /* the latest; in the end, the one by which the timer was judged */
    int earlier;               /* batches of as many runs, right before that one */
    struct ks_sensors sensors; /* when the device was warm */
};

/* The seconds that the effort's warm-up stands for. */
double ks_warm_up_seconds(const struct ks_session *session, const struct ks_effort *effort);

/* Runs for at least `seconds`, and meanwhile decides whether new data are used. */
enum ks_status ks_warm_up(struct ks_rotation *rotation, const struct ks_effort *effort,
                          double seconds, struct ks_pace *pace);

/* Only finds a run's time and judges the timer. No samples follow that could expose the timer
 * later, so this judges it more strictly. */
enum ks_status ks_try_timer(struct ks_rotation *rotation, struct ks_pace *pace);

#endif
