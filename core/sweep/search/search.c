/* Bayesian optimization. The model is fitted to the times so far, and a shortlist of untried
 * configurations is ranked by how much each is expected to improve on the best. */
#include "core/sweep/search/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/sweep/search/history.h"
#include "core/sweep/search/model.h"
#include "core/sweep/search/random.h"

/* These are tuned on recorded spaces of GPU kernels, for budgets of 50 to 200 configurations. */
enum {
    RANDOM_STARTS = 10,
    FEWEST_MODELLED = 3,
    LEARNING_STEPS = 2, /* for each shortlist */
    RANK_OFFSET = 3,    /* the smaller it is, the more the first few ranks stand out */
    PARENTS = 8,        /* how many of the best have their neighbours considered */
};

/* These bound the time to make a shortlist, which is to stay well under 50 ms. */
enum {
    MOST_MODELLED = KS_MOST_POINTS - KS_MOST_PENDING,
    KEPT_CANDIDATES = 64,
    DRAWN_CANDIDATES = 320,
    NEIGHBOURS = 320,      /* of the leaders, and as many again of the best candidates */
    MOST_MUTATIONS = 1500, /* tries to find that many, since a mutant may be invalid or known */
    MOST_CANDIDATES = KEPT_CANDIDATES + DRAWN_CANDIDATES + 2 * NEIGHBOURS,
};

/* A shortlist gives one more choice for every TRIALS_PER_CHOICE trials, since one trial then
 * changes little. That keeps an exhaustive search cheap. */
enum { TRIALS_PER_CHOICE = 256 };

struct candidate {
    size_t configuration;
    double promise; /* the expected improvement */
};

struct ks_search {
    struct ks_levels levels;
    const struct ks_features *features;
    struct ks_history history;
    struct ks_model *model;
    uint64_t random;
    double best_cost; /* of the model's points */

    /* The latest shortlist. Its choices are the candidates from `next_choice` up to
     * `choice_count`. */
    struct candidate candidates[MOST_CANDIDATES];
    size_t candidate_count;
    size_t next_choice;
    size_t choice_count;

    bool *is_candidate; /* by configuration; all false between shortlists */
    uint16_t *mutant;   /* room for one row of levels */
};

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

/* ---- Fitting the model --------------------------------------------------------------------- */

static const float *locate(const struct ks_search *search, size_t configuration, float *point)
{
    ks_features_locate(search->features, ks_levels_row(&search->levels, configuration), point);
    return point;
}

/* A cost is the logarithm of a time's rank, so the model attends to the order of the fast
 * configurations, and not to how slow the slow ones are. Failures share the last rank. */
static void costs_of(const struct ks_trial *sample, size_t count, double *costs)
{
    double mean = 0;
    double variance = 0;

    for (size_t index = 0; index < count; index++) {
        size_t faster = 0;

        for (size_t other = 0; other < count; other++) {
            faster += sample[other].time < sample[index].time;
        }
        costs[index] = log1p((double)faster / RANK_OFFSET);
        mean += costs[index] / (double)count;
    }
    for (size_t index = 0; index < count; index++) {
        variance += (costs[index] - mean) * (costs[index] - mean) / (double)count;
    }
    for (size_t index = 0; index < count; index++) {
        costs[index] = variance > 0 ? (costs[index] - mean) / sqrt(variance) : 0;
    }
}

static void fit(struct ks_search *search)
{
    struct ks_trial sample[MOST_MODELLED];
    double costs[MOST_MODELLED] = {0};
    float point[KS_MOST_FEATURES];
    const size_t count = ks_history_sample(&search->history, sample, MOST_MODELLED);

    costs_of(sample, count, costs);
    ks_model_clear(search->model);
    for (int step = 0; step <= LEARNING_STEPS; step++) {
        if (step > 0) {
            ks_model_learn(search->model);
        }
        for (size_t index = 0; index < count; index++) {
            ks_model_add(search->model, locate(search, sample[index].configuration, point),
                         costs[index]);
        }
    }

    /* Assuming the pending trials steers the next choice away from their neighbours. */
    search->best_cost = costs[0];
    for (size_t index = 0; index < search->history.pending_count; index++) {
        locate(search, search->history.pending[index], point);
        search->best_cost = fmin(search->best_cost, ks_model_add(search->model, point, NAN));
    }
}

/* ---- Candidates ---------------------------------------------------------------------------- */

static double expected_improvement(struct ks_prediction prediction, double best)
{
    const double deviation = fmax(prediction.deviation, 1e-6);
    const double lead = (best - prediction.mean) / deviation;

    return deviation *
           (lead * erfc(-lead * M_SQRT1_2) / 2 + exp(-lead * lead / 2) / sqrt(2 * M_PI));
}

/* Makes the configuration a candidate, unless it is invalid, tried or a candidate already. */
static void consider(struct ks_search *search, size_t configuration)
{
    float point[KS_MOST_FEATURES];

    if (configuration == search->levels.count || search->is_candidate[configuration] ||
        !ks_history_is_untried(&search->history, configuration)) {
        return;
    }

    const struct ks_prediction prediction =
        ks_model_predict(search->model, locate(search, configuration, point));

    search->is_candidate[configuration] = true;
    search->candidates[search->candidate_count++] =
        (struct candidate){configuration, expected_improvement(prediction, search->best_cost)};
}

static size_t draw_untried(struct ks_search *search)
{
    return search->history.order[ks_random_below(&search->random, search->history.untried_count)];
}

/* Redraws one key, and then each further key with even odds. Returns the space's count if the
 * mutant is invalid. */
static size_t mutate(struct ks_search *search, size_t parent)
{
    const struct ks_levels *levels = &search->levels;

    memcpy(search->mutant, ks_levels_row(levels, parent),
           levels->key_count * sizeof *search->mutant);
    do {
        const size_t key = ks_random_below(&search->random, levels->key_count);

        search->mutant[key] = (uint16_t)ks_random_below(&search->random, levels->keys[key].count);
    } while (ks_random_below(&search->random, 2) == 0);
    return ks_levels_find(levels, search->mutant);
}

/* `parents` are in order of merit. Only the first few count, and the earlier of those are drawn more
 * often. */
static void consider_neighbours(struct ks_search *search, const struct candidate *parents,
                                size_t count)
{
    const size_t enough = search->candidate_count + NEIGHBOURS;

    for (size_t tries = 0; tries < MOST_MUTATIONS && search->candidate_count < enough; tries++) {
        const size_t reach = 1 + ks_random_below(&search->random, smaller(count, PARENTS));
        const size_t parent = parents[ks_random_below(&search->random, reach)].configuration;

        consider(search, mutate(search, parent));
    }
}

static void consider_near_leaders(struct ks_search *search)
{
    const struct ks_history *history = &search->history;
    struct candidate leaders[KS_MOST_LEADERS] = {{0}};

    for (size_t index = 0; index < history->leader_count; index++) {
        leaders[index].configuration = history->trials[history->leaders[index]].configuration;
    }
    consider_neighbours(search, leaders, history->leader_count);
}

/* Ties are broken in a way that favours no part of the space and does not depend on qsort. */
static int by_promise(const void *left, const void *right)
{
    const struct candidate *one = left;
    const struct candidate *other = right;

    if (one->promise != other->promise) {
        return one->promise > other->promise ? -1 : 1;
    }

    const uint64_t one_lot = ks_scramble(one->configuration);
    const uint64_t other_lot = ks_scramble(other->configuration);

    return (one_lot > other_lot) - (one_lot < other_lot);
}

static void rank(struct ks_search *search)
{
    qsort(search->candidates, search->candidate_count, sizeof *search->candidates, by_promise);
}

/* There may be too many configurations to predict them all. The candidates are the last shortlist's
 * best, random ones, and neighbours of the leaders, and then neighbours of the best of all
 * those. */
static void make_shortlist(struct ks_search *search)
{
    const size_t kept = smaller(search->candidate_count, KEPT_CANDIDATES);

    fit(search);
    search->candidate_count = 0;
    for (size_t index = 0; index < kept; index++) {
        consider(search, search->candidates[index].configuration);
    }
    for (size_t draw = 0; draw < DRAWN_CANDIDATES; draw++) {
        consider(search, draw_untried(search));
    }
    consider_near_leaders(search);
    rank(search);
    consider_neighbours(search, search->candidates, search->candidate_count);
    rank(search);

    for (size_t index = 0; index < search->candidate_count; index++) {
        search->is_candidate[search->candidates[index].configuration] = false;
    }
    search->next_choice = 0;
    search->choice_count =
        smaller(search->candidate_count, 1 + search->history.trial_count / TRIALS_PER_CHOICE);
}

/* ---- Choosing ------------------------------------------------------------------------------ */

static bool can_model(const struct ks_search *search)
{
    const struct ks_history *history = &search->history;

    return search->levels.key_count > 0 &&
           search->levels.count - history->untried_count >= RANDOM_STARTS &&
           history->trial_count >= FEWEST_MODELLED &&
           isfinite(history->trials[history->leaders[0]].time);
}

/* A choice is passed over if it has been told since the shortlist was made. */
static size_t take_from_shortlist(struct ks_search *search)
{
    size_t choice = 0;

    do {
        if (search->next_choice == search->choice_count) {
            make_shortlist(search);
        }
        choice = search->candidates[search->next_choice++].configuration;
    } while (!ks_history_is_untried(&search->history, choice));
    return choice;
}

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
    search->mutant = KS_NEW(arena, uint16_t, search->levels.key_count);
    return search;
}

size_t ks_search_next(struct ks_search *search)
{
    if (search->history.untried_count == 0) {
        return search->levels.count;
    }

    const size_t choice = can_model(search) ? take_from_shortlist(search) : draw_untried(search);

    ks_history_give(&search->history, choice);
    return choice;
}

void ks_search_tell(struct ks_search *search, size_t configuration, double time)
{
    ks_history_tell(&search->history,
                    (struct ks_trial){configuration, isnan(time) ? INFINITY : time});
}
