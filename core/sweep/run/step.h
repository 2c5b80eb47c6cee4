/* One step of a run: from a case and a round to a row. */
#ifndef KS_RUN_STEP_H
#define KS_RUN_STEP_H

#include "core/sweep/run/baseline.h"
#include "core/sweep/run/execute.h"
#include "core/sweep/run/progress.h"

/* What the steps of a round, a search or a final share. */
struct ks_steps {
    const struct ks_execution *execution;
    struct ks_progress progress;
    struct ks_baselines baselines;

    /* By problem and device: the result that all its configurations would get. */
    struct ks_map hopeless;
    struct ks_map dissenters; /* by the same key: the results that differ from the default's */
    struct ks_map advice;     /* that has been told on stderr */
    unsigned silenced;        /* a bit for each outcome that is no longer told on stderr */
};

/* Fills in the order of a case. `rows_before` other rows will be written before its own. */
void ks_step_order(const struct ks_steps *steps, const struct ks_case *subject, size_t rows_before,
                   struct ks_order *order);

/* Holds a result against its baselines, writes its row and its samples, and tells of a failure.
 * `search_start` is by ks_now, or NAN outside a search. */
enum ks_status ks_step_record(struct ks_steps *steps, const struct ks_row_facts *facts,
                              const struct ks_timed_samples *samples, double search_start,
                              struct ks_message *error);

/* Measures and records, unless that row is there already. Rounds count from 1. */
enum ks_status ks_step_run(struct ks_steps *steps, size_t case_index, uint64_t round,
                           struct ks_message *error);

/* Confirms a winner by many runs. That gets a row, in the case's next round, only if it fails or if
 * it is the first to find the check weak. */
enum ks_status ks_step_confirm(struct ks_steps *steps, size_t case_index, bool is_known_weak,
                               struct ks_message *error);

#endif
