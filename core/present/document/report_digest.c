/* A report's digest for a pull request: for each workload a table with the backends across, and
 * then the charts' findings. */
#include <math.h>

#include "core/present/document/report.h"

enum {
    MOST_BYTES = 60000, /* a comment on GitHub holds 65,536 characters */
    MOST_ROWS = 100,
    MOST_COLUMNS = 8,
    MOST_ITEMS = 12 /* of a list */
};

struct digest {
    const struct ks_report *report;
    struct ks_arena *arena;
    struct ks_document *document;
    size_t shown_count; /* cases */
    unsigned warnings;  /* of those */
};

/* ---- Lists --------------------------------------------------------------------------------- */

/* Distinct items. Start with zeros. */
struct list {
    struct ks_map seen;
    const char *labels[MOST_ITEMS];
    const char *texts[MOST_ITEMS];
};

static void collect(struct ks_arena *arena, struct list *list, const char *label, const char *text)
{
    const size_t index = list->seen.count;

    if (ks_map_add(arena, &list->seen, ks_join(arena, label, "\n", text)) && index < MOST_ITEMS) {
        list->labels[index] = *label != '\0' ? label : "unnamed";
        list->texts[index] = text;
    }
}

/* `heading` may be NULL. */
static void add_list(struct ks_document *document, const char *heading, const struct list *list)
{
    const size_t count = list->seen.count;

    if (count == 0 || !ks_document_has_room(document)) {
        return;
    }
    if (heading != NULL) {
        ks_document_add(document, KS_HEADING, "%s", heading);
    }
    ks_document_open(document, KS_LIST);
    for (size_t index = 0; index < count && index < MOST_ITEMS; index++) {
        if (index == 0 || ks_document_has_room(document)) {
            ks_document_item(document, list->labels[index], list->texts[index]);
        }
    }
    if (count > MOST_ITEMS && ks_document_has_room(document)) {
        ks_document_add(document, KS_ITEM, "and %zu more", count - MOST_ITEMS);
    }
    ks_document_close(document, KS_LIST);
}

static void add_introduction(const struct digest *digest)
{
    const struct ks_report *report = digest->report;
    struct ks_arena *arena = digest->arena;
    struct list origins = {0};
    struct list notes = {0};
    struct list failures = {0};

    for (size_t index = 0; index < report->set.count; index++) {
        const struct ks_series *series = report->set.series[index];

        collect(arena, &origins, ks_row_text(series->row, KS_COLUMN_BACKEND),
                ks_arena_format(arena, "%s on %s%s%s", series->on[KS_ON_DEVICE],
                                series->on[KS_ON_HOST], *series->tags != '\0' ? ", tagged " : "",
                                series->tags));
        if (series->outcome > KS_OUTCOME_SKIPPED) {
            collect(arena, &failures, ks_outcome_names[series->outcome],
                    ks_arena_format(arena, "%s, %s: %s", series->experiment, series->case_text,
                                    series->reason));
        }
    }
    for (size_t index = 0; index < report->notes.count; index++) {
        collect(arena, &notes, "Warning", report->notes.lines[index]);
    }
    add_list(digest->document, NULL, &origins);
    add_list(digest->document, NULL, &notes);
    add_list(digest->document, "Failed", &failures);
}

static void add_findings(const struct digest *digest, const struct ks_experiment *experiment)
{
    struct list findings = {0};

    for (size_t index = 0; index < experiment->chart_count; index++) {
        const struct ks_chart *chart = experiment->charts[index];

        if (chart->finding != NULL) {
            collect(digest->arena, &findings, chart->title, chart->finding);
        }
    }
    add_list(digest->document, NULL, &findings);
}

/* ---- Tables -------------------------------------------------------------------------------- */

/* The dimensions that tell the cases of a block apart, including the cases that failed. */
static ks_dimensions telling_dimensions(const struct ks_block *block)
{
    ks_dimensions telling = (ks_varying(block, block->data) & ~KS_BIT(KS_BY_HOST)) |
                            block->options | KS_BIT(KS_BY_BACKEND) | KS_BIT(KS_BY_EXTENT);

    for (size_t index = 0; index < block->data.count; index++) {
        telling |= ks_datum_choices(block->data.items[index]);
    }
    return telling | (block->is_by_host ? KS_BIT(KS_BY_HOST) : 0);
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

static const char *spell_figures(struct ks_arena *arena, const struct ks_datum *datum)
{
    const struct ks_series *series = datum->series;

    if (series->outcome != KS_OUTCOME_OK) {
        return ks_outcome_names[series->outcome];
    }

    const struct ks_label time =
        ks_warnings_mark(series->warnings, ks_spell_time(arena, datum->time.middle));

    return isfinite(datum->rate.middle) && datum->size_bytes >= KS_LEAST_RATED_BYTES
               ? ks_arena_format(arena, "%s (%s %s)", time.text,
                                 ks_spell_number(arena, datum->rate.middle),
                                 ks_unit_names[ks_series_unit(series)])
               : ks_arena_copy(arena, time.text);
}

/* The cell of the row's cases that agree with `head` in `across`. */
static struct ks_cell cell_of(struct ks_arena *arena, struct ks_data row,
                              const struct ks_datum *head, ks_dimensions across)
{
    struct ks_cell cell = {.heading = across != 0 ? ks_datum_label(head, across, KS_BRIEF) : "time",
                           .kind = KS_CELL_NUMBER};

    for (size_t index = 0; index < row.count; index++) {
        if ((ks_differences(row.items[index], head) & across) == 0) {
            cell.text = ks_join(arena, cell.text, " ", spell_figures(arena, row.items[index]));
        }
    }
    return cell;
}

static void add_table(struct digest *digest, const struct ks_block *block)
{
    struct ks_arena *arena = digest->arena;
    const ks_dimensions telling = telling_dimensions(block);
    const ks_dimensions across = choose_across(arena, block, telling);
    const ks_dimensions down = (telling | KS_BIT(KS_BY_DTYPE)) & ~across;
    const struct ks_groups columns = ks_group_by(arena, block->data, across);
    const struct ks_groups rows = ks_group_by(arena, block->data, down);

    for (size_t position = 0; position < rows.count && position < MOST_ROWS; position++) {
        const struct ks_data row = *rows.items[position];
        struct ks_cell cells[1 + MOST_COLUMNS] = {
            {block->workload, .text = ks_datum_label(row.items[0], down, KS_BRIEF)}};

        for (size_t index = 0; index < columns.count; index++) {
            cells[1 + index] = cell_of(arena, row, columns.items[index]->items[0], across);
        }
        if (!ks_document_row(digest->document, cells, 1 + columns.count)) {
            break;
        }

        digest->shown_count += row.count;
        for (size_t index = 0; index < row.count; index++) {
            const struct ks_series *series = row.items[index]->series;

            digest->warnings |= series->outcome == KS_OUTCOME_OK ? series->warnings : 0;
        }
    }
    ks_document_end_table(digest->document);
}

static void add_closing_notes(const struct digest *digest)
{
    const struct ks_series_set *set = &digest->report->set;
    struct ks_message note = {"Each time is the median of a case's rounds."};
    size_t self_verified = 0;

    for (size_t index = 0; index < set->count; index++) {
        self_verified += (set->series[index]->warnings & KS_SELF) != 0;
    }
    if (self_verified > 0) {
        ks_append(
            note.text, sizeof note.text,
            " Cases that were verified only against their kernel's default configuration: %zu.",
            self_verified);
    }
    if (digest->shown_count < set->count) {
        ks_append(note.text, sizeof note.text,
                  " The tables show %zu of %zu cases; the CSV has them all.", digest->shown_count,
                  set->count);
    }
    ks_document_add(digest->document, KS_NOTE, "%s", note.text);
    if (digest->warnings != 0) {
        ks_document_legend(digest->document, digest->warnings);
    }
}

enum ks_status ks_report_write_digest(struct ks_report *report, FILE *stream,
                                      struct ks_message *error)
{
    static const char title[] = "ksweep results";
    struct ks_document document =
        ks_document_start(&ks_markdown_renderer, KS_REPORT_GENERATOR, title, report->arena, stream);
    struct digest digest = {.report = report, .arena = report->arena, .document = &document};

    (void)error;
    document.room = MOST_BYTES;
    ks_document_add(&document, KS_TITLE, "%s", title);
    add_introduction(&digest);
    for (size_t index = 0; index < report->experiment_count && ks_document_has_room(&document);
         index++) {
        const struct ks_experiment *experiment = report->experiments[index];

        ks_document_add(&document, KS_HEADING, "%s", experiment->name);
        for (size_t block = 0; block < experiment->block_count && ks_document_has_room(&document);
             block++) {
            add_table(&digest, experiment->blocks[block]);
        }
        add_findings(&digest, experiment);
    }
    add_closing_notes(&digest);
    ks_document_close(&document, KS_WHOLE);
    return KS_OK;
}
