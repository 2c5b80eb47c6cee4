/* What must be on the device after a verified run. */
#include <fenv.h>
#include <inttypes.h>
#include <sys/param.h>

#include "core/measure/verify/expectation.h"
#include "core/measure/verify/mismatch.h"
#include "core/util/text.h"
#include "workloads/data.h"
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
    const struct ks_bound *bound;
    const double *errors; /* of the reference, or NULL */
    double usual_error;
    uint32_t *in_doubt;

    struct ks_mismatches found;
    struct ks_message first; /* these two describe an element */
    uint64_t worst;
    double worst_share;
    double largest_error;
    unsigned char worst_got[sizeof(double[4])];
    struct ks_dissent dissent;
};

static double allowed_at(const struct subject *subject, uint64_t element, double expected)
{
    const struct ks_bound *bound = subject->bound;
    const double scale = element < KS_END_ELEMENTS                           ? bound->end_scales[0]
                         : subject->found.total - element <= KS_END_ELEMENTS ? bound->end_scales[1]
                                                                             : bound->scale;
    const double allowed = ks_allowed_for_size(bound, fabs(expected) + scale);

    return subject->errors != NULL ? allowed + MAX(subject->errors[element], subject->usual_error)
                                   : allowed;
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

/* A fast check of `count` elements of f32 or f64, from `first` on. Returns false for other scalars, and if
 * any value is not finite. Raises `worst` to the largest share of what is allowed, up to 1. */
static bool is_surely_within(const struct subject *subject, uint64_t first, uint64_t count,
                             const void *got, double *worst)
{
    const enum ks_dtype scalar = subject->array->dtype;
    double most = *worst;

    for (uint64_t index = 0; ks_is_float(scalar) && index < count; index++) {
        const double wanted = ks_load_real(scalar, subject->expected, first + index);
        const double error = fabs(ks_load_real(scalar, got, index) - wanted);
        const double allowed = allowed_at(subject, first + index, wanted);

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

/* One-byte elements never count as unwritten, since they too often equal the poison by chance. */
static bool is_unwritten(const struct subject *subject, const void *element)
{
    const struct ks_expectation *expectation = subject->expectation;

    return !expectation->masks_outputs && subject->array->role == KS_OUT &&
           subject->type.bytes > 1 &&
           memcmp(element, &expectation->poison[subject->index], subject->type.bytes) == 0;
}

/* The distance of two elements whose bytes differ; infinite unless both are numbers. As with `==`, -0
 * equals 0. A NaN that the reference computed matches any other NaN but the poison. */
static double error_of(const struct subject *subject, const void *expected, const void *got)
{
    const struct ks_dtype_info *type = &subject->type;
    double worst = 0;

    for (uint32_t lane = 0; type->kind != 'f' && lane < type->lanes; lane++) {
        const ks_integer change = ks_load_integer(type->scalar, got, lane) -
                                  ks_load_integer(type->scalar, expected, lane);

        worst = MAX(worst, (double)(uint64_t)(change < 0 ? -change : change));
    }
    for (uint32_t lane = 0; type->kind == 'f' && lane < type->lanes; lane++) {
        const double wanted = ks_load_float(type->scalar, expected, lane);
        const double found = ks_load_float(type->scalar, got, lane);

        if (isnan(wanted) && isnan(found) && subject->array->role != KS_IN) {
            worst =
                is_unwritten(subject, expected) || is_unwritten(subject, got) ? INFINITY : worst;
        } else if (wanted != found) {
            worst = isfinite(found - wanted) ? MAX(worst, fabs(found - wanted)) : INFINITY;
        }
    }
    return worst;
}

static double number_at(const struct subject *subject, const void *element)
{
    double number = 0;

    ks_load_numbers(subject->type.scalar, element, 0, 1, &number);
    return isfinite(number) && !is_unwritten(subject, element) ? number : 0;
}

/* ---- Wrong elements ------------------------------------------------------------------------ */

static struct ks_message describe(const struct subject *subject, uint64_t element, const void *got)
{
    const struct ks_array *array = subject->array;
    const void *expected = subject->expected + element * subject->type.bytes;
    const double share = error_of(subject, expected, got) /
                         allowed_at(subject, element, number_at(subject, expected));
    char expected_text[128] = "no write, as in the reference";
    char got_text[128] = "no write";
    struct ks_message text;

    if (!is_unwritten(subject, expected)) {
        spell_element(array->dtype, expected, expected_text, sizeof expected_text);
    }
    if (!is_unwritten(subject, got)) {
        spell_element(array->dtype, got, got_text, sizeof got_text);
    }
    ks_say(&text, KS_OK, "%s[%" PRIu64 "]: expected %s, got %s%s", array->name, element,
           expected_text, got_text, array->role == KS_IN ? " (an input was changed)" : "");
    if (isfinite(share) && !is_unwritten(subject, expected) && !is_unwritten(subject, got)) {
        ks_append(text.text, sizeof text.text, ", which is off by %s times the tolerance",
                  ks_format_number(share, 3).text);
    }
    return text;
}

/* Sums the changes with random signs. An element that is no number counts as the largest. */
static void sketch(struct subject *subject, uint64_t element, const void *expected, const void *got,
                   double error)
{
    const double found = number_at(subject, got);
    const double change = found - number_at(subject, expected) +
                          (isfinite(error) || found != 0 ? 0 : 1 + subject->bound->largest);
    const double allowed = allowed_at(subject, element, found);
    const uint64_t signs = ks_draw(0, element);

    for (size_t sum = 0; sum < KS_COUNT(subject->dissent.sums); sum++) {
        subject->dissent.sums[sum] += (signs >> sum & 1) != 0 ? change : -change;
    }
    subject->dissent.slack += allowed * allowed;
}

static void note_wrong(struct subject *subject, uint64_t element, const void *got, double error,
                       double allowed)
{
    const double share = allowed > 0 ? error / allowed : error;

    subject->largest_error = MAX(subject->largest_error, error);
    if (subject->found.count == 0) {
        subject->first = describe(subject, element, got);
    }
    if (share > subject->worst_share) {
        subject->worst = element;
        subject->worst_share = share;
        memcpy(subject->worst_got, got, subject->type.bytes);
    }
    if (subject->expectation->criteria->verified == KS_VERIFIED_SELF) {
        sketch(subject, element, subject->expected + element * subject->type.bytes, got, error);
    }
    ks_mismatches_add(&subject->found, element);
}

/* For a result that only just fails a kernel file's bound. */
static void explain_bound(const struct subject *subject, struct ks_message *error)
{
    const struct ks_array *array = subject->array;
    const struct ks_bound *bound = subject->bound;

    if (subject->largest_error >
            bound->share * (bound->largest + bound->scale) + (subject->type.kind != 'f') ||
        subject->instance->problem.workload->sources == NULL || array->role == KS_IN) {
        return;
    }
    if (subject->type.kind != 'f' && !array->is_exact) {
        ks_note(error, "if that is only rounding, tolerance.%s = 1 allows it", array->name);
    } else if (isfinite(bound->limit)) {
        ks_note(
            error,
            "tolerance = %g was tightened to an error of %.2g, since a constant or a copy of an "
            "input would nearly meet it; inputs that change %s more would loosen it",
            array->tolerance, ks_allowed_error(bound, bound->scale), array->name);
    }
}

static enum ks_status report(struct subject *subject)
{
    const struct ks_expectation *expectation = subject->expectation;
    struct ks_session *session = subject->instance->session;
    struct ks_message *error = subject->instance->error;

    if (subject->errors != NULL &&
        subject->largest_error <= expectation->doubt.summary->of_ties[subject->index]) {
        return KS_OK;
    }
    *error = subject->first;
    ks_note(error, "%s", ks_mismatches_text(&subject->found).text);
    if (subject->worst != subject->found.elements.first) {
        ks_note(error, "the worst is %s",
                describe(subject, subject->worst, subject->worst_got).text);
    }
    explain_bound(subject, error);
    if (expectation->criteria->verified == KS_VERIFIED_SELF && subject->array->role != KS_IN) {
        session->result->dissent = subject->dissent;
        session->result->dissent.place =
            1 + subject->index + KS_MAX_ARRAYS * (uint64_t)expectation->filling.pattern;
        session->result->dissent.slack = sqrt(subject->dissent.slack);
    }
    return ks_mark_wrong(session);
}

/* ---- Arrays -------------------------------------------------------------------------------- */

static bool is_unspecified(const struct subject *subject, uint64_t element)
{
    const struct ks_problem *problem = &subject->instance->problem;

    return subject->array->role != KS_IN && problem->workload->is_unspecified != NULL &&
           problem->workload->is_unspecified(problem, subject->expectation->outputs, subject->index,
                                             element);
}

/* No rounding explains an element that is no number, but wide integers may. */
static bool may_be_references_fault(const struct subject *subject, const void *got, double error)
{
    return subject->array->role != KS_IN &&
           (subject->expectation->filling.pattern == KS_WIDE ||
            (!subject->array->is_exact && isfinite(error) && !is_unwritten(subject, got)));
}

/* Looks through a chunk whose bytes differ for elements that are really wrong. */
static void compare_elements(struct subject *subject, uint64_t first, uint64_t count)
{
    struct ks_session *session = subject->instance->session;
    const uint32_t bytes = subject->type.bytes;
    double *worst = &session->result->figures[KS_COLUMN_MAX_ERROR];

    if (subject->bound->share > 0 &&
        is_surely_within(subject, first, count, session->chunk, worst)) {
        return;
    }
    for (uint64_t element = first; element < first + count; element++) {
        const unsigned char *expected = subject->expected + element * bytes;
        const unsigned char *got = session->chunk + (element - first) * bytes;
        const double error =
            memcmp(expected, got, bytes) == 0 ? 0 : error_of(subject, expected, got);
        const double allowed =
            error == 0 ? 1 : allowed_at(subject, element, number_at(subject, expected));
        const double share = error / allowed;

        if (share <= 1) {
            *worst = MAX(share, *worst);
        } else if (subject->in_doubt != NULL && subject->found.count == 0 &&
                   may_be_references_fault(subject, got, error)) {
            *subject->in_doubt |= 1U << subject->index;
            return;
        } else if (!is_unspecified(subject, element)) {
            note_wrong(subject, element, got, error, allowed);
        }
    }
}

static bool is_in_doubt(const struct subject *subject)
{
    return subject->in_doubt != NULL && (*subject->in_doubt >> subject->index & 1) != 0;
}

static enum ks_status compare_array(const struct ks_instance *instance,
                                    const struct ks_expectation *expectation, size_t index,
                                    uint32_t *in_doubt)
{
    const struct ks_array *array = &instance->recipe.arrays[index];
    const struct ks_doubt *doubt = &expectation->doubt;
    const uint64_t last_extent =
        array->shape.rank > 1 ? array->shape.extent[array->shape.rank - 1] : 0;
    struct subject subject = {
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
    const uint64_t bytes = subject.found.total * subject.type.bytes;
    unsigned char *chunk = instance->session->chunk;
    bool is_equal = false;

    if (array->is_judged) {
        return ks_buffer_read(instance, index, 0, ks_array_bytes(array), instance->judged[index]);
    }
    KS_TRY(ks_buffer_match(instance, index, subject.expected, bytes, &is_equal));
    for (uint64_t offset = 0; !is_equal && !is_in_doubt(&subject) && offset < bytes;
         offset += KS_CHUNK_BYTES) {
        const uint64_t length = ks_chunk_length(offset, bytes);

        KS_TRY(ks_buffer_read(instance, index, (int64_t)offset, length, chunk));
        if (memcmp(chunk, subject.expected + offset, length) != 0) {
            compare_elements(&subject, offset / subject.type.bytes, length / subject.type.bytes);
        }
    }
    return subject.found.count > 0 ? report(&subject) : KS_OK;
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
            return ks_mark_wrong(instance->session);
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

        if (array->role == KS_IN || (with_outputs && array->role != KS_SCRATCH)) {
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
