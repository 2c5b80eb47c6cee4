/* The report as GitHub's Markdown: for each workload a table with the backends across, and
 * then the charts' findings. */
#include <math.h>
#include <strings.h>

#include "core/csv/markup.h"
#include "core/present/document/export.h"

enum {
    MOST_BYTES = 60000, /* a comment on GitHub holds 65,536 characters */
    MOST_ROWS = 100,
    MOST_COLUMNS = 8,
    MOST_ITEMS = 12 /* of a list */
};

struct document {
    struct ks_report *report;
    struct ks_arena *arena;
    FILE *stream;
    size_t shown_count; /* cases */
    unsigned warnings;
};

static bool has_room(const struct document *document)
{
    return ftello(document->stream) < MOST_BYTES;
}

static void put(const struct document *document, const char *before, const char *text,
                const char *after)
{
    fputs(before, document->stream);
    ks_markdown_text(document->stream, text);
    fputs(after, document->stream);
}

/* ---- Lists --------------------------------------------------------------------------------- */

struct list {
    const char *heading;
    struct ks_map seen;
};

/* Each item is written once. It starts with our own markup, so that no text of the user's begins a
 * line. */
static void add_item(const struct document *document, struct list *list, const char *bold,
                     const char *text)
{
    void **slot = ks_map_slot(document->arena, &list->seen,
                              ks_arena_format(document->arena, "%s\n%s", bold, text));

    if (*slot == NULL && list->seen.count <= MOST_ITEMS && has_room(document)) {
        fputs(list->seen.count == 1 ? list->heading : "", document->stream);
        put(document, "- **", *bold != '\0' ? bold : "unnamed", "**: ");
        put(document, "", text, "\n");
    }
    *slot = list;
}

static void end_list(const struct document *document, const struct list *list)
{
    if (list->seen.count > MOST_ITEMS && has_room(document)) {
        fprintf(document->stream, "- and %zu more\n", list->seen.count - MOST_ITEMS);
    }
}

static void write_origins(const struct document *document)
{
    const struct ks_series_set *set = &document->report->set;
    struct list origins = {.heading = "\n"};
    struct list doubts = {.heading = "\n"};
    struct list failures = {.heading = "\n### Failed\n\n"};

    for (size_t index = 0; index < set->count; index++) {
        const struct ks_series *series = set->series[index];

        add_item(document, &origins, ks_row_text(series->row, KS_COLUMN_BACKEND),
                 ks_arena_format(document->arena, "%s on %s%s%s", series->on[KS_ON_DEVICE],
                                 series->on[KS_ON_HOST], *series->tags != '\0' ? ", tagged " : "",
                                 series->tags));
    }
    end_list(document, &origins);

    for (size_t index = 0; index < document->report->notes.count; index++) {
        add_item(document, &doubts, "Warning", document->report->notes.lines[index]);
    }
    end_list(document, &doubts);

    for (size_t index = 0; index < set->count; index++) {
        const struct ks_series *series = set->series[index];

        if (series->outcome > KS_OUTCOME_SKIPPED) {
            add_item(document, &failures, ks_outcome_names[series->outcome],
                     ks_arena_format(document->arena, "%s, %s: %s", series->experiment,
                                     series->case_text, series->reason));
        }
    }
    end_list(document, &failures);
}

static void write_findings(const struct document *document, const struct ks_experiment *experiment)
{
    struct list findings = {.heading = "\n"};

    for (size_t index = 0; index < experiment->chart_count; index++) {
        const struct ks_chart *chart = experiment->charts[index];

        if (chart->finding != NULL) {
            add_item(document, &findings, chart->title, chart->finding);
        }
    }
    end_list(document, &findings);
}

/* ---- Tables -------------------------------------------------------------------------------- */

/* The dimensions that tell the cases of a block apart, including the cases that failed. */
static ks_dimensions telling_dimensions(const struct ks_block *block)
{
    ks_dimensions telling = (ks_varying(block, block->data) & ~KS_BIT(KS_BY_HOST)) |
                            block->options | KS_BIT(KS_BY_BACKEND) | KS_BIT(KS_BY_EXTENT);

    for (size_t index = 0; index < block->data.count; index++) {
        telling |= ks_datum_choices(block, block->data.items[index]);
    }
    return telling | (block->is_by_place ? KS_BIT(KS_BY_HOST) : 0);
}

static void write_cell(struct document *document, const struct ks_datum *datum)
{
    const struct ks_series *series = datum->series;
    const struct ks_label time = ks_format_seconds(datum->microseconds / 1e6);

    document->shown_count++;
    if (series->outcome != KS_OUTCOME_OK) {
        put(document, " ", ks_outcome_names[series->outcome], "");
        return;
    }
    document->warnings |= series->warnings;
    put(document, " ", ks_warnings_mark(series->warnings, time.text).text, "");
    if (isfinite(datum->rate) && datum->size_bytes >= KS_LEAST_RATED_BYTES) {
        fprintf(document->stream, " (%s %s)", ks_format_number(datum->rate, 3).text,
                ks_unit_names[ks_series_unit(series)]);
    }
}

static void write_row(struct document *document, const struct ks_block *block,
                      const struct ks_data *row, struct ks_groups columns, ks_dimensions across)
{
    for (size_t column = 0; column < columns.count; column++) {
        const char *heading = ks_datum_label(document->arena, block,
                                             columns.items[column]->items[0], across, KS_FULL);

        for (size_t index = 0; index < row->count; index++) {
            if (strcasecmp(heading, ks_datum_label(document->arena, block, row->items[index],
                                                   across, KS_FULL)) == 0) {
                write_cell(document, row->items[index]);
            }
        }
        fputs(" |", document->stream);
    }
    fputc('\n', document->stream);
}

/* Chooses the most dimensions that fit across the table: the backend with its options and its host,
 * the backend alone, or nothing. */
static ks_dimensions choose_across(struct ks_arena *arena, const struct ks_block *block,
                                   ks_dimensions telling)
{
    const ks_dimensions choices[] = {
        telling & (KS_BIT(KS_BY_BACKEND) | KS_BIT(KS_BY_HOST) | block->options),
        KS_BIT(KS_BY_BACKEND)};

    for (size_t index = 0; index < KS_COUNT(choices); index++) {
        if (ks_group_by(arena, block->data, choices[index]).count <= MOST_COLUMNS) {
            return choices[index];
        }
    }
    return 0;
}

static void write_table(struct document *document, const struct ks_block *block)
{
    struct ks_arena *arena = document->arena;
    const ks_dimensions telling = telling_dimensions(block);
    const ks_dimensions across = choose_across(arena, block, telling);
    const ks_dimensions down = (telling | KS_BIT(KS_BY_DTYPE)) & ~across;
    const struct ks_groups columns = ks_group_by(arena, block->data, across);
    const struct ks_groups rows = ks_group_by(arena, block->data, down);

    put(document, "\n| ", block->workload, " |");
    for (size_t index = 0; index < columns.count; index++) {
        const char *heading =
            ks_datum_label(arena, block, columns.items[index]->items[0], across, KS_BRIEF);

        put(document, " ", across != 0 ? heading : "time", " |");
    }
    fputs("\n|---|", document->stream);
    for (size_t index = 0; index < columns.count; index++) {
        fputs("--:|", document->stream);
    }
    fputc('\n', document->stream);

    for (size_t index = 0; index < rows.count && index < MOST_ROWS && has_room(document); index++) {
        put(document, "| ",
            ks_datum_label(arena, block, rows.items[index]->items[0], down, KS_BRIEF), " |");
        write_row(document, block, rows.items[index], columns, across);
    }
}

static void write_notes(const struct document *document)
{
    const struct ks_series_set *set = &document->report->set;
    size_t self_verified = 0;

    fputs("\nEach time is the median of a case's rounds.", document->stream);
    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        if ((document->warnings & 1U << index) != 0) {
            fprintf(document->stream, " `%s` is %s: %s.", ks_warnings[index].mark,
                    ks_warnings[index].name, ks_warnings[index].meaning);
        }
    }
    for (size_t index = 0; index < set->count; index++) {
        self_verified += set->series[index]->is_self_verified;
    }
    if (self_verified > 0) {
        fprintf(document->stream,
                " Cases that were verified only against their kernel's default configuration: %zu.",
                self_verified);
    }
    if (document->shown_count < set->count) {
        fprintf(document->stream, " The tables show %zu of %zu cases; the CSV has them all.",
                document->shown_count, set->count);
    }
    fputc('\n', document->stream);
}

enum ks_status ks_export_markdown(struct ks_report *report, FILE *stream, struct ks_message *error)
{
    struct document document = {.report = report, .arena = report->arena, .stream = stream};

    (void)error;
    fputs(KS_MARKDOWN_SIGNATURE "\n## ksweep results\n", stream);
    write_origins(&document);
    for (size_t index = 0; index < report->experiment_count && has_room(&document); index++) {
        const struct ks_experiment *experiment = report->experiments[index];

        put(&document, "\n### ", experiment->name, "\n");
        for (size_t block = 0; block < experiment->block_count && has_room(&document); block++) {
            write_table(&document, experiment->blocks[block]);
        }
        write_findings(&document, experiment);
    }
    write_notes(&document);
    return KS_OK;
}
