/* Which of a block's keys are ranked, and the rankings: the data that differ only in those keys,
 * fastest first. */
#ifndef KS_CHARTS_RANKINGS_H
#define KS_CHARTS_RANKINGS_H

#include "core/present/charts/chart.h"

/* What a block's keys do. */
struct ks_roles {
    /* Data that differ only in these are candidates, and the question is which is the fastest. */
    ks_dimensions ranked;

    /* The ranked keys that apply only under some values of another key, as a tile does under a
     * policy. */
    ks_dimensions nested;

    /* Words that change both the launches and the traffic of a task, and the keys that come with them. */
    ks_dimensions schedules;

    ks_dimensions threads; /* the backends' options of that name */
};

/* `data` are some of the block's, and all ok. Only keys that vary get a role. */
struct ks_roles ks_find_roles(const struct ks_block *block, struct ks_data data);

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

/* The best that each pair of two keys' values reaches. */
void ks_chart_heat_map(struct ks_charting *charting, const struct ks_ranking *ranking,
                       size_t across, size_t down);

/* How much each key matters, and a heat map of the two that matter most. */
void ks_chart_importance(struct ks_charting *charting, const struct ks_ranking *ranking);

/* The best time against trials, if the ranking comes from a search; says whether it does. `tried`
 * are the block's data by the ranking's facets, failures included. */
bool ks_chart_trials(struct ks_charting *charting, const struct ks_ranking *ranking,
                     struct ks_groups tried);

#endif
