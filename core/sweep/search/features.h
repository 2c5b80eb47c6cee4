/* The ways in which configurations can be alike. Each feature gives a configuration a coordinate,
 * and two configurations differ in that feature by the gap between their coordinates, or by 1 if
 * the gap is wider. The model learns how much each feature matters. */
#ifndef KS_SEARCH_FEATURES_H
#define KS_SEARCH_FEATURES_H

#include "core/sweep/search/levels.h"

/* This limit bounds the time of a step. A space with more features loses the least telling kinds
 * first. */
enum { KS_MOST_FEATURES = 192 };

struct ks_feature {
    size_t key;
    const float *coordinates; /* by the key's level */
    double usual_weight;      /* the weight that is assumed before there are times */
};

struct ks_features {
    struct ks_feature items[KS_MOST_FEATURES];
    size_t count;
};

/* The arena owns the features. */
const struct ks_features *ks_features_of(struct ks_arena *arena, const struct ks_levels *levels);

/* Writes a coordinate for each feature to `point`. */
void ks_features_locate(const struct ks_features *features, const uint16_t *row, float *point);

#endif
