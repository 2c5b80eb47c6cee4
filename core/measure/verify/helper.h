/* A kernel file's setup, reference or check. Each is an instance of its own, so that its buffers have
 * guard zones too. */
#ifndef KS_VERIFY_HELPER_H
#define KS_VERIFY_HELPER_H

#include "core/measure/verify/expectation.h"

struct ks_helper {
    double allowance; /* for each run, as in ks_instance_run_within */
    bool is_trusted;  /* to leave its inputs and guard zones alone */
    bool is_strict;   /* on the host, it crashes where its integers overflow */
    bool may_raise; /* an exception of a check in Python is its verdict, as a failed assertion is */

    enum ks_phase phase;
    bool was_exact; /* its latest run was on the host, and rounded nothing on the calling thread */
    bool
        has_objected; /* its latest run was that of a check in Python, and ended in such a verdict */
    struct ks_instance instance;
};

static inline bool ks_has_program(const struct ks_recipe *recipe)
{
    return recipe->step_count > 0;
}

/* Opens a helper for the problem of `instance`. All but its first four members must start zeroed.
 * Close it whatever the status; closing returns `status`, whose message then says that it is the
 * helper's. */
enum ks_status ks_helper_open(struct ks_helper *helper, const struct ks_instance *instance,
                              enum ks_helper_kind kind);
enum ks_status ks_helper_close(struct ks_helper *helper, enum ks_phase after,
                               enum ks_status status);

/* A setup rewrites the expectation's inputs, and a reference writes its outputs. */
enum ks_status ks_helper_run(struct ks_helper *helper, const struct ks_expectation *expectation);

/* The first two steps of that, which leave the results in the helper's buffers. */
enum ks_status ks_helper_stage(struct ks_helper *helper, const struct ks_expectation *expectation);
enum ks_status ks_helper_launch(const struct ks_helper *helper);

/* Gives the expectation's inputs what its filling says, before the setup. */
enum ks_status ks_fill_inputs(const struct ks_instance *instance, const struct ks_problem *problem,
                              const struct ks_expectation *expectation);

/* For a backend of the worker's own, which takes any request but makes no untimed calls apart. */
static inline enum ks_status ks_launch_nothing(struct ks_device *device, struct ks_kernel *kernel,
                                               enum ks_when when, struct ks_message *message)
{
    (void)device, (void)kernel, (void)when, (void)message;
    return KS_OK;
}

/* Whether the user's code of a helper on the host is running. Any thread may ask. */
bool ks_is_helper_running(void);

#endif
