/* What the values of a ranking's keys are worth: each alone, and two keys' values together. */
#include <math.h>
#include <strings.h>

#include "core/present/charts/rankings.h"

enum { MOST_COLUMNS = 10, MOST_ROWS = 16 }; /* of a heat map */

struct best {
    const char *value;
    const struct ks_datum *datum; /* the winner if it has this value, or else the fastest with it */
};

static int by_value(const void *left, const void *right)
{
    const char *first = ((const struct best *)left)->value;
    const char *second = ((const struct best *)right)->value;
    const double first_number = ks_is_numeric(first) ? (double)strtoll(first, NULL, 10) : INFINITY;
    const double second_number =
        ks_is_numeric(second) ? (double)strtoll(second, NULL, 10) : INFINITY;

    if (first_number != second_number) {
        return first_number < second_number ? -1 : 1;
    }
    return strverscmp(first, second);
}

/* Finds the best datum for each value of the key, keeps the `most` fastest, and sorts them by value. */
static size_t find_best_by_value(const struct ks_data *ranking, size_t key, size_t most,
                                 struct best *bests)
{
    size_t count = 0;

    for (size_t index = 0; index < ranking->count; index++) {
        const struct ks_datum *datum = ranking->items[index];
        const char *value = datum->values[key];
        size_t seen = 0;

        while (seen < count && strcasecmp(bests[seen].value, value) != 0) {
            seen++;
        }
        if (seen == count ? *value != '\0' && count < most
                          : bests[seen].datum->rank > 1 &&
                                datum->time.middle < bests[seen].datum->time.middle) {
            bests[seen] = (struct best){value, datum};
            count += seen == count;
        }
    }
    qsort(bests, count, sizeof *bests, by_value);
    return count;
}

/* Names the bar that is farthest behind the winner, and so the costliest value. */
static void find_costliest(struct ks_arena *arena, struct ks_chart *chart,
                           const struct ks_datum *winner)
{
    const struct ks_bar *worst = chart->bars;

    for (const struct ks_bar *bar = worst; bar < chart->bars + chart->bar_count; bar++) {
        worst = bar->datum->time.middle > worst->datum->time.middle ? bar : worst;
    }

    const double cost = worst->datum->time.middle / winner->time.middle;

    chart->finding =
        cost > 1 && ks_lie_apart(worst->datum->time, winner->time)
            ? ks_arena_format(arena, "%s costs the most: at best it takes %.2fx the winner's time.",
                              worst->label, cost)
            : "No value here falls behind the winner by more than the noise.";
}

void ks_chart_values(struct ks_charting *charting, const struct ks_ranking *ranking)
{
    struct ks_arena *arena = charting->arena;
    const char *subject =
        ks_arena_format(arena, "the best %s that each value reaches; the winner's values are dark",
                        ranking->measure);
    struct ks_chart *chart = NULL;

    for (size_t key = 0; key < charting->block->dimension_count; key++) {
        struct best bests[KS_MOST_BARS + 1];
        const size_t count = ks_has(ranking->keys, key)
                                 ? find_best_by_value(ranking->data, key, KS_MOST_BARS + 1, bests)
                                 : 0;

        for (size_t index = 0; index < count && count <= KS_MOST_BARS; index++) {
            const struct ks_datum *datum = bests[index].datum;

            if (chart == NULL || (index == 0 && chart->bar_count + count > KS_MOST_BARS)) {
                chart = ks_chart_add(charting, chart, datum, ranking->facets, subject);
            }

            struct ks_bar *bar = ks_chart_add_bar(
                chart, datum, ks_datum_label(datum, KS_BIT(key), KS_FULL), ranking->is_time);

            bar->starts_group = index == 0;
            bar->is_pale = datum->rank > 1;
            bar->reference = NAN;
            if (index + 1 == count) {
                find_costliest(arena, chart, ranking->data->items[0]);
            }
        }
    }
}

/* ---- Two keys --------------------------------------------------------------------------------- */

static struct ks_axis axis_of(const struct ks_charting *charting, const struct ks_data *ranking,
                              size_t key, size_t most, bool *is_cut)
{
    struct best bests[KS_MOST_BARS + 1];
    struct ks_axis axis = {charting->block->keys[key], KS_NEW(charting->arena, const char *, most),
                           find_best_by_value(ranking, key, most + 1, bests)};

    *is_cut |= axis.count > most;
    axis.count = axis.count > most ? find_best_by_value(ranking, key, most, bests) : axis.count;
    for (size_t index = 0; index < axis.count; index++) {
        axis.values[index] = bests[index].value;
    }
    return axis;
}

static size_t position_on(const struct ks_axis *axis, const char *value)
{
    size_t position = 0;

    while (position < axis->count && strcasecmp(axis->values[position], value) != 0) {
        position++;
    }
    return position;
}

void ks_chart_heat_map(struct ks_charting *charting, const struct ks_ranking *ranking,
                       size_t across, size_t down)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_data *data = ranking->data;
    bool is_cut = false;
    struct ks_heat_map map = {.across = axis_of(charting, data, across, MOST_COLUMNS, &is_cut),
                              .backend = data->items[0]->backend};
    double worst = 1;

    map.down = axis_of(charting, data, down, MOST_ROWS, &is_cut);
    map.ratios = KS_NEW(arena, double, map.across.count *map.down.count);
    for (size_t index = 0; index < data->count; index++) {
        const struct ks_datum *datum = data->items[index];
        const size_t column = position_on(&map.across, datum->values[across]);
        const size_t row = position_on(&map.down, datum->values[down]);
        const size_t cell = row * map.across.count + column;

        if (column < map.across.count && row < map.down.count && map.ratios[cell] == 0) {
            map.ratios[cell] = datum->candidate->ratio;
            worst = fmax(worst, map.ratios[cell]);
        }
    }

    struct ks_chart *chart =
        ks_chart_add(charting, NULL, data->items[0], ranking->facets,
                     ks_arena_format(arena,
                                     "heat map of %s and %s: each pair's best time divided by the "
                                     "winner's; blank if untried or failed%s",
                                     map.down.title, map.across.title,
                                     is_cut ? "; the slowest values are left out" : ""));

    chart->kind = KS_HEAT_MAP;
    chart->heat_map = map;
    chart->finding = ks_arena_format(
        arena, "The winner has %s; the worst pair here takes %.2fx its time.",
        ks_datum_label(data->items[0], KS_BIT(down) | KS_BIT(across), KS_FULL), worst);
}
