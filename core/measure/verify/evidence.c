#include "core/measure/verify/evidence.h"

#include <sys/param.h>

#include "core/measure/verify/bounds.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

const char *ks_reference_name(const struct ks_instance *instance)
{
    return instance->problem.workload->sources->has_reference ? "the reference"
                                                              : "the default configuration";
}

/* Surveys an output, and gives the criteria what follows from that alone. */
static void survey_output(const struct ks_instance *instance,
                          const struct ks_expectation *expectation, size_t index,
                          struct ks_survey *survey)
{
    const struct ks_recipe *recipe = &instance->recipe;
    const struct ks_array *array = &recipe->arrays[index];
    struct ks_criteria *criteria = expectation->criteria;

    ks_survey(&(struct ks_subject){array->count, ks_expected_of(recipe, expectation, index),
                                   .poison = &expectation->poison[index],
                                   .is_input = array->role == KS_INOUT},
              survey);
    criteria->bounds[index] = ks_plain_bound(recipe, expectation, index, survey);
    criteria->with_nans |= (uint32_t)(survey->nans > 0) << index;
    criteria->with_infinities |= (uint32_t)(survey->infinities > 0) << index;
}

static bool would_zeros_fail(const struct ks_bound *bound)
{
    return bound->largest > ks_allowed_error(bound, bound->largest);
}

/* Whether a kernel would fail that leaves this output as it was. */
static bool would_idling_fail(const struct ks_recipe *recipe,
                              const struct ks_expectation *expectation, size_t index)
{
    const struct ks_array *array = &recipe->arrays[index];
    const struct ks_bound *bound = &expectation->criteria->bounds[index];
    double before[KS_BLOCK];
    double after[KS_BLOCK];

    if (array->role == KS_OUT) {
        return true;
    }
    if (array->tolerance == 0) {
        return memcmp(expectation->inputs[index], expectation->outputs[index],
                      ks_array_bytes(array)) != 0;
    }
    for (uint64_t first = 0; first < array->count; first += KS_BLOCK) {
        const uint64_t count = MIN(KS_BLOCK, array->count - first);

        ks_read_numbers(ks_input_of(recipe, expectation, index), first, count, before);
        ks_read_numbers(ks_expected_of(recipe, expectation, index), first, count, after);
        for (uint64_t place = 0; place < count; place++) {
            if (isfinite(after[place]) &&
                !(fabs(after[place] - before[place]) <= ks_allowed_error(bound, after[place]))) {
                return true;
            }
        }
    }
    return false;
}

/* Completes criteria whose bounds are set. */
static void conclude(const struct ks_instance *instance, const struct ks_expectation *expectation)
{
    const struct ks_recipe *recipe = &instance->recipe;
    struct ks_criteria *criteria = expectation->criteria;
    bool has_tolerance = false;
    bool is_checked = false; /* by a check that is known to refuse poison */

    for (size_t index = 0; index < recipe->array_count; index++) {
        criteria->compared[index] = recipe->arrays[index].count;
        is_checked |= recipe->arrays[index].is_checked;
        criteria->proves = criteria->proves || is_checked ||
                           (would_zeros_fail(&criteria->bounds[index]) &&
                            would_idling_fail(recipe, expectation, index));
        has_tolerance |= recipe->arrays[index].tolerance > 0;
    }
    criteria->verified = !instance->problem.workload->sources->has_reference ? KS_VERIFIED_SELF
                         : is_checked                                        ? KS_VERIFIED_CHECK
                         : has_tolerance                                     ? KS_VERIFIED_TOLERANCE
                                                                             : KS_VERIFIED_EXACT;
}

/* ---- The random passes --------------------------------------------------------------------- */

/* The passes are weighed together, since a small output may be near zero by chance in one of
 * them. */
static enum ks_status weigh_output(const struct ks_instance *instance,
                                   const struct ks_expectation *passes, size_t index)
{
    const struct ks_array *array = &instance->recipe.arrays[index];
    const bool is_float = ks_holds_floats(array);
    struct ks_bound *bound = &passes[KS_PASS_FIRST].criteria->bounds[index];
    struct ks_bound *other = &passes[KS_PASS_LAST].criteria->bounds[index];
    struct ks_survey first;
    struct ks_survey last;

    survey_output(instance, &passes[KS_PASS_FIRST], index, &first);
    survey_output(instance, &passes[KS_PASS_LAST], index, &last);
    bound->scale = other->scale = fmax(bound->scale, other->scale);

    if (array->is_checked) {
        return KS_OK;
    }

    const uint64_t written = 2 * array->count - first.unwritten - last.unwritten;

    /* A few integers may lie near the poison by chance, so they count only if most of them do. */
    if (first.from_poison + last.from_poison > (is_float ? 0 : written / 2)) {
        return ks_fail(instance->error,
                       KS_CANNOT_FAIL "%s reads %s, which starts as poison; it must be inout",
                       ks_reference_name(instance), array->name);
    }
    if (written > 0 && first.nans + last.nans == written) {
        return ks_fail(instance->error, KS_CANNOT_FAIL "%s writes only NaNs to %s",
                       ks_reference_name(instance), array->name);
    }
    if (first.numbers > 0 && !would_zeros_fail(bound) && !would_zeros_fail(other)) {
        return ks_fail(instance->error, KS_CANNOT_FAIL "zeros in %s would meet tolerance = %g",
                       array->name, array->tolerance);
    }
    if (ks_survey_rank(&first, ks_allowed_error(bound, 0)) > first.numbers - first.numbers / 10) {
        ks_note(&passes->criteria->weakness,
                "a few large values in %s let zeros pass for over 90%% of the others: lower the "
                "tolerance",
                array->name);
    }
    for (enum ks_pass pass = 0; pass < KS_PASS_COUNT; pass++) {
        ks_tighten_bound(&instance->recipe, &passes[pass], index);
    }
    return KS_OK;
}

enum ks_status ks_weigh_passes(const struct ks_instance *instance,
                               const struct ks_expectation *passes)
{
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        KS_TRY(ks_is_output(instance->recipe.arrays[index].role)
                   ? weigh_output(instance, passes, index)
                   : KS_OK);
    }
    for (enum ks_pass pass = 0; pass < KS_PASS_COUNT; pass++) {
        conclude(instance, &passes[pass]);
    }
    return KS_OK;
}

enum ks_status ks_refuse_passes(const struct ks_instance *instance,
                                const struct ks_expectation *passes)
{
    const struct ks_recipe *recipe = &instance->recipe;
    bool is_idle = true;

    for (size_t index = 0; index < recipe->array_count; index++) {
        struct ks_survey survey;

        if (recipe->arrays[index].role == KS_OUT) {
            ks_survey(&(struct ks_subject){recipe->arrays[index].count,
                                           ks_expected_of(recipe, passes, index),
                                           .poison = &passes->poison[index]},
                      &survey);
            is_idle &= survey.zeros + survey.numbers == 0;
        } else if (recipe->arrays[index].role == KS_INOUT) {
            is_idle &= !would_idling_fail(recipe, passes, index);
        }
    }
    return ks_fail(instance->error, KS_CANNOT_FAIL "%s writes %s", ks_reference_name(instance),
                   is_idle ? "nothing, or only changes within the tolerance" : "only zeros");
}

/* ---- The other patterns -------------------------------------------------------------------- */

const char *ks_weigh_pattern(const struct ks_instance *instance,
                             const struct ks_expectation *passes,
                             const struct ks_expectation *pattern)
{
    const struct ks_criteria *first = passes[KS_PASS_FIRST].criteria;
    const struct ks_criteria *last = passes[KS_PASS_LAST].criteria;

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        struct ks_survey survey;

        if (ks_is_output(instance->recipe.arrays[index].role)) {
            survey_output(instance, pattern, index, &survey);
            ks_widen_bound(&instance->recipe, pattern, index, passes);
        }
    }
    if ((pattern->criteria->with_nans & ~(first->with_nans | last->with_nans)) != 0) {
        return "gives NaN";
    }
    if ((pattern->criteria->with_infinities & ~(first->with_infinities | last->with_infinities)) !=
        0) {
        return "gives infinity";
    }
    conclude(instance, pattern);
    return NULL;
}
