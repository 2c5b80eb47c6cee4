/* The whole report: a summary, the machines and the failures, and then each experiment's notes,
 * charts and tables. */
#include <sys/param.h>

#include "core/analysis/machine/survey.h"
#include "core/present/document/report_tables.h"
#include "core/util/memory_file.h"

/* These keep the page to a few megabytes, whatever the files hold. */
enum {
    MOST_CARDS = 24,
    MOST_TABLES = 200, /* one for each workload of each experiment */
    MOST_ROWS = 5000,  /* in all tables together */
    MOST_LISTED = 12   /* settings, hosts or tags in a line */
};

static size_t count_rows(const struct ks_report *report, size_t most_in_a_table)
{
    size_t rows = 0;

    for (size_t index = 0; index < report->block_count && index < MOST_TABLES; index++) {
        rows += MIN(report->blocks[index]->data.count, most_in_a_table);
    }
    return rows;
}

/* ---- Notes --------------------------------------------------------------------------------- */

/* Distinct texts, for one line of the page. */
struct list {
    struct ks_map seen;
    const char *text;
};

static void collect(struct ks_arena *arena, struct list *list, const char *text)
{
    if (*text != '\0' && ks_map_add(arena, &list->seen, text) && list->seen.count <= MOST_LISTED) {
        list->text = ks_join(arena, list->text, "; ", text);
    }
}

static void add_list(const struct ks_page *page, const struct list *list, size_t least,
                     const char *lead)
{
    const size_t count = list->seen.count;

    if (count >= least) {
        ks_document_add(page->document, KS_ASIDE, "%s %s%s", lead, list->text,
                        count > MOST_LISTED
                            ? ks_arena_format(page->arena, "; and %zu more", count - MOST_LISTED)
                            : "");
    }
}

static void add_outcomes(const struct ks_page *page)
{
    const struct ks_report *report = page->report;
    struct ks_document *document = page->document;
    size_t counts[KS_OUTCOME_COUNT] = {0};
    const char *started = "";

    for (size_t index = 0; index < report->set.count; index++) {
        const struct ks_series *series = report->set.series[index];

        counts[series->outcome]++;
        if (*started == '\0' && series->count > 0) {
            started = series->observations[0].started;
        }
    }

    ks_document_open(document, KS_NOTE);
    ks_document_add(document, KS_PLAIN, "%s in %s",
                    ks_count_of(page->arena, report->set.count, "case"),
                    ks_count_of(page->arena, report->experiment_count, "experiment"));
    for (size_t outcome = 0, shown = 0; outcome < KS_OUTCOME_COUNT; outcome++) {
        if (counts[outcome] > 0) {
            ks_document_add(document, KS_PLAIN, shown++ > 0 ? ", " : ": ");
            ks_document_add(document, outcome > KS_OUTCOME_SKIPPED ? KS_BAD : KS_PLAIN, "%zu %s",
                            counts[outcome], ks_outcome_names[outcome]);
        }
    }
    ks_document_add(document, KS_PLAIN, "%s%s.", *started != '\0' ? ". Started " : "", started);
    ks_document_close(document, KS_NOTE);
}

static void add_report_notes(const struct ks_page *page)
{
    const struct ks_report *report = page->report;
    struct ks_warning_tally tally = {0};
    unsigned warnings = 0;
    struct list tags = {0};

    for (size_t index = 0; index < report->set.count; index++) {
        collect(page->arena, &tags, report->set.series[index]->tags);
        ks_series_count_warnings(report->set.series[index], &tally);
        warnings |= report->set.series[index]->warnings;
    }

    add_list(page, &tags, 1, "Tags:");
    for (size_t index = 0; index < report->notes.count; index++) {
        ks_document_add(page->document, KS_CAUTION, "Warning: %s.", report->notes.lines[index]);
    }
    if (warnings != 0) {
        ks_document_add(page->document, KS_CAUTION, "Rows: %s. The charts include them.",
                        ks_warnings_summary(&tally).text);
        ks_document_legend(page->document, warnings);
    }
    ks_document_add(page->document, KS_ASIDE,
                    "Each figure is the median of a case's rounds. Its spread (bands and whiskers) "
                    "runs from the fastest round to the slowest; for a single round it is the 95%% "
                    "interval of the median, or the range of a few samples. GB/s counts the least "
                    "traffic that the work needs, and \"copy\" is the same backend's plain copy at "
                    "the same size. A kernel file that declares its flops is charted in GFLOP/s.");
}

static void add_conditions(const struct ks_page *page, const struct ks_experiment *experiment)
{
    struct list settings = {0};
    struct list hosts = {0};

    for (size_t block = 0; block < experiment->block_count; block++) {
        const struct ks_data *data = &experiment->blocks[block]->data;

        for (size_t index = 0; index < data->count; index++) {
            collect(page->arena, &settings, data->items[index]->series->on[KS_ON_SETTINGS]);
            collect(page->arena, &hosts, data->items[index]->series->place);
        }
    }
    add_list(page, &settings, 1, "Settings:");
    add_list(page, &hosts, 2, "Measured on several hosts or devices:");
}

static bool sources_differ(const struct ks_datum *first, const struct ks_datum *second)
{
    const char *source = first->series->source;
    const size_t length = ks_shared_source_length(source);

    return length != ks_shared_source_length(second->series->source) ||
           strncmp(source, second->series->source, length) != 0;
}

/* How a block was verified, and whether its sources were mixed. Most blocks need no note. */
static void add_block_notes(const struct ks_page *page, const struct ks_block *block)
{
    struct ks_document *document = page->document;
    struct ks_arena *arena = page->arena;
    struct ks_warning_tally warnings = {0};
    size_t self_verified = 0;
    size_t superseded = 0;
    bool is_undated = false;

    for (size_t index = 0; index < block->data.count; index++) {
        const struct ks_series *series = block->data.items[index]->series;

        self_verified += series->outcome == KS_OUTCOME_OK && (series->warnings & KS_SELF) != 0;
        superseded += series->superseded_count > 0;
        is_undated |= series->superseded_count > 0 && series->is_undated;
        ks_series_count_warnings(series, &warnings);
    }

    if (warnings.warned > 0) {
        ks_document_add(document, KS_CAUTION, "Rows of %s: %s. Its table names them.",
                        block->workload, ks_warnings_summary(&warnings).text);
    }
    if (self_verified > 0) {
        ks_document_add(document, KS_CAUTION,
                        "%s was verified only against itself (%s). That shows that its "
                        "configurations agree with the default one, not that they are right.",
                        block->workload, ks_count_of(arena, self_verified, "case"));
    }
    if (superseded > 0) {
        ks_document_add(document, KS_CAUTION,
                        "%s has rounds from different sources or builds of a backend; "
                        "only those of the %s count (%s).",
                        block->workload, is_undated ? "one given last" : "latest",
                        ks_count_of(arena, superseded, "case"));
    }

    /* Digests differ between backends of different languages, so each backend is taken alone. */
    const struct ks_groups backends =
        ks_group_by(arena, ks_ok_data(arena, block->data), KS_BIT(KS_BY_BACKEND));

    for (size_t index = 0; index < backends.count; index++) {
        if (ks_any_differs(*backends.items[index], sources_differ)) {
            ks_document_add(
                document, KS_CAUTION, "The cases of %s on %s did not all run from the same source.",
                block->workload, backends.items[index]->items[0]->values[KS_BY_BACKEND]);
        }
    }
}

/* ---- Sections ------------------------------------------------------------------------------ */

static const char *anchor_of(const struct ks_page *page, size_t experiment)
{
    return ks_arena_format(page->arena, "experiment-%zu", experiment + 1);
}

static void add_contents(const struct ks_page *page, size_t count)
{
    if (count > 1) {
        ks_document_open(page->document, KS_CONTENTS);
        for (size_t index = 0; index < count; index++) {
            ks_document_anchor(page->document, KS_LINK, anchor_of(page, index),
                               page->report->experiments[index]->name);
        }
        ks_document_close(page->document, KS_CONTENTS);
    }
    ks_page_add_left_out(page, page->report->experiment_count - count, "experiment");
}

static void add_cards(const struct ks_page *page)
{
    for (size_t index = 0; index < page->report->surveys.count && index < MOST_CARDS; index++) {
        struct ks_memory_file card;

        ks_memory_open(&card);
        ks_card_print(page->arena, page->report->surveys.items[index], card.stream);
        ks_document_add(page->document, KS_VERBATIM, "%s", ks_memory_keep(&card, page->arena));
    }
}

/* A chart that was not drawn still gives its finding. */
static void add_charts(const struct ks_page *page, const struct ks_experiment *experiment)
{
    ks_document_open(page->document, KS_GALLERY);
    for (size_t index = 0; index < experiment->chart_count; index++) {
        const struct ks_chart *chart = experiment->charts[index];
        const struct ks_document_figure whole = {chart->title, chart->subtitle, chart->finding,
                                                 chart->svg};

        if (page->has_charts) {
            ks_document_figure(page->document, whole);
        } else if (chart->finding != NULL) {
            ks_document_figure(page->document, (struct ks_document_figure){
                                                   chart->title, .caption = chart->finding});
        }
    }
    ks_document_close(page->document, KS_GALLERY);
    if (page->has_charts && experiment->omitted_chart_count > 0) {
        ks_document_add(page->document, KS_NOTE, "%s left out.",
                        ks_count_of(page->arena, experiment->omitted_chart_count, "more chart"));
    }
}

static void add_experiment(const struct ks_page *page, size_t position)
{
    const struct ks_experiment *experiment = page->report->experiments[position];
    const size_t tables = MIN(experiment->block_count, MOST_TABLES - experiment->blocks_before);
    const enum ks_element fold =
        page->has_charts && experiment->chart_count > 0 ? KS_FOLD : KS_OPEN_FOLD;

    ks_document_anchor(page->document, KS_SECTION, anchor_of(page, position), experiment->name);
    add_conditions(page, experiment);
    for (size_t index = 0; index < tables; index++) {
        add_block_notes(page, experiment->blocks[index]);
    }

    add_charts(page, experiment);

    for (size_t index = 0; index < tables; index++) {
        const struct ks_block *block = experiment->blocks[index];

        ks_document_open(page->document, fold);
        ks_document_add(page->document, KS_LABEL, "Table of %s (%s)", block->workload,
                        ks_count_of(page->arena, block->data.count, "case"));
        ks_page_add_cases(page, block);
        ks_document_close(page->document, fold);
    }
    ks_page_add_left_out(page, experiment->block_count - tables, "table");
}

void ks_report_write_page(struct ks_report *report, const char *chart_failure, FILE *stream)
{
    struct ks_arena *arena = report->arena;
    const char *first = basename(report->tables[0]->path);
    const char *files = report->table_count == 1
                            ? first
                            : ks_join(arena, first, " and ",
                                      ks_count_of(arena, report->table_count - 1, "other file"));
    const char *title = ks_arena_format(arena, "ksweep report: %s", files);
    struct ks_document document =
        ks_document_start(&ks_html_renderer, "ksweep " PACKAGE_VERSION, title, arena, stream);
    struct ks_page page = {report, arena, &document, files, chart_failure == NULL, MOST_ROWS};
    size_t shown = 0; /* experiments */

    /* Only the longest tables are cut, and all to one length. */
    while (count_rows(report, page.most_rows) > MOST_ROWS) {
        page.most_rows--;
    }
    while (shown < report->experiment_count &&
           report->experiments[shown]->blocks_before < MOST_TABLES) {
        shown++;
    }

    ks_document_add(&document, KS_TITLE, "%s", title);
    add_outcomes(&page);
    add_report_notes(&page);
    if (chart_failure != NULL) {
        ks_document_add(&document, KS_CAUTION, "This page has no charts: %s.", chart_failure);
    }
    add_contents(&page, shown);

    ks_page_add_machines(&page);
    add_cards(&page);
    ks_page_add_problems(&page);
    for (size_t index = 0; index < shown; index++) {
        add_experiment(&page, index);
    }
    if (page.has_charts && report->rooflines.chart_count > 0) {
        ks_document_add(&document, KS_HEADING, "Roofline");
        ks_document_add(&document, KS_ASIDE,
                        "Each point is a case. One under a slope is bound by memory, and one under "
                        "the flat part by arithmetic.");
        add_charts(&page, &report->rooflines);
    }
    ks_document_close(&document, KS_WHOLE);
}
