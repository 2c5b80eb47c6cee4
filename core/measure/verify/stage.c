#include "core/measure/verify/stage.h"

#include "core/measure/verify/answers.h"
#include "core/measure/verify/in_place.h"
#include "core/measure/verify/shelf.h"
#include "core/measure/worker/memory.h"
#include "core/util/clock.h"
#include "workloads/parts.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

/* A built-in workload's output starts as its expected bytes XOR one of these masks, so it starts
 * wrong, and differently in each pass. */
static const unsigned char poisons[] = {[KS_PASS_FIRST] = 0xff, [KS_PASS_LAST] = 0x5a};

unsigned char ks_guard_byte(size_t array, size_t offset)
{
    /* The pattern differs for each array; otherwise a copy that overruns both arrays would change
     * nothing. */
    return (unsigned char)(0xa5 + 37 * array + 3 * offset);
}

static enum ks_status write_guards(const struct ks_trial *trial, size_t array)
{
    const uint64_t lead = ks_lead_bytes(&trial->recipe);
    unsigned char guard[KS_GUARD_BYTES];

    for (size_t offset = 0; offset < sizeof guard; offset++) {
        guard[offset] = ks_guard_byte(array, offset);
    }
    KS_TRY(lead > 0 ? ks_trial_write(trial, array, -KS_GUARD_BYTES, lead, guard) : KS_OK);
    return ks_trial_write(trial, array, (int64_t)ks_array_bytes(&trial->recipe.arrays[array]),
                          sizeof guard, guard);
}

/* Arithmetic changes a signalling NaN, so even `y[i] += 0` shows as a write. */
uint64_t ks_poison(enum ks_dtype scalar, enum ks_pass pass)
{
    const struct ks_dtype_info type = ks_dtype_describe(scalar);
    const uint64_t bits =
        type.kind == 'f'
            ? ks_float_traits_of(scalar).signalling_nan ^ (pass == KS_PASS_LAST ? 0xf : 0)
            : (pass == KS_PASS_LAST ? 0xda : 0xa5) * UINT64_C(0x0101010101010101);
    uint64_t word = 0;

    for (uint32_t byte = 0; byte < sizeof word; byte += type.bytes) {
        word |= bits << 8 * byte;
    }
    return word;
}

static void fill_words(unsigned char *chunk, uint64_t bytes, uint64_t word)
{
    for (uint64_t offset = 0; offset < bytes; offset += sizeof word) {
        memcpy(chunk + offset, &word, sizeof word);
    }
}

static enum ks_status write_poison(const struct ks_trial *trial, size_t index, enum ks_pass pass)
{
    const struct ks_array *array = &trial->recipe.arrays[index];
    const uint64_t bytes = ks_array_bytes(array);
    const unsigned char *expected = trial->host[index];
    bool is_done = false;

    KS_TRY(expected != NULL ? ks_write_in_place(trial, index, expected, poisons[pass], &is_done)
                            : KS_OK);
    for (uint64_t offset = 0; !is_done && offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        if (trial->answer != NULL) {
            fill_words(trial->chunk, length, array->is_zeroed ? 0 : ks_poison(array->dtype, pass));
        } else if (expected != NULL) {
            ks_copy_masked(trial->chunk, expected + offset, length, poisons[pass]);
        } else {
            memset(trial->chunk, poisons[pass], length);
        }
        KS_TRY(ks_trial_write(trial, index, (int64_t)offset, length, trial->chunk));
    }
    return KS_OK;
}

static enum ks_status seed_host(struct ks_trial *trial, enum ks_pass pass)
{
    const struct ks_recipe *recipe = &trial->recipe;

    ks_session_notify(trial->session, KS_REPLY_PAUSE);
    if (trial->shelf.start != NULL) {
        ks_shelf_clear(trial);
    }
    for (size_t array = 0; pass == KS_PASS_LAST && array < recipe->array_count; array++) {
        if (trial->host[array] != NULL) {
            memset(trial->host[array], 0, ks_array_bytes(&recipe->arrays[array]));
        }
    }

    const bool is_seeded = trial->problem.workload->seed == NULL ||
                           trial->problem.workload->seed(&trial->problem, recipe, trial->host);

    ks_session_notify(trial->session, KS_REPLY_RESUME);
    return is_seeded ? KS_OK : ks_decline(trial->message, "out of host memory for the inputs");
}

static enum ks_status run_reference(struct ks_trial *trial)
{
    ks_session_notify(trial->session, KS_REPLY_PAUSE);

    const bool is_done =
        trial->problem.workload->reference(&trial->problem, &trial->recipe, trial->host);

    ks_session_notify(trial->session, KS_REPLY_RESUME);
    return is_done ? KS_OK : ks_decline(trial->message, "out of host memory for the reference");
}

/* A built-in workload's `in` arrays are the same in both passes. */
static enum ks_status upload_inputs(const struct ks_trial *trial, enum ks_pass pass,
                                    double *seconds)
{
    void *const *inputs = trial->answer != NULL ? trial->answer->inputs
                          : trial->is_shelved   ? trial->initial
                                                : trial->host;
    const bool are_new = pass == KS_PASS_FIRST || trial->answer != NULL;
    const double start = ks_now();

    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        if (array->role == KS_INOUT || (array->role == KS_IN && are_new)) {
            bool is_done = false;

            KS_TRY(ks_write_in_place(trial, index, inputs[index], 0, &is_done));
            KS_TRY(is_done ? KS_OK
                           : ks_trial_write(trial, index, 0, ks_array_bytes(array), inputs[index]));
        }
    }
    *seconds += ks_now() - start;
    return KS_OK;
}

static enum ks_status fill_shelf(struct ks_trial *trial)
{
    KS_TRY(seed_host(trial, KS_PASS_FIRST));
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        if (trial->recipe.arrays[index].role == KS_INOUT) {
            ks_copy_in_parts(trial->initial[index], trial->host[index],
                             ks_array_bytes(&trial->recipe.arrays[index]));
        }
    }
    KS_TRY(run_reference(trial));
    ks_shelf_publish(trial);
    return KS_OK;
}

enum ks_status ks_stage(struct ks_trial *trial, enum ks_pass pass, double *seconds)
{
    const struct ks_recipe *recipe = &trial->recipe;
    bool needs_inputs = pass == KS_PASS_FIRST;

    /* The guards go first, so that a backend which cannot write fails before the seeding. */
    for (size_t array = 0; pass == KS_PASS_FIRST && array < recipe->array_count; array++) {
        KS_TRY(write_guards(trial, array));
    }

    KS_TRY(trial->shelf.start != NULL && !trial->is_shelved ? fill_shelf(trial) : KS_OK);

    /* The reference overwrites `inout` arrays. Without the shelf, where memory may be too short for
     * a copy, the inputs are therefore seeded again. */
    for (size_t array = 0; array < recipe->array_count; array++) {
        needs_inputs |= recipe->arrays[array].role == KS_INOUT;
    }
    if (trial->answer != NULL || trial->is_shelved) {
        KS_TRY(upload_inputs(trial, pass, seconds));
    } else if (needs_inputs) {
        KS_TRY(seed_host(trial, pass));
        KS_TRY(upload_inputs(trial, pass, seconds));
        KS_TRY(run_reference(trial));
    }

    for (size_t array = 0; array < recipe->array_count; array++) {
        if (recipe->arrays[array].role == KS_OUT ||
            (recipe->arrays[array].role == KS_SCRATCH && !trial->is_worn)) {
            KS_TRY(write_poison(trial, array, pass));
        }
    }
    return KS_OK;
}
