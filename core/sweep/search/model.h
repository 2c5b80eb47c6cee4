/* A Gaussian process: it predicts the cost at a point, and says how unsure that is, from the costs
 * at the points that it holds. A point has a coordinate for each feature. */
#ifndef KS_SEARCH_MODEL_H
#define KS_SEARCH_MODEL_H

#include "core/sweep/search/features.h"

/* Filling the model takes time in proportion to the cube of this. */
enum { KS_MOST_POINTS = 256 };

struct ks_model;

struct ks_prediction {
    double mean;
    double deviation;
};

/* The arena owns the model, which starts with no points. */
struct ks_model *ks_model_start(struct ks_arena *arena, const struct ks_features *features);

/* Forgets the points, but not the weights that were learned from them. */
void ks_model_clear(struct ks_model *model);

/* Returns the prediction for the point. Costs should be scaled to a mean near 0 and a deviation near
 * 1. A cost that is still to come is given as NAN, and is assumed to be that prediction: predictions
 * then stay as they are, but become surer near the point. */
double ks_model_add(struct ks_model *model, const float *point, double cost);

/* Moves the features' weights and the noise one step towards those that explain the costs best, and
 * then clears the model, whose points were added under the old weights. */
void ks_model_learn(struct ks_model *model);

struct ks_prediction ks_model_predict(const struct ks_model *model, const float *point);

#endif
