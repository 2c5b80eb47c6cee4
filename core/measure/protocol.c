#include "core/measure/protocol.h"

#include "core/input/kernel/file.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

void ks_job_set_problem(struct ks_job *job, const struct ks_problem *problem)
{
    const struct ks_workload *workload = problem->workload;
    const struct ks_sources *sources = workload->sources;

    snprintf(job->workload, sizeof job->workload, "%s",
             sources != NULL ? sources->path : workload->name);
    job->digest = sources != NULL ? sources->digests[problem->language] : 0;
    if (job->digest != 0) {
        ks_stamps_make(problem, &job->stamps);
    }
    job->dtype = problem->dtype;
    job->shape = problem->shape;
    job->seed = problem->seed;
    for (size_t index = 0; index < workload->parameter_count; index++) {
        const char *text = problem->parameters[index].text;

        snprintf(job->parameters[index], sizeof job->parameters[index], "%s",
                 text != NULL ? text : "");
    }
}

static enum ks_status refuse_change(const char *name, struct ks_message *error)
{
    return ks_fail(error, "%s has changed since this sweep began", name);
}

static enum ks_status read_kernel_file(const struct ks_job *job, enum ks_language language,
                                       struct ks_arena *arena, struct ks_problem *problem,
                                       struct ks_message *error)
{
    if (language == KS_LANGUAGE_NONE) {
        return ks_decline(error, "this backend takes no kernel files: it has no prepare_source");
    }
    if (job->digest == 0) {
        return ks_decline(error, "%s has no source in this backend's language",
                          basename(job->workload));
    }

    if (job->stamps.changed[0] != '\0') {
        return refuse_change(job->stamps.changed, error);
    }

    KS_TRY(ks_kernel_file_read(arena, job->workload, &problem->workload, error));
    problem->language = language;
    if (problem->workload->sources->digests[language] != job->digest) {
        return refuse_change(basename(job->workload), error);
    }
    ks_stamps_take(problem, &job->stamps);
    return KS_OK;
}

enum ks_status ks_job_problem(const struct ks_job *job, enum ks_language language,
                              struct ks_arena *arena, struct ks_problem *problem,
                              struct ks_message *error)
{
    struct ks_given *parameters = KS_NEW(arena, struct ks_given, KS_MAX_PARAMETERS);

    *problem = (struct ks_problem){
        .workload = ks_workload_find(job->workload),
        .dtype = job->dtype,
        .shape = job->shape,
        .elements = ks_shape_elements(&job->shape),
        .seed = job->seed,
        .parameters = parameters,
    };
    KS_TRY(problem->workload == NULL ? read_kernel_file(job, language, arena, problem, error)
                                     : KS_OK);
    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        if (job->parameters[index][0] != '\0') {
            parameters[index] = ks_given_of(job->parameters[index]);
        }
    }
    return KS_OK;
}

/* An exception's text may name sizes or values, so only its place counts: `ref.py:3: ...`. */
uint64_t ks_identity_of_error(const struct ks_message *message)
{
    int place = 0;

    sscanf(message->text, "%*[^:]:%*[0-9]: %n", &place);
    return ks_hash(0, message->text,
                   memmem(message->text, (size_t)place, ".py:", strlen(".py:")) != NULL
                       ? (size_t)place
                       : strlen(message->text));
}

const char *ks_phase_note(enum ks_phase phase)
{
    static const char *const notes[KS_PHASE_DONE] = {
        [KS_PHASE_CHECKER] = " (in the check)",
        [KS_PHASE_SETUP] = " (in the setup)",
        [KS_PHASE_REFERENCE] = " (in the reference)",
        [KS_PHASE_DEFAULT_CONFIGURATION] =
            " (in the default configuration, which is the reference)",
    };

    return phase >= KS_PHASE_CHECKER && phase < KS_PHASE_DONE ? notes[phase] : "";
}

const char *ks_pattern_name(enum ks_pattern pattern)
{
    static const char *const names[KS_PATTERN_COUNT] = {
        [KS_RANDOM] = "random inputs",
        [KS_OTHER_RANDOM] = "other random inputs",
        [KS_RAMP] = "a ramp",
        [KS_SPIKE_FIRST] = "spikes with the strongest first",
        [KS_SPIKE_LAST] = "spikes with the strongest last",
        [KS_SPIKE_INSIDE] = "spikes with the strongest inside",
        [KS_WIDE] = "integers beyond 0..99",
        [KS_ONE_SIGNED] = "of one sign in each buffer",
        [KS_LARGE] = "large, up to 100",
        [KS_LARGER] = "large, up to 10000",
        [KS_LARGE_NEGATIVE] = "negative, down to -10000",
        [KS_TINY] = "tiny, below 1e-4",
        [KS_TINIER] = "tiny, below 1e-10",
    };

    return names[pattern];
}

void ks_blame_pattern(enum ks_pattern pattern, struct ks_result *result, struct ks_message *message)
{
    result->pattern = pattern;
    if (pattern > KS_OTHER_RANDOM) {
        ks_note(message, "the inputs were %s, and random ones had passed",
                ks_pattern_name(pattern));
    }
    if (pattern == KS_WIDE) {
        ks_note(message, "if the kernel takes no such integers, declare their range, as in "
                         "random 0..99");
    } else if (pattern >= KS_LARGE) {
        ks_note(message,
                "a buffer with a declared range, such as random -1..1, gets no such inputs");
    }
}
