#include "core/present/charts/importance.h"

#include <math.h>

enum { PASSES = 30 }; /* of the fit, over all keys */

/* What one key adds to each datum's log time. */
struct term {
    size_t *levels; /* by datum: which of the key's values it has */
    double *effects;
    double *sums;
    double *counts;
    size_t level_count;
};

static struct term term_of(struct ks_arena *arena, struct ks_data data, size_t key)
{
    struct term term = {.levels = KS_NEW(arena, size_t, data.count)};
    struct ks_map by_value = {0};

    for (size_t index = 0; index < data.count; index++) {
        void **slot = ks_map_slot(arena, &by_value, data.items[index]->values[key]);

        if (*slot == NULL) {
            term.levels[index] = term.level_count++;
            *slot = &term.levels[index];
        }
        term.levels[index] = *(const size_t *)*slot;
    }
    term.effects = KS_NEW(arena, double, term.level_count);
    term.sums = KS_NEW(arena, double, term.level_count);
    term.counts = KS_NEW(arena, double, term.level_count);
    for (size_t index = 0; index < data.count; index++) {
        term.counts[term.levels[index]]++;
    }
    return term;
}

/* For each value of the key, moves the mean residual of its data into that value's effect. */
static void refit(const struct term *term, double *residuals, size_t count)
{
    memset(term->sums, 0, term->level_count * sizeof *term->sums);
    for (size_t index = 0; index < count; index++) {
        term->sums[term->levels[index]] += residuals[index];
    }
    for (size_t index = 0; index < count; index++) {
        residuals[index] -= term->sums[term->levels[index]] / term->counts[term->levels[index]];
    }
    for (size_t level = 0; level < term->level_count; level++) {
        term->effects[level] += term->sums[level] / term->counts[level];
    }
}

static double sum_of_squares(const double *values, const double *counts, size_t count)
{
    double sum = 0;

    for (size_t index = 0; index < count; index++) {
        sum += values[index] * values[index] * (counts != NULL ? counts[index] : 1);
    }
    return sum;
}

static double *centred_log_times(struct ks_arena *arena, struct ks_data data)
{
    double *times = KS_NEW(arena, double, data.count);
    double sum = 0;

    for (size_t index = 0; index < data.count; index++) {
        times[index] = log(data.items[index]->microseconds / data.items[0]->microseconds);
        sum += times[index];
    }
    for (size_t index = 0; index < data.count; index++) {
        times[index] -= sum / (double)data.count;
    }
    return times;
}

static int by_share(const void *left, const void *right)
{
    const struct ks_importance *first = left;
    const struct ks_importance *second = right;

    if (first->share != second->share) {
        return first->share > second->share ? -1 : 1;
    }
    return first->key < second->key ? -1 : 1;
}

/* A search tries good values together, so a key's plain means would credit it with what the others
 * do. The keys are therefore fitted together, each in turn to what the rest leave. */
size_t ks_weigh_keys(struct ks_data data, ks_dimensions keys, struct ks_importance *weights)
{
    struct term terms[KS_MOST_DIMENSIONS];
    struct ks_arena arena;
    size_t count = 0;
    double fitted = 0;

    ks_arena_init(&arena);

    double *residuals = centred_log_times(&arena, data);
    const double total = sum_of_squares(residuals, NULL, data.count);

    for (size_t key = 0; key < KS_MOST_DIMENSIONS && total > 0; key++) {
        if ((keys & KS_BIT(key)) != 0) {
            terms[count] = term_of(&arena, data, key);
            weights[count] = (struct ks_importance){key, terms[count].level_count, 0};
            count++;
        }
    }
    for (size_t step = 0; step < PASSES * count; step++) {
        refit(&terms[step % count], residuals, data.count);
    }

    const double explained = 1 - sum_of_squares(residuals, NULL, data.count) / total;

    for (size_t index = 0; index < count; index++) {
        const struct term *term = &terms[index];

        weights[index].share = sum_of_squares(term->effects, term->counts, term->level_count);
        fitted += weights[index].share;
    }
    for (size_t index = 0; index < count && fitted > 0; index++) {
        weights[index].share *= fmax(explained, 0) / fitted;
    }
    ks_arena_free(&arena);
    qsort(weights, count, sizeof *weights, by_share);
    return count;
}
