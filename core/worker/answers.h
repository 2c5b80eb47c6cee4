/* The inputs and expected values of a kernel file's problem, for both passes. They are the same for
 * every configuration, so the session keeps those of the latest problem. */
#ifndef KS_WORKER_ANSWERS_H
#define KS_WORKER_ANSWERS_H

#include "core/worker/stage.h"

/* By array. */
struct ks_answer {
    enum ks_pass pass;
    void *inputs[KS_MAX_ARRAYS];   /* of `in` and `inout` arrays */
    void *expected[KS_MAX_ARRAYS]; /* of all but scratch; an `in` array's are its inputs */
    double rms[KS_MAX_ARRAYS];     /* of the finite expected values of a float output */
};

struct ks_answers {
    uint64_t key;
    uint64_t bytes;            /* of all its data */
    struct ks_message warning; /* for every row that is held against them, or empty */
    struct ks_answer passes[KS_PASS_COUNT];
};

/* Forgets the session's answers unless they are to this job's problem. Returns the bytes of those that
 * it keeps. */
uint64_t ks_answers_keep_if_for(struct ks_session *session, const struct ks_job *job);
void ks_answers_forget(struct ks_session *session);

/* Stages the trial for that pass, with its answers if it is a kernel file's; see ks_stage. */
enum ks_status ks_stage_case(struct ks_trial *trial, enum ks_pass pass, double *seconds);

/* Runs the setup and the reference, unless the session has answers for its set. The trial is planned, and not yet
 * open. Refuses answers that a kernel could meet without doing the work. */
enum ks_status ks_answers_find(const struct ks_trial *trial);

#endif
