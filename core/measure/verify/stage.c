/* What goes onto the device before a verified run. */
#include "core/measure/verify/expectation.h"
#include "workloads/recipe.h"

unsigned char ks_guard_byte(size_t array, size_t offset)
{
    /* The pattern differs for each array; otherwise a copy that overruns both arrays would change
     * nothing. */
    return (unsigned char)(0xa5 + 37 * array + 3 * offset);
}

enum ks_status ks_stage_guards(const struct ks_instance *instance)
{
    const uint64_t lead = ks_lead_bytes(&instance->recipe);
    unsigned char guard[KS_GUARD_BYTES];

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const int64_t end = (int64_t)ks_array_bytes(&instance->recipe.arrays[index]);

        for (size_t offset = 0; offset < sizeof guard; offset++) {
            guard[offset] = ks_guard_byte(index, offset);
        }
        KS_TRY(lead > 0 ? ks_buffer_write(instance, index, -KS_GUARD_BYTES, lead, guard) : KS_OK);
        KS_TRY(ks_buffer_write(instance, index, end, sizeof guard, guard));
    }
    return KS_OK;
}

enum ks_status ks_stage_inputs(const struct ks_instance *instance,
                               const struct ks_expectation *expectation,
                               const struct ks_expectation *earlier)
{
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const enum ks_role role = instance->recipe.arrays[index].role;
        const void *input = expectation->inputs[index];

        if (role == KS_INOUT ||
            (role == KS_IN && (earlier == NULL || earlier->inputs[index] != input))) {
            KS_TRY(ks_buffer_fill(instance, index, input, 0));
        }
    }
    return KS_OK;
}

enum ks_status ks_stage_poison(const struct ks_instance *instance,
                               const struct ks_expectation *expectation,
                               const struct ks_expectation *earlier)
{
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];
        const void *masked = expectation->masks_outputs ? expectation->outputs[index] : NULL;

        if (array->role == KS_OUT ||
            (array->role == KS_SCRATCH && (earlier == NULL || !array->carries_over))) {
            KS_TRY(ks_buffer_fill(instance, index, masked, expectation->poison[index]));
        }
    }
    return KS_OK;
}
