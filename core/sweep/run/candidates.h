/* The cases of a plan that compete for one verdict: they differ only in the keys of `best_of`. */
#ifndef KS_RUN_CANDIDATES_H
#define KS_RUN_CANDIDATES_H

#include "core/sweep/plan/case.h"

struct ks_candidates {
    const struct ks_study *study;
    size_t *cases; /* positions in the plan */
    size_t count;
    size_t by_default; /* the default configuration's position among them, or SIZE_MAX */
};

/* Returns the candidates of each of `count` verdicts. `count` starts at 0. */
struct ks_candidates **ks_candidates_of(struct ks_arena *arena, const struct ks_plan *plan,
                                        size_t *count);

/* `NAME=value ...` for the keys of `best_of` that apply to a case. */
struct ks_case_text ks_candidate_text(const struct ks_case *subject);

#endif
