#include "core/worker/verify.h"

#include <inttypes.h>

#include "core/util/clock.h"
#include "core/util/text.h"
#include "core/worker/memory.h"
#include "workloads/data.h"
#include "workloads/recipe.h"

/* An output starts as its expected bytes XOR one of these: never right, and not the same twice. */
static const unsigned char poisons[] = {[KS_PASS_FIRST] = 0xff, [KS_PASS_LAST] = 0x5a};

static unsigned char guard_byte(size_t array, size_t offset)
{
    /* Different for each array, or a copy that runs past both ends would change nothing. */
    return (unsigned char)(0xa5 + 37 * array + 3 * offset);
}

static enum ks_status write_bytes(const struct ks_trial *trial, size_t array, uint64_t offset,
                                  uint64_t bytes, const void *source)
{
    return trial->backend->write(trial->device, trial->buffers[array], offset, bytes, source,
                                 trial->message);
}

static enum ks_status write_guard(const struct ks_trial *trial, size_t array)
{
    unsigned char guard[KS_GUARD_BYTES];

    for (size_t offset = 0; offset < sizeof guard; offset++) {
        guard[offset] = guard_byte(array, offset);
    }
    return write_bytes(trial, array, ks_array_bytes(&trial->recipe.arrays[array]), sizeof guard,
                       guard);
}

/* A word at a time; the chunk has room to round up. */
static void spoil(unsigned char *chunk, uint64_t bytes, unsigned char poison)
{
    for (uint64_t offset = 0; offset < bytes; offset += sizeof(uint64_t)) {
        uint64_t word = 0;

        memcpy(&word, chunk + offset, sizeof word);
        word ^= poison * UINT64_C(0x0101010101010101);
        memcpy(chunk + offset, &word, sizeof word);
    }
}

static enum ks_status write_poison(const struct ks_trial *trial, size_t array, enum ks_pass pass)
{
    const uint64_t bytes = ks_array_bytes(&trial->recipe.arrays[array]);
    const unsigned char *expected = trial->host[array];

    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        if (expected != NULL) {
            memcpy(trial->chunk, expected + offset, length);
            spoil(trial->chunk, length, poisons[pass]);
        } else {
            memset(trial->chunk, poisons[pass], length);
        }
        KS_TRY(write_bytes(trial, array, offset, length, trial->chunk));
    }
    return KS_OK;
}

static enum ks_status seed_host(struct ks_trial *trial, enum ks_pass pass)
{
    const struct ks_recipe *recipe = &trial->recipe;

    ks_session_notify(trial->session, KS_REPLY_PAUSE);
    for (size_t array = 0; pass == KS_PASS_LAST && array < recipe->array_count; array++) {
        if (trial->host[array] != NULL) {
            memset(trial->host[array], 0, ks_array_bytes(&recipe->arrays[array]));
        }
    }

    const bool is_seeded = trial->workload->seed == NULL ||
                           trial->workload->seed(&trial->problem, recipe, trial->host);

    ks_session_notify(trial->session, KS_REPLY_RESUME);
    return is_seeded ? KS_OK : ks_decline(trial->message, "out of host memory for the inputs");
}

static enum ks_status run_reference(struct ks_trial *trial)
{
    ks_session_notify(trial->session, KS_REPLY_PAUSE);

    const bool is_done = trial->workload->reference(&trial->problem, &trial->recipe, trial->host);

    ks_session_notify(trial->session, KS_REPLY_RESUME);
    return is_done ? KS_OK : ks_decline(trial->message, "out of host memory for the reference");
}

static enum ks_status upload_inputs(const struct ks_trial *trial, enum ks_pass pass)
{
    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        if (array->role == KS_INOUT || (array->role == KS_IN && pass == KS_PASS_FIRST)) {
            KS_TRY(write_bytes(trial, index, 0, ks_array_bytes(array), trial->host[index]));
        }
    }
    return KS_OK;
}

enum ks_status ks_verify_stage(struct ks_trial *trial, enum ks_pass pass, double *seconds)
{
    const struct ks_recipe *recipe = &trial->recipe;
    bool needs_inputs = pass == KS_PASS_FIRST;

    /* The reference works in place. Seeding again costs time, where a copy would cost memory. */
    for (size_t array = 0; array < recipe->array_count; array++) {
        needs_inputs |= recipe->arrays[array].role == KS_INOUT;
    }
    if (needs_inputs) {
        KS_TRY(seed_host(trial, pass));

        const double start = ks_now();

        KS_TRY(upload_inputs(trial, pass));
        *seconds += ks_now() - start;
        KS_TRY(run_reference(trial));
    }

    for (size_t array = 0; array < recipe->array_count; array++) {
        if (recipe->arrays[array].role == KS_OUT || recipe->arrays[array].role == KS_SCRATCH) {
            KS_TRY(write_poison(trial, array, pass));
        }
        if (pass == KS_PASS_FIRST) {
            KS_TRY(write_guard(trial, array));
        }
    }
    return KS_OK;
}

static enum ks_status mark_wrong(const struct ks_trial *trial)
{
    trial->result->outcome = KS_OUTCOME_WRONG;
    return KS_FAILED;
}

static void spell_element(enum ks_dtype dtype, const void *element, char *text, size_t capacity)
{
    const struct ks_dtype_info type = ks_dtype_describe(dtype);

    text[0] = '\0';
    for (uint32_t lane = 0; lane < type.lanes; lane++) {
        ks_append(text, capacity, "%s", lane > 0 ? ", " : type.lanes > 1 ? "(" : "");
        if (ks_is_float(type.scalar)) {
            ks_append(text, capacity, "%.*g", type.scalar == KS_F32 ? 9 : 17,
                      ks_load_real(type.scalar, element, lane));
        } else {
            ks_append(text, capacity, "%" PRId64,
                      (int64_t)ks_load_whole(type.scalar, element, lane));
        }
    }
    ks_append(text, capacity, "%s", type.lanes > 1 ? ")" : "");
}

/* As `==` has it, so -0 equals 0. */
static bool are_equal(struct ks_dtype_info type, const void *left, const void *right)
{
    if (!ks_is_float(type.scalar)) {
        return memcmp(left, right, type.bytes) == 0;
    }
    for (uint32_t lane = 0; lane < type.lanes; lane++) {
        if (ks_load_real(type.scalar, left, lane) != ks_load_real(type.scalar, right, lane)) {
            return false;
        }
    }
    return true;
}

/* Looks through a chunk whose bytes differ for an element that matters. */
static enum ks_status compare_elements(const struct ks_trial *trial, size_t index, uint64_t offset,
                                       uint64_t bytes)
{
    const struct ks_workload *workload = trial->workload;
    const struct ks_array *array = &trial->recipe.arrays[index];
    const struct ks_dtype_info type = ks_dtype_describe(array->dtype);

    for (uint64_t place = 0; place < bytes; place += type.bytes) {
        const unsigned char *expected = (unsigned char *)trial->host[index] + offset + place;
        const unsigned char *got = trial->chunk + place;
        char expected_text[128];
        char got_text[128];

        if (memcmp(expected, got, type.bytes) == 0 || are_equal(type, expected, got)) {
            continue;
        }

        const uint64_t element = (offset + place) / type.bytes;

        if (array->role != KS_IN && workload->is_unspecified != NULL &&
            workload->is_unspecified(&trial->problem, trial->host, index, element)) {
            continue;
        }

        spell_element(array->dtype, expected, expected_text, sizeof expected_text);
        spell_element(array->dtype, got, got_text, sizeof got_text);
        ks_say(trial->message, KS_FAILED, "%s[%" PRIu64 "]: expected %s, got %s%s", array->name,
               element, expected_text, got_text,
               array->role == KS_IN ? " (an input was changed)" : "");
        return mark_wrong(trial);
    }
    return KS_OK;
}

static enum ks_status compare_array(const struct ks_trial *trial, size_t index)
{
    const struct ks_array *array = &trial->recipe.arrays[index];
    const uint64_t bytes = array->compared * ks_dtype_describe(array->dtype).bytes;

    if (array->is_judged) {
        return trial->backend->read(trial->device, trial->buffers[index], 0, ks_array_bytes(array),
                                    trial->judged[index], trial->message);
    }

    for (uint64_t offset = 0; offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_trial_read(trial, index, offset, length));
        if (memcmp(trial->chunk, (char *)trial->host[index] + offset, length) != 0) {
            KS_TRY(compare_elements(trial, index, offset, length));
        }
    }
    return KS_OK;
}

static enum ks_status compare_guard(const struct ks_trial *trial, size_t index)
{
    const struct ks_array *array = &trial->recipe.arrays[index];

    KS_TRY(ks_trial_read(trial, index, ks_array_bytes(array), KS_GUARD_BYTES));
    for (size_t offset = 0; offset < KS_GUARD_BYTES; offset++) {
        if (trial->chunk[offset] != guard_byte(index, offset)) {
            ks_say(trial->message, KS_FAILED, "%s[%" PRIu64 "] was written, past the end of %s",
                   array->name, array->count + offset / ks_dtype_describe(array->dtype).bytes,
                   array->name);
            return mark_wrong(trial);
        }
    }
    return KS_OK;
}

enum ks_status ks_verify_compare(struct ks_trial *trial)
{
    bool has_judged = false;

    for (size_t array = 0; array < trial->recipe.array_count; array++) {
        if (trial->recipe.arrays[array].role != KS_SCRATCH) {
            KS_TRY(compare_array(trial, array));
        }
        KS_TRY(compare_guard(trial, array));
        has_judged |= trial->recipe.arrays[array].is_judged;
    }
    if (!has_judged) {
        return KS_OK;
    }

    ks_session_notify(trial->session, KS_REPLY_PAUSE);

    const bool is_right = trial->workload->judge(&trial->problem, &trial->recipe, trial->host,
                                                 trial->judged, trial->message);

    ks_session_notify(trial->session, KS_REPLY_RESUME);
    return is_right ? KS_OK : mark_wrong(trial);
}
