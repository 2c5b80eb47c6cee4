/* Where the wrong elements of an array lie, which often names the bug. */
#ifndef KS_VERIFY_MISMATCH_H
#define KS_VERIFY_MISMATCH_H

#include "core/util/text.h"

struct ks_span {
    uint64_t first;
    uint64_t last;
};

/* Set the first two members, and leave the rest zero. */
struct ks_mismatches {
    uint64_t total;      /* of the elements that are compared */
    uint64_t row_length; /* or 0 */

    uint64_t count;
    struct ks_span elements;
    struct ks_span columns;
    uint64_t stride;      /* the greatest that divides all their distances */
    uint64_t inner;       /* how many lie off the border */
    uint64_t last_hole;   /* a lone right element between wrong ones */
    uint64_t hole_stride; /* the distance of those, or 1 if they keep none */
};

/* The elements must come in rising order. */
void ks_mismatches_add(struct ks_mismatches *found, uint64_t element);

/* `3 of 1000 elements are wrong: the last 3`. */
struct ks_message ks_mismatches_text(const struct ks_mismatches *found);

#endif
