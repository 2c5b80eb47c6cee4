/* The charts side by side in one SVG document, each under its title and its finding. Lengths are in
 * the charts' own units, and the document scales them up. */
#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "core/present/charts/plot.h"
#include "core/util/filter.h"
#include "core/util/memory_file.h"
#include "core/util/xml.h"

enum {
    MOST_CHARTS = 24,
    MOST_COLUMNS = 3,
    MOST_TEXT_LINES = 12, /* of a title, or of a finding */
    MARGIN = 16,
    LINE_HEIGHT = 15,
    LINE_LETTERS = 64,
    LEAST_PIXELS = 1920, /* across the picture */
    LEAST_SCALE = 2
};

static const char title_style[] = "font-size=\"13\" font-weight=\"bold\"";
static const char subtitle_style[] = "font-size=\"11.5\" fill=\"#59616b\"";
static const char finding_style[] = "font-size=\"11.5\"";

/* The bytes of the first line: up to a line break or the last space that fits and follows no
 * number, or else as many characters as fit. */
static size_t line_length(const char *text, size_t most_letters)
{
    size_t length = 0;
    size_t space = 0;

    for (size_t letters = 0; text[length] != '\0' && text[length] != '\n'; length++) {
        if (text[length] == ' ' && length > 0 && !isdigit((unsigned char)text[length - 1])) {
            space = length;
        }
        letters += ks_byte_width(text[length]);
        if (letters > most_letters) {
            return space > 0 ? space : length;
        }
    }
    return length;
}

/* Returns the height that the text takes. */
static double write_text(struct ks_arena *arena, const char *text, const char *style, double y,
                         FILE *svg)
{
    size_t count = 0;

    for (; text != NULL && *text != '\0' && count < MOST_TEXT_LINES; count++) {
        const size_t length =
            line_length(text, style == title_style ? LINE_LETTERS * 3 / 4 : LINE_LETTERS);
        const char *line = ks_arena_copy_span(arena, text, length);

        text += length + strspn(text + length, " \n");
        fprintf(svg, "<text y=\"%.0f\" %s>", y + (double)(LINE_HEIGHT * (count + 1)), style);
        ks_xml(svg, "%s%s</text>\n", line,
               count + 1 == MOST_TEXT_LINES && *text != '\0' ? "..." : "");
    }
    return (double)(LINE_HEIGHT * count);
}

/* Returns the panel's height. A chart that is wider than the others shrinks. */
static double write_panel(const struct ks_report *report, const struct ks_chart *chart, FILE *svg)
{
    struct ks_arena *arena = report->arena;
    const char *box = strstr(chart->svg, "viewBox=\"0 0 ");
    char *rest = NULL;
    const double width = box != NULL ? strtod(box + strlen("viewBox=\"0 0 "), &rest) : 1;
    const double height = (box != NULL ? strtod(rest, NULL) : 1) * KS_CHART_WIDTH / width;
    const char *title = chart->experiment != NULL && report->experiment_count > 1
                            ? ks_arena_format(arena, "[%s] %s", chart->experiment, chart->title)
                            : chart->title;
    double y = write_text(arena, title, title_style, 0, svg);

    y += write_text(arena, chart->subtitle, subtitle_style, y, svg);
    y += write_text(arena, chart->finding, finding_style, y, svg) + LINE_HEIGHT / 2.0;
    fprintf(svg, "<svg y=\"%.0f\" width=\"%d\" height=\"%.0f\">%s</svg>\n", y, KS_CHART_WIDTH,
            height, chart->svg);
    return y + height;
}

/* Returns the total height. */
static double write_panels(const struct ks_report *report, size_t count, size_t columns, FILE *svg)
{
    double top = MARGIN;
    double bottom = 0;

    for (size_t index = 0; index < count; index++) {
        top = index > 0 && index % columns == 0 ? bottom + MARGIN : top;
        fprintf(svg, "<g transform=\"translate(%zu %.0f)\">\n",
                MARGIN + index % columns * (KS_CHART_WIDTH + 2 * MARGIN), top);
        bottom = fmax(bottom, top + write_panel(report, report->charts[index], svg));
        fputs("</g>\n", svg);
    }
    return ceil(bottom + MARGIN);
}

enum ks_status ks_picture_write_svg(struct ks_report *report, FILE *stream,
                                    struct ks_message *error)
{
    const size_t count = MIN(report->chart_count, MOST_CHARTS);
    const size_t total = report->chart_count + report->omitted_chart_count;
    struct ks_memory_file body;

    KS_TRY(ks_report_draw(report, error));
    if (count < total) {
        fprintf(stderr,
                "runner: warning: the picture holds the first %zu of %zu charts; the HTML page "
                "holds more\n",
                count, total);
    }
    if (count == 0) {
        return ks_fail(error, "there is nothing to draw: no chart fits the rows that are ok");
    }

    const size_t columns = count == 4 ? 2 : MIN(count, MOST_COLUMNS);
    const double width = (double)(columns * (KS_CHART_WIDTH + 2 * MARGIN));
    const double scale = fmax(LEAST_SCALE, LEAST_PIXELS / width);

    ks_memory_open(&body);

    const double height = write_panels(report, count, columns, body.stream);

    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" "
            "width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" font-family=\"sans-serif\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n",
            width * scale, height * scale, width, height, ks_memory_keep(&body, report->arena));
    return KS_OK;
}

enum ks_status ks_picture_write_png(struct ks_report *report, FILE *stream,
                                    struct ks_message *error)
{
    char *const arguments[] = {"rsvg-convert", "--format=png", NULL};
    struct ks_filter filter;
    enum ks_status status = ks_filter_open(&filter, error);

    status = status == KS_OK ? ks_picture_write_svg(report, filter.input, error) : status;
    status = status == KS_OK ? ks_filter_run(&filter, arguments, "librsvg2-bin", error) : status;
    if (status == KS_OK && !ks_stream_copy(filter.output, stream)) {
        status = ks_fail(error, "rsvg-convert made no picture");
    }
    ks_filter_close(&filter);
    return status;
}
