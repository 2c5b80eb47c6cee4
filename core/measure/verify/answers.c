#include "core/measure/verify/answers.h"

#include "core/measure/verify/tolerance.h"
#include "core/measure/verify/verify.h"
#include "core/measure/worker/host.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

/* ---- The answers that the session keeps ---------------------------------------------------- */

static uint64_t key_of(const struct ks_job *job)
{
    const uint64_t numbers[] = {job->digest, job->dtype, job->seed, job->inputs};
    const uint64_t hash =
        ks_hash(ks_hash(0, numbers, sizeof numbers), &job->shape, sizeof job->shape);

    return ks_hash(hash, job->workload, strlen(job->workload));
}

static void forget_set(struct ks_session *session, size_t set)
{
    for (size_t pass = 0; session->answers[set] != NULL && pass < KS_PASS_COUNT; pass++) {
        struct ks_answer *answer = &session->answers[set]->passes[pass];

        for (size_t array = 0; array < KS_MAX_ARRAYS; array++) {
            if (answer->expected[array] != answer->inputs[array]) {
                free(answer->expected[array]);
            }
            free(answer->inputs[array]);
        }
    }
    free(session->answers[set]);
    session->answers[set] = NULL;
}

void ks_answers_forget(struct ks_session *session)
{
    for (size_t set = 0; set < KS_MAX_INPUTS; set++) {
        forget_set(session, set);
    }
}

uint64_t ks_answers_keep_if_for(struct ks_session *session, const struct ks_job *job)
{
    uint64_t bytes = 0;

    if (session->answers[0] != NULL && session->answers[0]->key != key_of(job)) {
        ks_answers_forget(session);
    }
    for (size_t set = 0; set < KS_MAX_INPUTS && session->answers[set] != NULL; set++) {
        bytes += session->answers[set]->bytes;
    }
    return bytes;
}

enum ks_status ks_stage_case(struct ks_trial *trial, enum ks_pass pass, double *seconds)
{
    if (trial->recipe.program.code != NULL) {
        trial->answer = &trial->session->answers[trial->set]->passes[pass];
    }
    return ks_stage(trial, pass, seconds);
}

/* ---- Running the setup and the reference --------------------------------------------------- */

static enum ks_status fill_inputs(const struct ks_trial *trial, struct ks_answers *answers,
                                  enum ks_pass pass)
{
    struct ks_answer *answer = &answers->passes[pass];

    answer->pass = pass;
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        if (ks_is_input(array->role)) {
            KS_TRY(ks_trial_allocate(trial, ks_array_bytes(array), &answer->inputs[index]));
            KS_TRY(trial->problem.workload->sources->fill_input(&trial->problem, &trial->recipe,
                                                                index, pass, answer->inputs[index],
                                                                trial->message));
            answer->expected[index] = answer->inputs[index];
        }
        if (ks_is_output(array->role)) {
            KS_TRY(ks_trial_allocate(trial, ks_array_bytes(array), &answer->expected[index]));
        }
        answers->bytes +=
            (ks_is_input(array->role) + ks_is_output(array->role)) * ks_array_bytes(array);
    }
    return KS_OK;
}

/* A setup makes the inputs, and a reference the outputs. */
static enum ks_status run_pass(struct ks_trial *helper, const struct ks_answer *answer,
                               bool is_setup)
{
    double unreported = 0;

    helper->answer = answer;
    KS_TRY(ks_stage(helper, answer->pass, &unreported));
    KS_TRY(ks_trial_run(helper, &unreported));
    KS_TRY(ks_verify_untouched(helper));

    for (size_t index = 0; index < helper->recipe.array_count; index++) {
        const struct ks_array *array = &helper->recipe.arrays[index];

        if (is_setup ? ks_is_input(array->role) : ks_is_output(array->role)) {
            KS_TRY(ks_trial_read_into(helper, index, 0, ks_array_bytes(array),
                                      (is_setup ? answer->inputs : answer->expected)[index]));
        }
    }
    return KS_OK;
}

static enum ks_status read_expected(const struct ks_trial *trial, const struct ks_answer *answer)
{
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        if (ks_is_output(trial->recipe.arrays[index].role)) {
            KS_TRY(trial->problem.workload->sources->fill_expected(
                &trial->problem, &trial->recipe, index, answer->expected[index], trial->message));
        }
    }
    return KS_OK;
}

static enum ks_status run_passes(const struct ks_trial *trial, struct ks_trial *helper,
                                 bool is_setup)
{
    struct ks_session *session = trial->session;
    struct ks_recipe *recipe = &helper->recipe;
    const struct ks_answer *passes = session->answers[trial->set]->passes;

    if (recipe->fault.text[0] != '\0') {
        return ks_fail(trial->message, "%s", recipe->fault.text);
    }
    if (recipe->program.code == NULL) {
        KS_TRY(is_setup ? KS_OK : read_expected(trial, &passes[KS_PASS_FIRST]));
        return is_setup ? KS_OK : read_expected(trial, &passes[KS_PASS_LAST]);
    }
    if (recipe->program.is_on_host) {
        KS_TRY(session->host == NULL ? ks_host_backend.open(0, &session->host, trial->message)
                                     : KS_OK);
        helper->backend = &ks_host_backend;
        helper->device = session->host;
    }
    for (size_t index = 0; is_setup && index < recipe->array_count; index++) {
        recipe->arrays[index].role =
            ks_is_input(recipe->arrays[index].role) ? KS_INOUT : recipe->arrays[index].role;
    }

    KS_TRY(ks_trials_open(helper, 1));
    KS_TRY(run_pass(helper, &passes[KS_PASS_FIRST], is_setup));
    return run_pass(helper, &passes[KS_PASS_LAST], is_setup);
}

/* The setup or the reference runs in a trial of its own, so that its buffers have guard zones
 * too. */
static enum ks_status run_helper(const struct ks_trial *trial, enum ks_reply_kind phase,
                                 void (*plan)(const struct ks_problem *, struct ks_recipe *))
{
    struct ks_job hot = *trial->job;
    struct ks_message unreported = {""};
    struct ks_trial *helper = NULL;

    KS_TRY(ks_trial_allocate(trial, sizeof *helper, (void **)&helper));
    memcpy(helper, trial, offsetof(struct ks_trial, recipe));
    hot.is_cold = false;
    helper->job = &hot;
    helper->notes = &unreported;
    ks_recipe_clear(&helper->recipe);
    plan(&helper->problem, &helper->recipe);

    ks_session_notify(trial->session, phase);

    const enum ks_status status = run_passes(trial, helper, phase == KS_REPLY_SETUP);

    if (status != KS_OK) {
        ks_append(trial->message->text, sizeof trial->message->text, "%s", ks_phase_remark(phase));
    }
    ks_trials_close(helper, 1);
    free(helper);
    return status;
}

static enum ks_status work_out(const struct ks_trial *trial, struct ks_answers *answers)
{
    const struct ks_sources *sources = trial->problem.workload->sources;

    answers->key = key_of(trial->job);
    ks_session_notify(trial->session, KS_REPLY_PAUSE);
    KS_TRY(fill_inputs(trial, answers, KS_PASS_FIRST));
    KS_TRY(fill_inputs(trial, answers, KS_PASS_LAST));
    KS_TRY(run_helper(trial, KS_REPLY_SETUP, sources->plan_setup));
    KS_TRY(run_helper(trial,
                      sources->has_reference ? KS_REPLY_REFERENCE : KS_REPLY_DEFAULT_CONFIGURATION,
                      sources->plan_reference));

    ks_session_notify(trial->session, KS_REPLY_PAUSE);
    return ks_weigh_answers(trial, answers);
}

enum ks_status ks_answers_find(const struct ks_trial *trial)
{
    struct ks_session *session = trial->session;
    struct ks_answers **answers = &session->answers[trial->set];

    if (*answers != NULL) {
        return KS_OK;
    }
    KS_TRY(ks_trial_allocate(trial, sizeof **answers, (void **)answers));

    const enum ks_status status = work_out(trial, *answers);

    ks_session_notify(session, KS_REPLY_RESUME);
    if (status != KS_OK) {
        ks_answers_forget(session);
    }
    return status;
}
