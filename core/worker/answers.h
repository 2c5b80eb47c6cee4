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

/* Forgets the session's answers unless they are to this trial's problem. */
void ks_answers_keep_if_for(const struct ks_trial *trial);
void ks_answers_forget(struct ks_session *session);

/* Runs the setup and the reference, unless the session has answers. The trial is planned, and not yet
 * open. Refuses answers that a kernel could meet without doing the work. */
enum ks_status ks_answers_find(const struct ks_trial *trial);

#endif
