#include "core/measure/verify/verify.h"

#include <inttypes.h>
#include <math.h>

#include "core/measure/verify/compare.h"
#include "core/measure/verify/decay.h"
#include "core/measure/verify/dump.h"
#include "core/measure/verify/shortcut.h"
#include "core/util/text.h"

static enum ks_status compare(const struct ks_instance *instance, const struct ks_input_set *set)
{
    const enum ks_status status = ks_compare_buffers(instance, set->staged);

    if (status != KS_OK && set != set->all->items) {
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
    ks_announce(instance->session, (struct ks_announcement){KS_PHASE_LIMITED, allowance});

    const enum ks_status status = ks_instance_run(instance, seconds);

    ks_enter(instance->session, KS_PHASE_JOB);
    return status;
}

enum ks_status ks_verify_first(const struct ks_rotation *rotation, struct ks_input_set *sets,
                               double allowance, const char *dump_folder)
{
    struct ks_result *result = rotation->session->result;
    double upload_seconds = 0;

    for (size_t index = 0; index < rotation->count; index++) {
        struct ks_instance *instance = &rotation->instances[index];
        const char *folder = index == 0 ? dump_folder : "";
        double seconds = 0;

        sets[index].staged = NULL;
        KS_TRY(ks_input_set_stage(&sets[index], instance, KS_PASS_FIRST, &upload_seconds));
        KS_TRY(ks_dump(instance, KS_IN, folder));
        KS_TRY(run_within(instance, allowance, &seconds));
        KS_TRY(ks_dump(instance, KS_OUT, folder));
        KS_TRY(compare(instance, &sets[index]));
        if (index == 0) {
            result->figures[KS_COLUMN_FIRST_US] = 1e6 * seconds;
        }
    }
    result->figures[KS_COLUMN_SETUP_US] += 1e6 * upload_seconds;
    result->verified = sets->staged->criteria->verified;
    return KS_OK;
}

/* Adds a note that people must see, unless it is empty. */
static void warn(struct ks_result *result, const struct ks_message *note)
{
    if (note->text[0] != '\0') {
        ks_note(&result->message, "warning: %s", note->text);
        result->is_suspect = true;
    }
}

/* Lowers `fastest` to this run's time. */
static enum ks_status run_last(struct ks_instance *instance, struct ks_input_set *set,
                               double *fastest)
{
    struct ks_result *result = instance->session->result;
    double seconds = 0;

    /* New inputs would hide any damage to those of the timed runs. */
    KS_TRY(set->all->maker->has_two_inputs ? ks_compare_untouched(instance, set->staged) : KS_OK);
    for (size_t array = 0; array < instance->recipe.array_count; array++) {
        struct ks_message decay = {""};

        KS_TRY(ks_find_decay(instance, set->staged, array, &decay));
        warn(result, &decay);
    }
    warn(result, &set->passes[KS_PASS_LAST].criteria->weakness);

    KS_TRY(ks_input_set_stage(set, instance, KS_PASS_LAST, &seconds));
    KS_TRY(ks_instance_run(instance, &seconds));
    *fastest = fmin(*fastest, seconds);
    return compare(instance, set);
}

enum ks_status ks_verify_last(const struct ks_rotation *rotation, struct ks_input_set *sets,
                              double timed)
{
    struct ks_session *session = rotation->session;
    double fresh = session->result->figures[KS_COLUMN_FIRST_US] / 1e6;
    enum ks_status status = KS_OK;

    for (size_t index = 0; index < rotation->count; index++) {
        KS_TRY(ks_refuse_late_work(&rotation->instances[index]));
    }
    for (size_t index = 0; index < rotation->count && status == KS_OK; index++) {
        status = run_last(&rotation->instances[index], &sets[index], &fresh);
    }
    if (session->result->outcome == KS_OUTCOME_WRONG) {
        ks_note(&session->error, "the first run was right, a later one was not");
    }
    return status == KS_OK ? ks_refuse_shortcuts(rotation->instances, sets, timed, fresh) : status;
}
