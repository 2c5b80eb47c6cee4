/* Rates at one size, and schedules against each other. */
#include <math.h>

#include "core/present/charts/findings.h"

struct ks_bar *ks_chart_add_bar(struct ks_arena *arena, struct ks_chart *chart,
                                const struct ks_point *point, const char *label, bool is_time)
{
    struct ks_bar *bar = KS_APPEND(arena, chart->bars, chart->bar_count);

    *bar = (struct ks_bar){
        .label = label, .backend = point->backend, .reference = NAN, .point = point};
    chart->is_lower_better = is_time || ks_series_unit(point->series) == KS_NANOSECONDS;
    chart->y_title = is_time ? NULL : ks_unit_names[ks_series_unit(point->series)];
    if (is_time) {
        bar->value = ks_point_time(point);
        bar->remark = ks_arena_copy(arena, ks_format_seconds(point->microseconds / 1e6).text);
    } else {
        bar->value = ks_point_rate(point);
        bar->remark = ks_arena_copy(arena, ks_format_number(point->rate, 3).text);
        bar->reference =
            ks_series_unit(point->series) == KS_GB_PER_S ? point->series->copy_rate : NAN;
    }
    return bar;
}

void ks_bar_add_launches(struct ks_arena *arena, struct ks_bar *bar, const struct ks_point *point)
{
    if (point->launches > 0) {
        bar->remark = ks_arena_format(arena, "%s, %.0f %s", bar->remark, point->launches,
                                      point->launches == 1 ? "launch" : "launches");
    }
}

/* ---- Rates --------------------------------------------------------------------------------- */

/* Chooses the dimensions that a chart's bars run over. It keeps adding the dimension that gives the
 * most bars, for as long as the bars fit in one chart. */
static ks_dimensions choose_rows(const struct ks_charting *charting)
{
    const struct ks_block *block = charting->block;
    ks_dimensions rows = charting->options;

    for (ks_dimensions before = ~rows; before != rows;) {
        size_t most = 0;

        before = rows;
        for (size_t dimension = KS_BY_HOST; dimension < block->dimension_count; dimension++) {
            const ks_dimensions wider = before | (charting->varying & KS_BIT(dimension));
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
    const bool is_time = charting->is_by_time || points.items[0]->size_bytes < KS_LEAST_RATED_BYTES;
    const char *subject =
        is_time ? "time of one run; shorter is better" : ks_unit_names[charting->unit];
    struct ks_chart *chart = NULL;

    for (size_t row = 0; row < rows.count; row++) {
        for (size_t index = 0; index < rows.items[row]->count; index++) {
            const struct ks_point *point = rows.items[row]->items[index];
            const char *label = ks_point_label(arena, charting->block, point, by_row, KS_BRIEF);

            if (chart == NULL || chart->bar_count == KS_MOST_BARS) {
                chart = ks_chart_after(chart, ks_chart_add(charting, point, facets, subject));
            }
            if (*label == '\0') {
                label = point->values[KS_BY_BACKEND];
            } else if (index > 0 && chart->bar_count > 0) {
                label = "";
            }

            struct ks_bar *bar = ks_chart_add_bar(arena, chart, point, label, is_time);

            bar->starts_group = index == 0;
            bar->name = ks_point_name(charting, point, by_row);
        }
    }
}

void ks_chart_rates(struct ks_charting *charting)
{
    const ks_dimensions by_row = choose_rows(charting);
    const ks_dimensions facets = charting->varying & ~by_row & ~KS_BIT(KS_BY_BACKEND);
    const struct ks_groups charts = ks_group_by(charting->arena, charting->points, facets);

    for (size_t index = 0; index < charts.count; index++) {
        chart_rows(charting, *charts.items[index], by_row, facets);
    }
}

/* ---- Schedules ----------------------------------------------------------------------------- */

static const char *describe_gain(struct ks_arena *arena, const struct ks_point *point,
                                 const struct ks_point *base)
{
    const double gain = base->microseconds / point->microseconds;
    const bool overlaps = !ks_lie_apart(ks_point_time(point), ks_point_time(base));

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
        struct ks_bar *bar = ks_chart_add_bar(arena, chart, point,
                                              ks_arena_format(arena, "%s, %s", group, name), true);

        bar->starts_group = index == 0;
        bar->is_pale = index == 0;
        ks_bar_add_launches(arena, bar, point);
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
    const ks_dimensions by_group = KS_BIT(KS_BY_BACKEND) | charting->options;
    const ks_dimensions facets = charting->varying & ~schedules & ~by_group;
    const struct ks_groups charts = ks_group_by(charting->arena, charting->points, facets);

    for (size_t index = 0; index < charts.count; index++) {
        const struct ks_groups groups =
            ks_group_by(charting->arena, *charts.items[index], by_group);
        struct ks_chart *chart = NULL;

        for (size_t group = 0; group < groups.count; group++) {
            const struct ks_points *points = groups.items[group];

            if (chart == NULL || chart->bar_count + points->count > KS_MOST_BARS) {
                chart = ks_chart_after(chart, ks_chart_add(charting, points->items[0], facets,
                                                           "time of one run; shorter is better"));
            }
            add_schedules(charting, chart, points, schedules, by_group);
        }
    }
}
