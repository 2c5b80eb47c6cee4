#include "core/measure/worker/job.h"

#include <inttypes.h>
#include <math.h>

#include "core/input/kernel/file.h"
#include "core/measure/timing/race.h"
#include "core/measure/timing/timing.h"
#include "core/measure/verify/answers.h"
#include "core/measure/verify/decay.h"
#include "core/measure/verify/dump.h"
#include "core/measure/verify/program.h"
#include "core/measure/verify/shelf.h"
#include "core/measure/verify/shortcut.h"
#include "core/measure/verify/verify.h"
#include "core/measure/worker/memory.h"
#include "core/measure/worker/rules.h"
#include "core/measure/worker/unbind.h"
#include "core/util/clock.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

/* ---- From a job to a recipe ---------------------------------------------------------------- */

/* The file is read again for each job, since compilers will read its sources again too. */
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
        return ks_fail(trial->message, "%s, or a source of it, has changed since this sweep began",
                       basename(job->workload));
    }
    return KS_OK;
}

static enum ks_status plan_first(struct ks_trial *trial, struct ks_arena *arena)
{
    const struct ks_job *job = trial->job;
    struct ks_session *session = trial->session;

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

    struct ks_memory_need need =
        ks_memory_need(&trial->recipe, &session->info, job->is_cold, job->inputs);

    /* A yardstick may come between two configurations that share their answers, so it must not free
     * them. */
    if (!job->is_yardstick) {
        need.host -= ks_answers_keep_if_for(session, job);
    }
    need.host -= ks_shelf_open(trial, need.host);
    return ks_memory_admit(&need, &session->info, trial->message);
}

/* The other sets of inputs differ from the first only in their seeds. */
static enum ks_status plan_trials(struct ks_rotation *rotation, struct ks_arena *arena)
{
    struct ks_trial *trials = rotation->trials;

    KS_TRY(plan_first(trials, arena));
    for (size_t set = 1; set < rotation->count; set++) {
        memcpy(&trials[set], trials, offsetof(struct ks_trial, recipe));
        trials[set].set = set;
        trials[set].problem.seed += set;
        ks_recipe_plan(&trials[set].recipe, &trials[set].problem);
    }
    for (size_t set = 0; set < rotation->count && trials->recipe.program.code != NULL; set++) {
        KS_TRY(ks_answers_find(&trials[set]));
    }
    return KS_OK;
}

/* ---- The runs of a case -------------------------------------------------------------------- */

static enum ks_status verify(struct ks_trial *trial)
{
    const enum ks_status status = ks_verify_compare(trial);

    if (status != KS_OK && trial->set > 0) {
        ks_note(trial->message, "those inputs have seed = %" PRIu64, trial->problem.seed);
    }
    return status;
}

static enum ks_status open_trials(const struct ks_rotation *rotation, double *compile_seconds)
{
    const double start = ks_now();
    const double worked = ks_seconds_on(CLOCK_PROCESS_CPUTIME_ID);

    KS_TRY(ks_trials_open(rotation->trials, rotation->count));
    rotation->trials->result->figures[KS_COLUMN_SETUP_US] = 1e6 * (ks_now() - start);
    *compile_seconds = ks_seconds_on(CLOCK_PROCESS_CPUTIME_ID) - worked;
    return KS_OK;
}

static enum ks_status first_runs(const struct ks_rotation *rotation, double compile_seconds)
{
    double *figures = rotation->trials->result->figures;
    double upload_seconds = 0;

    for (size_t set = 0; set < rotation->count; set++) {
        struct ks_trial *trial = &rotation->trials[set];
        double seconds = 0;

        KS_TRY(ks_stage_case(trial, KS_PASS_FIRST, &upload_seconds));
        KS_TRY(set == 0 ? ks_dump(trial, KS_IN) : KS_OK);
        KS_TRY(ks_race_first_run(trial, compile_seconds, &seconds));
        KS_TRY(set == 0 ? ks_dump(trial, KS_OUT) : KS_OK);
        KS_TRY(verify(trial));
        figures[KS_COLUMN_FIRST_US] = set == 0 ? 1e6 * seconds : figures[KS_COLUMN_FIRST_US];
    }
    figures[KS_COLUMN_SETUP_US] += 1e6 * upload_seconds;
    return KS_OK;
}

/* OpenCL for CPUs finishes compiling at the first launch, so the first run also happens while the
 * other workers compile. Two kinds of job wait for their turn first, since an endless kernel would
 * hold up every worker: a job on a GPU, and a job with no leader whose time limits its first
 * run. */
static enum ks_status run_first_and_await_turn(const struct ks_rotation *rotation,
                                               struct ks_job *job, double compile_seconds,
                                               struct ks_arena *arena)
{
    const struct ks_session *session = rotation->trials->session;

    if (!job->is_ahead || job->effort.leader_seconds == 0 ||
        session->backend.language != KS_LANGUAGE_OPENCL || session->info.kind != KS_DEVICE_CPU) {
        KS_TRY(ks_session_await_turn(session, job));
        return first_runs(rotation, compile_seconds);
    }

    const struct ks_bindings bindings = ks_unbind_threads(arena);
    const enum ks_status status = first_runs(rotation, compile_seconds);

    ks_rebind_threads(bindings);
    KS_TRY(status);
    return ks_session_await_turn(session, job);
}

/* Lowers `fastest` to this run's time. */
static enum ks_status last_run(struct ks_trial *trial, double *fastest)
{
    double seconds = 0;

    /* A kernel file's inputs are about to be replaced, which would hide any damage to them. */
    if (trial->answer != NULL) {
        KS_TRY(ks_verify_untouched(trial));
        KS_TRY(ks_warn_of_decay(trial));
        ks_trial_warn(trial, trial->session->answers[trial->set]->warning.text);
        trial->is_worn = true;
    }
    KS_TRY(ks_stage_case(trial, KS_PASS_LAST, &seconds));
    KS_TRY(ks_trial_run(trial, &seconds));
    *fastest = fmin(*fastest, seconds);
    return verify(trial);
}

static void record_work(const struct ks_rotation *rotation)
{
    const struct ks_trial *trial = rotation->trials;
    const struct ks_recipe *recipe = &trial->recipe;
    const struct ks_sources *sources = trial->problem.workload->sources;
    struct ks_result *result = trial->result;
    double *figures = result->figures;
    const double microseconds = figures[KS_COLUMN_MEDIAN_US];
    uint64_t launches = recipe->program.launch_count;
    double bytes = 0;

    for (size_t set = 0; set < rotation->count; set++) {
        bytes += (double)rotation->trials[set].recipe.bytes_moved;
    }
    for (size_t step = 0; step < recipe->step_count; step++) {
        launches += recipe->loops * recipe->steps[step].count;
    }
    figures[KS_COLUMN_LAUNCHES] = (double)launches;
    figures[KS_COLUMN_BYTES_MOVED] = round(bytes / (double)rotation->count);
    figures[KS_COLUMN_FLOPS] = recipe->flops > 0 ? (double)recipe->flops : NAN;
    figures[KS_COLUMN_GB_PER_S] = figures[KS_COLUMN_BYTES_MOVED] / microseconds / 1e3;
    figures[KS_COLUMN_GFLOP_PER_S] = figures[KS_COLUMN_FLOPS] / microseconds / 1e3;
    figures[KS_COLUMN_MELEM_PER_S] = (double)trial->problem.elements / microseconds;
    figures[KS_COLUMN_LATENCY_NS] =
        recipe->delays > 0 ? 1e3 * microseconds / (double)recipe->delays : NAN;
    result->is_unlike_copy = recipe->is_unlike_copy;

    for (size_t index = 0; index < recipe->array_count; index++) {
        result->verified =
            recipe->arrays[index].tolerance > 0 ? KS_VERIFIED_TOLERANCE : result->verified;
    }
    result->verified =
        sources != NULL && !sources->has_reference ? KS_VERIFIED_SELF : result->verified;
}

static enum ks_status run_trials(struct ks_rotation *rotation, struct ks_job *job,
                                 struct ks_arena *arena)
{
    struct ks_trial *first = rotation->trials;
    struct ks_result *result = first->result;
    enum ks_status status = KS_OK;
    double compile_seconds = 0;
    double timed = 0;

    for (size_t column = 0; column < KS_COLUMN_COUNT; column++) {
        result->figures[column] = column == KS_COLUMN_MAX_ERROR ? 0 : NAN;
    }

    KS_TRY(plan_trials(rotation, arena));
    KS_TRY(open_trials(rotation, &compile_seconds));
    KS_TRY(run_first_and_await_turn(rotation, job, compile_seconds, arena));
    KS_TRY(job->is_check ? ks_check_rules(first) : KS_OK);
    KS_TRY(ks_time_trials(rotation, &timed));
    for (size_t set = 0; set < rotation->count; set++) {
        KS_TRY(ks_refuse_late_work(&rotation->trials[set]));
    }

    double fresh = result->figures[KS_COLUMN_FIRST_US] / 1e6;

    for (size_t set = 0; set < rotation->count && status == KS_OK; set++) {
        status = last_run(&rotation->trials[set], &fresh);
    }
    if (result->outcome == KS_OUTCOME_WRONG) {
        ks_note(first->message, "the first run was right, a later one was not");
    }
    KS_TRY(status);
    KS_TRY(ks_refuse_shortcuts(first, timed, fresh));

    record_work(rotation);
    result->message = *first->notes;
    return KS_OK;
}

enum ks_status ks_job_run(struct ks_session *session, const struct ks_job *ordered,
                          struct ks_result *result, struct ks_timed_samples *samples)
{
    struct ks_job job = *ordered;
    char *log = NULL;
    size_t log_bytes = 0;
    FILE *log_stream = open_memstream(&log, &log_bytes);
    struct ks_rotation rotation = {calloc(job.inputs, sizeof *rotation.trials), job.inputs, 0};
    struct ks_trial *first = rotation.trials;
    struct ks_message notes = {""};
    struct ks_arena arena;
    enum ks_status status = KS_OK;

    if (first == NULL || log_stream == NULL) {
        status = ks_decline(&result->message, "out of host memory");
    } else {
        first->session = session;
        first->backend = &session->backend;
        first->device = session->device;
        first->job = &job;
        first->result = result;
        first->samples = samples;
        first->message = &result->message;
        first->notes = &notes;
        first->log = log_stream;

        ks_arena_init(&arena);
        status = run_trials(&rotation, &job, &arena);

        /* After a failed launch, earlier launches may still be using the buffers. */
        if (status != KS_OK && first->kernel_count > 0) {
            first->message = &notes;
            ks_trial_wait(first);
        }
        ks_arena_free(&arena);
        ks_trials_close(rotation.trials, rotation.count);
    }

    /* The job waits for its turn, since only then does it learn which logs earlier jobs have
     * shown. */
    if (log_stream != NULL && fclose(log_stream) == 0 && status == KS_FAILED && log_bytes > 0 &&
        ks_session_await_turn(session, &job) == KS_OK) {
        ks_program_report(&job, log, &result->message);
    }
    free(log);
    free(first);
    return status;
}
