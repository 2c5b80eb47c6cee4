/* Rankings: the data that differ only in the ranked keys, fastest first. */
#ifndef KS_CHARTS_RANKINGS_H
#define KS_CHARTS_RANKINGS_H

#include "core/present/charts/chart.h"
#include "core/present/charts/roles.h"

/* One ranking, as it is being charted. */
struct ks_ranking {
    const struct ks_data *data;
    ks_dimensions keys;     /* the ranked ones that tell its data apart */
    ks_dimensions searched; /* a datum that sets none of these is always shown, in a pale bar */
    ks_dimensions facets;
    bool is_time;
    const char *measure;
};

/* Gives each datum its rank, and puts the block's data, and so its table, in that order. */
struct ks_groups ks_rank(const struct ks_charting *charting, ks_dimensions ranked);

/* A chart for each ranking that has candidates; then, for the long ones, what each key is worth. */
void ks_chart_rankings(const struct ks_charting *charting, const struct ks_roles *roles,
                       struct ks_groups rankings);

/* The best that each value of each key reaches. */
void ks_chart_values(struct ks_charting *charting, const struct ks_ranking *ranking);

/* How much each key matters, and a heat map of the two that matter most. */
void ks_chart_importance(struct ks_charting *charting, const struct ks_ranking *ranking);

/* The best time against trials, if the ranking comes from a search; says whether it does. `tried`
 * are the block's data by the ranking's facets, failures included. */
bool ks_chart_trials(struct ks_charting *charting, const struct ks_ranking *ranking,
                     struct ks_groups tried);

#endif
