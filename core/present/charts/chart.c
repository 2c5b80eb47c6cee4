#include "core/present/charts/chart.h"

#include <math.h>

struct ks_chart *ks_chart_add(struct ks_charting *charting, struct ks_chart *full,
                              const struct ks_datum *datum, ks_dimensions facets,
                              const char *subject)
{
    struct ks_arena *arena = charting->arena;
    struct ks_experiment *experiment = charting->experiment;
    const struct ks_block *block = charting->block;
    struct ks_chart *chart = KS_NEW(arena, struct ks_chart, 1);

    /* The title also names the dimensions that do not vary, except the backend, its options and the
     * host. */
    const ks_dimensions constant =
        ~(block->varying | block->options | KS_BIT(KS_BY_BACKEND) | KS_BIT(KS_BY_HOST));
    const char *label = ks_datum_label(datum, facets | constant, KS_FULL);

    chart->title = ks_join(arena, block->workload, *label != '\0' ? ": " : "", label);
    chart->subtitle = charting->are_winners
                          ? ks_join(arena, subject, "; ", "the fastest configuration of each")
                          : subject;
    chart->experiment = experiment->name;
    if (full != NULL) {
        full->sequel = chart;
        chart->is_sequel = true;
    }
    if (charting->room == 0) {
        experiment->omitted_chart_count++;
    } else {
        charting->room--;
        *KS_APPEND(arena, experiment->charts, experiment->chart_count) = chart;
    }
    return chart;
}

void ks_line_add(struct ks_arena *arena, struct ks_line *line, double x, double y,
                 const struct ks_datum *datum)
{
    *KS_APPEND(arena, line->vertices, line->vertex_count) = (struct ks_vertex){x, {y, y, y}, datum};
}

struct ks_bar *ks_chart_add_bar(struct ks_chart *chart, const struct ks_datum *datum,
                                const char *label, bool is_time)
{
    struct ks_arena *arena = datum->block->arena;
    const enum ks_unit unit = ks_series_unit(datum->series);
    struct ks_bar *bar = KS_APPEND(arena, chart->bars, chart->bar_count);

    *bar = (struct ks_bar){
        .label = label,
        .figure = is_time ? ks_spell_time(arena, datum->time.middle)
                          : ks_spell_number(arena, datum->rate.middle),
        .backend = datum->backend,
        .value = is_time ? datum->time : datum->rate,
        .reference = !is_time && unit == KS_GB_PER_S ? datum->series->copy_rate : NAN,
        .datum = datum,
    };
    chart->is_lower_better = is_time || unit == KS_NANOSECONDS;
    chart->y_title = is_time ? NULL : ks_unit_names[unit];
    return bar;
}

void ks_bar_add_launches(struct ks_bar *bar, const struct ks_datum *datum)
{
    if (datum->launches > 0) {
        bar->figure =
            ks_arena_format(datum->block->arena, "%s, %.0f %s", bar->figure, datum->launches,
                            datum->launches == 1 ? "launch" : "launches");
    }
}
