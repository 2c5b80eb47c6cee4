/* An array while it is compared, and what is said of its wrong elements. */
#ifndef KS_VERIFY_BLAME_H
#define KS_VERIFY_BLAME_H

#include <sys/param.h>

#include "core/measure/verify/expectation.h"
#include "core/measure/verify/mismatch.h"
#include "workloads/scalars.h"

struct ks_compared {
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
    struct ks_message first; /* describes that element */
    uint64_t worst;
    double worst_share;
    double largest_error;
    unsigned char worst_got[sizeof(double[4])];
    struct ks_dissent dissent;
};

static inline double ks_allowed_at(const struct ks_compared *compared, uint64_t element,
                                   double expected)
{
    const struct ks_bound *bound = compared->bound;
    const double scale = element < KS_END_ELEMENTS                            ? bound->end_scales[0]
                         : compared->found.total - element <= KS_END_ELEMENTS ? bound->end_scales[1]
                                                                              : bound->scale;
    const double allowed = ks_allowed_for_size(bound, fabs(expected) + scale);

    return compared->errors != NULL
               ? allowed + MAX(compared->errors[element], compared->usual_error)
               : allowed;
}

/* One-byte elements never count as unwritten, since they too often equal the poison by chance. */
static inline bool ks_is_unwritten(const struct ks_compared *compared, const void *element)
{
    const struct ks_expectation *expectation = compared->expectation;

    return !expectation->masks_outputs && compared->array->role == KS_OUT &&
           compared->type.bytes > 1 &&
           memcmp(element, &expectation->poison[compared->index], compared->type.bytes) == 0;
}

/* 0 for an element that is no number. */
static inline double ks_number_at(const struct ks_compared *compared, const void *element)
{
    double number = 0;

    ks_load_numbers(compared->type.scalar, element, 0, 1, &number);
    return isfinite(number) && !ks_is_unwritten(compared, element) ? number : 0;
}

/* As ks_mark_wrong, for a fault in that array or beside it. */
static inline enum ks_status ks_blame_array(const struct ks_session *session,
                                            const struct ks_array *array)
{
    snprintf(session->result->buffer, sizeof session->result->buffer, "%s", array->name);
    return ks_mark_wrong(session);
}

/* The elements must come in rising order. */
void ks_note_wrong(struct ks_compared *compared, uint64_t element, const void *got, double error,
                   double allowed);

/* After the last of them: fails with the result marked `wrong`, unless the pattern's ties explain
 * them. */
enum ks_status ks_report_wrong(struct ks_compared *compared);

#endif
