#include "core/measure/verify/doubt.h"

#include <sys/param.h>

#include "core/measure/verify/checker.h"
#include "core/measure/verify/evidence.h"
#include "core/measure/verify/input_sets.h"
#include "core/measure/verify/reruns.h"
#include "core/util/text.h"

/* The check is weak once the reference's error is this many times what the tolerance allows. */
static const double WEAK = 4;

/* For an output that is right only within the reference's error. */
static void weigh_doubt(const struct ks_instance *instance, size_t index)
{
    struct ks_input_set *set = instance->set;
    const struct ks_expectation *expectation = set->staged;
    const struct ks_doubt_summary *summary = expectation->doubt.summary;
    const struct ks_array *array = &instance->recipe.arrays[index];
    const struct ks_bound *bound = &expectation->criteria->bounds[index];
    const double usual = summary->usual[index];
    struct ks_message reason = {""};

    if (summary->of_ties[index] > 0) {
        ks_say(&reason, KS_OK, "%s was not judged on %s, where ties among equal values decide it",
               array->name, ks_has_spikes(expectation->filling.pattern) ? "some spikes" : "a ramp");
    } else if (!ks_is_random(expectation) || (set->imprecise >> index & 1) != 0) {
        return;
    } else if (usual > WEAK * ks_allowed_error(bound, bound->scale)) {
        ks_say(&reason, KS_OK,
               "%s is only known to %s%%, by the rounding of %s: %s, or choose inputs that cancel "
               "less",
               array->name, ks_format_number(100 * usual / bound->scale, 2).text,
               ks_reference_name(instance),
               instance->problem.workload->sources->has_reference
                   ? "let it compute in a wider type"
                   : "add a [reference] that computes in a wider type");
    } else if (!ks_holds_floats(array) || summary->most[index] > KS_JUMP * bound->scale) {
        ks_say(&reason, KS_OK,
               "%s differs where the last places of the inputs decide it: tolerance.%s = 0 forbids "
               "that",
               array->name, array->name);
    }
    set->imprecise |= (uint32_t)(ks_is_random(expectation) && reason.text[0] != '\0') << index;
    ks_mark_weak(instance->session, reason.text);
}

static void note_proof(const struct ks_instance *instance, uint32_t in_doubt)
{
    struct ks_input_set *set = instance->set;
    const struct ks_expectation *expectation = set->staged;
    const struct ks_doubt_summary *summary = expectation->doubt.summary;
    struct ks_result *result = instance->session->result;

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_bound *bound = &expectation->criteria->bounds[index];
        const uint32_t bit = 1U << index;
        bool is_settled = bound->largest > 0 && !ks_is_random(expectation);

        if ((in_doubt & bit) != 0 && summary != NULL) {
            const bool has_ties = summary->of_ties[index] > 0;

            if (ks_is_random(expectation) ? summary->usual[index] > bound->scale / 2
                                          : has_ties && !set->is_proven) {
                set->unsettled |= bit;
            }
            is_settled &= !has_ties && summary->most[index] < KS_JUMP * bound->largest;
            result->verified = MAX(result->verified, KS_VERIFIED_TOLERANCE);
            weigh_doubt(instance, index);
        }
        set->settled |= is_settled ? bit : 0;
    }
    set->is_proven |= expectation->criteria->proves;
}

/* A check may not suit a pattern, and then it refuses the reference's result too. On wide integers,
 * that result may be unsound. */
static enum ks_status ask_checker(const struct ks_instance *instance, bool can_rerun)
{
    struct ks_expectation *expectation = instance->set->staged;
    struct ks_message refusal = {""};
    struct ks_message same = {""};

    KS_TRY(ks_check_result(instance, &refusal));
    if (refusal.text[0] == '\0') {
        return KS_OK;
    }
    if (!ks_is_random(expectation) && instance->problem.workload->sources->has_expected) {
        KS_TRY(ks_check_expected(instance, expectation, &same));
        if (same.text[0] != '\0') {
            ks_mark_weak(
                instance->session,
                ks_why_left_out(instance, expectation->filling, false, "fails the check").text);
            return KS_OK;
        }
        if (expectation->filling.pattern == KS_WIDE && can_rerun && !expectation->doubt.is_known) {
            ks_measure_doubt(instance, expectation);
        }
        if (expectation->doubt.summary != NULL && expectation->doubt.summary->is_unsound) {
            return KS_OK;
        }
    }
    *instance->error = refusal;
    return ks_mark_wrong(instance->session);
}

enum ks_status ks_judge(const struct ks_instance *instance)
{
    const struct ks_sources *sources = instance->problem.workload->sources;
    const bool can_rerun = sources != NULL && !sources->has_expected_files;
    struct ks_expectation *expectation = instance->set->staged;
    const struct ks_doubt *doubt = &expectation->doubt;
    uint32_t in_doubt = 0;

    KS_TRY(ks_compare_buffers(instance, expectation, can_rerun ? &in_doubt : NULL));
    if (in_doubt != 0 && !doubt->is_known) {
        ks_measure_doubt(instance, expectation);
    }
    if (doubt->summary != NULL && doubt->summary->is_unsound) {
        return KS_OK;
    }

    const enum ks_status status =
        in_doubt != 0 ? ks_compare_buffers(instance, expectation, NULL) : KS_OK;

    if (status == KS_OK) {
        KS_TRY(ask_checker(instance, can_rerun));
        note_proof(instance, in_doubt);
    } else if (doubt->summary == NULL || doubt->summary->lacked_memory) {
        ks_note(instance->error, "there was no memory to see whether %s is at fault",
                ks_reference_name(instance));
    }
    return status;
}

enum ks_status ks_refuse_doubt(const struct ks_instance *instance)
{
    const struct ks_input_set *set = instance->set;
    const uint32_t open = set->unsettled & ~set->settled;

    if (open == 0) {
        return set->is_proven ? KS_OK : ks_refuse_passes(instance, set->passes);
    }

    const char *name = instance->recipe.arrays[__builtin_ctz(open)].name;

    return ks_fail(instance->error,
                   KS_CANNOT_FAIL
                   "%s differs, but rounding or the last places of the inputs change it as "
                   "much in %s; let that compute in a wider type, choose other inputs, or "
                   "demand its exact result with tolerance.%s = 0",
                   name, ks_reference_name(instance), name);
}
