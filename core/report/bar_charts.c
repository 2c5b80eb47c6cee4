/* Rates at one size, the ranking of a tile search, and schedules against each other. */
#include <math.h>

#include "core/report/chart.h"

enum {
    LEADERS = 6,              /* of a ranking */
    LEAST_RATED_BYTES = 1024, /* below this a run measures latency, and its rate means nothing */
};

static struct ks_bar *add_bar(struct ks_arena *arena, struct ks_chart *chart,
                              const struct ks_point *point, const char *label, bool is_time)
{
    struct ks_bar *bar = KS_APPEND(arena, chart->bars, chart->bar_count);

    *bar = (struct ks_bar){.label = label, .backend = point->backend, .reference = NAN};
    if (is_time) {
        bar->value = (struct ks_value){point->microseconds, point->low_microseconds,
                                       point->high_microseconds};
        bar->remark = ks_arena_copy(arena, ks_format_seconds(point->microseconds / 1e6).text);
    } else {
        bar->value = ks_point_rate(point);
        bar->remark = ks_arena_copy(arena, ks_format_number(point->gb_per_s, 3).text);
        bar->reference = point->series->copy_rate;
    }
    return bar;
}

/* ---- Rates --------------------------------------------------------------------------------- */

/* Adds the dimension with the most values that still fits, for as long as one does. */
static ks_dimensions choose_rows(const struct ks_charting *charting)
{
    const struct ks_block *block = charting->block;
    ks_dimensions rows = block->options;

    for (ks_dimensions before = ~rows; before != rows;) {
        size_t most = 0;

        before = rows;
        for (size_t dimension = KS_BY_HOST; dimension < block->dimension_count; dimension++) {
            const ks_dimensions wider = before | (block->varying & KS_BIT(dimension));
            const size_t count = wider == before ? 0
                                                 : ks_group_by(charting->arena, charting->points,
                                                               wider | KS_BIT(KS_BY_BACKEND))
                                                       .count;

            if (count > most && count <= KS_MOST_BARS) {
                most = count;
                rows = wider;
            }
        }
    }
    return rows;
}

static void chart_rows(struct ks_charting *charting, struct ks_points points, ks_dimensions by_row,
                       ks_dimensions facets)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_groups rows = ks_group_by(arena, points, by_row);
    const bool is_time = points.items[0]->size_bytes < LEAST_RATED_BYTES;
    const char *subject = is_time ? "time of one run; shorter is better" : "GB/s";
    struct ks_chart *chart = NULL;

    for (size_t row = 0; row < rows.count; row++) {
        for (size_t index = 0; index < rows.items[row]->count; index++) {
            const struct ks_point *point = rows.items[row]->items[index];
            const char *label = ks_point_label(arena, charting->block, point, by_row, KS_BRIEF);

            if (chart == NULL || chart->bar_count == KS_MOST_BARS) {
                chart = ks_chart_add(charting, point, facets, subject);
            }
            if (*label == '\0') {
                label = point->values[KS_BY_BACKEND];
            } else if (index > 0 && chart->bar_count > 0) {
                label = "";
            }
            add_bar(arena, chart, point, label, is_time)->starts_group = index == 0;
        }
    }
}

void ks_chart_rates(struct ks_charting *charting)
{
    const ks_dimensions by_row = choose_rows(charting);
    const ks_dimensions facets = charting->block->varying & ~by_row & ~KS_BIT(KS_BY_BACKEND);
    const struct ks_groups charts = ks_group_by(charting->arena, charting->points, facets);

    for (size_t index = 0; index < charts.count; index++) {
        chart_rows(charting, *charts.items[index], by_row, facets);
    }
}

/* ---- Rankings ------------------------------------------------------------------------------ */

static int by_time(const void *left, const void *right)
{
    const struct ks_point *first = *(const struct ks_point *const *)left;
    const struct ks_point *second = *(const struct ks_point *const *)right;

    if (first->microseconds != second->microseconds) {
        return first->microseconds < second->microseconds ? -1 : 1;
    }
    return strcmp(first->series->identity, second->series->identity);
}

static const char *name_winner(const struct ks_charting *charting, const struct ks_points *ranking,
                               ks_dimensions ranked)
{
    const struct ks_point *best = ranking->items[0];
    const char *name = ks_point_label(charting->arena, charting->block, best, ranked, KS_FULL);
    size_t close = 0;

    if (ranking->count == 1) {
        return NULL;
    }
    for (size_t index = 1; index < ranking->count; index++) {
        close += ranking->items[index]->low_microseconds <= best->high_microseconds;
    }

    const char *lead = ks_arena_format(
        charting->arena, "Fastest of %zu: %s, %.1f%% ahead of the next.", ranking->count, name,
        100 * (ranking->items[1]->microseconds / best->microseconds - 1));

    if (close > 0) {
        return ks_arena_format(charting->arena, "%s %zu %s within the noise.", lead, close,
                               close == 1 ? "other is" : "others are");
    }
    return best->series->count > 1
               ? lead
               : ks_arena_format(charting->arena, "%s One round: more would confirm it.", lead);
}

/* The leaders, whatever did not come from the search, and the last. */
static void chart_ranking(struct ks_charting *charting, const struct ks_points *ranking,
                          ks_dimensions ranked, size_t tile, ks_dimensions facets)
{
    struct ks_arena *arena = charting->arena;
    struct ks_chart *chart = ks_chart_add(charting, ranking->items[0], facets,
                                          "ranking in GB/s; dark bars are the searched tiles");
    size_t last_shown = 0;

    chart->finding = name_winner(charting, ranking, ranked);
    for (size_t index = 0; index < ranking->count; index++) {
        const struct ks_point *point = ranking->items[index];
        const bool is_searched = strchr(point->values[tile], 'x') != NULL;

        if (index < LEADERS || index + 1 == ranking->count ||
            (!is_searched && chart->bar_count + 1 < KS_MOST_BARS)) {
            const char *name = ks_point_label(arena, charting->block, point, ranked, KS_BRIEF);
            struct ks_bar *bar = add_bar(arena, chart, point,
                                         ks_arena_format(arena, "%zu. %s", index + 1, name), false);

            bar->starts_group = index > last_shown + 1;
            bar->is_pale = !is_searched;
            bar->reference = NAN;
            last_shown = index;
        }
    }
}

void ks_chart_ranking(struct ks_charting *charting, ks_dimensions ranked, size_t tile)
{
    struct ks_block *block = charting->block;
    const ks_dimensions facets = (block->varying & ~ranked) | KS_BIT(KS_BY_BACKEND);
    const struct ks_groups rankings = ks_group_by(charting->arena, charting->points, facets);
    struct ks_points ordered = {0};

    for (size_t index = 0; index < rankings.count; index++) {
        struct ks_points *ranking = rankings.items[index];

        qsort(ranking->items, ranking->count, sizeof *ranking->items, by_time);
        chart_ranking(charting, ranking, ranked & block->varying, tile, facets);
        for (size_t place = 0; place < ranking->count; place++) {
            ranking->items[place]->rank = place + 1;
            *KS_APPEND(charting->arena, ordered.items, ordered.count) = ranking->items[place];
        }
    }

    /* The table holds the whole ranking, and then what has no time. */
    for (size_t index = 0; index < block->points.count; index++) {
        if (block->points.items[index]->rank == 0) {
            *KS_APPEND(charting->arena, ordered.items, ordered.count) = block->points.items[index];
        }
    }
    block->points = ordered;
}

/* ---- Schedules ----------------------------------------------------------------------------- */

static const char *describe_gain(struct ks_arena *arena, const struct ks_point *point,
                                 const struct ks_point *base)
{
    const double gain = base->microseconds / point->microseconds;
    const bool overlaps = point->low_microseconds <= base->high_microseconds &&
                          base->low_microseconds <= point->high_microseconds;

    return overlaps ? "within the noise of"
                    : ks_arena_format(arena, "%.2fx %s than", gain >= 1 ? gain : 1 / gain,
                                      gain >= 1 ? "faster" : "slower");
}

/* One backend's schedules, each against the first. */
static void add_schedules(const struct ks_charting *charting, struct ks_chart *chart,
                          const struct ks_points *points, ks_dimensions schedules,
                          ks_dimensions by_group)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_block *block = charting->block;
    const struct ks_point *base = points->items[0];
    const char *group = ks_point_label(arena, block, base, by_group, KS_BRIEF);
    const char *base_name = ks_point_label(arena, block, base, schedules, KS_BRIEF);

    for (size_t index = 0; index < points->count && chart->bar_count < KS_MOST_BARS; index++) {
        const struct ks_point *point = points->items[index];
        const char *name = ks_point_label(arena, block, point, schedules, KS_BRIEF);
        struct ks_bar *bar =
            add_bar(arena, chart, point, ks_arena_format(arena, "%s, %s", group, name), true);

        bar->starts_group = index == 0;
        bar->is_pale = index == 0;
        if (point->launches > 0) {
            bar->remark = ks_arena_format(arena, "%s, %.0f %s", bar->remark, point->launches,
                                          point->launches == 1 ? "launch" : "launches");
        }
        if (index > 0) {
            chart->finding = ks_arena_format(arena, "%s%s%s: %s is %s %s.",
                                             chart->finding != NULL ? chart->finding : "",
                                             chart->finding != NULL ? "\n" : "", group, name,
                                             describe_gain(arena, point, base), base_name);
        }
    }
}

void ks_chart_schedules(struct ks_charting *charting, ks_dimensions schedules)
{
    const struct ks_block *block = charting->block;
    const ks_dimensions by_group = KS_BIT(KS_BY_BACKEND) | block->options;
    const ks_dimensions facets = block->varying & ~schedules & ~by_group;
    const struct ks_groups charts = ks_group_by(charting->arena, charting->points, facets);

    for (size_t index = 0; index < charts.count; index++) {
        const struct ks_groups groups =
            ks_group_by(charting->arena, *charts.items[index], by_group);
        struct ks_chart *chart = NULL;

        for (size_t group = 0; group < groups.count; group++) {
            const struct ks_points *points = groups.items[group];

            if (chart == NULL || chart->bar_count + points->count > KS_MOST_BARS) {
                chart = ks_chart_add(charting, points->items[0], facets,
                                     "time of one run; shorter is better");
            }
            add_schedules(charting, chart, points, schedules, by_group);
        }
    }
}
