#include "core/measure/verify/verify.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>

#include "core/measure/verify/in_place.h"
#include "core/measure/verify/tolerance.h"
#include "core/measure/worker/memory.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

enum ks_status ks_mark_wrong(const struct ks_trial *trial)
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
        if (type.kind == 'f') {
            ks_append(text, capacity, "%.*g", type.scalar == KS_F64 ? 17 : 9,
                      ks_load_float(type.scalar, element, lane));
        } else if (type.kind == 'u') {
            ks_append(text, capacity, "%" PRIu64,
                      (uint64_t)ks_load_integer(type.scalar, element, lane));
        } else {
            ks_append(text, capacity, "%" PRId64,
                      (int64_t)ks_load_integer(type.scalar, element, lane));
        }
    }
    ks_append(text, capacity, "%s", type.lanes > 1 ? ")" : "");
}

static void *const *expected_of(const struct ks_trial *trial)
{
    return trial->answer != NULL ? trial->answer->expected : trial->host;
}

/* One-byte elements never count as unwritten, since they too often equal the poison by chance. */
static bool is_unwritten(const struct ks_trial *trial, const struct ks_array *array,
                         const void *element)
{
    const uint32_t bytes = ks_dtype_describe(array->dtype).bytes;

    if (trial->answer == NULL || array->role != KS_OUT || bytes == 1) {
        return false;
    }

    const uint64_t poison = ks_poison(array->dtype, trial->answer->pass);

    return memcmp(element, &poison, bytes) == 0;
}

/* For elements whose bytes differ, returns the error as a share of what is allowed: above 1 is
 * wrong. As with `==`, -0 equals 0. A NaN that the reference computed matches any other NaN but the
 * poison. */
static double error_share(const struct ks_trial *trial, size_t index, const void *expected,
                          const void *got)
{
    const struct ks_array *array = &trial->recipe.arrays[index];
    const struct ks_dtype_info type = ks_dtype_describe(array->dtype);
    double worst = type.kind == 'f' ? 0 : INFINITY;

    for (uint32_t lane = 0; type.kind == 'f' && lane < type.lanes; lane++) {
        const double wanted = ks_load_float(type.scalar, expected, lane);
        const double found = ks_load_float(type.scalar, got, lane);

        if (isnan(wanted) && isnan(found) && trial->answer != NULL && array->role != KS_IN) {
            return is_unwritten(trial, array, expected) || is_unwritten(trial, array, got)
                       ? INFINITY
                       : 0;
        }
        if (wanted != found) {
            const double share =
                trial->answer != NULL && array->tolerance > 0
                    ? ks_error_share(array->tolerance, trial->answer->rms[index], wanted, found)
                    : INFINITY;

            worst = share > worst ? share : worst;
        }
    }
    return worst;
}

static enum ks_status report_element(const struct ks_trial *trial, size_t index, uint64_t element,
                                     const void *expected, const void *got)
{
    const struct ks_array *array = &trial->recipe.arrays[index];
    const double share = error_share(trial, index, expected, got);
    char expected_text[128] = "no write, as in the reference";
    char got_text[128] = "no write";

    if (!is_unwritten(trial, array, expected)) {
        spell_element(array->dtype, expected, expected_text, sizeof expected_text);
    }
    if (!is_unwritten(trial, array, got)) {
        spell_element(array->dtype, got, got_text, sizeof got_text);
    }
    ks_say(trial->message, KS_FAILED, "%s[%" PRIu64 "]: expected %s, got %s%s", array->name,
           element, expected_text, got_text, array->role == KS_IN ? " (an input was changed)" : "");
    if (isfinite(share)) {
        ks_append(trial->message->text, sizeof trial->message->text,
                  ", which is off by %s times the tolerance", ks_format_number(share, 3).text);
    }
    return ks_mark_wrong(trial);
}

/* Looks through a chunk whose bytes differ for an element that is really wrong. */
static enum ks_status compare_elements(const struct ks_trial *trial, size_t index, uint64_t offset,
                                       uint64_t bytes)
{
    const struct ks_workload *workload = trial->problem.workload;
    const struct ks_array *array = &trial->recipe.arrays[index];
    const uint32_t element_bytes = ks_dtype_describe(array->dtype).bytes;
    double *worst = &trial->result->figures[KS_COLUMN_MAX_ERROR];

    if (trial->answer != NULL && array->tolerance > 0 &&
        ks_surely_within(ks_dtype_describe(array->dtype).scalar, array->tolerance,
                         trial->answer->rms[index], (char *)expected_of(trial)[index] + offset,
                         trial->chunk, bytes, worst)) {
        return KS_OK;
    }
    for (uint64_t place = 0, element = offset / element_bytes; place < bytes;
         place += element_bytes, element++) {
        const unsigned char *expected = (unsigned char *)expected_of(trial)[index] + offset + place;
        const unsigned char *got = trial->chunk + place;
        const double share = memcmp(expected, got, element_bytes) == 0
                                 ? 0
                                 : error_share(trial, index, expected, got);

        if (share <= 1) {
            *worst = share > *worst ? share : *worst;
            continue;
        }
        if (array->role == KS_IN || workload->is_unspecified == NULL ||
            !workload->is_unspecified(&trial->problem, trial->host, index, element)) {
            return report_element(trial, index, element, expected, got);
        }
    }
    return KS_OK;
}

static enum ks_status compare_array(const struct ks_trial *trial, size_t index)
{
    const struct ks_array *array = &trial->recipe.arrays[index];
    const uint64_t bytes = array->compared * ks_dtype_describe(array->dtype).bytes;

    if (array->is_judged) {
        return ks_trial_read_into(trial, index, 0, ks_array_bytes(array), trial->judged[index]);
    }

    bool is_equal = false;

    KS_TRY(ks_match_in_place(trial, index, expected_of(trial)[index], bytes, &is_equal));
    for (uint64_t offset = 0; !is_equal && offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_trial_read(trial, index, offset, length));
        if (memcmp(trial->chunk, (char *)expected_of(trial)[index] + offset, length) != 0) {
            KS_TRY(compare_elements(trial, index, offset, length));
        }
    }
    return KS_OK;
}

/* `start` is the zone's offset from the array's first element. The message names the stray write
 * that is nearest to the array. */
static enum ks_status compare_guard(const struct ks_trial *trial, size_t index, int64_t start)
{
    const struct ks_array *array = &trial->recipe.arrays[index];
    const int64_t element_bytes = ks_dtype_describe(array->dtype).bytes;

    KS_TRY(ks_trial_read_into(trial, index, start, KS_GUARD_BYTES, trial->chunk));
    for (int64_t distance = 0; distance < KS_GUARD_BYTES; distance++) {
        const int64_t offset = start < 0 ? KS_GUARD_BYTES - 1 - distance : distance;

        if (trial->chunk[offset] != ks_guard_byte(index, (size_t)offset)) {
            ks_say(trial->message, KS_FAILED, "%s[%" PRId64 "] was written, %s of %s", array->name,
                   start / element_bytes + offset / element_bytes,
                   start < 0 ? "before the start" : "past the end", array->name);
            return ks_mark_wrong(trial);
        }
    }
    return KS_OK;
}

static enum ks_status compare_arrays(const struct ks_trial *trial, bool with_outputs)
{
    /* A kernel may have told this thread to take denormals for zero. */
    fesetenv(FE_DFL_ENV);

    for (size_t index = 0; index < trial->recipe.array_count; index++) {
        const struct ks_array *array = &trial->recipe.arrays[index];

        if (array->role == KS_IN || (with_outputs && array->role != KS_SCRATCH)) {
            KS_TRY(compare_array(trial, index));
        }
        KS_TRY(compare_guard(trial, index, (int64_t)ks_array_bytes(array)));
        KS_TRY(ks_lead_bytes(&trial->recipe) > 0 ? compare_guard(trial, index, -KS_GUARD_BYTES)
                                                 : KS_OK);
    }
    return KS_OK;
}

enum ks_status ks_verify_untouched(const struct ks_trial *trial)
{
    return compare_arrays(trial, false);
}

enum ks_status ks_verify_compare(struct ks_trial *trial)
{
    bool has_judged = false;

    KS_TRY(compare_arrays(trial, true));
    for (size_t array = 0; array < trial->recipe.array_count; array++) {
        has_judged |= trial->recipe.arrays[array].is_judged;
    }
    if (!has_judged) {
        return KS_OK;
    }

    ks_session_notify(trial->session, KS_REPLY_PAUSE);

    const bool is_right = trial->problem.workload->judge(
        &trial->problem, &trial->recipe, trial->host, trial->judged, trial->message);

    ks_session_notify(trial->session, KS_REPLY_RESUME);
    return is_right ? KS_OK : ks_mark_wrong(trial);
}
