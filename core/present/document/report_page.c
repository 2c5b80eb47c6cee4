#include "core/present/document/page.h"

#include <sys/param.h>

#include "core/analysis/machine/card.h"
#include "core/present/charts/plot.h"
#include "core/util/xml.h"

/* These keep the page to a few megabytes, whatever the files hold. */
enum {
    MOST_CARDS = 24,
    MOST_TABLES = 200, /* one for each workload of each experiment */
    MOST_ROWS = 5000,  /* in all tables together */
    MOST_LISTED = 12   /* settings, hosts or tags in a line */
};

/* What the page has room for. */
struct room {
    size_t experiments;
    size_t tables;
    size_t rows; /* in one table */
};

/* The content security policy stops a browser from fetching or running anything, whatever the page
 * holds. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" KS_PAGE_SIGNATURE
    " " PACKAGE_VERSION "\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";

static const char style[] =
    "<style>\n"
    ":root { color-scheme: light dark; --text: #1d2228; --paper: #fff; --link: #005a8d;\n"
    "        --aside: #59616b; --failed: #b3261e; --warned: #8a5a00; --rule: #e4e4e4 }\n"
    /* The filter turns a chart's white into the paper's colour, and keeps its hues. */
    "@media screen and (prefers-color-scheme: dark) {\n"
    "  :root { --text: #e3e5e8; --paper: #141414; --link: #7cc0ee;\n"
    "          --aside: #a3abb5; --failed: #ff8a80; --warned: #f0b850; --rule: #363636 }\n"
    "  figure svg, .swatch { filter: invert(0.92) hue-rotate(180deg) }\n"
    "}\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: var(--text); background: var(--paper);\n"
    "       max-width: 1340px; margin: 0 auto; padding: 16px min(24px, 3vw) 64px;\n"
    "       overflow-wrap: anywhere }\n"
    "h1 { font-size: 26px; margin: 12px 0 2px }\n"
    "h2 { font-size: 20px; margin: 36px 0 8px; padding-bottom: 4px; border-bottom: 1px solid #888 "
    "}\n"
    "p { margin: 6px 0 }\n"
    "a { color: var(--link) }\n"
    "nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 12px 0 }\n"
    ".aside { color: var(--aside); font-size: 13px; font-weight: normal }\n"
    ".failed { color: var(--failed); font-weight: 600 }\n"
    ".warned { color: var(--warned); font-weight: 600 }\n"
    ".caveat { padding-left: 8px; border-left: 3px solid #e69f00 }\n"
    ".charts { display: grid; gap: 0 28px; margin: 14px 0;\n"
    "          grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)) }\n"
    "figure { margin: 0 0 22px; break-inside: avoid; display: grid; grid-row: span 2;\n"
    "         grid-template-rows: subgrid }\n"
    "figcaption { font-size: 14px; font-weight: 600; margin-bottom: 4px }\n"
    "figure p { font-size: 13px; font-weight: normal; white-space: pre-line; margin: 2px 0 }\n"
    ".hints rect:hover { fill-opacity: 0.15 }\n"
    "figure svg { display: block; width: 100%; height: auto }\n"
    "pre { font-size: 13px; overflow-x: auto }\n"
    "summary { cursor: pointer; color: var(--link) }\n"
    ".scroll { overflow-x: auto; margin: 6px 0 }\n"
    "table { border-collapse: collapse; font-size: 13px; overflow-wrap: normal }\n"
    "th, td { padding: 3px 14px 3px 0; text-align: left; vertical-align: top;\n"
    "         border-bottom: 1px solid var(--rule); white-space: nowrap }\n"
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

/* The rows of the tables that there is room for. */
static size_t count_rows(const struct ks_report *report, struct room room)
{
    size_t rows = 0;

    for (size_t index = 0; index < room.experiments; index++) {
        const struct ks_experiment *experiment = report->experiments[index];

        for (size_t block = 0; block < experiment->block_count && room.tables > 0; block++) {
            rows += MIN(experiment->blocks[block]->data.count, room.rows);
            room.tables--;
        }
    }
    return rows;
}

/* Only the longest tables are cut, and all to one length. */
static struct room find_room(const struct ks_report *report)
{
    struct room room = {.tables = MOST_TABLES, .rows = MOST_ROWS};

    for (size_t tables = 0; room.experiments < report->experiment_count && tables < MOST_TABLES;) {
        tables += report->experiments[room.experiments++]->block_count;
    }
    while (count_rows(report, room) > MOST_ROWS) {
        room.rows--;
    }
    return room;
}

/* Distinct texts, for one line of the page. */
struct list {
    struct ks_map seen;
    const char *text;
};

static void add_to_list(struct ks_arena *arena, struct list *list, const char *text)
{
    if (*text == '\0' || ks_map_get(&list->seen, text) != NULL) {
        return;
    }
    if (list->seen.count < MOST_LISTED) {
        list->text = list->text != NULL ? ks_arena_format(arena, "%s; %s", list->text, text) : text;
    }
    *ks_map_slot(arena, &list->seen, text) = list;
}

static void write_list(const struct list *list, size_t least, const char *lead, FILE *page)
{
    if (list->seen.count < least) {
        return;
    }
    ks_xml(page, "<p class=\"aside\">%s %s", lead, list->text);
    if (list->seen.count > MOST_LISTED) {
        fprintf(page, "; and %zu more", list->seen.count - MOST_LISTED);
    }
    fputs("</p>\n", page);
}

static void write_summary(const struct ks_report *report, FILE *page)
{
    size_t counts[KS_OUTCOME_COUNT] = {0};
    struct ks_warning_tally warnings = {0};
    struct list tags = {0};
    const char *started = "";

    for (size_t index = 0; index < report->set.count; index++) {
        const struct ks_series *series = report->set.series[index];

        counts[series->outcome]++;
        add_to_list(report->arena, &tags, series->tags);
        ks_series_count_warnings(series, &warnings);
        if (*started == '\0' && series->count > 0) {
            started = series->observations[0].started;
        }
    }

    ks_xml(page, "<p>%s in %s:", count_of(report->arena, report->set.count, "case"),
           count_of(report->arena, report->experiment_count, "experiment"));
    for (size_t outcome = 0, shown = 0; outcome < KS_OUTCOME_COUNT; outcome++) {
        if (counts[outcome] > 0) {
            fprintf(page, "%s <span%s>%zu %s</span>", shown++ > 0 ? "," : "",
                    outcome > KS_OUTCOME_SKIPPED ? " class=\"failed\"" : "", counts[outcome],
                    ks_outcome_names[outcome]);
        }
    }
    ks_xml(page, ". %s%s%s</p>\n", *started != '\0' ? "Started " : "", started,
           *started != '\0' ? "." : "");
    write_list(&tags, 1, "Tags:", page);
    for (size_t index = 0; index < report->notes.count; index++) {
        ks_xml(page, "<p class=\"caveat\">Warning: %s.</p>\n", report->notes.lines[index]);
    }
    ks_write_warnings(&warnings, page);
}

static void write_introduction(const struct ks_report *report, const char *chart_failure,
                               struct room room, FILE *page)
{
    ks_xml(page, "<h1>ksweep report: %s</h1>\n", ks_name_files(report));
    write_summary(report, page);
    fputs("<p class=\"aside\">Each figure is the median of a case's rounds. Its spread (bands and "
          "whiskers) runs from the fastest round to the slowest; for a single round it is the 95% "
          "interval of the median, or the range of a few samples. GB/s counts the least traffic "
          "that the work needs, and <i>copy</i> is the same backend's plain copy at the same size. "
          "A kernel file that declares its flops is charted in GFLOP/s.</p>\n",
          page);
    if (chart_failure != NULL) {
        ks_xml(page, "<p class=\"failed\">This page has no charts: %s.</p>\n", chart_failure);
    }

    fputs("<nav>\n", page);
    for (size_t index = 0; index < room.experiments && room.experiments > 1; index++) {
        fprintf(page, "<a href=\"#experiment-%zu\">", index + 1);
        ks_xml(page, "%s</a>\n", report->experiments[index]->name);
    }
    fputs("</nav>\n", page);
    ks_write_left_out(report, report->experiment_count - room.experiments, "experiment", page);
}

static void write_circumstances(const struct ks_report *report,
                                const struct ks_experiment *experiment, FILE *page)
{
    struct list settings = {0};
    struct list places = {0};

    for (size_t block = 0; block < experiment->block_count; block++) {
        const struct ks_data *data = &experiment->blocks[block]->data;

        for (size_t index = 0; index < data->count; index++) {
            add_to_list(report->arena, &settings, data->items[index]->series->on[KS_ON_SETTINGS]);
            add_to_list(report->arena, &places, data->items[index]->series->place);
        }
    }
    write_list(&settings, 1, "Settings:", page);
    write_list(&places, 2, "Measured on several hosts or devices:", page);
}

static void write_figure(const struct ks_chart *chart, FILE *page)
{
    if (chart->svg == NULL && chart->finding == NULL) {
        return;
    }

    ks_xml(page, "<figure>\n<figcaption>%s", chart->title);
    if (chart->svg != NULL && chart->subtitle != NULL) {
        ks_xml(page, "<div class=\"aside\">%s</div>", chart->subtitle);
    }
    if (chart->finding != NULL) {
        ks_xml(page, "\n<p>%s</p>", chart->finding);
    }
    fprintf(page, "</figcaption>\n%s</figure>\n", chart->svg != NULL ? chart->svg : "");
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
        ks_xml(page, "<p>%s left out.</p>\n",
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
                ks_xml(page, "<pre>%s</pre>\n", text);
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
                             struct room *room, FILE *page)
{
    const struct ks_experiment *experiment = report->experiments[position];
    const size_t tables = MIN(experiment->block_count, room->tables);

    fprintf(page, "<h2 id=\"experiment-%zu\">", position + 1);
    ks_xml(page, "%s</h2>\n", experiment->name);
    write_circumstances(report, experiment, page);
    for (size_t index = 0; index < tables; index++) {
        ks_write_caveats(report, experiment->blocks[index], page);
    }

    write_charts(report, experiment, has_charts, page);

    for (size_t index = 0; index < tables; index++) {
        const struct ks_block *block = experiment->blocks[index];

        fputs(has_charts && experiment->chart_count > 0 ? "<details>" : "<details open>", page);
        ks_xml(page, "<summary>Table of %s (%s)</summary>\n", block->workload,
               count_of(report->arena, block->data.count, "case"));
        ks_write_data(report, block, room->rows, page);
        fputs("</details>\n", page);
    }
    ks_write_left_out(report, experiment->block_count - tables, "table", page);
    room->tables -= tables;
}

void ks_page_write(struct ks_report *report, const char *chart_failure, FILE *page)
{
    struct room room = find_room(report);

    fputs(head, page);
    ks_xml(page, "<title>ksweep report: %s</title>\n", ks_name_files(report));
    fputs(style, page);
    fputs("</head>\n<body>\n", page);

    write_introduction(report, chart_failure, room, page);
    ks_write_machines(report, page);
    write_cards(report, page);
    ks_write_problems(report, page);
    for (size_t index = 0; index < room.experiments; index++) {
        write_experiment(report, index, chart_failure == NULL, &room, page);
    }
    if (chart_failure == NULL && report->rooflines.chart_count > 0) {
        write_rooflines(report, page);
    }
    fputs("</body>\n</html>\n", page);
}
