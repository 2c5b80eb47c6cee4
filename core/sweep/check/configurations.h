/* The configurations of a kernel file that `runner check` examines. */
#ifndef KS_CHECK_CONFIGURATIONS_H
#define KS_CHECK_CONFIGURATIONS_H

#include "core/sweep/plan/plan.h"

struct ks_examinee {
    struct ks_case subject;
    bool is_optional;     /* nobody asked for it, so it is examined only if there is time */
    bool has_fixed_shape; /* the user gave its shape, which is then the only one */
};

struct ks_examinees {
    struct ks_examinee *items; /* the optional ones come last, and the backends take turns */
    size_t count;
};

/* Gives the cases of a plan with one study. Unless `overrides` names the dtypes, all but the first
 * are optional. Unless it names a tunable, it adds configurations at the ends of each. */
struct ks_examinees ks_examinees_of(struct ks_arena *arena, const struct ks_plan *plan,
                                    const struct ks_section *overrides);

#endif
