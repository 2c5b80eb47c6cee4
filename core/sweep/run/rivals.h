/* The cases of a plan that compete for one verdict: they differ only in the keys of `best_of`. */
#ifndef KS_RUN_RIVALS_H
#define KS_RUN_RIVALS_H

#include "core/sweep/plan/case.h"

struct ks_rivals {
    const struct ks_study *study;
    const char *label; /* `[experiment] f32 1 MiB on cpu-omp` */
    size_t *cases;     /* positions in the plan */
    size_t count;
    size_t standard; /* the default configuration's position among them; SIZE_MAX if it is absent */
};

struct ks_rivalries {
    struct ks_rivals **items;
    size_t count;
};

struct ks_rivalries ks_rivalries_of(struct ks_arena *arena, const struct ks_plan *plan);

/* `NAME=value ...` for the keys of `best_of` that apply to a case. */
struct ks_case_text ks_rival_text(const struct ks_case *subject);

#endif
