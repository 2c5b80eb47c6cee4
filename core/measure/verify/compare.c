/* What must be on the device after a verified run. */
#include <fenv.h>
#include <inttypes.h>

#include "core/measure/verify/expectation.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

/* One array, and what is expected of it. */
struct subject {
    const struct ks_instance *instance;
    const struct ks_expectation *expectation;
    size_t index;
    const struct ks_array *array;
    struct ks_dtype_info type;
    const unsigned char *expected;
    double tolerance;
    double rms;
};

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

/* A fast check of `bytes` of f32 or f64. Returns false for other scalars, and if any value is not
 * finite. Raises `worst` to the largest share, up to 1. */
static bool is_surely_within(const struct subject *subject, const void *expected, const void *got,
                             uint64_t bytes, double *worst)
{
    const double tolerance = subject->tolerance;
    const double rms = subject->rms;
    const bool is_single = subject->type.scalar == KS_F32;
    const uint64_t count = bytes / (is_single ? sizeof(float) : sizeof(double));
    double most = *worst;

    if (!is_single && subject->type.scalar != KS_F64) {
        return false;
    }
    for (uint64_t index = 0; index < count; index++) {
        const double wanted =
            is_single ? ((const float *)expected)[index] : ((const double *)expected)[index];
        const double found = is_single ? ((const float *)got)[index] : ((const double *)got)[index];

        if (!(fabs(found - wanted) < most * tolerance * (fabs(wanted) + rms))) {
            most = fmax(most, ks_error_share(tolerance, rms, wanted, found));
            if (most > 1) {
                return false;
            }
        }
    }
    *worst = most;
    return true;
}

/* One-byte elements never count as unwritten, since they too often equal the poison by chance. */
static bool is_unwritten(const struct subject *subject, const void *element)
{
    const struct ks_expectation *expectation = subject->expectation;

    return !expectation->masks_outputs && subject->array->role == KS_OUT &&
           subject->type.bytes > 1 &&
           memcmp(element, &expectation->poison[subject->index], subject->type.bytes) == 0;
}

/* For elements whose bytes differ, returns the error as a share of what is allowed: above 1 is
 * wrong. As with `==`, -0 equals 0. A NaN that the reference computed matches any other NaN but the
 * poison. */
static double error_share(const struct subject *subject, const void *expected, const void *got)
{
    const struct ks_dtype_info *type = &subject->type;
    double worst = type->kind == 'f' ? 0 : INFINITY;

    for (uint32_t lane = 0; type->kind == 'f' && lane < type->lanes; lane++) {
        const double wanted = ks_load_float(type->scalar, expected, lane);
        const double found = ks_load_float(type->scalar, got, lane);

        if (isnan(wanted) && isnan(found) && subject->array->role != KS_IN) {
            worst =
                is_unwritten(subject, expected) || is_unwritten(subject, got) ? INFINITY : worst;
        } else if (wanted != found) {
            worst = fmax(worst, subject->tolerance > 0 ? ks_error_share(subject->tolerance,
                                                                        subject->rms, wanted, found)
                                                       : INFINITY);
        }
    }
    return worst;
}

static enum ks_status report_element(const struct subject *subject, uint64_t element,
                                     const void *expected, const void *got)
{
    const struct ks_array *array = subject->array;
    struct ks_message *error = subject->instance->error;
    const double share = error_share(subject, expected, got);
    char expected_text[128] = "no write, as in the reference";
    char got_text[128] = "no write";

    if (!is_unwritten(subject, expected)) {
        spell_element(array->dtype, expected, expected_text, sizeof expected_text);
    }
    if (!is_unwritten(subject, got)) {
        spell_element(array->dtype, got, got_text, sizeof got_text);
    }
    ks_say(error, KS_FAILED, "%s[%" PRIu64 "]: expected %s, got %s%s", array->name, element,
           expected_text, got_text, array->role == KS_IN ? " (an input was changed)" : "");
    if (isfinite(share)) {
        ks_append(error->text, sizeof error->text, ", which is off by %s times the tolerance",
                  ks_format_number(share, 3).text);
    }
    return ks_mark_wrong(subject->instance->session);
}

/* Looks through a chunk whose bytes differ for an element that is really wrong. */
static enum ks_status compare_elements(const struct subject *subject, uint64_t offset,
                                       uint64_t bytes)
{
    const struct ks_problem *problem = &subject->instance->problem;
    struct ks_session *session = subject->instance->session;
    const uint32_t element_bytes = subject->type.bytes;
    double *worst = &session->result->figures[KS_COLUMN_MAX_ERROR];

    if (subject->tolerance > 0 &&
        is_surely_within(subject, subject->expected + offset, session->chunk, bytes, worst)) {
        return KS_OK;
    }
    for (uint64_t place = 0, element = offset / element_bytes; place < bytes;
         place += element_bytes, element++) {
        const unsigned char *expected = subject->expected + offset + place;
        const unsigned char *got = session->chunk + place;
        const double share =
            memcmp(expected, got, element_bytes) == 0 ? 0 : error_share(subject, expected, got);

        if (share <= 1) {
            *worst = share > *worst ? share : *worst;
        } else if (subject->array->role == KS_IN || problem->workload->is_unspecified == NULL ||
                   !problem->workload->is_unspecified(problem, subject->expectation->outputs,
                                                      subject->index, element)) {
            return report_element(subject, element, expected, got);
        }
    }
    return KS_OK;
}

static enum ks_status compare_array(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation, size_t index)
{
    const struct ks_array *array = &instance->recipe.arrays[index];
    const struct subject subject = {
        .instance = instance,
        .expectation = expectation,
        .index = index,
        .array = array,
        .type = ks_dtype_describe(array->dtype),
        .expected = expectation->outputs[index],
        .tolerance = expectation->criteria->tolerance[index],
        .rms = expectation->criteria->rms[index],
    };
    const uint64_t bytes = expectation->criteria->compared[index] * subject.type.bytes;
    unsigned char *chunk = instance->session->chunk;
    bool is_equal = false;

    if (array->is_judged) {
        return ks_buffer_read(instance, index, 0, ks_array_bytes(array), instance->judged[index]);
    }
    KS_TRY(ks_buffer_match(instance, index, subject.expected, bytes, &is_equal));
    for (uint64_t offset = 0; !is_equal && offset < bytes; offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_buffer_read(instance, index, (int64_t)offset, length, chunk));
        if (memcmp(chunk, subject.expected + offset, length) != 0) {
            KS_TRY(compare_elements(&subject, offset, length));
        }
    }
    return KS_OK;
}

/* `start` is the zone's offset from the array's first element. The message names the stray write
 * that is nearest to the array. */
static enum ks_status compare_guard(const struct ks_instance *instance, size_t index, int64_t start)
{
    const struct ks_array *array = &instance->recipe.arrays[index];
    const int64_t element_bytes = ks_dtype_describe(array->dtype).bytes;
    unsigned char *guard = instance->session->chunk;

    KS_TRY(ks_buffer_read(instance, index, start, KS_GUARD_BYTES, guard));
    for (int64_t distance = 0; distance < KS_GUARD_BYTES; distance++) {
        const int64_t offset = start < 0 ? KS_GUARD_BYTES - 1 - distance : distance;

        if (guard[offset] != ks_guard_byte(index, (size_t)offset)) {
            ks_say(instance->error, KS_FAILED, "%s[%" PRId64 "] was written, %s of %s", array->name,
                   start / element_bytes + offset / element_bytes,
                   start < 0 ? "before the start" : "past the end", array->name);
            return ks_mark_wrong(instance->session);
        }
    }
    return KS_OK;
}

static enum ks_status compare_arrays(const struct ks_instance *instance,
                                     const struct ks_expectation *expectation, bool with_outputs)
{
    const struct ks_recipe *recipe = &instance->recipe;

    /* A kernel may have told this thread to take denormals for zero. */
    fesetenv(FE_DFL_ENV);

    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        if (array->role == KS_IN || (with_outputs && array->role != KS_SCRATCH)) {
            KS_TRY(compare_array(instance, expectation, index));
        }
        KS_TRY(compare_guard(instance, index, (int64_t)ks_array_bytes(array)));
        KS_TRY(ks_lead_bytes(recipe) > 0 ? compare_guard(instance, index, -KS_GUARD_BYTES) : KS_OK);
    }
    return KS_OK;
}

enum ks_status ks_compare_untouched(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation)
{
    return compare_arrays(instance, expectation, false);
}

enum ks_status ks_compare_buffers(const struct ks_instance *instance,
                                  const struct ks_expectation *expectation)
{
    const struct ks_problem *problem = &instance->problem;
    bool has_judged = false;

    KS_TRY(compare_arrays(instance, expectation, true));
    for (size_t array = 0; array < instance->recipe.array_count; array++) {
        has_judged |= instance->recipe.arrays[array].is_judged;
    }
    if (!has_judged) {
        return KS_OK;
    }

    ks_enter(instance->session, KS_PHASE_RUNNER);

    const bool is_right = problem->workload->judge(problem, &instance->recipe, expectation->outputs,
                                                   instance->judged, instance->error);

    ks_enter(instance->session, KS_PHASE_JOB);
    return is_right ? KS_OK : ks_mark_wrong(instance->session);
}
