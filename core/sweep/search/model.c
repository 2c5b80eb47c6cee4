#include "core/sweep/search/model.h"

#include <math.h>
#include <string.h>

#include "core/sweep/search/vectors.h"

/* The variance of the level that all costs share, and that of the noise, as parts of the signal's.
 * The least noise also keeps the covariance invertible in single precision. */
static const float SHARED_VARIANCE = 1;
static const double USUAL_NOISE = 0.01;
static const double LEAST_NOISE = 0.002;

/* The standard deviation of a parameter's logarithm, before there are costs. */
static const double PRIOR_DEVIATION = 1;

/* SHORTEST_STEP and LONGEST_STEP bound one step of learning, in a parameter's logarithm. A step
 * grows when it keeps its direction, and shrinks when it turns back. */
static const double SHORTEST_STEP = 0.03;
static const double LONGEST_STEP = 0.4;
static const double STEP_GROWTH = 1.3;
static const double STEP_SHRINKAGE = 0.5;

struct parameter {
    float value;
    double usual;
    double step; /* the last step, with its sign */
};

struct ks_model {
    size_t feature_count;
    struct parameter weights[KS_MOST_FEATURES];
    struct parameter noise; /* added to LEAST_NOISE */

    size_t count;
    size_t measured;       /* the points whose costs are not assumed */
    double squared_errors; /* the sum of the squares of `surprises` */
    float coordinates[KS_MOST_FEATURES][KS_MOST_POINTS];

    /* `whitener` is the inverse of the covariance's Cholesky factor, and is lower triangular.
     * `surprises` is its product with the costs: how far each cost was from what the earlier points
     * predicted. */
    float whitener[KS_MOST_POINTS][KS_MOST_POINTS];
    float surprises[KS_MOST_POINTS];
};

/* ---- Likeness ------------------------------------------------------------------------------ */

/* Likeness is (1 + distance / 8) to the power of -8. That is close to exp(-distance), but cheaper,
 * and it does not underflow. Its derivative is -likeness x root. */
static ks_floats root_at(ks_floats distance)
{
    return 8 / (8 + distance);
}

static ks_floats likeness_at(ks_floats distance)
{
    ks_floats power = root_at(distance);

    power *= power;
    power *= power;
    return power * power;
}

/* The distances from `point` to four of the model's points, from `first` on. */
static ks_floats distances_to(const struct ks_model *model, size_t first, const float *point)
{
    ks_floats distances = {0};

    for (size_t feature = 0; feature < model->feature_count; feature++) {
        distances += model->weights[feature].value *
                     ks_gaps(&model->coordinates[feature][first], point[feature]);
    }
    return distances;
}

/* ---- Points -------------------------------------------------------------------------------- */

static struct parameter parameter_at(double usual)
{
    return (struct parameter){.value = (float)usual, .usual = usual, .step = LONGEST_STEP / 2};
}

struct ks_model *ks_model_start(struct ks_arena *arena, const struct ks_features *features)
{
    struct ks_model *model = KS_NEW(arena, struct ks_model, 1);

    model->feature_count = features->count;
    for (size_t feature = 0; feature < features->count; feature++) {
        model->weights[feature] = parameter_at(features->items[feature].usual_weight);
    }
    model->noise = parameter_at(USUAL_NOISE);
    return model;
}

void ks_model_clear(struct ks_model *model)
{
    model->count = 0;
    model->measured = 0;
    model->squared_errors = 0;
}

/* Writes the point's whitened covariances with the model's points to `links`, which holds zeros.
 * Returns the part of the signal's variance that they leave unexplained. */
static double link_point(const struct ks_model *model, const float *point, float *links)
{
    float covariances[KS_MOST_POINTS] = {0};

    for (size_t first = 0; first < model->count; first += KS_LANES) {
        ks_store_floats(covariances + first,
                        SHARED_VARIANCE + likeness_at(distances_to(model, first, point)));
    }
    for (size_t index = 0; index < model->count; index++) {
        links[index] = ks_dot(model->whitener[index], covariances, index + 1);
    }
    return fmax(SHARED_VARIANCE + 1 - ks_dot(links, links, model->count), 0);
}

double ks_model_add(struct ks_model *model, const float *point, double cost)
{
    float links[KS_MOST_POINTS] = {0};
    const double variance = link_point(model, point, links) + LEAST_NOISE + model->noise.value;
    const float scale = (float)(1 / sqrt(variance));
    const double mean = ks_dot(links, model->surprises, model->count);
    const size_t last = model->count++;
    float *row = memset(model->whitener[last], 0, sizeof model->whitener[last]);

    for (size_t index = 0; index < last; index++) {
        ks_add_scaled(row, -scale * links[index], model->whitener[index], index + 1);
    }
    row[last] = scale;
    model->surprises[last] = isnan(cost) ? 0 : (float)(scale * (cost - mean));
    model->measured += !isnan(cost);
    model->squared_errors += model->surprises[last] * model->surprises[last];
    for (size_t feature = 0; feature < model->feature_count; feature++) {
        model->coordinates[feature][last] = point[feature];
    }
    return mean;
}

/* Returns the likeliest variance. One imagined surprise of 1 keeps equal costs from making it 0. */
static double signal_variance(const struct ks_model *model)
{
    return (model->squared_errors + 1) / (double)(model->measured + 1);
}

struct ks_prediction ks_model_predict(const struct ks_model *model, const float *point)
{
    float links[KS_MOST_POINTS] = {0};
    const double unexplained = link_point(model, point, links);

    return (struct ks_prediction){
        .mean = ks_dot(links, model->surprises, model->count),
        .deviation = sqrt(unexplained * signal_variance(model)),
    };
}

/* ---- Learning ------------------------------------------------------------------------------ */

/* Resilient propagation: only the sign of the slope counts, and steps grow while it stays the same.
 * `slope` is that of the log likelihood, with respect to the value. */
static void climb(struct parameter *parameter, double slope)
{
    const double value = parameter->value;
    const double ascent =
        slope * value - log(value / parameter->usual) / (PRIOR_DEVIATION * PRIOR_DEVIATION);
    const double length =
        fabs(parameter->step) * (ascent * parameter->step > 0 ? STEP_GROWTH : STEP_SHRINKAGE);

    parameter->step = copysign(fmin(fmax(length, SHORTEST_STEP), LONGEST_STEP), ascent);
    parameter->value = (float)(value * exp(parameter->step));
}

/* Adds what the pairs of one point and each earlier one give to the weights' slopes. `pulls` are
 * the slopes of the log likelihood with respect to those pairs' covariances, and then zeros. */
static void add_slopes(const struct ks_model *model, size_t index, const float *pulls,
                       ks_floats *slopes)
{
    float point[KS_MOST_FEATURES];

    for (size_t feature = 0; feature < model->feature_count; feature++) {
        point[feature] = model->coordinates[feature][index];
    }
    for (size_t first = 0; first < index; first += KS_LANES) {
        const ks_floats distances = distances_to(model, first, point);
        const ks_floats by_distance =
            -ks_load_floats(pulls + first) * likeness_at(distances) * root_at(distances);

        for (size_t feature = 0; feature < model->feature_count; feature++) {
            slopes[feature] +=
                by_distance * ks_gaps(&model->coordinates[feature][first], point[feature]);
        }
    }
}

/* The gradient is equation 5.9 of Rasmussen and Williams, Gaussian Processes for Machine
 * Learning. */
void ks_model_learn(struct ks_model *model)
{
    const float precision = (float)(1 / signal_variance(model));
    float solved[KS_MOST_POINTS] = {0}; /* the costs, times the inverse of the covariance */
    ks_floats slopes[KS_MOST_FEATURES] = {0};
    double noise_slope = 0;

    for (size_t index = 0; index < model->count; index++) {
        ks_add_scaled(solved, model->surprises[index], model->whitener[index], index + 1);
    }
    for (size_t index = 0; index < model->count; index++) {
        float pulls[KS_MOST_POINTS + KS_LANES] = {0};

        ks_add_scaled(pulls, precision * solved[index], solved, index + 1);
        for (size_t later = index; later < model->count; later++) {
            const float *row = model->whitener[later];

            ks_add_scaled(pulls, -row[index], row, index + 1);
        }
        noise_slope += pulls[index] / 2;
        ks_store_floats(pulls + index, (ks_floats){0});
        add_slopes(model, index, pulls, slopes);
    }

    for (size_t feature = 0; feature < model->feature_count; feature++) {
        climb(&model->weights[feature], ks_sum_of_lanes(slopes[feature]));
    }
    climb(&model->noise, noise_slope);
    ks_model_clear(model);
}
