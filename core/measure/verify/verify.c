#include "core/measure/verify/verify.h"

#include <sys/param.h>

#include "core/measure/verify/dump.h"
#include "core/measure/verify/further.h"
#include "core/measure/verify/shortcut.h"
#include "core/util/text.h"

enum ks_status ks_verify_first(const struct ks_rotation *rotation, double allowance,
                               const struct ks_order *order)
{
    struct ks_result *result = rotation->session->result;
    double upload_seconds = 0;

    for (size_t index = 0; index < rotation->count; index++) {
        struct ks_instance *instance = &rotation->instances[index];
        const char *folder = index == 0 ? ks_routine_folder(order) : "";
        double seconds = 0;

        instance->set->staged = NULL;
        KS_TRY(ks_stage(instance, &instance->set->passes[KS_PASS_FIRST], &upload_seconds));
        KS_TRY(ks_dump(instance, KS_DUMP_IN, folder));
        KS_TRY(ks_instance_run_within(instance, allowance, KS_PHASE_JOB, &seconds));
        KS_TRY(ks_dump(instance, KS_DUMP_OUT, folder));
        result->verified = MAX(result->verified, instance->set->staged->criteria->verified);
        KS_TRY(ks_judge_and_dump(instance, order->dump_folder));
        if (index == 0) {
            result->figures[KS_COLUMN_FIRST_US] = 1e6 * seconds;
        }
    }
    result->figures[KS_COLUMN_SETUP_US] += 1e6 * upload_seconds;
    return KS_OK;
}

/* The last pass's own inputs would hide any damage to those of the timed runs. */
static enum ks_status find_damage(const struct ks_instance *instance)
{
    const struct ks_input_set *set = instance->set;

    return set->all->maker->has_two_inputs ? ks_compare_untouched(instance, set->staged) : KS_OK;
}

/* What was made once of the first inputs is made anew for any others, which would hide that the runs
 * have damaged it. */
static enum ks_status verify_kept(const struct ks_rotation *rotation, const struct ks_order *order)
{
    enum ks_status status = KS_OK;

    for (size_t index = 0; index < rotation->count && status == KS_OK &&
                           rotation->instances->recipe.program.once_reads_inputs;
         index++) {
        struct ks_instance *instance = &rotation->instances[index];

        status = ks_run_verified(instance, instance->set->passes, order->dump_folder, &(double){0});
        status = status == KS_OK ? ks_zero_scratch(instance) : status;
    }
    return status;
}

enum ks_status ks_verify_last(const struct ks_rotation *rotation, const struct ks_order *order,
                              bool was_timed)
{
    struct ks_session *session = rotation->session;
    struct ks_instance *first = rotation->instances;
    const bool is_carrying = ks_is_carrying(&first->recipe);
    double fresh = session->result->figures[KS_COLUMN_FIRST_US] / 1e6;
    enum ks_status status = KS_OK;

    for (size_t index = 0; index < rotation->count && was_timed; index++) {
        KS_TRY(ks_refuse_late_work(&rotation->instances[index]));
    }
    ks_announce_reuse(session, was_timed && is_carrying && !rotation->new_data.is_required);
    for (size_t index = 0; index < rotation->count && status == KS_OK; index++) {
        status = find_damage(&rotation->instances[index]);
    }
    ks_announce_reuse(session, session->is_reusing && status != KS_OK);

    /* It is the timing that sees to it that zeroed scratch starts as zeros again. */
    if (!was_timed && is_carrying) {
        first->set->staged = NULL;
    }

    status = status == KS_OK ? verify_kept(rotation, order) : status;

    const double start = session->clock->now();

    for (struct ks_instance *instance = first;
         instance < first + rotation->count && status == KS_OK; instance++) {
        status = ks_run_verified(instance, &instance->set->passes[KS_PASS_LAST], order->dump_folder,
                                 &fresh);
    }

    const double verifying = (session->clock->now() - start) / (double)rotation->count;

    if (session->result->outcome == KS_OUTCOME_WRONG) {
        ks_note(&session->error, "the first run was right, a later one was not");
    }
    KS_TRY(status);

    /* A kernel may well find its work done in its carried arrays, but then no timed run has. */
    const bool restores = is_carrying && rotation->new_data.is_used;
    const double timed = restores ? rotation->new_data.run_seconds : rotation->run_seconds;

    if (was_timed) {
        KS_TRY(ks_refuse_impossible_rate(first, timed));
        KS_TRY(ks_refuse_shortcuts(first, restores, timed, fresh));
    }
    return first->problem.workload->sources != NULL ? ks_verify_further(first, order, verifying)
                                                    : KS_OK;
}
