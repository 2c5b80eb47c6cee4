/* `--resume`: takes over the rows that the output already has. */
#include "core/analysis/results/reader.h"
#include "core/sweep/plan/case.h"
#include "core/sweep/run/destination.h"

/* `best_of` is not compared, because it changes no figure and older files do not have it. */
static enum ks_status check_settings(const struct ks_row *row, struct ks_settings settings,
                                     const struct ks_case *subject, struct ks_message *error)
{
    const struct ks_study *study = subject->point->study;
    const bool has_others = settings.source[ks_shared_source_length(settings.source)] != '\0';

    if (strcmp(settings.measuring, study->settings) != 0) {
        return ks_fail(error, "cannot resume %s: its row %u has the settings '%s', not '%s'",
                       row->table->path, row->number, settings.measuring, study->settings);
    }
    if (ks_is_old_source(settings.source)) {
        return ks_fail(
            error,
            "cannot resume %s: its row %u is from ksweep 0.2, whose digest cannot tell "
            "whether the source of %s has changed; write a new file, and compare the two",
            row->table->path, row->number, study->workload->name);
    }
    if (strcmp(settings.source, ks_case_source(subject, has_others).text) != 0) {
        return ks_fail(
            error,
            "cannot resume %s: the source of %s has changed since its row %u was measured; "
            "write a new file, and compare the two",
            row->table->path, study->workload->name, row->number);
    }
    return KS_OK;
}

/* Only the device's name is compared, since the row's case already fixes its backend and its
 * device's index. A device that did not open has no name, and passes. */
static enum ks_status check_device(const struct ks_row *row, const struct ks_target *target,
                                   const char *host, struct ks_message *error)
{
    const char *measured = ks_row_text(row, KS_COLUMN_DEVICE);
    struct ks_message name;

    ks_say(&name, KS_OK, "%s", target->info->name);

    const char *present = ks_trim(name.text);

    if (strcmp(ks_row_text(row, KS_COLUMN_HOST), host) != 0 || *measured == '\0' ||
        *present == '\0' || strcmp(measured, present) == 0) {
        return KS_OK;
    }
    return ks_fail(error,
                   "cannot resume %s: its row %u was measured on '%s', but %s on %s is now '%s'; "
                   "write a new file, and compare the two",
                   row->table->path, row->number, measured, target->title, host, present);
}

/* Refuses a damaged number on which a search, a final or the closing table would rest. None rests
 * on the figures that follow `search_s`. */
static enum ks_status check_numbers(const struct ks_row *row, struct ks_message *error)
{
    struct ks_label digits;

    KS_TRY(ks_row_digits(row, KS_COLUMN_MEDIAN_US, &digits, error));
    for (size_t figure = 0; figure <= KS_FIGURE_SEARCH_S; figure++) {
        KS_TRY(ks_row_digits(row, ks_figure_columns[figure], &digits, error));
    }
    return KS_OK;
}

static enum ks_status keep_row(struct ks_rows *rows, struct ks_arena *scratch,
                               const struct ks_map *cases, const struct ks_row *row,
                               struct ks_message *error)
{
    const char *case_text = ks_row_text(row, KS_COLUMN_CASE);
    const char *experiment = ks_row_text(row, KS_COLUMN_EXPERIMENT);
    char *identity = ks_identity(scratch, experiment, case_text);
    const struct ks_case *subject = ks_map_get(cases, identity);
    const struct ks_settings settings =
        ks_settings_parse(scratch, ks_row_text(row, KS_COLUMN_SETTINGS));
    const uint64_t final_rounds = *settings.best_of != '\0' ? KS_MOST_FINAL_ROUNDS : 0;
    uint32_t round = 0;

    KS_TRY(ks_row_round(row, &round, error));
    if (subject == NULL || round > subject->point->study->measuring.rounds + final_rounds) {
        return ks_fail(error, "cannot resume %s: the plan lacks its row %u ([%s] %s, round %u)",
                       row->table->path, row->number, experiment, case_text, round);
    }
    KS_TRY(check_settings(row, settings, subject, error));
    KS_TRY(check_device(row, subject->variant->target, rows->host, error));
    if (ks_rows_find(rows, (size_t)(subject - rows->plan->cases), round) != NULL) {
        return ks_fail(error, "cannot resume %s: its row %u repeats a case and round",
                       row->table->path, row->number);
    }
    KS_TRY(check_numbers(row, error));
    ks_rows_add(rows, subject, row);
    ks_arena_rewind(scratch, identity);
    return KS_OK;
}

/* Whether someone typed this last line, so that it only lacks its line end. A row that was cut off
 * would start with the name of an experiment. */
static bool is_typed(const struct ks_comment *line, const struct ks_plan *plan)
{
    if (line->cell_count == 0) {
        return false;
    }

    const char *start = line->cells[0] + strspn(line->cells[0], "'");

    for (size_t index = 0; *line->cells[0] != '\0' && index < plan->studies.count; index++) {
        const char *name = plan->studies.items[index].experiment;

        if (strncmp(name + strspn(name, "'"), start, strlen(start)) == 0) {
            return false;
        }
    }
    return true;
}

static enum ks_status adopt_torn_comment(struct ks_arena *arena, struct ks_table *table,
                                         struct ks_message *error)
{
    for (size_t position = 0; position < table->torn_comment.cell_count; position++) {
        if (!ks_repair_utf8(ks_arena_copy(arena, table->torn_comment.cells[position]))) {
            return ks_fail(error, "%s: row %u is not UTF-8; " KS_SAVE_AS_UTF8, table->path,
                           table->torn_row);
        }
    }
    *KS_APPEND(arena, table->comments, table->comment_count) = table->torn_comment;
    return KS_OK;
}

/* The title follows the BOM. If the file has tabs, the title gets commas like the rest. */
static enum ks_status copy_table(struct ks_layout *layout, const struct ks_table *table,
                                 struct ks_output *draft, struct ks_message *error)
{
    struct ks_csv_writer writer = {.output = draft, .style = table->style, .has_rows = true};
    char *title = ks_arena_format(layout->arena, "%s%s",
                                  table->style == KS_CSV_SEMICOLON ? KS_BOM : "", table->title);
    size_t comment = 0;

    for (char *tab = title; table->delimiter == '\t' && (tab = strchr(tab, '\t')) != NULL;) {
        *tab = ',';
    }
    KS_TRY(ks_output_write(draft, title, strlen(title), error));
    KS_TRY(ks_layout_write_header(layout, &writer, error));
    for (size_t row = 0; row <= table->row_count; row++) {
        for (; comment < table->comment_count && table->comments[comment].rows_above == row;
             comment++) {
            KS_TRY(
                ks_layout_write_comment(layout, table, &table->comments[comment], &writer, error));
        }
        if (row < table->row_count) {
            KS_TRY(ks_layout_write_row(layout, &table->rows[row], &writer, error));
        }
    }
    return KS_OK;
}

/* For a plan that has gained columns, or a file that a spreadsheet has saved. */
static enum ks_status rewrite(struct ks_rows *rows, const struct ks_table *table,
                              struct ks_message *error)
{
    struct ks_draft draft;

    KS_TRY(ks_layout_check_width(&rows->layout, error));
    KS_TRY(ks_draft_open(&draft, &rows->output, ".resuming", rows->layout.arena, error));
    return ks_draft_finish(&draft, &rows->output,
                           copy_table(&rows->layout, table, &draft.output, error), error);
}

/* A plan that has gained groups still gives this shard every row that was kept, so those rows are
 * relabelled as rows of the new plan. Returns whether any changed. */
static bool renew_plan(const struct ks_rows *rows, struct ks_table *table)
{
    bool has_changed = false;

    for (size_t index = 0; index < table->row_count; index++) {
        struct ks_row *row = &table->rows[index];
        const char *plan = ks_row_text(row, KS_COLUMN_SHARD_PLAN);

        if (*plan != '\0' && *rows->shard.text != '\0' &&
            strcmp(plan, rows->shard_plan.text) != 0 &&
            strcmp(ks_row_text(row, KS_COLUMN_SHARD), rows->shard.text) == 0) {
            row->cells[table->positions[KS_COLUMN_SHARD_PLAN]] = rows->shard_plan.text;
            has_changed = true;
        }
    }
    return has_changed;
}

/* Starts again on a file in which a crash has left only NUL bytes. */
static enum ks_status start_afresh(struct ks_rows *rows, struct ks_message *error)
{
    fprintf(stderr, "runner: warning: %s holds nothing but NUL bytes, and is started afresh\n",
            rows->output.path);
    KS_TRY(ks_output_cut(&rows->output, 0, error));
    return ks_layout_write_header(&rows->layout, &rows->writer, error);
}

static enum ks_status resume(struct ks_rows *rows, struct ks_arena *arena, struct ks_message *error)
{
    struct ks_output *output = &rows->output;
    struct ks_table *table = NULL;
    struct ks_map cases = {0};

    if (ks_table_read(arena, output->path, &table, error) != KS_OK) {
        return table != NULL && table->is_blank ? start_afresh(rows, error) : KS_FAILED;
    }
    for (size_t index = 0; index < rows->plan->case_count; index++) {
        struct ks_case *subject = &rows->plan->cases[index];
        const char *experiment = subject->point->study->experiment;

        *ks_map_slot(arena, &cases, ks_identity(arena, experiment, ks_case_text(subject).text)) =
            subject;
    }
    for (size_t index = 0; index < table->row_count; index++) {
        KS_TRY(keep_row(rows, arena, &cases, &table->rows[index], error));
    }

    rows->writer.style = table->style;
    rows->writer.has_rows = true;
    ks_layout_add_table(&rows->layout, table);

    const bool has_new_plan = renew_plan(rows, table);
    const bool ends_in_comment = is_typed(&table->torn_comment, rows->plan);

    KS_TRY(ends_in_comment ? adopt_torn_comment(arena, table, error) : KS_OK);
    if (has_new_plan || ends_in_comment || !ks_layout_matches(&rows->layout, table)) {
        return rewrite(rows, table, error);
    }
    KS_TRY(ks_output_cut(output, (off_t)table->whole_bytes, error));
    return ks_output_write(output, table->owed_line_end, strlen(table->owed_line_end), error);
}

/* The file's table is many times larger than its observations, so it is not kept for the run. */
enum ks_status ks_resume(struct ks_rows *rows, struct ks_message *error)
{
    struct ks_arena arena;

    ks_arena_init(&arena);

    const enum ks_status status = resume(rows, &arena, error);

    ks_arena_free(&arena);
    rows->layout.table = NULL;
    return status;
}
