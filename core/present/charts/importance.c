/* How much each key of a ranking matters to the time. docs/report.md gives the method. */
#include <math.h>

#include "core/present/charts/rankings.h"

enum { PASSES = 30 }; /* of the fit, over all keys */

/* The data that have one value of a key, and what that value adds to their log times. */
struct value {
    size_t *members;
    size_t count;
    double effect;
};

struct term {
    size_t key;
    struct value **values;
    size_t value_count;
    double share; /* of the variance of the log times */
};

static struct term term_of(struct ks_arena *arena, struct ks_data data, size_t key)
{
    struct term term = {.key = key};
    struct ks_map by_text = {0};

    for (size_t index = 0; index < data.count; index++) {
        struct value *value = KS_FIND_OR_APPEND(arena, &by_text, data.items[index]->values[key],
                                                term.values, term.value_count);

        *KS_APPEND(arena, value->members, value->count) = index;
    }
    return term;
}

/* For each value of the key, moves the mean residual of its data into that value's effect. */
static void refit(struct term *term, double *residuals)
{
    term->share = 0;
    for (size_t position = 0; position < term->value_count; position++) {
        struct value *value = term->values[position];
        double mean = 0;

        for (size_t index = 0; index < value->count; index++) {
            mean += residuals[value->members[index]];
        }
        mean /= (double)value->count;
        for (size_t index = 0; index < value->count; index++) {
            residuals[value->members[index]] -= mean;
        }
        value->effect += mean;
        term->share += value->effect * value->effect * (double)value->count;
    }
}

static double sum_of_squares(const double *values, size_t count)
{
    double sum = 0;

    for (size_t index = 0; index < count; index++) {
        sum += values[index] * values[index];
    }
    return sum;
}

static double *centred_log_times(struct ks_arena *arena, struct ks_data data)
{
    double *times = KS_NEW(arena, double, data.count);
    double sum = 0;

    for (size_t index = 0; index < data.count; index++) {
        times[index] = log(data.items[index]->time.middle / data.items[0]->time.middle);
        sum += times[index];
    }
    for (size_t index = 0; index < data.count; index++) {
        times[index] -= sum / (double)data.count;
    }
    return times;
}

static int by_share(const void *left, const void *right)
{
    const struct term *first = left;
    const struct term *second = right;

    if (first->share != second->share) {
        return first->share > second->share ? -1 : 1;
    }
    return first->key < second->key ? -1 : 1;
}

/* Fills in a term for each key, the largest share first, and returns their count: 0 if all times
 * are equal. A search tries good values together, so a key's plain means would credit it with what
 * the others do. The keys are therefore fitted together, each in turn to what the rest leave. */
static size_t weigh_keys(struct ks_arena *arena, struct ks_data data, ks_dimensions keys,
                         struct term *terms)
{
    double *residuals = centred_log_times(arena, data);
    const double total = sum_of_squares(residuals, data.count);
    size_t count = 0;
    double fitted = 0;

    for (size_t key = 0; key < KS_MOST_DIMENSIONS && total > 0; key++) {
        if (ks_has(keys, key)) {
            terms[count++] = term_of(arena, data, key);
        }
    }
    for (size_t step = 0; step < PASSES * count; step++) {
        refit(&terms[step % count], residuals);
    }

    const double explained = 1 - sum_of_squares(residuals, data.count) / total;

    for (size_t index = 0; index < count; index++) {
        fitted += terms[index].share;
    }
    for (size_t index = 0; index < count && fitted > 0; index++) {
        terms[index].share *= fmax(explained, 0) / fitted;
    }
    qsort(terms, count, sizeof *terms, by_share);
    return count;
}

static struct ks_bar *add_share(struct ks_arena *arena, struct ks_chart *chart, size_t backend,
                                const char *label, double share)
{
    struct ks_bar *bar = KS_APPEND(arena, chart->bars, chart->bar_count);

    *bar = (struct ks_bar){label,
                           ks_arena_format(arena, "%.0f%%", 100 * share),
                           backend,
                           {share, share, share},
                           .reference = NAN};
    return bar;
}

void ks_chart_importance(struct ks_charting *charting, const struct ks_ranking *ranking)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_datum *best = ranking->data->items[0];
    struct term keys[KS_MOST_DIMENSIONS];
    struct ks_arena scratch;
    double rest = 1;

    ks_arena_init(&scratch);

    const size_t count = weigh_keys(&scratch, *ranking->data, ranking->keys, keys);

    ks_arena_free(&scratch);

    if (count < 2) {
        return;
    }

    struct ks_chart *chart =
        ks_chart_add(charting, NULL, best, ranking->facets,
                     "how much each key matters: its share of the variation in time among the "
                     "configurations that were tried");

    for (size_t index = 0; index < count && index + 1 < KS_MOST_BARS; index++) {
        add_share(arena, chart, best->backend, charting->block->keys[keys[index].key],
                  keys[index].share);
        rest -= keys[index].share;
    }

    struct ks_bar *bar =
        add_share(arena, chart, best->backend, "interplay and noise", fmax(rest, 0));

    bar->starts_group = bar->is_pale = true;
    chart->finding = ks_arena_format(
        arena, "%s explains %s of the variation, %s %s, and interplay and noise %s.",
        chart->bars[0].label, chart->bars[0].figure, chart->bars[1].label, chart->bars[1].figure,
        bar->figure);

    /* The key with more values goes down, where its labels have room. */
    const size_t down = keys[1].value_count > keys[0].value_count;

    ks_chart_heat_map(charting, ranking, keys[1 - down].key, keys[down].key);
}
