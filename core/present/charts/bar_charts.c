/* Rates at one size, and schedules against each other. */
#include <math.h>

#include "core/present/charts/findings.h"

struct ks_bar *ks_chart_add_bar(struct ks_arena *arena, struct ks_chart *chart,
                                const struct ks_datum *datum, const char *label, bool is_time)
{
    struct ks_bar *bar = KS_APPEND(arena, chart->bars, chart->bar_count);

    *bar = (struct ks_bar){
        .label = label, .backend = datum->backend, .reference = NAN, .datum = datum};
    chart->is_lower_better = is_time || ks_series_unit(datum->series) == KS_NANOSECONDS;
    chart->y_title = is_time ? NULL : ks_unit_names[ks_series_unit(datum->series)];
    if (is_time) {
        bar->value = ks_datum_time(datum);
        bar->remark = ks_arena_copy(arena, ks_format_seconds(datum->microseconds / 1e6).text);
    } else {
        bar->value = ks_datum_rate(datum);
        bar->remark = ks_arena_copy(arena, ks_format_number(datum->rate, 3).text);
        bar->reference =
            ks_series_unit(datum->series) == KS_GB_PER_S ? datum->series->copy_rate : NAN;
    }
    return bar;
}

void ks_bar_add_launches(struct ks_arena *arena, struct ks_bar *bar, const struct ks_datum *datum)
{
    if (datum->launches > 0) {
        bar->remark = ks_arena_format(arena, "%s, %.0f %s", bar->remark, datum->launches,
                                      datum->launches == 1 ? "launch" : "launches");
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
                                                 : ks_group_by(charting->arena, charting->data,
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

static void chart_rows(struct ks_charting *charting, struct ks_data data, ks_dimensions by_row,
                       ks_dimensions facets)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_groups rows = ks_group_by(arena, data, by_row);
    const bool is_time = charting->is_by_time || data.items[0]->size_bytes < KS_LEAST_RATED_BYTES;
    const char *subject =
        is_time ? "time of one run; shorter is better" : ks_unit_names[charting->unit];
    struct ks_chart *chart = NULL;

    for (size_t row = 0; row < rows.count; row++) {
        for (size_t index = 0; index < rows.items[row]->count; index++) {
            const struct ks_datum *datum = rows.items[row]->items[index];
            const char *label = ks_datum_label(arena, charting->block, datum, by_row, KS_BRIEF);

            if (chart == NULL || chart->bar_count == KS_MOST_BARS) {
                chart = ks_chart_after(chart, ks_chart_add(charting, datum, facets, subject));
            }
            if (*label == '\0') {
                label = datum->values[KS_BY_BACKEND];
            } else if (index > 0 && chart->bar_count > 0) {
                label = "";
            }

            struct ks_bar *bar = ks_chart_add_bar(arena, chart, datum, label, is_time);

            bar->starts_group = index == 0;
            bar->name = ks_datum_name(charting, datum, by_row);
        }
    }
}

void ks_chart_rates(struct ks_charting *charting)
{
    const ks_dimensions by_row = choose_rows(charting);
    const ks_dimensions facets = charting->varying & ~by_row & ~KS_BIT(KS_BY_BACKEND);
    const struct ks_groups charts = ks_group_by(charting->arena, charting->data, facets);

    for (size_t index = 0; index < charts.count; index++) {
        chart_rows(charting, *charts.items[index], by_row, facets);
    }
}

/* ---- Schedules ----------------------------------------------------------------------------- */

static const char *describe_gain(struct ks_arena *arena, const struct ks_datum *datum,
                                 const struct ks_datum *base)
{
    const double gain = base->microseconds / datum->microseconds;
    const bool overlaps = !ks_lie_apart(ks_datum_time(datum), ks_datum_time(base));

    return overlaps ? "within the noise of"
                    : ks_arena_format(arena, "%.2fx %s than", gain >= 1 ? gain : 1 / gain,
                                      gain >= 1 ? "faster" : "slower");
}

/* One backend's schedules, each against the first. */
static void add_schedules(const struct ks_charting *charting, struct ks_chart *chart,
                          const struct ks_data *data, ks_dimensions schedules,
                          ks_dimensions by_group)
{
    struct ks_arena *arena = charting->arena;
    const struct ks_block *block = charting->block;
    const struct ks_datum *base = data->items[0];
    const char *group = ks_datum_label(arena, block, base, by_group, KS_BRIEF);
    const char *base_name = ks_datum_label(arena, block, base, schedules, KS_BRIEF);

    for (size_t index = 0; index < data->count && chart->bar_count < KS_MOST_BARS; index++) {
        const struct ks_datum *datum = data->items[index];
        const char *name = ks_datum_label(arena, block, datum, schedules, KS_BRIEF);
        struct ks_bar *bar = ks_chart_add_bar(arena, chart, datum,
                                              ks_arena_format(arena, "%s, %s", group, name), true);

        bar->starts_group = index == 0;
        bar->is_pale = index == 0;
        ks_bar_add_launches(arena, bar, datum);
        if (index > 0) {
            chart->finding = ks_arena_format(arena, "%s%s%s: %s is %s %s.",
                                             chart->finding != NULL ? chart->finding : "",
                                             chart->finding != NULL ? "\n" : "", group, name,
                                             describe_gain(arena, datum, base), base_name);
        }
    }
}

void ks_chart_schedules(struct ks_charting *charting, ks_dimensions schedules)
{
    const ks_dimensions by_group = KS_BIT(KS_BY_BACKEND) | charting->options;
    const ks_dimensions facets = charting->varying & ~schedules & ~by_group;
    const struct ks_groups charts = ks_group_by(charting->arena, charting->data, facets);

    for (size_t index = 0; index < charts.count; index++) {
        const struct ks_groups groups =
            ks_group_by(charting->arena, *charts.items[index], by_group);
        struct ks_chart *chart = NULL;

        for (size_t group = 0; group < groups.count; group++) {
            const struct ks_data *data = groups.items[group];

            if (chart == NULL || chart->bar_count + data->count > KS_MOST_BARS) {
                chart = ks_chart_after(chart, ks_chart_add(charting, data->items[0], facets,
                                                           "time of one run; shorter is better"));
            }
            add_schedules(charting, chart, data, schedules, by_group);
        }
    }
}
