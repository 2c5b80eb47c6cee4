#include "core/present/charts/chart.h"

const char *ks_datum_name(const struct ks_datum *datum, ks_dimensions dimensions)
{
    const char *backend = datum->values[KS_BY_BACKEND];
    const char *variant = ks_datum_label(datum, dimensions & ~KS_BIT(KS_BY_BACKEND), KS_BRIEF);

    return *variant != '\0' ? ks_arena_format(datum->block->arena, "%s (%s)", backend, variant)
                            : backend;
}

struct ks_value ks_datum_time(const struct ks_datum *datum)
{
    return (struct ks_value){datum->microseconds, datum->low_microseconds,
                             datum->high_microseconds};
}

struct ks_value ks_datum_rate(const struct ks_datum *datum)
{
    const double volume = datum->rate * datum->microseconds;
    const double scale = datum->rate / datum->microseconds;

    if (ks_series_unit(datum->series) == KS_NANOSECONDS) {
        return (struct ks_value){datum->rate, scale * datum->low_microseconds,
                                 scale * datum->high_microseconds};
    }
    return (struct ks_value){datum->rate, volume / datum->high_microseconds,
                             volume / datum->low_microseconds};
}

struct ks_chart *ks_chart_add(struct ks_charting *charting, const struct ks_datum *datum,
                              ks_dimensions facets, const char *subject)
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

    chart->title =
        ks_arena_format(arena, "%s%s%s", block->workload, *label != '\0' ? ": " : "", label);
    chart->subtitle = charting->are_winners
                          ? ks_join(arena, subject, "; ", "the fastest configuration of each")
                          : subject;
    chart->experiment = experiment->name;
    if (charting->room == 0) {
        experiment->omitted_chart_count++;
    } else {
        charting->room--;
        *KS_APPEND(arena, experiment->charts, experiment->chart_count) = chart;
    }
    return chart;
}

struct ks_chart *ks_chart_after(struct ks_chart *full, struct ks_chart *chart)
{
    if (full != NULL) {
        full->sequel = chart;
        chart->is_sequel = true;
    }
    return chart;
}

void ks_line_add(struct ks_arena *arena, struct ks_line *line, double x, double y,
                 const struct ks_datum *datum)
{
    *KS_APPEND(arena, line->vertices, line->vertex_count) = (struct ks_vertex){x, {y, y, y}, datum};
}
