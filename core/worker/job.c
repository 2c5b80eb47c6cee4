#include "core/worker/job.h"

#include <math.h>

#include "core/kernel/file.h"
#include "core/util/clock.h"
#include "core/util/text.h"
#include "core/worker/answers.h"
#include "core/worker/drift.h"
#include "core/worker/dump.h"
#include "core/worker/memory.h"
#include "core/worker/program.h"
#include "core/worker/rules.h"
#include "core/worker/timing.h"
#include "core/worker/verify.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

/* ---- From a job to a recipe ---------------------------------------------------------------- */

/* Read again for each job, since compilers will read its sources again too. */
static enum ks_status read_kernel_file(struct ks_trial *trial, struct ks_arena *arena)
{
    const struct ks_job *job = trial->job;
    const enum ks_language language = trial->backend->language;

    if (language == KS_LANGUAGE_NONE) {
        return ks_decline(trial->message,
                          "this backend takes no kernel files: it has no prepare_source");
    }
    if (job->digest == 0) {
        return ks_decline(trial->message, "%s has no source in this backend's language",
                          basename(job->workload));
    }

    KS_TRY(
        ks_kernel_file_read(arena, job->workload, false, &trial->problem.workload, trial->message));
    trial->problem.language = language;
    if (trial->problem.workload->sources->digests[language] != job->digest) {
        return ks_fail(trial->message, "%s, or a source of it, has changed since this run began",
                       basename(job->workload));
    }
    return KS_OK;
}

static enum ks_status plan_trial(struct ks_trial *trial, struct ks_arena *arena)
{
    const struct ks_job *job = trial->job;
    const struct ks_session *session = trial->session;

    trial->problem = (struct ks_problem){
        .workload = ks_workload_find(job->workload),
        .dtype = job->dtype,
        .shape = job->shape,
        .elements = ks_shape_elements(&job->shape),
        .seed = job->seed,
        .parameters = trial->parameters,
    };
    KS_TRY(trial->problem.workload == NULL ? read_kernel_file(trial, arena) : KS_OK);
    for (size_t index = 0; index < trial->problem.workload->parameter_count; index++) {
        if (job->parameters[index][0] != '\0') {
            trial->parameters[index] = ks_given_of(job->parameters[index]);
        }
    }

    ks_recipe_plan(&trial->recipe, &trial->problem);
    if (trial->recipe.fault.text[0] != '\0') {
        return ks_fail(trial->message, "%s", trial->recipe.fault.text);
    }

    /* The yardstick comes between two configurations that share their answers. */
    if (trial->problem.workload != ks_yardstick()) {
        ks_answers_keep_if_for(trial);
    }

    struct ks_memory_need need = ks_memory_need(&trial->recipe, &session->info, job->is_cold);

    need.host -= trial->recipe.program.code != NULL && session->answers != NULL
                     ? session->answers->bytes
                     : 0;
    return ks_memory_admit(&need, &session->info, trial->message);
}

/* ---- Its runs ------------------------------------------------------------------------------ */

static enum ks_status stage(struct ks_trial *trial, enum ks_pass pass, double *seconds)
{
    if (trial->recipe.program.code != NULL) {
        trial->answer = &trial->session->answers->passes[pass];
    }
    return ks_stage(trial, pass, seconds);
}

static enum ks_status run_once(const struct ks_trial *trial, double *microseconds)
{
    const double start = ks_now();

    KS_TRY(ks_trial_launch(trial, 1));
    KS_TRY(ks_trial_wait(trial));
    *microseconds = 1e6 * (ks_now() - start);
    return KS_OK;
}

static enum ks_status first_run(struct ks_trial *trial)
{
    double *figures = trial->result->figures;
    const double start = ks_now();

    KS_TRY(ks_trial_open(trial));

    double setup_seconds = ks_now() - start;

    KS_TRY(stage(trial, KS_PASS_FIRST, &setup_seconds));
    figures[KS_COLUMN_SETUP_US] = 1e6 * setup_seconds;
    KS_TRY(ks_dump(trial, KS_IN));
    KS_TRY(run_once(trial, &figures[KS_COLUMN_FIRST_US]));
    KS_TRY(ks_dump(trial, KS_OUT));
    return ks_verify_compare(trial);
}

static enum ks_status last_run(struct ks_trial *trial)
{
    double unreported = 0;
    double microseconds = 0;

    /* A kernel file's inputs are about to be replaced, and with them any damage. */
    if (trial->answer != NULL) {
        KS_TRY(ks_verify_untouched(trial));
        KS_TRY(ks_warn_of_drift(trial));
        trial->is_worn = true;
    }
    KS_TRY(stage(trial, KS_PASS_LAST, &unreported));
    KS_TRY(run_once(trial, &microseconds));
    if (trial->answer != NULL) {
        ks_warn_of_easy_runs(trial, microseconds);
        ks_trial_warn(trial, trial->session->answers->warning.text);
    }
    return ks_verify_compare(trial);
}

static void record_work(const struct ks_trial *trial)
{
    const struct ks_recipe *recipe = &trial->recipe;
    const struct ks_sources *sources = trial->problem.workload->sources;
    struct ks_result *result = trial->result;
    double *figures = result->figures;
    const double microseconds = figures[KS_COLUMN_MEDIAN_US];
    uint64_t launches = recipe->program.launch_count;

    for (size_t step = 0; step < recipe->step_count; step++) {
        launches += recipe->loops * recipe->steps[step].count;
    }
    figures[KS_COLUMN_LAUNCHES] = (double)launches;
    figures[KS_COLUMN_BYTES_MOVED] = (double)recipe->bytes_moved;
    figures[KS_COLUMN_FLOPS] = recipe->flops > 0 ? (double)recipe->flops : NAN;
    figures[KS_COLUMN_GB_PER_S] = figures[KS_COLUMN_BYTES_MOVED] / microseconds / 1e3;
    figures[KS_COLUMN_GFLOP_PER_S] = figures[KS_COLUMN_FLOPS] / microseconds / 1e3;
    figures[KS_COLUMN_MELEM_PER_S] = (double)trial->problem.elements / microseconds;

    for (size_t index = 0; index < recipe->array_count; index++) {
        result->verified =
            recipe->arrays[index].tolerance > 0 ? KS_VERIFIED_TOLERANCE : result->verified;
    }
    result->verified =
        sources != NULL && !sources->has_reference ? KS_VERIFIED_SELF : result->verified;
}

static enum ks_status run_trial(struct ks_trial *trial, struct ks_arena *arena)
{
    struct ks_result *result = trial->result;

    for (size_t column = 0; column < KS_COLUMN_COUNT; column++) {
        result->figures[column] = column == KS_COLUMN_MAX_ERROR ? 0 : NAN;
    }

    KS_TRY(plan_trial(trial, arena));
    KS_TRY(trial->recipe.program.code != NULL ? ks_answers_find(trial) : KS_OK);
    KS_TRY(first_run(trial));
    KS_TRY(trial->job->is_check ? ks_check_rules(trial) : ks_time_trial(trial));

    const enum ks_status status = last_run(trial);

    if (result->outcome == KS_OUTCOME_WRONG) {
        ks_note(trial->message, "the first run was right, a later one was not");
    }
    KS_TRY(status);

    record_work(trial);
    result->message = trial->notes;
    return KS_OK;
}

enum ks_status ks_job_run(struct ks_session *session, const struct ks_job *job,
                          struct ks_result *result)
{
    char *log = NULL;
    size_t log_bytes = 0;
    struct ks_arena arena;
    struct ks_trial trial = {
        .session = session,
        .backend = &session->backend,
        .device = session->device,
        .job = job,
        .result = result,
        .message = &result->message,
        .log = open_memstream(&log, &log_bytes),
    };

    if (trial.log == NULL) {
        return ks_decline(&result->message, "out of host memory");
    }
    ks_arena_init(&arena);

    const enum ks_status status = run_trial(&trial, &arena);

    /* After a failed launch, earlier ones may still be using the buffers. */
    if (status != KS_OK && trial.kernel_count > 0) {
        struct ks_message unreported = {""};

        trial.message = &unreported;
        ks_trial_wait(&trial);
    }
    ks_arena_free(&arena);
    ks_trial_close(&trial);

    if (fclose(trial.log) == 0 && status == KS_FAILED && log_bytes > 0) {
        ks_program_report(job, log, &result->message);
    }
    free(log);
    return status;
}
