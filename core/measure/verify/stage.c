/* Where an expectation lies on the host, and what of it goes onto the device before a verified
 * run. */
#include "core/measure/verify/expectation.h"
#include "workloads/recipe.h"

enum { ALIGNMENT = 4096 }; /* of each array within the data */

void *ks_place(char *data, uint64_t *end, uint64_t bytes)
{
    const uint64_t offset = *end;

    *end = ks_plus(offset, ks_times(ks_divide_up(bytes, ALIGNMENT), ALIGNMENT));
    return data != NULL ? data + offset : NULL;
}

void ks_place_expectation(char *data, uint64_t *end, const struct ks_recipe *recipe,
                          bool is_in_place, struct ks_expectation *expectation)
{
    expectation->criteria = ks_place(data, end, sizeof *expectation->criteria);
    for (size_t index = 0; index < recipe->array_count; index++) {
        const enum ks_role role = recipe->arrays[index].role;
        const uint64_t bytes = ks_array_bytes(&recipe->arrays[index]);

        expectation->outputs[index] = role != KS_SCRATCH ? ks_place(data, end, bytes) : NULL;
        expectation->inputs[index] = ks_is_input(role) ? expectation->outputs[index] : NULL;
        if (role == KS_INOUT && !is_in_place) {
            expectation->inputs[index] = ks_place(data, end, bytes);
        }
    }
}

unsigned char ks_guard_byte(const struct ks_instance *instance, size_t array, size_t offset)
{
    /* The pattern differs for each array; otherwise a copy that overruns both arrays would change
     * nothing. */
    return (unsigned char)(0xa5 + 37 * array + 3 * offset) ^ instance->guard_mask;
}

enum ks_status ks_stage_guards(const struct ks_instance *instance)
{
    const uint64_t lead = ks_lead_bytes(&instance->recipe);
    unsigned char guard[KS_GUARD_BYTES];

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const int64_t end = (int64_t)ks_array_bytes(&instance->recipe.arrays[index]);

        for (size_t offset = 0; offset < sizeof guard; offset++) {
            guard[offset] = ks_guard_byte(instance, index, offset);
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

        if (array->role == KS_OUT || (array->role == KS_SCRATCH && !array->is_kept &&
                                      (earlier == NULL || !array->carries_over))) {
            KS_TRY(ks_buffer_fill(instance, index, masked, expectation->poison[index]));
        }
    }
    return KS_OK;
}

/* A planner may overwrite its arrays, as FFTW's does. And no result may come from an untimed call. */
enum ks_status ks_stage_once(struct ks_instance *instance, const struct ks_expectation *expectation)
{
    const struct ks_recipe *recipe = &instance->recipe;
    const bool is_stale =
        recipe->program.once_reads_inputs &&
        memcmp(&instance->once_filling, &expectation->filling, sizeof expectation->filling) != 0;

    if (recipe->program.call_counts[KS_WHEN_ONCE] == 0 || (instance->has_made_once && !is_stale)) {
        return KS_OK;
    }
    for (size_t index = 0; index < recipe->array_count; index++) {
        KS_TRY(recipe->arrays[index].is_kept
                   ? ks_buffer_fill(instance, index, NULL, expectation->poison[index])
                   : KS_OK);
    }
    KS_TRY(ks_instance_run_untimed(instance, KS_WHEN_ONCE));
    instance->has_made_once = true;
    instance->once_filling = expectation->filling;
    KS_TRY(ks_stage_inputs(instance, expectation, NULL));
    return ks_stage_poison(instance, expectation, NULL);
}
