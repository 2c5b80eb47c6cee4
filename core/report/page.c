#include "core/report/page.h"

#include "core/machine/card.h"
#include "core/report/html.h"
#include "core/report/plot.h"

enum { MOST_CARDS = 24 };

/* The policy lets a browser fetch and run nothing, whatever the page should hold. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" KS_PAGE_SIGNATURE
    " " PACKAGE_VERSION "\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";

static const char style[] =
    "<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #1d2228; background: #fff;\n"
    "       max-width: 1340px; margin: 0 auto; padding: 16px 24px 64px; overflow-wrap: anywhere }\n"
    "h1 { font-size: 26px; margin: 12px 0 2px }\n"
    "h2 { font-size: 20px; margin: 36px 0 8px; padding-bottom: 4px; border-bottom: 1px solid #ccc "
    "}\n"
    "p { margin: 6px 0 }\n"
    "a { color: #005a8d }\n"
    "nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 12px 0 }\n"
    ".aside { color: #59616b; font-size: 13px; font-weight: normal }\n"
    ".failed { color: #b3261e; font-weight: 600 }\n"
    ".warned { color: #8a5a00; font-weight: 600 }\n"
    ".caveat { padding-left: 8px; border-left: 3px solid #e69f00 }\n"
    ".charts { display: grid; gap: 22px 28px; margin: 14px 0;\n"
    "          grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)) }\n"
    "figure { margin: 0; break-inside: avoid }\n"
    "figcaption { font-size: 14px; font-weight: 600; margin-bottom: 4px }\n"
    "figure p { font-size: 13px; white-space: pre-line }\n"
    "figure svg { display: block; width: 100%; height: auto }\n"
    "pre { font-size: 13px; overflow-x: auto }\n"
    "summary { cursor: pointer; color: #005a8d }\n"
    ".scroll { overflow-x: auto; margin: 6px 0 }\n"
    "table { border-collapse: collapse; font-size: 13px; overflow-wrap: normal }\n"
    "th, td { padding: 3px 14px 3px 0; text-align: left; vertical-align: top;\n"
    "         border-bottom: 1px solid #e4e4e4; white-space: nowrap }\n"
    "th { border-bottom-color: #888 }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums }\n"
    ".prose { white-space: normal; overflow-wrap: anywhere; min-width: 12em }\n"
    ".swatch { display: inline-block; width: 10px; height: 10px; margin-right: 6px;\n"
    "          print-color-adjust: exact }\n"
    "</style>\n";

static const char *count_of(struct ks_arena *arena, size_t count, const char *noun)
{
    return ks_arena_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* The files' names, without the folders of the machine that made the page. */
static const char *name_files(const struct ks_report *report)
{
    const char *first = basename(report->tables[0]->path);

    return report->table_count == 1
               ? first
               : ks_arena_format(report->arena, "%s and %s", first,
                                 count_of(report->arena, report->table_count - 1, "other file"));
}

static void write_summary(const struct ks_report *report, FILE *page)
{
    size_t counts[KS_OUTCOME_COUNT] = {0};
    struct ks_warning_tally warnings = {0};
    const char *started = "";

    for (size_t index = 0; index < report->set.count; index++) {
        const struct ks_series *series = report->set.series[index];

        counts[series->outcome]++;
        ks_series_count_warnings(series, &warnings);
        if (*started == '\0' && series->count > 0) {
            started = series->observations[0].started;
        }
    }

    ks_html(page, "<p>%s in %s:", count_of(report->arena, report->set.count, "case"),
            count_of(report->arena, report->experiment_count, "experiment"));
    for (size_t outcome = 0, shown = 0; outcome < KS_OUTCOME_COUNT; outcome++) {
        if (counts[outcome] > 0) {
            fprintf(page, "%s <span%s>%zu %s</span>", shown++ > 0 ? "," : "",
                    outcome > KS_OUTCOME_SKIPPED ? " class=\"failed\"" : "", counts[outcome],
                    ks_outcome_names[outcome]);
        }
    }
    ks_html(page, ". %s%s%s</p>\n", *started != '\0' ? "Started " : "", started,
            *started != '\0' ? "." : "");
    ks_write_warnings(&warnings, page);
}

static void write_introduction(const struct ks_report *report, const char *chart_failure,
                               FILE *page)
{
    ks_html(page, "<h1>ksweep report: %s</h1>\n", name_files(report));
    write_summary(report, page);
    fputs("<p class=\"aside\">Each figure is the median of a case's rounds. Its spread (bands and "
          "whiskers) runs from the fastest round to the slowest; for a single round it is the 95% "
          "interval of the median, or the range of a few samples. GB/s counts the least traffic "
          "that the work needs, and <i>copy</i> is the same backend's plain copy at the same size. "
          "A kernel file that declares its flops is charted in GFLOP/s.</p>\n",
          page);
    if (chart_failure != NULL) {
        ks_html(page, "<p class=\"failed\">This page has no charts: %s.</p>\n", chart_failure);
    }

    fputs("<nav>\n", page);
    for (size_t index = 0; index < report->experiment_count && report->experiment_count > 1;
         index++) {
        fprintf(page, "<a href=\"#experiment-%zu\">", index + 1);
        ks_html(page, "%s</a>\n", report->experiments[index]->name);
    }
    fputs("</nav>\n", page);
}

/* The distinct values that an experiment's series have for one circumstance. */
static void write_circumstance(const struct ks_report *report,
                               const struct ks_experiment *experiment, enum ks_circumstance kind,
                               size_t least, const char *lead, FILE *page)
{
    struct ks_map seen = {0};
    struct ks_message list = {""};

    for (size_t block = 0; block < experiment->block_count; block++) {
        const struct ks_points *points = &experiment->blocks[block]->points;

        for (size_t index = 0; index < points->count; index++) {
            const char *text = points->items[index]->series->on[kind];

            if (*text != '\0' && ks_map_get(&seen, text) == NULL) {
                ks_append(list.text, sizeof list.text, "%s%s", seen.count > 0 ? "; " : "", text);
                *ks_map_slot(report->arena, &seen, text) = points->items[index];
            }
        }
    }
    if (seen.count >= least) {
        ks_html(page, "<p class=\"aside\">%s %s</p>\n", lead, list.text);
    }
}

static void write_figure(const struct ks_chart *chart, FILE *page)
{
    if (chart->svg == NULL && chart->finding == NULL) {
        return;
    }

    ks_html(page, "<figure>\n<figcaption>%s", chart->title);
    if (chart->svg != NULL && chart->subtitle != NULL) {
        ks_html(page, "<div class=\"aside\">%s</div>", chart->subtitle);
    }
    fprintf(page, "</figcaption>\n%s", chart->svg != NULL ? chart->svg : "");
    if (chart->finding != NULL) {
        ks_html(page, "<p>%s</p>\n", chart->finding);
    }
    fputs("</figure>\n", page);
}

static void write_charts(const struct ks_report *report, const struct ks_experiment *experiment,
                         bool has_charts, FILE *page)
{
    fputs("<div class=\"charts\">\n", page);
    for (size_t index = 0; index < experiment->chart_count; index++) {
        write_figure(experiment->charts[index], page);
    }
    fputs("</div>\n", page);
    if (has_charts && experiment->omitted_chart_count > 0) {
        ks_html(page, "<p>%s left out; the tables hold every case.</p>\n",
                count_of(report->arena, experiment->omitted_chart_count, "more chart"));
    }
}

static void write_cards(const struct ks_report *report, FILE *page)
{
    for (size_t index = 0; index < report->surveys.count && index < MOST_CARDS; index++) {
        char *text = NULL;
        size_t bytes = 0;
        FILE *card = open_memstream(&text, &bytes);

        if (card != NULL) {
            ks_card_print(report->arena, report->surveys.items[index], card);
            if (fclose(card) == 0) {
                ks_html(page, "<pre>%s</pre>\n", text);
            }
            free(text);
        }
    }
}

static void write_rooflines(const struct ks_report *report, FILE *page)
{
    fputs(
        "<h2>Roofline</h2>\n<p class=\"aside\">Each point is a case. One under a slope is bound by "
        "memory, and one under the flat part by arithmetic.</p>\n",
        page);
    write_charts(report, &report->rooflines, true, page);
}

static void write_experiment(const struct ks_report *report, size_t position, bool has_charts,
                             FILE *page)
{
    const struct ks_experiment *experiment = report->experiments[position];

    fprintf(page, "<h2 id=\"experiment-%zu\">", position + 1);
    ks_html(page, "%s</h2>\n", experiment->name);
    write_circumstance(report, experiment, KS_ON_SETTINGS, 1, "Settings:", page);
    write_circumstance(report, experiment, KS_ON_HOST, 2, "Measured on several hosts:", page);
    for (size_t index = 0; index < experiment->block_count; index++) {
        ks_write_caveats(report, experiment->blocks[index], page);
    }

    write_charts(report, experiment, has_charts, page);

    for (size_t index = 0; index < experiment->block_count; index++) {
        const struct ks_block *block = experiment->blocks[index];

        fputs(has_charts && experiment->chart_count > 0 ? "<details>" : "<details open>", page);
        ks_html(page, "<summary>Table of %s (%s)</summary>\n", block->workload,
                count_of(report->arena, block->points.count, "case"));
        ks_write_points(report, block, page);
        fputs("</details>\n", page);
    }
}

void ks_page_write(struct ks_report *report, const char *chart_failure, FILE *page)
{
    fputs(head, page);
    ks_html(page, "<title>ksweep report: %s</title>\n", name_files(report));
    fputs(style, page);
    fputs("</head>\n<body>\n", page);

    write_introduction(report, chart_failure, page);
    ks_write_machines(report, page);
    write_cards(report, page);
    ks_write_problems(report, page);
    for (size_t index = 0; index < report->experiment_count; index++) {
        write_experiment(report, index, chart_failure == NULL, page);
    }
    if (chart_failure == NULL && report->rooflines.chart_count > 0) {
        write_rooflines(report, page);
    }
    fputs("</body>\n</html>\n", page);
}
