#include "core/run/resume.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/plan/case.h"
#include "core/results/reader.h"

static const char *identity(struct ks_arena *arena, const char *experiment, const char *case_text)
{
    return ks_lower(ks_arena_format(arena, "%s\n%s", experiment, case_text));
}

/* `best_of` bears on no figure, and older files do not have it. */
static enum ks_status check_settings(const struct ks_row *row, const struct ks_case *subject,
                                     struct ks_message *error)
{
    const char *settings = ks_row_text(row, KS_COLUMN_SETTINGS);
    const char *planned = subject->point->sweep->settings;
    const char *source = strstr(settings, " source=");
    const char *best_of = strstr(settings, " best_of=");
    const char *end = best_of != NULL ? best_of : source != NULL ? source : strchr(settings, '\0');
    const int length = (int)(end - settings);

    if (strncmp(settings, planned, length) != 0 || planned[length] != '\0') {
        return ks_fail(error, "cannot resume %s: its row %u has the settings '%.*s', not '%s'",
                       row->table->path, row->number, length, settings, planned);
    }
    if (strcmp(source != NULL ? source : "", ks_case_source(subject).text) != 0) {
        return ks_fail(
            error,
            "cannot resume %s: the source of %s has changed since its row %u was measured; "
            "write a new file, and compare the two",
            row->table->path, subject->point->sweep->workload->name, row->number);
    }
    return KS_OK;
}

static enum ks_status keep_row(struct ks_ledger *ledger, const struct ks_map *cases,
                               const struct ks_row *row, struct ks_message *error)
{
    const char *case_text = ks_row_text(row, KS_COLUMN_CASE);
    const char *experiment = ks_row_text(row, KS_COLUMN_EXPERIMENT);
    const struct ks_case *subject =
        ks_map_get(cases, identity(ledger->arena, experiment, case_text));
    struct ks_mark mark = {.outcome = row->outcome, .warnings = ks_row_warnings(row)};
    const bool may_be_final = strstr(ks_row_text(row, KS_COLUMN_SETTINGS), " best_of=") != NULL;
    const uint64_t final_rounds = may_be_final ? KS_MOST_FINAL_ROUNDS : 0;
    uint32_t round = 0;

    KS_TRY(ks_row_round(row, &round, error));
    if (subject == NULL || round > subject->point->sweep->measuring.rounds + final_rounds) {
        return ks_fail(error, "cannot resume %s: the plan lacks its row %u ([%s] %s, round %u)",
                       row->table->path, row->number, experiment, case_text, round);
    }
    KS_TRY(check_settings(row, subject, error));

    const size_t index = (size_t)(subject - ledger->plan->cases);

    if (ks_ledger_mark(ledger, index, round - 1).is_done) {
        return ks_fail(error, "cannot resume %s: its row %u repeats a case and round",
                       row->table->path, row->number);
    }
    for (size_t figure = 0; figure < KS_KEPT_COUNT; figure++) {
        KS_TRY(ks_row_number(row, ks_kept_columns[figure], &mark.figures[figure], error));
    }
    ks_ledger_record(ledger, index, round - 1, mark, ks_row_text(row, KS_COLUMN_MESSAGE));
    return KS_OK;
}

static enum ks_status system_error(const char *path, struct ks_message *error)
{
    return ks_fail(error, "cannot write %s: %s", path, strerror(errno));
}

static enum ks_status copy_rows(struct ks_rows *rows, const struct ks_table *table,
                                struct ks_output *draft, const char *path, struct ks_message *error)
{
    struct ks_csv_writer writer = {.output = draft, .style = table->style};
    struct stat old;

    KS_TRY(ks_layout_write_header(&rows->layout, &writer, error));
    for (size_t index = 0; index < table->row_count; index++) {
        KS_TRY(ks_layout_write_row(&rows->layout, &table->rows[index], &writer, error));
    }

    if (fstat(rows->output.descriptor, &old) != 0 || fchmod(draft->descriptor, old.st_mode) != 0 ||
        fsync(draft->descriptor) != 0 || rename(draft->path, path) != 0) {
        return system_error(path, error);
    }
    return KS_OK;
}

/* For a plan that has gained columns, or a file that a spreadsheet has saved. The old file stands
 * until the new one is whole. */
static enum ks_status rewrite(struct ks_rows *rows, const struct ks_table *table,
                              struct ks_message *error)
{
    struct ks_output draft;
    char path[PATH_MAX];

    if (realpath(rows->output.path, path) == NULL) {
        return system_error(rows->output.path, error);
    }
    KS_TRY(ks_output_open(&draft, ks_arena_format(rows->layout.arena, "%s.resuming", path),
                          KS_EXISTING_REPLACE, NULL, 0, error));
    if (copy_rows(rows, table, &draft, path, error) != KS_OK) {
        unlink(draft.path);
        return ks_output_close(&draft, KS_FAILED, error);
    }

    close(rows->output.descriptor);
    rows->output.descriptor = draft.descriptor;
    return KS_OK;
}

enum ks_status ks_resume(struct ks_rows *rows, struct ks_ledger *ledger, struct ks_message *error)
{
    struct ks_arena *arena = ledger->arena;
    struct ks_output *output = &rows->output;
    struct ks_table *table = NULL;
    struct ks_map cases = {0};

    KS_TRY(ks_table_read(arena, output->path, &table, error));
    for (size_t index = 0; index < ledger->plan->case_count; index++) {
        struct ks_case *subject = &ledger->plan->cases[index];
        const char *experiment = subject->point->sweep->experiment;

        *ks_map_slot(arena, &cases, identity(arena, experiment, ks_case_text(subject).text)) =
            subject;
    }
    for (size_t index = 0; index < table->row_count; index++) {
        KS_TRY(keep_row(ledger, &cases, &table->rows[index], error));
    }

    rows->writer.style = table->style;
    rows->writer.has_rows = true;
    ks_layout_add_table(&rows->layout, table);
    if (!ks_layout_matches(&rows->layout, table)) {
        return rewrite(rows, table, error);
    }
    if (ftruncate(output->descriptor, (off_t)table->whole_bytes) != 0) {
        return system_error(output->path, error);
    }
    return ks_output_write(output, table->owed_line_end, strlen(table->owed_line_end), error);
}
