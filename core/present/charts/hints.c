#include "core/present/charts/hints.h"

#include <math.h>

#include "core/util/xml.h"

const char *ks_datum_hint(struct ks_arena *arena, const struct ks_datum *datum)
{
    const enum ks_unit unit = ks_series_unit(datum->series);
    const double of_copy = 100 * datum->gb_per_s / datum->series->copy_rate;

    return ks_arena_format(arena, "%s (%s to %s), %s %s%s",
                           ks_format_seconds(datum->microseconds / 1e6).text,
                           ks_format_seconds(datum->low_microseconds / 1e6).text,
                           ks_format_seconds(datum->high_microseconds / 1e6).text,
                           ks_format_number(datum->rate, 3).text, ks_unit_names[unit],
                           unit == KS_GB_PER_S && isfinite(of_copy)
                               ? ks_arena_format(arena, ", %.0f%% of copy", of_copy)
                               : "");
}

static const char *vertex_hint(struct ks_arena *arena, const struct ks_chart *chart,
                               const struct ks_vertex *vertex)
{
    const struct ks_label y = ks_format_number(vertex->y.middle, 3);

    if (vertex->datum == NULL) {
        return ks_arena_format(arena, "%s %s", y.text, chart->y_title);
    }

    const char *figures = ks_datum_hint(arena, vertex->datum);

    return chart->x_is_bytes ? figures : ks_arena_format(arena, "%sx, %s", y.text, figures);
}

const char *ks_lines_hint(struct ks_arena *arena, const struct ks_chart *chart, double x)
{
    const char *text = chart->x_is_bytes
                           ? ks_arena_copy(arena, ks_format_bytes((uint64_t)fmin(x, 0x1p63)).text)
                           : ks_arena_format(arena, "%s: %.0f", chart->x_title, x);

    for (const struct ks_line *line = chart->lines;
         line < chart->lines + chart->line_count && !line->is_reference; line++) {
        /* A step has two vertices at one x, and the later one holds. */
        for (size_t index = line->vertex_count; index-- > 0;) {
            if (line->vertices[index].x == x) {
                text = ks_arena_format(arena, "%s\n%s: %s", text, line->label,
                                       vertex_hint(arena, chart, &line->vertices[index]));
                break;
            }
        }
    }
    return text;
}

void ks_hints_write(struct ks_hints hints, FILE *svg)
{
    fputs("<g class=\"hints\" fill=\"#808080\" fill-opacity=\"0\">\n", svg);
    for (size_t index = 0; index < hints.count; index++) {
        const struct ks_box box = hints.items[index].box;

        fprintf(svg, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">", box.left,
                box.top, box.width, box.height);
        ks_xml(svg, "<title>%s</title></rect>\n", hints.items[index].text);
    }
    fputs("</g>\n", svg);
}
