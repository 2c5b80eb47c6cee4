#include "core/worker/job.h"

#include "core/util/clock.h"
#include "core/util/text.h"
#include "core/worker/dump.h"
#include "core/worker/rules.h"
#include "core/worker/timing.h"
#include "core/worker/verify.h"
#include "workloads/recipe.h"

static enum ks_status run_once(const struct ks_trial *trial)
{
    KS_TRY(ks_trial_launch(trial, 1));
    return ks_trial_wait(trial);
}

static enum ks_status first_run(struct ks_trial *trial)
{
    struct ks_measurement *measured = &trial->result->measurement;

    KS_TRY(ks_verify_stage(trial, KS_PASS_FIRST, &measured->setup));
    KS_TRY(ks_dump(trial, KS_IN));

    const double start = ks_now();

    KS_TRY(run_once(trial));
    measured->first = ks_now() - start;

    KS_TRY(ks_dump(trial, KS_OUT));
    return ks_verify_compare(trial);
}

static enum ks_status last_run(struct ks_trial *trial)
{
    double unreported = 0;

    KS_TRY(ks_verify_stage(trial, KS_PASS_LAST, &unreported));
    KS_TRY(run_once(trial));

    const enum ks_status status = ks_verify_compare(trial);

    if (trial->result->outcome == KS_OUTCOME_WRONG) {
        ks_note(trial->message, "the first run was right, a later one was not");
    }
    return status;
}

static enum ks_status run_trial(struct ks_trial *trial, const struct ks_session *session,
                                const struct ks_job *job, struct ks_result *result)
{
    const struct ks_recipe *recipe = &trial->recipe;
    struct ks_measurement *measured = &result->measurement;
    const double start = ks_now();

    KS_TRY(ks_trial_open(trial, session, job, result));
    measured->setup = ks_now() - start;

    KS_TRY(first_run(trial));
    KS_TRY(job->is_check ? ks_check_rules(trial) : ks_time_trial(trial));
    KS_TRY(last_run(trial));

    measured->bytes_moved = recipe->bytes_moved;
    for (size_t step = 0; step < recipe->step_count; step++) {
        measured->launches += recipe->loops * recipe->steps[step].count;
    }
    result->message = trial->notes;
    return KS_OK;
}

enum ks_status ks_job_run(const struct ks_session *session, const struct ks_job *job,
                          struct ks_result *result)
{
    struct ks_trial trial = {0};
    const enum ks_status status = run_trial(&trial, session, job, result);

    /* After a failed launch, earlier ones may still be using the buffers. */
    if (status != KS_OK && trial.kernel_count > 0) {
        struct ks_message unreported = {""};

        trial.message = &unreported;
        ks_trial_wait(&trial);
    }
    ks_trial_close(&trial);
    return status;
}
