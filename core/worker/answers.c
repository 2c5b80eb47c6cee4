#include "core/worker/answers.h"

#include <math.h>

#include "core/util/text.h"
#include "core/worker/host.h"
#include "core/worker/verify.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

static bool is_input(const struct ks_array *array)
{
    return array->role == KS_IN || array->role == KS_INOUT;
}

static bool is_output(const struct ks_array *array)
{
    return array->role == KS_OUT || array->role == KS_INOUT;
}

double ks_error_share(double tolerance, double rms, double expected, double got)
{
    if (!isfinite(expected) || !isfinite(got)) {
        return INFINITY;
    }
    return got == expected ? 0
                           : fabs(got - expected) / (tolerance * fabs(expected) + tolerance * rms);
}

/* ---- The session's memory of them ---------------------------------------------------------- */

static uint64_t key_of(const struct ks_job *job)
{
    const uint64_t numbers[] = {job->digest, job->dtype, job->seed};
    const uint64_t hash =
        ks_hash(ks_hash(0, numbers, sizeof numbers), &job->shape, sizeof job->shape);

    return ks_hash(hash, job->workload, strlen(job->workload));
}

void ks_answers_forget(struct ks_session *session)
{
    for (size_t pass = 0; session->answers != NULL && pass < KS_PASS_COUNT; pass++) {
        struct ks_answer *answer = &session->answers->passes[pass];

        for (size_t array = 0; array < KS_MAX_ARRAYS; array++) {
            if (answer->expected[array] != answer->inputs[array]) {
                free(answer->expected[array]);
            }
            free(answer->inputs[array]);
        }
    }
    free(session->answers);
    session->answers = NULL;
}

void ks_answers_keep_if_for(const struct ks_trial *trial)
{
    if (trial->session->answers != NULL && trial->session->answers->key != key_of(trial->job)) {
        ks_answers_forget(trial->session);
    }
}

/* ---- Running the setup and the reference --------------------------------------------------- */

static enum ks_status fill_inputs(const struct ks_trial *trial, struct ks_answers *answers,
                                  enum ks_pass pass)
{
    struct ks_answer *answer = &answers->passes[pass];

    answer->pass = pass;
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        if (is_input(array)) {
            KS_TRY(ks_trial_allocate(trial, ks_array_bytes(array), &answer->inputs[index]));
            KS_TRY(trial->problem.workload->sources->fill_input(&trial->problem, &trial->recipe,
                                                                index, pass, answer->inputs[index],
                                                                trial->message));
            answer->expected[index] = answer->inputs[index];
        }
        if (is_output(array)) {
            KS_TRY(ks_trial_allocate(trial, ks_array_bytes(array), &answer->expected[index]));
        }
        answers->bytes += (is_input(array) + is_output(array)) * ks_array_bytes(array);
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
    KS_TRY(ks_trial_launch(helper, 1));
    KS_TRY(ks_trial_wait(helper));
    KS_TRY(ks_verify_untouched(helper));

    for (size_t index = 0; index < helper->recipe.array_count; index++) {
        const struct ks_array *array = &helper->recipe.arrays[index];

        if (is_setup ? is_input(array) : is_output(array)) {
            KS_TRY(ks_trial_read_into(helper, index, 0, ks_array_bytes(array),
                                      (is_setup ? answer->inputs : answer->expected)[index]));
        }
    }
    return KS_OK;
}

static enum ks_status read_expected(const struct ks_trial *trial, const struct ks_answer *answer)
{
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        if (is_output(&trial->recipe.arrays[index])) {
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
    const struct ks_answer *passes = session->answers->passes;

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
            is_input(&recipe->arrays[index]) ? KS_INOUT : recipe->arrays[index].role;
    }

    KS_TRY(ks_trial_open(helper));
    KS_TRY(run_pass(helper, &passes[KS_PASS_FIRST], is_setup));
    return run_pass(helper, &passes[KS_PASS_LAST], is_setup);
}

/* In a trial of its own, so that it has guard zones too. */
static enum ks_status run_helper(const struct ks_trial *trial, enum ks_reply_kind phase,
                                 void (*plan)(const struct ks_problem *, struct ks_recipe *))
{
    struct ks_job hot = *trial->job;
    struct ks_trial *helper = NULL;

    KS_TRY(ks_trial_allocate(trial, sizeof *helper, (void **)&helper));
    memcpy(helper, trial, offsetof(struct ks_trial, recipe));
    hot.is_cold = false;
    helper->job = &hot;
    ks_recipe_clear(&helper->recipe);
    plan(&helper->problem, &helper->recipe);

    ks_session_notify(trial->session, phase);

    const enum ks_status status = run_passes(trial, helper, phase == KS_REPLY_SETUP);

    if (status != KS_OK) {
        ks_append(trial->message->text, sizeof trial->message->text, "%s", ks_phase_remark(phase));
    }
    ks_trial_close(helper);
    free(helper);
    return status;
}

/* ---- Checks that cannot fail --------------------------------------------------------------- */

static double root_mean_square(const struct ks_array *array, const void *values)
{
    long double sum = 0;
    uint64_t count = 0;

    for (uint64_t index = 0; index < array->count; index++) {
        const double value = ks_load_float(array->dtype, values, index);

        if (isfinite(value)) {
            sum += (long double)value * value;
            count++;
        }
    }
    return count > 0 ? (double)sqrtl(sum / count) : 0;
}

/* What one output tells apart. */
struct evidence {
    bool has_numbers; /* that are neither zero nor NaN */
    bool fails_zeros;
    bool fails_idleness; /* an `inout` array that is left as it was */
};

static struct evidence evidence_of(const struct ks_answer *answer, const struct ks_array *array,
                                   size_t index)
{
    const struct ks_dtype_info type = ks_dtype_describe(array->dtype);
    const uint64_t poison = ks_poison(array->dtype, answer->pass);
    const void *before = answer->inputs[index];
    struct evidence found = {false, false, false};

    for (uint64_t place = 0; place < array->count && !(found.fails_zeros && found.fails_idleness);
         place++) {
        if (type.kind == 'f') {
            const double value = ks_load_float(array->dtype, answer->expected[index], place);
            const double old = before != NULL ? ks_load_float(array->dtype, before, place) : NAN;

            found.has_numbers |= value != 0 && isfinite(value);
            found.fails_zeros |= isfinite(value) &&
                                 ks_error_share(array->tolerance, answer->rms[index], value, 0) > 1;
            found.fails_idleness |=
                isfinite(value) &&
                ks_error_share(array->tolerance, answer->rms[index], value, old) > 1;
        } else {
            const ks_integer value = ks_load_integer(array->dtype, answer->expected[index], place);
            const ks_integer old = before != NULL ? ks_load_integer(array->dtype, before, place)
                                                  : ks_load_integer(array->dtype, &poison, 0);

            found.fails_zeros |= value != 0 && (before != NULL || value != old);
            found.fails_idleness |= value != old;
        }
    }
    return found;
}

/* A small output may be zero, or equal its poison, by chance: one pass that can fail is enough. */
static enum ks_status refuse_toothless(const struct ks_trial *trial,
                                       const struct ks_answers *answers)
{
    const char *who = trial->problem.workload->sources->has_reference ? "the reference"
                                                                      : "the default configuration";
    bool can_fail = false;
    bool is_idle = true;

    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        for (size_t pass = 0; is_output(array) && pass < KS_PASS_COUNT; pass++) {
            const struct evidence found = evidence_of(&answers->passes[pass], array, index);

            if (found.has_numbers && !found.fails_zeros) {
                return ks_fail(trial->message,
                               "the check cannot fail: zeros in %s would meet tolerance = %g",
                               array->name, array->tolerance);
            }
            can_fail |= found.fails_zeros && found.fails_idleness;
            is_idle &= !found.fails_idleness;
        }
    }
    if (can_fail) {
        return KS_OK;
    }
    return ks_fail(trial->message,
                   is_idle ? "the check cannot fail: %s writes nothing, only NaNs, or only changes "
                             "within the tolerance (an output that it reads must be inout)"
                           : "the check cannot fail: %s writes only zeros",
                   who);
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
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        for (size_t pass = 0; array->tolerance > 0 && pass < KS_PASS_COUNT; pass++) {
            answers->passes[pass].rms[index] =
                root_mean_square(array, answers->passes[pass].expected[index]);
        }
    }
    return refuse_toothless(trial, answers);
}

enum ks_status ks_answers_find(const struct ks_trial *trial)
{
    struct ks_session *session = trial->session;

    if (session->answers != NULL) {
        return KS_OK;
    }
    KS_TRY(ks_trial_allocate(trial, sizeof *session->answers, (void **)&session->answers));

    const enum ks_status status = work_out(trial, session->answers);

    ks_session_notify(session, KS_REPLY_RESUME);
    if (status != KS_OK) {
        ks_answers_forget(session);
    }
    return status;
}
