/* Rates at one size, and schedules against each other. */
#include "core/present/charts/chart.h"

static const char by_time[] = "time of one run; shorter is better";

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
    const struct ks_groups rows = ks_group_by(charting->arena, data, by_row);
    const bool is_time = charting->is_by_time || data.items[0]->size_bytes < KS_LEAST_RATED_BYTES;
    const char *subject = is_time ? by_time : ks_unit_names[charting->unit];
    struct ks_chart *chart = NULL;

    for (size_t row = 0; row < rows.count; row++) {
        for (size_t index = 0; index < rows.items[row]->count; index++) {
            const struct ks_datum *datum = rows.items[row]->items[index];
            const char *label = ks_datum_label(datum, by_row, KS_BRIEF);

            if (chart == NULL || chart->bar_count == KS_MOST_BARS) {
                chart = ks_chart_add(charting, chart, datum, facets, subject);
            }
            if (*label == '\0') {
                label = datum->values[KS_BY_BACKEND];
            } else if (index > 0 && chart->bar_count > 0) {
                label = "";
            }

            struct ks_bar *bar = ks_chart_add_bar(chart, datum, label, is_time);

            bar->starts_group = index == 0;
            bar->name = ks_datum_name(datum, by_row);
        }
    }
}

void ks_chart_rates(struct ks_charting charting)
{
    const ks_dimensions by_row = choose_rows(&charting);
    const ks_dimensions facets = charting.varying & ~by_row & ~KS_BIT(KS_BY_BACKEND);
    const struct ks_groups charts = ks_group_by(charting.arena, charting.data, facets);

    for (size_t index = 0; index < charts.count; index++) {
        chart_rows(&charting, *charts.items[index], by_row, facets);
    }
}

/* ---- Schedules ----------------------------------------------------------------------------- */

static const char *describe_gain(struct ks_arena *arena, const struct ks_datum *datum,
                                 const struct ks_datum *base)
{
    const double gain = base->time.middle / datum->time.middle;
    const bool overlaps = !ks_lie_apart(datum->time, base->time);

    return overlaps ? "within the noise of"
                    : ks_arena_format(arena, "%.2fx %s than", gain >= 1 ? gain : 1 / gain,
                                      gain >= 1 ? "faster" : "slower");
}

/* One backend's schedules, each against the first. */
static void add_schedules(struct ks_arena *arena, struct ks_chart *chart,
                          const struct ks_data *data, ks_dimensions schedules,
                          ks_dimensions by_group)
{
    const struct ks_datum *base = data->items[0];
    const char *group = ks_datum_label(base, by_group, KS_BRIEF);
    const char *base_name = ks_datum_label(base, schedules, KS_BRIEF);

    for (size_t index = 0; index < data->count && chart->bar_count < KS_MOST_BARS; index++) {
        const struct ks_datum *datum = data->items[index];
        const char *name = ks_datum_label(datum, schedules, KS_BRIEF);
        struct ks_bar *bar =
            ks_chart_add_bar(chart, datum, ks_arena_format(arena, "%s, %s", group, name), true);

        bar->starts_group = index == 0;
        bar->is_pale = index == 0;
        ks_bar_add_launches(bar, datum);
        if (index > 0) {
            const char *gain = describe_gain(arena, datum, base);

            chart->finding =
                ks_join(arena, chart->finding, "\n",
                        ks_arena_format(arena, "%s: %s is %s %s.", group, name, gain, base_name));
        }
    }
}

void ks_chart_schedules(struct ks_charting charting, ks_dimensions schedules)
{
    const ks_dimensions by_group = KS_BIT(KS_BY_BACKEND) | charting.options;
    const ks_dimensions facets = charting.varying & ~schedules & ~by_group;
    const struct ks_groups charts = ks_group_by(charting.arena, charting.data, facets);

    for (size_t index = 0; index < charts.count; index++) {
        const struct ks_groups groups = ks_group_by(charting.arena, *charts.items[index], by_group);
        struct ks_chart *chart = NULL;

        for (size_t group = 0; group < groups.count; group++) {
            const struct ks_data *data = groups.items[group];

            if (chart == NULL || chart->bar_count + data->count > KS_MOST_BARS) {
                chart = ks_chart_add(&charting, chart, data->items[0], facets, by_time);
            }
            add_schedules(charting.arena, chart, data, schedules, by_group);
        }
    }
}
