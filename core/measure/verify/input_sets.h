/* A problem's sets of inputs, each with an expectation for both passes. Their data are found in the
 * reference cache, or else made when they are first needed. */
#ifndef KS_VERIFY_INPUT_SETS_H
#define KS_VERIFY_INPUT_SETS_H

#include "core/measure/verify/maker.h"
#include "core/measure/verify/patterns.h"

struct ks_input_set {
    struct ks_input_sets *all;
    struct ks_instance *instance; /* that owns this set's buffers */
    struct ks_expectation passes[KS_PASS_COUNT];
    struct ks_expectation *staged; /* what those buffers were last staged for, or NULL */
    bool was_made;                 /* in place, so that its data are no longer zeros */

    /* What its runs have shown so far. The sets have a bit for each array. */
    bool is_proven;     /* one has met an expectation that proves something */
    uint32_t imprecise; /* their reference has been called so */
    uint32_t unsettled; /* its error was as large as its result, where that was the proof */
    uint32_t settled;   /* on some pattern, it was not */
};

struct ks_input_sets {
    struct ks_input_set *items;
    size_t count;

    const struct ks_maker *maker;
    bool is_made;
    bool has_stalled; /* the reference did, in a child */
    bool is_in_place; /* `inout` arrays have one place on the host, and are made for each run */
    uint64_t need;    /* of host memory, for the job as a whole */
    struct ks_cache_entry entry;
    char *data; /* the entry's memory, or else the job's own; NULL until it is needed */
    struct ks_patterns begun;  /* of the first set, while its passes are made */
    struct ks_helper *checker; /* the user's check, once it has been needed */
};

/* Gives a set to each instance of the session's job, which must be planned and not yet open.
 * Declines a job that would not fit in memory, and refuses expectations that a kernel could meet
 * without doing the work. The sets must start zeroed; close them whatever the status. */
enum ks_status ks_input_sets_open(struct ks_input_sets *sets, struct ks_arena *arena,
                                  struct ks_instance *instances);
void ks_input_sets_close(struct ks_input_sets *sets);

/* Stages an instance for a pass or a pattern, and notes that in its set's `staged`. If that was
 * NULL, every buffer and guard zone is written. Adds the time that the inputs took to upload to
 * `seconds`. */
enum ks_status ks_stage(struct ks_instance *instance, struct ks_expectation *expectation,
                        double *seconds);

/* Adds sets with further seeds to the stock, until it is full or has `count`. After the first, it
 * stops when `seconds` have passed. */
enum ks_status ks_input_sets_restock(const struct ks_instance *instance, struct ks_stock *stock,
                                     size_t count, double seconds);

#endif
