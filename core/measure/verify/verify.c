#include "core/measure/verify/verify.h"

#include <inttypes.h>

#include "core/measure/verify/shortcut.h"
#include "core/util/text.h"

static enum ks_status compare(const struct ks_instance *instance)
{
    const enum ks_status status = ks_compare_buffers(instance, instance->set->staged);

    if (status != KS_OK && instance->set != instance->set->all->items) {
        ks_note(instance->error, "those inputs have seed = %" PRIu64, instance->problem.seed);
    }
    return status;
}

static enum ks_status run_within(const struct ks_instance *instance, double allowance,
                                 double *seconds)
{
    if (allowance == 0) {
        return ks_instance_run(instance, seconds);
    }
    ks_announce(instance->session,
                (struct ks_announcement){KS_PHASE_LIMITED, .allowance = allowance});

    const enum ks_status status = ks_instance_run(instance, seconds);

    ks_enter(instance->session, KS_PHASE_JOB);
    return status;
}

enum ks_status ks_verify_first(const struct ks_rotation *rotation, double allowance,
                               const char *dump_folder)
{
    struct ks_result *result = rotation->session->result;
    double upload_seconds = 0;

    for (size_t index = 0; index < rotation->count; index++) {
        struct ks_instance *instance = &rotation->instances[index];
        const char *folder = index == 0 ? dump_folder : "";
        double seconds = 0;

        instance->set->staged = NULL;
        KS_TRY(ks_stage(instance, KS_PASS_FIRST, &upload_seconds));
        KS_TRY(ks_dump(instance, KS_IN, folder));
        KS_TRY(run_within(instance, allowance, &seconds));
        KS_TRY(ks_dump(instance, KS_OUT, folder));
        KS_TRY(compare(instance));
        if (index == 0) {
            result->figures[KS_COLUMN_FIRST_US] = 1e6 * seconds;
        }
    }
    result->figures[KS_COLUMN_SETUP_US] += 1e6 * upload_seconds;
    result->verified = rotation->instances->set->staged->criteria->verified;
    return KS_OK;
}

/* Lowers `fastest` to this run's time. */
static enum ks_status run_last(struct ks_instance *instance, double *fastest)
{
    const char *weakness = instance->set->passes[KS_PASS_LAST].criteria->weakness.text;
    double seconds = 0;

    if (weakness[0] != '\0') {
        ks_note(&instance->session->result->message, "warning: %s", weakness);
        instance->session->result->is_suspect = true;
    }

    KS_TRY(ks_stage(instance, KS_PASS_LAST, &seconds));
    KS_TRY(ks_instance_run(instance, &seconds));
    *fastest = fmin(*fastest, seconds);
    return compare(instance);
}

/* The last pass's own inputs would hide any damage to those of the timed runs. */
static enum ks_status find_damage(const struct ks_instance *instance)
{
    const struct ks_input_set *set = instance->set;

    return set->all->maker->has_two_inputs ? ks_compare_untouched(instance, set->staged) : KS_OK;
}

enum ks_status ks_verify_last(const struct ks_rotation *rotation)
{
    struct ks_session *session = rotation->session;
    struct ks_instance *first = rotation->instances;
    const bool is_carrying = ks_is_carrying(&first->recipe);
    double fresh = session->result->figures[KS_COLUMN_FIRST_US] / 1e6;
    enum ks_status status = KS_OK;

    for (size_t index = 0; index < rotation->count; index++) {
        KS_TRY(ks_refuse_late_work(&rotation->instances[index]));
    }
    ks_announce_reuse(session, is_carrying && !rotation->new_data.is_required);
    for (size_t index = 0; index < rotation->count && status == KS_OK; index++) {
        status = find_damage(&rotation->instances[index]);
    }
    ks_announce_reuse(session, session->is_reusing && status != KS_OK);
    for (size_t index = 0; index < rotation->count && status == KS_OK; index++) {
        status = run_last(&rotation->instances[index], &fresh);
    }
    if (session->result->outcome == KS_OUTCOME_WRONG) {
        ks_note(&session->error, "the first run was right, a later one was not");
    }
    KS_TRY(status);

    /* A kernel may well find its work done in its carried arrays, but then no timed run has. */
    const bool restores = is_carrying && rotation->new_data.is_used;
    const double timed = restores ? rotation->new_data.run_seconds : rotation->run_seconds;

    KS_TRY(ks_refuse_impossible_rate(first, timed));
    return ks_refuse_shortcuts(first, restores, timed, fresh);
}
