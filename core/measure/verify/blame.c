#include "core/measure/verify/blame.h"

#include <inttypes.h>

#include "workloads/data.h"

/* Beyond this, next to nothing was allowed. */
static const double LARGEST_SHARE = 1e9;

/* Below this, a formula that rounds otherwise may be all that differs. */
static const double NEAR_SHARE = 4;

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

static struct ks_message describe(const struct ks_compared *compared, uint64_t element,
                                  const void *got, double share)
{
    const struct ks_array *array = compared->array;
    const void *expected = compared->expected + element * compared->type.bytes;
    char expected_text[128] = "no write, as in the reference";
    char got_text[128] = "no write";
    struct ks_message text;

    if (!ks_is_unwritten(compared, expected)) {
        spell_element(array->dtype, expected, expected_text, sizeof expected_text);
    }
    if (!ks_is_unwritten(compared, got)) {
        spell_element(array->dtype, got, got_text, sizeof got_text);
    }
    ks_say(&text, KS_OK, "%s[%" PRIu64 "]: expected %s, got %s%s", array->name, element,
           expected_text, got_text, array->role == KS_IN ? " (an input was changed)" : "");
    if (share < LARGEST_SHARE && !ks_is_unwritten(compared, expected) &&
        !ks_is_unwritten(compared, got)) {
        ks_append(text.text, sizeof text.text, ", which is off by %s times the tolerance",
                  ks_format_number(share, 3).text);
    }
    return text;
}

/* Sums the changes with random signs. An element that is no number counts as the largest. */
static void sketch(struct ks_compared *compared, uint64_t element, const void *expected,
                   const void *got, double error)
{
    const double found = ks_number_at(compared, got);
    const double change = found - ks_number_at(compared, expected) +
                          (isfinite(error) || found != 0 ? 0 : 1 + compared->bound->largest);
    const double allowed = ks_allowed_at(compared, element, found);
    const uint64_t signs = ks_draw(0, element);

    for (size_t sum = 0; sum < KS_COUNT(compared->dissent.sums); sum++) {
        compared->dissent.sums[sum] += (signs >> sum & 1) != 0 ? change : -change;
    }
    compared->dissent.slack += allowed * allowed;
}

void ks_note_wrong(struct ks_compared *compared, uint64_t element, const void *got, double error,
                   double allowed)
{
    const double share = error / allowed;

    if (compared->found.count == 0) {
        compared->first = describe(compared, element, got, error / allowed);
    }
    if (share > compared->worst_share ||
        (share == compared->worst_share && error > compared->largest_error)) {
        compared->worst = element;
        compared->worst_share = share;
        memcpy(compared->worst_got, got, compared->type.bytes);
    }
    compared->largest_error = MAX(compared->largest_error, error);
    if (compared->expectation->criteria->verified == KS_VERIFIED_SELF) {
        sketch(compared, element, compared->expected + element * compared->type.bytes, got, error);
    }
    ks_mismatches_add(&compared->found, element);
}

/* For a result that only just fails a kernel file's bound. */
static void explain_bound(const struct ks_compared *compared, struct ks_message *error)
{
    const struct ks_array *array = compared->array;
    const struct ks_bound *bound = compared->bound;
    const bool is_float = compared->type.kind == 'f';
    const bool meets_plain_bound =
        compared->largest_error <= bound->share * (bound->largest + bound->scale) + !is_float;

    if (compared->instance->problem.workload->sources == NULL || array->role == KS_IN) {
        return;
    }
    if (meets_plain_bound && !is_float && !array->is_exact) {
        ks_note(error, "if that is only rounding, tolerance.%s = 1 allows it", array->name);
    } else if (meets_plain_bound && isfinite(bound->limit)) {
        ks_note(
            error,
            "tolerance = %g was tightened to an error of %.2g, since a constant or a copy of an "
            "input would nearly meet it; inputs that change %s more would loosen it%s",
            array->tolerance, ks_allowed_error(bound, bound->scale), array->name,
            array->tolerance <= ks_float_traits_of(array->dtype).usual_tolerance
                ? ", and so may a tolerance above the default"
                : "");
    } else if (is_float && bound->share > 0 && !isfinite(bound->limit) &&
               compared->worst_share < NEAR_SHARE && ks_is_random(compared->expectation)) {
        ks_note(error, "if that is only rounding, tolerance.%s = %g allows it", array->name,
                NEAR_SHARE * array->tolerance);
    }
}

enum ks_status ks_report_wrong(struct ks_compared *compared)
{
    const struct ks_expectation *expectation = compared->expectation;
    struct ks_session *session = compared->instance->session;
    struct ks_message *error = compared->instance->error;

    if (compared->errors != NULL &&
        compared->largest_error <= expectation->doubt.summary->of_ties[compared->index]) {
        return KS_OK;
    }
    *error = compared->first;
    ks_note(error, "%s", ks_mismatches_text(&compared->found).text);
    if (compared->worst != compared->found.elements.first) {
        ks_note(
            error, "the worst is %s",
            describe(compared, compared->worst, compared->worst_got, compared->worst_share).text);
    }
    explain_bound(compared, error);
    if (expectation->criteria->verified == KS_VERIFIED_SELF && compared->array->role != KS_IN) {
        session->result->dissent = compared->dissent;
        session->result->dissent.place =
            1 + compared->index + KS_MAX_ARRAYS * (uint64_t)expectation->filling.pattern;
        session->result->dissent.slack = sqrt(compared->dissent.slack);
    }
    return ks_blame_array(session, compared->array);
}
