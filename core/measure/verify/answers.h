/* The inputs and expected values of a kernel file's problem, for both passes. They are the same for
 * every configuration, so the session keeps the answers of the latest problem. */
#ifndef KS_VERIFY_ANSWERS_H
#define KS_VERIFY_ANSWERS_H

#include "core/measure/verify/stage.h"

/* The data of one pass, indexed by array. */
struct ks_answer {
    enum ks_pass pass;
    void *inputs[KS_MAX_ARRAYS];   /* of `in` and `inout` arrays */
    void *expected[KS_MAX_ARRAYS]; /* of all but scratch; an `in` array shares its `inputs` */
    double rms[KS_MAX_ARRAYS];     /* of the finite expected values of a float output */
};

struct ks_answers {
    uint64_t key;
    uint64_t bytes;            /* of all its data */
    struct ks_message warning; /* for every row that is verified against these answers, or empty */
    struct ks_answer passes[KS_PASS_COUNT];
};

/* Frees the session's answers unless they belong to this job's problem. Returns the bytes of the
 * answers that remain. */
uint64_t ks_answers_keep_if_for(struct ks_session *session, const struct ks_job *job);
void ks_answers_forget(struct ks_session *session);

/* Calls ks_stage for that pass. A kernel file's trial first gets the answers of that pass. */
enum ks_status ks_stage_case(struct ks_trial *trial, enum ks_pass pass, double *seconds);

/* Runs the setup and the reference, unless the session has answers for the trial's set of inputs.
 * The trial must be planned, and not yet open. Refuses answers that a kernel could meet without
 * doing the work. */
enum ks_status ks_answers_find(const struct ks_trial *trial);

#endif
