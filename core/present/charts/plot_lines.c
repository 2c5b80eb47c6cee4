/* Draws the charts that have lines: against size, against threads, and the roofline. */
#include <math.h>

#include "core/present/charts/plot.h"

enum {
    PLOT_HEIGHT = 210,
    LEFT_MARGIN = 56,
    RIGHT_MARGIN = 24,
    MOST_X_TICS = 6,
    MOST_VERTICES = 1000, /* of one line: several to a pixel, and gnuplot slows down beyond */
    MOST_MARKERS = 24,
    MOST_HINTS = 40 /* along the x axis, or of one workload in a roofline */
};

static const double logarithmic_margin = 1.4; /* of the y axis */
static const double marker_pixels = 10;

/* Where `value` lies on a logarithmic axis, from 0 to 1. */
static double share_of(double value, double least, double most)
{
    return log(value / least) / log(most / least);
}

static const char *const dashes[KS_LINE_STYLES] = {"solid", "(6,5)", "(9,4,1,4)", "(2,4)"};

/* gnuplot's filled circle, square, triangle, diamond and inverted triangle. The number before each
 * is its hollow form. */
static const int markers[] = {7, 5, 9, 13, 11};

/* gnuplot's SVG driver misses a change of dashes alone, so each style has a width of its own. */
static const char *stroke_of(struct ks_arena *arena, const struct ks_line *line, size_t backend)
{
    if (line->kind == KS_SCATTERED) {
        return "linecolor rgb '#ffffff'";
    }
    return ks_arena_format(arena, "linecolor rgb '%s' linewidth %.2f dashtype %s",
                           ks_backend_colour(backend),
                           line->kind == KS_REFERENCE
                               ? 1.3
                               : (line->kind == KS_CEILING ? 1.4 : 2) + 0.01 * (double)line->style,
                           line->kind == KS_REFERENCE ? "(2,5)" : dashes[line->style]);
}

static const char *marker_of(struct ks_arena *arena, const struct ks_line *line)
{
    return ks_arena_format(arena, "linecolor rgb '%s' pointtype %d pointsize 0.8",
                           ks_backend_colour(line->backend),
                           markers[(line->backend + line->style / 2 * 2) % KS_COUNT(markers)] -
                               (int)(line->style % 2));
}

/* The references share one grey entry; their colours say whose they are. */
static void list_lines(struct ks_plot *plot, const struct ks_chart *chart)
{
    bool is_reference = false;

    for (size_t index = 0; index < chart->line_count && !is_reference; index++) {
        const struct ks_line *line = &chart->lines[index];
        struct ks_legend_entry *entry =
            KS_APPEND(plot->arena, plot->frame.entries, plot->frame.entry_count);

        is_reference = line->kind == KS_REFERENCE;
        entry->label = line->label;
        entry->stroke = stroke_of(plot->arena, line, is_reference ? KS_NO_BACKEND : line->backend);
        entry->marker =
            is_reference || line->kind == KS_CEILING ? NULL : marker_of(plot->arena, line);
    }
}

/* The least x of any line that is at least `bound`; infinite if there is none. */
static double next_x(const struct ks_chart *chart, double bound)
{
    double least = INFINITY;

    for (size_t index = 0; index < chart->line_count; index++) {
        for (size_t vertex = 0; vertex < chart->lines[index].vertex_count; vertex++) {
            const double x = chart->lines[index].vertices[vertex].x;

            least = x >= bound ? fmin(least, x) : least;
        }
    }
    return least;
}

static const char *vertex_hint(struct ks_arena *arena, const struct ks_chart *chart,
                               const struct ks_vertex *vertex)
{
    const struct ks_label y = ks_format_number(vertex->y.middle, 3);

    if (vertex->datum == NULL) {
        return ks_arena_format(arena, "%s %s", y.text, chart->y_title);
    }

    const char *figures = ks_datum_hint(vertex->datum);

    return chart->kind == KS_SIZES ? figures : ks_arena_format(arena, "%sx, %s", y.text, figures);
}

/* The values of all lines that have a vertex at `x`, a line of text each. */
static const char *lines_hint(struct ks_arena *arena, const struct ks_chart *chart, double x)
{
    const char *text = chart->kind == KS_SIZES
                           ? ks_spell_size(arena, x)
                           : ks_arena_format(arena, "%s: %.0f", chart->x_title, x);

    for (const struct ks_line *line = chart->lines;
         line < chart->lines + chart->line_count && line->kind != KS_REFERENCE; line++) {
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

/* An upright strip for each x, which reaches halfway to its neighbours. */
static void hint_at_columns(struct ks_plot *plot, const struct ks_chart *chart, double least,
                            double most)
{
    const double least_step = pow(most / least, 1.0 / MOST_HINTS);
    double left = 0;
    double x = next_x(chart, 0);

    while (isfinite(x)) {
        const double next = next_x(chart, nextafter(x * least_step, INFINITY));
        const double right = isfinite(next) ? share_of(sqrt(x * next), least, most) : 1;

        ks_frame_hint(plot, left, 0, right - left, 1, lines_hint(plot->arena, chart, x));
        left = right;
        x = next;
    }
}

/* Tics stand at measured values, as many as have room. */
static void put_x_axis(struct ks_plot *plot, const struct ks_chart *chart)
{
    const double least = next_x(chart, 0);
    double most = least;

    for (const struct ks_line *line = chart->lines; line < chart->lines + chart->line_count;
         line++) {
        most = fmax(most, line->vertices[line->vertex_count - 1].x);
    }

    const double span = most > least ? most / least : 2;
    const double padding = pow(span, 0.04);
    const double least_step = pow(span, chart->kind == KS_SIZES ? 0.99 / MOST_X_TICS : 0.07);
    double x = least;

    fprintf(plot->script, "set logscale x 2\nset xrange [%.15e:%.15e]\nset xtics (",
            least / padding, most * padding);
    while (isfinite(x)) {
        fprintf(plot->script, "%s%s %.15e", x > least ? ", " : "",
                ks_plot_text(plot, chart->kind == KS_SIZES ? ks_spell_size(plot->arena, x)
                                                           : ks_format_number(x, 1).text),
                x);
        x = next_x(chart, nextafter(x * least_step, INFINITY));
    }
    fputs(") nomirror out scale 0.5,0 offset 0,0.3\n", plot->script);
    hint_at_columns(plot, chart, least / padding, most * padding);

    for (size_t index = 0; index < chart->cache_count; index++) {
        const struct ks_cache_mark *mark = &chart->caches[index];

        if (mark->x >= least && mark->x <= most) {
            fprintf(plot->script,
                    "set arrow from %e, graph 0 to %e, graph 1 nohead back linecolor rgb '#999999' "
                    "dashtype (2,3)\nset label %s at %e, graph 0.96 %s,0 textcolor rgb '#666666'\n",
                    mark->x, mark->x, ks_plot_text(plot, mark->label), mark->x,
                    mark->x < least * padding ? "left offset 0.3" : "right offset -0.3");
        }
    }
}

static void hint_at_markers(struct ks_plot *plot, const struct ks_chart *chart, double least,
                            double most)
{
    struct ks_arena *arena = plot->arena;
    const double width = marker_pixels / (KS_CHART_WIDTH - LEFT_MARGIN - RIGHT_MARGIN);
    const double height = marker_pixels / PLOT_HEIGHT;

    for (const struct ks_line *line = chart->lines;
         line < chart->lines + chart->line_count && line->kind == KS_SCATTERED; line++) {
        for (size_t index = 0; index < line->vertex_count;
             index += 1 + line->vertex_count / MOST_HINTS) {
            const struct ks_vertex *vertex = &line->vertices[index];
            const double x = share_of(vertex->x, least, most);
            const double y = 1 - share_of(vertex->y.middle, chart->y_least / logarithmic_margin,
                                          chart->y_most * logarithmic_margin);

            ks_frame_hint(plot, x - width / 2, y - height / 2, width, height,
                          ks_arena_format(arena, "%s: %s, %.0f%% of its roof",
                                          vertex->datum->series->case_text,
                                          ks_datum_hint(vertex->datum),
                                          100 * ks_series_roof(vertex->datum->series).share));
        }
    }
}

/* The axis takes its range from a ceiling, since the ceilings run from one end to the other. */
static void put_intensity_axis(struct ks_plot *plot, const struct ks_chart *chart)
{
    const struct ks_line *ceiling = &chart->lines[chart->line_count - 1];
    const double least = ceiling->vertices[0].x;
    const double most = ceiling->vertices[ceiling->vertex_count - 1].x;

    fprintf(plot->script,
            "set logscale x\nset xrange [%e:%e]\nset xtics nomirror out scale 0.5,0 offset 0,0.3 "
            "format '%%g'\n",
            least, most);
    hint_at_markers(plot, chart, least, most);
}

/* Adds tics at 2 and 5. gnuplot's own tics stand only at powers of ten, which leaves a narrow range
 * with one or none. */
static void put_logarithmic_tics(FILE *script, double least, double most)
{
    const int last = (int)ceil(log10(most));

    for (int power = (int)floor(log10(least)); power <= last && most < 2000 * least; power++) {
        fprintf(script, "set ytics add (2e%d, 5e%d)\n", power, power);
    }
}

static void put_y_axis(FILE *script, const struct ks_chart *chart)
{
    if (chart->is_logarithmic) {
        fprintf(script, "set logscale y\nset yrange [%e:%e]\n", chart->y_least / logarithmic_margin,
                chart->y_most * logarithmic_margin);
        put_logarithmic_tics(script, chart->y_least, chart->y_most);
    } else {
        fprintf(script, "set yrange [0:%e]\n", chart->y_most * 1.08);
    }
    fputs("set ytics nomirror out scale 0.5,0 offset 0.5,0 format '%g'\n", script);
}

static size_t vertex_stride(const struct ks_line *line)
{
    return 1 + line->vertex_count / MOST_VERTICES;
}

void ks_plot_lines(struct ks_plot *plot, const struct ks_chart *chart)
{
    struct ks_arena *arena = plot->arena;
    FILE *script = plot->script;

    plot->frame = (struct ks_frame){.width = KS_CHART_WIDTH,
                                    .left = LEFT_MARGIN,
                                    .right = RIGHT_MARGIN,
                                    .bottom = KS_CHART_BOTTOM_MARGIN,
                                    .plot_height = PLOT_HEIGHT};
    list_lines(plot, chart);
    ks_frame_start(plot);
    (chart->kind == KS_ROOFLINE ? put_intensity_axis : put_x_axis)(plot, chart);
    put_y_axis(script, chart);
    ks_plot_titles(plot, chart->x_title, 0.9,
                   ks_join(arena, chart->y_title, "", chart->is_logarithmic ? " (log scale)" : ""));
    for (size_t index = 0; index < chart->line_count; index++) {
        const struct ks_line *line = &chart->lines[index];

        fprintf(script, "$line%zu << END\n", index);
        for (size_t at = 0; at < line->vertex_count; at += vertex_stride(line)) {
            const struct ks_vertex *vertex = &line->vertices[at];

            fprintf(script, "%.15e %e %e %e\n", vertex->x, vertex->y.middle, vertex->y.low,
                    vertex->y.high);
        }
        fputs("END\n", script);
    }

    fputs("set border 3 linecolor rgb '#666666'\n"
          "set grid xtics ytics linecolor rgb '#e4e4e4' dashtype solid linetype 1\nplot",
          script);
    for (size_t index = 0; index < chart->line_count; index++) {
        const struct ks_line *line = &chart->lines[index];
        const bool is_scattered = line->kind == KS_SCATTERED;

        fprintf(script, "%s $line%zu using 1:2 with %s %s", index > 0 ? "," : "", index,
                is_scattered ? "points" : "lines",
                is_scattered ? marker_of(arena, line) : stroke_of(arena, line, line->backend));
        if (line->kind == KS_MEASURED) {
            fprintf(script,
                    ", $line%zu using 1:3:4 with filledcurves fillstyle transparent solid 0.16 "
                    "noborder linecolor rgb '%s', $line%zu every %zu using 1:2 with points %s",
                    index, ks_backend_colour(line->backend), index,
                    1 + line->vertex_count / vertex_stride(line) / MOST_MARKERS,
                    marker_of(arena, line));
        }
    }
    fputc('\n', script);
}
