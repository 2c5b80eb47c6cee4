/* Runs gnuplot on the script, and turns what it writes into SVG for a page. */
#include "core/present/charts/plot.h"
#include "core/util/filter.h"
#include "core/util/xml.h"

struct drawing {
    struct ks_plot plot;
    struct ks_filter gnuplot;
    struct ks_chart **charts;
    size_t chart_count;
};

/* Copies a line with the real texts in place of their stand-ins, and without gnuplot's own titles and descriptions,
 * which a browser would show as tooltips. */
static void copy_line(const struct ks_plot *plot, const char *line, FILE *svg)
{
    const char *title =
        strstr(line, "<desc>") != NULL ? strstr(line, "<desc>") : strstr(line, "<title>");

    for (line += strspn(line, "\t\n"); *line != '\0' && line != title;) {
        char *end = NULL;
        const size_t number = *line == '@' ? strtoul(line + 1, &end, 10) : 0;

        if (end != NULL && *end == '@' && number < plot->text_count) {
            ks_xml_text(svg, plot->texts[number]);
            line = end + 1;
        } else {
            fputc(*line++, svg);
        }
    }
}

/* The next document of gnuplot's output, or NULL. */
static const char *read_svg(const struct ks_plot *plot, struct ks_hints hints, FILE *output)
{
    char *line = NULL;
    size_t capacity = 0;
    char *text = NULL;
    size_t bytes = 0;
    FILE *svg = open_memstream(&text, &bytes);
    bool has_begun = false;
    bool has_ended = false;

    if (svg == NULL) {
        return NULL;
    }
    while (!has_ended && getline(&line, &capacity, output) > 0) {
        has_begun = has_begun || strstr(line, "<svg") != NULL;
        has_ended = strstr(line, "</svg>") != NULL;
        if (has_ended) {
            ks_hints_write(hints, svg);
        }
        if (has_begun) {
            copy_line(plot, line, svg);
        }
    }

    const char *copy = fclose(svg) == 0 && has_begun && has_ended
                           ? ks_arena_copy(plot->report->arena, text)
                           : NULL;

    free(line);
    free(text);
    return copy;
}

static enum ks_status draw(struct drawing *drawing, struct ks_message *error)
{
    const char **pictures = KS_NEW(drawing->plot.report->arena, const char *, drawing->chart_count);
    struct ks_hints *hints =
        KS_NEW(drawing->plot.report->arena, struct ks_hints, drawing->chart_count);

    KS_TRY(ks_filter_open(&drawing->gnuplot, error));
    drawing->plot.script = drawing->gnuplot.input;
    for (size_t index = 0; index < drawing->chart_count; index++) {
        ks_plot_chart(&drawing->plot, drawing->charts[index]);
        hints[index] = drawing->plot.hints;
    }

    /* The user's ~/.gnuplot would change the charts. */
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};

    KS_TRY(ks_filter_run(&drawing->gnuplot, arguments, "gnuplot-nox", error));
    for (size_t index = 0; index < drawing->chart_count; index++) {
        pictures[index] = read_svg(&drawing->plot, hints[index], drawing->gnuplot.output);
        if (pictures[index] == NULL) {
            return ks_filter_explain(&drawing->gnuplot, arguments[0], error);
        }
    }

    for (size_t index = 0; index < drawing->chart_count; index++) {
        drawing->charts[index]->svg = pictures[index];
    }
    return KS_OK;
}

enum ks_status ks_report_draw(struct ks_report *report, struct ks_message *error)
{
    struct drawing drawing = {.plot = {.report = report}};

    for (size_t index = 0; index <= report->experiment_count; index++) {
        const struct ks_experiment *experiment =
            index < report->experiment_count ? report->experiments[index] : &report->rooflines;

        for (size_t chart = 0; chart < experiment->chart_count; chart++) {
            *KS_APPEND(report->arena, drawing.charts, drawing.chart_count) =
                experiment->charts[chart];
        }
    }

    const enum ks_status status = drawing.chart_count > 0 ? draw(&drawing, error) : KS_OK;

    ks_filter_close(&drawing.gnuplot);
    return status;
}
