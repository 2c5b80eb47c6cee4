/* Names the fastest of some candidates, for the finals, the terminal, `runner best` and the report
 * alike. docs/tuning.md gives the method. */
#ifndef KS_BEST_RANKING_H
#define KS_BEST_RANKING_H

#include "core/analysis/results/series.h"

enum ks_standing { KS_FASTEST, KS_TIE, KS_UNSURE, KS_SLOWER, KS_STANDING_COUNT };

extern const char *const ks_standing_names[KS_STANDING_COUNT];

struct ks_candidate {
    const struct ks_series *series;
    size_t index; /* among the series that were given */
    double ratio; /* of its time to the winner's, in the rounds that both ran */
    enum ks_standing standing;
    bool is_finalist; /* it ran in the last rounds, as the winner must have */
};

/* Returns a candidate for each series, with the winner first. The series must be ok, and there must
 * be at least one. Only their identities, observations, medians and warnings are read. */
struct ks_candidate *ks_rank_candidates(struct ks_arena *arena,
                                        const struct ks_series *const *series, size_t count);

#endif
