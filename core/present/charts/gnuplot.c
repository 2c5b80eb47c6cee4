/* Runs gnuplot on the script, and turns what it writes into SVG for a page. */
#include "core/present/charts/plot.h"
#include "core/util/filter.h"
#include "core/util/memory_file.h"
#include "core/util/xml.h"

/* Copies a line with the real texts in place of their stand-ins, and without gnuplot's own
 * titles and descriptions, which a browser would show as tooltips. */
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
            fputc_unlocked(*line++, svg);
        }
    }
}

/* The next document of gnuplot's output with its hints, or NULL. */
static const char *read_svg(const struct ks_plot *plot, const char *hints, FILE *output)
{
    char *line = NULL;
    size_t capacity = 0;
    struct ks_memory_file svg;
    bool has_begun = false;
    bool has_ended = false;

    ks_memory_open(&svg);
    while (!has_ended && getline(&line, &capacity, output) > 0) {
        has_begun = has_begun || strstr(line, "<svg") != NULL;
        has_ended = strstr(line, "</svg>") != NULL;
        if (has_ended) {
            fprintf(svg.stream, "<g class=\"hints\" fill=\"#808080\" fill-opacity=\"0\">\n%s</g>\n",
                    hints);
        }
        if (has_begun) {
            copy_line(plot, line, svg.stream);
        }
    }
    free(line);

    const char *text = ks_memory_keep(&svg, plot->arena);

    return has_begun && has_ended ? text : NULL;
}

static enum ks_status draw(struct ks_report *report, struct ks_filter *gnuplot,
                           struct ks_message *error)
{
    /* The user's ~/.gnuplot would change the charts. */
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    const char **hints = KS_NEW(report->arena, const char *, report->chart_count);
    struct ks_plot plot = {.report = report, .arena = report->arena, .script = gnuplot->input};

    for (size_t index = 0; index < report->chart_count; index++) {
        struct ks_memory_file file;

        ks_memory_open(&file);
        plot.hints = file.stream;
        ks_plot_chart(&plot, report->charts[index]);
        hints[index] = ks_memory_keep(&file, report->arena);
    }

    KS_TRY(ks_filter_run(gnuplot, arguments, "gnuplot-nox", error));
    for (size_t index = 0; index < report->chart_count; index++) {
        report->charts[index]->svg = read_svg(&plot, hints[index], gnuplot->output);
        if (report->charts[index]->svg == NULL) {
            return ks_filter_explain(gnuplot, arguments[0], error);
        }
    }
    return KS_OK;
}

enum ks_status ks_report_draw(struct ks_report *report, struct ks_message *error)
{
    struct ks_filter gnuplot;

    if (report->chart_count == 0) {
        return KS_OK;
    }

    enum ks_status status = ks_filter_open(&gnuplot, error);

    status = status == KS_OK ? draw(report, &gnuplot, error) : status;
    ks_filter_close(&gnuplot);
    return status;
}
