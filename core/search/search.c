/* Bayesian optimization. A plan fits the model to the times so far, and ranks some untried
 * configurations by how much each is expected to improve on the best. */
#include "core/search/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/search/history.h"
#include "core/search/model.h"
#include "core/search/random.h"
#include "core/util/statistics.h"

static const double RANDOM_STARTS = 10;
static const double CLIP = 0.6;
static const double POWER = 0;
static const double LEARNING_STEPS = 2;
static const double EXPLORE = 1;
static const double RANKED = 0;
static const double LIE = 0;
enum {
    MOST_MODELLED = KS_MOST_POINTS - KS_MOST_PENDING,
    MOST_CANDIDATES = 1024,
    KEPT_CANDIDATES = 64,
    PARENTS = 8,
};

struct candidate {
    size_t configuration;
    double promise;
};

struct ks_search {
    struct ks_levels levels;
    const struct ks_features *features;
    struct ks_history history;
    struct ks_model *model;
    uint64_t random;
    double best_cost;
    struct candidate candidates[MOST_CANDIDATES];
    size_t candidate_count;
    bool *is_candidate;
    uint16_t *row;
};

struct ks_search *ks_search_start(struct ks_arena *arena, const struct ks_space *space,
                                  uint64_t seed)
{
    struct ks_search *search = KS_NEW(arena, struct ks_search, 1);

    search->levels = ks_levels_of(arena, space);
    search->features = ks_features_of(arena, &search->levels);
    search->history = ks_history_start(arena, space->count);
    search->model = ks_model_start(arena, search->features);
    search->random = ks_scramble(seed);
    search->is_candidate = KS_NEW(arena, bool, space->count);
    search->row = KS_NEW(arena, uint16_t, search->levels.key_count);
    return search;
}

static const float *place(const struct ks_search *search, size_t configuration, float *point)
{
    ks_features_place(search->features, ks_levels_row(&search->levels, configuration), point);
    return point;
}

static void costs_of(const struct ks_outcome *sample, size_t count, double *costs)
{
    double sorted[MOST_MODELLED];
    size_t finite = 0;
    double mean = 0;
    double variance = 0;

    for (size_t index = 0; index < count; index++) {
        if (isfinite(sample[index].time)) {
            sorted[finite++] = sample[index].time;
        }
    }
    ks_sort_numbers(sorted, finite);

    const double ceiling = sorted[(size_t)(CLIP * (double)(finite - 1))] * 1.02;

    for (size_t index = 0; index < count; index++) {
        const double ratio = fmin(sample[index].time, ceiling) / sorted[0];

        costs[index] = POWER == 0 ? log(ratio) : -pow(ratio, -POWER);
        if (RANKED > 0) {
            size_t rank = 0;
            while (rank < finite && sorted[rank] < fmin(sample[index].time, ceiling))
                rank++;
            costs[index] = log((double)rank + RANKED);
        }
        mean += costs[index] / (double)count;
    }
    for (size_t index = 0; index < count; index++) {
        variance += (costs[index] - mean) * (costs[index] - mean) / (double)count;
    }
    for (size_t index = 0; index < count; index++) {
        costs[index] = (costs[index] - mean) / sqrt(variance + 1e-12);
    }
}

static void fit(struct ks_search *search)
{
    struct ks_outcome sample[MOST_MODELLED];
    double costs[MOST_MODELLED];
    float point[KS_MOST_FEATURES];
    const size_t count = ks_history_sample(&search->history, sample, MOST_MODELLED);

    costs_of(sample, count, costs);
    ks_model_clear(search->model);
    for (int step = 0; step <= (int)LEARNING_STEPS; step++) {
        if (step > 0) {
            ks_model_learn(search->model);
        }
        for (size_t index = 0; index < count; index++) {
            ks_model_add(search->model, place(search, sample[index].configuration, point),
                         costs[index]);
        }
    }
    search->best_cost = costs[0];
    for (size_t index = 0; index < search->history.pending_count; index++) {
        place(search, search->history.pending[index], point);
        if (LIE > 0) {
            const struct ks_prediction p = ks_model_predict(search->model, point);
            ks_model_add(search->model, point, p.mean + LIE * p.deviation);
            continue;
        }
        search->best_cost = fmin(search->best_cost, ks_model_assume(search->model, point));
    }
}

static double expected_improvement(struct ks_prediction prediction, double best)
{
    const double deviation = EXPLORE * prediction.deviation + 1e-6;
    const double lead = (best - prediction.mean) / deviation;

    return deviation *
           (lead * erfc(-lead * M_SQRT1_2) / 2 + exp(-lead * lead / 2) / sqrt(2 * M_PI));
}

static void consider(struct ks_search *search, size_t configuration)
{
    float point[KS_MOST_FEATURES];

    if (configuration == search->levels.count || search->is_candidate[configuration] ||
        !ks_history_is_untried(&search->history, configuration)) {
        return;
    }
    search->is_candidate[configuration] = true;
    search->candidates[search->candidate_count++] = (struct candidate){
        configuration,
        expected_improvement(ks_model_predict(search->model, place(search, configuration, point)),
                             search->best_cost)};
}

static size_t draw_untried(struct ks_search *search)
{
    return search->history.order[ks_random_below(&search->random, search->history.untried_count)];
}

static size_t mutate(struct ks_search *search, size_t parent)
{
    const struct ks_levels *levels = &search->levels;

    memcpy(search->row, ks_levels_row(levels, parent), levels->key_count * sizeof *search->row);
    do {
        const size_t key = ks_random_below(&search->random, levels->key_count);

        search->row[key] = (uint16_t)ks_random_below(&search->random, levels->keys[key].count);
    } while (ks_random_below(&search->random, 2) == 0);
    return ks_levels_find(levels, search->row);
}

static int by_promise(const void *left, const void *right)
{
    const struct candidate *one = left;
    const struct candidate *other = right;

    if (one->promise != other->promise) {
        return one->promise > other->promise ? -1 : 1;
    }
    return ks_scramble(one->configuration) < ks_scramble(other->configuration) ? -1 : 1;
}

static void rank(struct ks_search *search)
{
    qsort(search->candidates, search->candidate_count, sizeof *search->candidates, by_promise);
}

static void gather(struct ks_search *search)
{
    const struct ks_history *history = &search->history;
    const size_t kept =
        search->candidate_count < KEPT_CANDIDATES ? search->candidate_count : KEPT_CANDIDATES;

    search->candidate_count = 0;
    for (size_t index = 0; index < kept; index++) {
        consider(search, search->candidates[index].configuration);
    }
    for (size_t tries = 0; tries < 320; tries++) {
        consider(search, draw_untried(search));
    }
    for (size_t tries = 0; tries < 2000 && search->candidate_count < 704; tries++) {
        const size_t leader =
            ks_random_below(&search->random, 1 + ks_random_below(&search->random, PARENTS));
        consider(search,
                 mutate(search, history->outcomes[history->leaders[leader % history->leader_count]]
                                    .configuration));
    }
    rank(search);
    for (size_t tries = 0; tries < 1000 && search->candidate_count < MOST_CANDIDATES; tries++) {
        const size_t parent = ks_random_below(&search->random, PARENTS) % search->candidate_count;
        consider(search, mutate(search, search->candidates[parent].configuration));
    }
    rank(search);
    for (size_t index = 0; index < search->candidate_count; index++) {
        search->is_candidate[search->candidates[index].configuration] = false;
    }
}

size_t ks_search_next(struct ks_search *search)
{
    struct ks_history *history = &search->history;
    size_t choice = 0;

    if (history->untried_count == 0) {
        return search->levels.count;
    }
    if (search->levels.count - history->untried_count < (size_t)RANDOM_STARTS ||
        history->outcome_count < 3 || search->levels.key_count == 0 ||
        isinf(history->outcomes[history->leaders[0]].time)) {
        choice = draw_untried(search);
    } else {
        fit(search);
        gather(search);
        choice = search->candidates[0].configuration;
    }
    ks_history_give(history, choice);
    return choice;
}

void ks_search_tell(struct ks_search *search, size_t configuration, double time)
{
    ks_history_tell(
        &search->history,
        (struct ks_outcome){configuration, isnan(time) ? INFINITY : fmax(time, 1e-100)});
}
