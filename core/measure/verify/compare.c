/* What must be on the device after a verified run. */
#include <fenv.h>
#include <inttypes.h>

#include "core/measure/verify/blame.h"
#include "core/util/text.h"
#include "workloads/data.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

/* A fast check of `count` elements of f32 or f64, from `first` on. Returns false for other scalars,
 * and if any value is not finite. Raises `worst` to the largest share of what is allowed, up to
 * 1. */
static bool is_surely_within(const struct ks_compared *compared, uint64_t first, uint64_t count,
                             const void *got, double *worst)
{
    const enum ks_dtype scalar = compared->array->dtype;
    double most = *worst;

    for (uint64_t index = 0; ks_is_float(scalar) && index < count; index++) {
        const double wanted = ks_load_real(scalar, compared->expected, first + index);
        const double error = fabs(ks_load_real(scalar, got, index) - wanted);
        const double allowed = ks_allowed_at(compared, first + index, wanted);

        if (!(error <= most * allowed && isfinite(error))) {
            if (!(error <= allowed && isfinite(error))) {
                return false;
            }
            most = error / allowed;
        }
    }
    *worst = most;
    return ks_is_float(scalar);
}

/* The distance of two elements whose bytes differ; infinite unless both are numbers. As with `==`,
 * -0 equals 0. A NaN that the reference computed matches any other NaN but the poison. */
static double error_of(const struct ks_compared *compared, const void *expected, const void *got)
{
    const struct ks_dtype_info *type = &compared->type;
    double worst = 0;

    for (uint32_t lane = 0; type->kind != 'f' && lane < type->lanes; lane++) {
        const ks_integer change = ks_load_integer(type->scalar, got, lane) -
                                  ks_load_integer(type->scalar, expected, lane);

        worst = MAX(worst, (double)(uint64_t)(change < 0 ? -change : change));
    }
    for (uint32_t lane = 0; type->kind == 'f' && lane < type->lanes; lane++) {
        const double wanted = ks_load_float(type->scalar, expected, lane);
        const double found = ks_load_float(type->scalar, got, lane);

        if (isnan(wanted) && isnan(found) && compared->array->role != KS_IN) {
            worst = ks_is_unwritten(compared, expected) || ks_is_unwritten(compared, got) ? INFINITY
                                                                                          : worst;
        } else if (wanted != found) {
            worst = isfinite(found - wanted) ? MAX(worst, fabs(found - wanted)) : INFINITY;
        }
    }
    return worst;
}

static bool is_unspecified(const struct ks_compared *compared, uint64_t element)
{
    const struct ks_problem *problem = &compared->instance->problem;

    return compared->array->role != KS_IN && problem->workload->is_unspecified != NULL &&
           problem->workload->is_unspecified(problem, compared->expectation->outputs,
                                             compared->index, element);
}

/* No rounding explains an element that is no number, but wide integers may. */
static bool may_be_references_fault(const struct ks_compared *compared, const void *got,
                                    double error)
{
    return compared->array->role != KS_IN &&
           (compared->expectation->filling.pattern == KS_WIDE ||
            (!compared->array->is_exact && isfinite(error) && !ks_is_unwritten(compared, got)));
}

/* Looks through a chunk whose bytes differ for elements that are really wrong. */
static void compare_elements(struct ks_compared *compared, uint64_t first, uint64_t count)
{
    struct ks_session *session = compared->instance->session;
    const uint32_t bytes = compared->type.bytes;
    double *worst = &session->result->figures[KS_COLUMN_MAX_ERROR];

    if (compared->bound->share > 0 &&
        is_surely_within(compared, first, count, session->chunk, worst)) {
        return;
    }
    for (uint64_t element = first; element < first + count; element++) {
        const unsigned char *expected = compared->expected + element * bytes;
        const unsigned char *got = session->chunk + (element - first) * bytes;
        const double error =
            memcmp(expected, got, bytes) == 0 ? 0 : error_of(compared, expected, got);
        const double allowed =
            error == 0 ? 1 : ks_allowed_at(compared, element, ks_number_at(compared, expected));
        const double share = error / allowed;

        if (share <= 1) {
            *worst = MAX(share, *worst);
        } else if (compared->in_doubt != NULL && compared->found.count == 0 &&
                   may_be_references_fault(compared, got, error)) {
            *compared->in_doubt |= 1U << compared->index;
            return;
        } else if (!is_unspecified(compared, element)) {
            ks_note_wrong(compared, element, got, error, allowed);
        }
    }
}

static bool is_in_doubt(const struct ks_compared *compared)
{
    return compared->in_doubt != NULL && (*compared->in_doubt >> compared->index & 1) != 0;
}

static enum ks_status compare_array(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation, size_t index,
                                    uint32_t *in_doubt)
{
    const struct ks_array *array = &instance->recipe.arrays[index];
    const struct ks_doubt *doubt = &expectation->doubt;
    const uint64_t last_extent =
        array->shape.rank > 1 ? array->shape.extent[array->shape.rank - 1] : 0;
    struct ks_compared compared = {
        .instance = instance,
        .expectation = expectation,
        .index = index,
        .array = array,
        .type = ks_dtype_describe(array->dtype),
        .expected = expectation->outputs[index],
        .bound = &expectation->criteria->bounds[index],
        .errors = in_doubt == NULL ? doubt->errors[index] : NULL,
        .usual_error = doubt->summary != NULL ? doubt->summary->usual[index] : 0,
        .in_doubt = in_doubt,
        .found = {.total =
                      array->role == KS_IN ? array->count : expectation->criteria->compared[index],
                  .row_length = array->row_length > 0 ? array->row_length : last_extent},
    };
    const uint64_t bytes = compared.found.total * compared.type.bytes;
    unsigned char *chunk = instance->session->chunk;
    bool is_equal = false;

    if (array->is_judged) {
        return ks_buffer_read(instance, index, 0, ks_array_bytes(array), instance->judged[index]);
    }
    KS_TRY(ks_buffer_match(instance, array->ends_in, compared.expected, bytes, &is_equal));
    for (uint64_t offset = 0; !is_equal && !is_in_doubt(&compared) && offset < bytes;
         offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_buffer_read(instance, array->ends_in, (int64_t)offset, length, chunk));
        if (memcmp(chunk, compared.expected + offset, length) != 0) {
            compare_elements(&compared, offset / compared.type.bytes, length / compared.type.bytes);
        }
    }
    return compared.found.count > 0 ? ks_report_wrong(&compared) : KS_OK;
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

        if (guard[offset] != ks_guard_byte(instance, index, (size_t)offset)) {
            ks_say(instance->error, KS_FAILED, "%s[%" PRId64 "] was written, %s of %s", array->name,
                   start / element_bytes + offset / element_bytes,
                   start < 0 ? "before the start" : "past the end", array->name);
            return ks_blame_array(instance->session, array);
        }
    }
    return KS_OK;
}

static enum ks_status compare_arrays(const struct ks_instance *instance,
                                     const struct ks_expectation *expectation, bool with_outputs,
                                     uint32_t *in_doubt)
{
    const struct ks_recipe *recipe = &instance->recipe;

    /* A kernel may have told this thread to take denormals for zero. */
    fesetenv(FE_DFL_ENV);

    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        if (array->role == KS_IN ||
            (with_outputs && array->role != KS_SCRATCH && !array->is_checked)) {
            KS_TRY(compare_array(instance, expectation, index, in_doubt));
        }
        KS_TRY(compare_guard(instance, index, (int64_t)ks_array_bytes(array)));
        KS_TRY(ks_lead_bytes(recipe) > 0 ? compare_guard(instance, index, -KS_GUARD_BYTES) : KS_OK);
    }
    return KS_OK;
}

enum ks_status ks_compare_untouched(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation)
{
    return compare_arrays(instance, expectation, false, NULL);
}

enum ks_status ks_compare_buffers(const struct ks_instance *instance,
                                  const struct ks_expectation *expectation, uint32_t *in_doubt)
{
    const struct ks_problem *problem = &instance->problem;
    bool has_judged = false;

    KS_TRY(compare_arrays(instance, expectation, true, in_doubt));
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
