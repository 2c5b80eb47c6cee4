/* The course of a search. */
#include <math.h>

#include "core/present/charts/rankings.h"

static const double widest_linear_range = 40;

static int by_moment(const void *left, const void *right)
{
    const double first = (*(const struct ks_datum *const *)left)->series->search_seconds;
    const double second = (*(const struct ks_datum *const *)right)->series->search_seconds;

    return (first > second) - (first < second);
}

/* In the order in which they were tried. */
static struct ks_data trials_of(struct ks_arena *arena, const struct ks_ranking *ranking,
                                struct ks_groups tried)
{
    struct ks_data trials = {0};
    size_t own = 0;

    while ((ks_differences(tried.items[own]->items[0], ranking->data->items[0]) &
            ranking->facets) != 0) {
        own++;
    }
    for (size_t index = 0; index < tried.items[own]->count; index++) {
        struct ks_datum *datum = tried.items[own]->items[index];

        if (!isnan(datum->series->search_seconds)) {
            *KS_APPEND(arena, trials.items, trials.count) = datum;
        }
    }
    if (trials.count > 0) {
        qsort(trials.items, trials.count, sizeof *trials.items, by_moment);
    }
    return trials;
}

bool ks_chart_trials(struct ks_charting *charting, const struct ks_ranking *ranking,
                     struct ks_groups tried)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_datum *winner = ranking->data->items[0];

    if (isnan(winner->series->search_seconds) || ranking->data->count < 2) {
        return false;
    }

    const struct ks_data trials = trials_of(arena, ranking, tried);
    const bool is_long = winner->time.middle >= 1000;
    struct ks_chart *chart = ks_chart_add(charting, NULL, winner, ranking->facets,
                                          "the best time so far against trials, before the finals");
    struct ks_line *line = KS_APPEND(arena, chart->lines, chart->line_count);
    double best = INFINITY;

    *line = (struct ks_line){.label = winner->values[KS_BY_BACKEND], .backend = winner->backend};
    for (size_t trial = 1; trial <= trials.count; trial++) {
        const struct ks_series *series = trials.items[trial - 1]->series;
        const double time = series->outcome == KS_OUTCOME_OK
                                ? series->observations->microseconds / (is_long ? 1000 : 1)
                                : INFINITY;

        if (isfinite(best) && (time < best || trial == trials.count)) {
            ks_line_add(arena, line, (double)trial, best, NULL);
        }
        if (time < best) {
            best = time;
            chart->y_most = fmax(chart->y_most, time);
            ks_line_add(arena, line, (double)trial, best, NULL);
        }
        if (series == winner->series) {
            chart->finding = ks_arena_format(
                arena, "The winner was trial %zu of %zu, after %s of %s.", trial, trials.count,
                ks_format_seconds(series->search_seconds).text,
                ks_format_seconds(trials.items[trials.count - 1]->series->search_seconds).text);
        }
    }
    chart->x_title = "configurations tried";
    chart->y_title = is_long ? "ms" : "us";
    chart->kind = KS_TRIALS;
    chart->y_least = best;
    chart->is_logarithmic = chart->y_most > widest_linear_range * best;
    return true;
}
