#include "core/analysis/results/reader.h"

#include <errno.h>
#include <strings.h>

#include "core/analysis/results/number.h"
#include "core/analysis/results/records.h"

enum { TEXT_BLOCK_BYTES = 16 * 1024 };
enum { POINT = 1, COMMA = 2 };

struct reading {
    struct ks_arena *arena;
    struct ks_table *table;
    FILE *warnings;
    size_t least_cells; /* a row may leave out empty cells beyond the last fixed column */
    unsigned marks[KS_COLUMN_COUNT]; /* the decimal marks that each column's cells prove */
    char *free_text; /* cells are packed into blocks, since the arena pads each to 16 bytes */
    size_t free_bytes;
};

static const char *cell_at(const struct ks_record *record, size_t position)
{
    return position < record->count ? record->cells[position] : "";
}

static const char *keep(struct reading *reading, const char *text)
{
    const size_t bytes = strlen(text) + 1;

    if (bytes > reading->free_bytes) {
        reading->free_bytes = bytes > TEXT_BLOCK_BYTES ? bytes : TEXT_BLOCK_BYTES;
        reading->free_text = KS_NEW(reading->arena, char, reading->free_bytes);
    }

    const char *copy = memcpy(reading->free_text, text, bytes);

    reading->free_text += bytes;
    reading->free_bytes -= bytes;
    return copy;
}

/* ---- The encoding -------------------------------------------------------------------------- */

static enum ks_status check_title(const struct reading *reading, struct ks_message *error)
{
    const char *title = reading->table->title;
    char *repaired = ks_arena_copy(reading->arena, title);
    unsigned row = 1;

    if (ks_repair_utf8(repaired)) {
        return KS_OK;
    }
    for (; *title == *repaired; title++, repaired++) {
        row += *title == '\n' || (*title == '\r' && title[1] != '\n');
    }
    return ks_fail(error, "%s: row %u is not UTF-8; " KS_SAVE_AS_UTF8, reading->table->path, row);
}

/* The runner writes the host's name as the system gives it, and may have cut a message of full
 * length inside a character. Invalid bytes in those two cells do not show that the file was saved
 * in another encoding. */
static bool may_be_repaired(const struct ks_table *table, size_t position, const char *cell)
{
    enum { LONGEST_CHARACTER = 4 };

    return position == table->positions[KS_COLUMN_HOST] ||
           (position == table->positions[KS_COLUMN_MESSAGE] &&
            strlen(cell) + LONGEST_CHARACTER >= sizeof(struct ks_message));
}

static enum ks_status check_encoding(const struct ks_table *table, const struct ks_record *record,
                                     struct ks_message *error)
{
    for (size_t position = 0; position < record->count; position++) {
        char *cell = record->cells[position];

        if (!ks_repair_utf8(cell) && !may_be_repaired(table, position, cell)) {
            return ks_fail(error, "%s: row %u, column %zu: '%.80s' is not UTF-8; " KS_SAVE_AS_UTF8,
                           table->path, (unsigned)record->number, position + 1, cell);
        }
    }
    return KS_OK;
}

/* ---- The header ---------------------------------------------------------------------------- */

/* Finds a fixed column by a loose spelling, such as `Median US` for `median_us`. */
static enum ks_column column_spelled(const char *name)
{
    struct ks_label spelling = {""};

    ks_append(spelling.text, sizeof spelling.text, "%s", name);
    for (char *space = spelling.text; (space = strchr(space, ' ')) != NULL;) {
        *space = '_';
    }
    return ks_column_named(spelling.text);
}

static enum ks_status take_header(struct reading *reading, const struct ks_record *record,
                                  struct ks_message *error)
{
    struct ks_table *table = reading->table;

    KS_TRY(check_title(reading, error));
    KS_TRY(check_encoding(table, record, error));

    table->names = KS_NEW(reading->arena, const char *, record->count);
    for (size_t position = 0; position < record->count; position++) {
        const char *name = ks_csv_unguard(record->cells[position]);
        const enum ks_column column = column_spelled(name);

        if (column != KS_COLUMN_COUNT) {
            name = ks_columns[column].name;
            table->positions[column] = position;
            reading->least_cells = position + 1;
        }
        if (*name != '\0' && ks_table_find(table, name) != KS_ABSENT) {
            return ks_fail(error, "%s: the header has the column %s twice", table->path, name);
        }
        table->names[table->column_count++] = keep(reading, name);
    }

    KS_TRY(ks_table_require(table, KS_COLUMN_EXPERIMENT, error));
    KS_TRY(ks_table_require(table, KS_COLUMN_CASE, error));
    return ks_table_require(table, KS_COLUMN_STATUS, error);
}

/* Files that were joined with `cat` can be read as long as their headers agree. */
static enum ks_status check_later_header(const struct ks_table *table,
                                         const struct ks_record *record, struct ks_message *error)
{
    for (size_t position = 0; position < table->column_count; position++) {
        if (strcasecmp(table->names[position], cell_at(record, position)) != 0) {
            return ks_fail(error,
                           "%s: row %u is a second header with other columns; join files with "
                           "'runner merge'",
                           table->path, (unsigned)record->number);
        }
    }
    return KS_OK;
}

/* ---- What a record is ---------------------------------------------------------------------- */

static size_t count_filled(const struct ks_record *record)
{
    size_t count = 0;

    for (size_t position = 0; position < record->count; position++) {
        count += *record->cells[position] != '\0';
    }
    return count;
}

static bool is_header(const struct ks_table *table, const struct ks_record *record)
{
    return strcasecmp(cell_at(record, table->positions[KS_COLUMN_EXPERIMENT]), "experiment") == 0 &&
           strchr(cell_at(record, table->positions[KS_COLUMN_CASE]), '=') == NULL;
}

/* A comment or a total that someone put among the rows. */
static bool is_comment(const struct ks_table *table, const struct ks_record *record)
{
    const bool has_no_case = *cell_at(record, table->positions[KS_COLUMN_CASE]) == '\0' &&
                             *cell_at(record, table->positions[KS_COLUMN_STATUS]) == '\0';

    return count_filled(record) == 1 ||
           (has_no_case && *cell_at(record, table->positions[KS_COLUMN_BACKEND]) == '\0' &&
            *cell_at(record, table->positions[KS_COLUMN_DTYPE]) == '\0');
}

static bool is_start_of(const char *part, const char *whole)
{
    return strlen(part) < strlen(whole) && strncmp(part, whole, strlen(part)) == 0;
}

/* Whether a last row without a line end was cut off. The runner's last column is its version, so a
 * row that has all its cells can have been cut only inside that one. */
static bool is_torn(const struct reading *reading, const struct ks_record *record)
{
    const struct ks_table *table = reading->table;

    if (record->end == KS_RECORD_OPEN_QUOTE || record->count < reading->least_cells) {
        return true;
    }
    if (table->positions[KS_COLUMN_RUNNER_VERSION] != record->count - 1) {
        return false;
    }

    const char *version = record->cells[record->count - 1];
    const char *earlier =
        table->row_count > 0 ? table->rows[table->row_count - 1].cells[record->count - 1] : NULL;
    char patch = 0;

    if (earlier != NULL && strcmp(version, earlier) == 0) {
        return false;
    }
    return sscanf(version, "%*[0-9].%*[0-9].%c", &patch) != 1 ||
           is_start_of(version, PACKAGE_VERSION) ||
           (earlier != NULL && is_start_of(version, earlier));
}

/* Whether a torn comment starts unlike every row above it. */
static bool looks_typed(const struct ks_table *table, const struct ks_record *record)
{
    if (table->torn_comment.cell_count == 0 || record->end == KS_RECORD_OPEN_QUOTE) {
        return false;
    }

    const char *start = table->torn_comment.cells[0];

    for (size_t index = 0; *start != '\0' && index < table->row_count; index++) {
        if (strncmp(table->rows[index].cells[0], start, strlen(start)) == 0) {
            return false;
        }
    }
    return table->row_count > 0;
}

/* Whether an open quote has swallowed whole rows, which a cut never does. */
static bool hides_rows(const struct reading *reading, const struct ks_record *record)
{
    size_t delimiters = 0;
    const char *rest = strpbrk(record->cells[record->count - 1], "\r\n");

    for (; rest != NULL && *rest != '\0'; rest++) {
        delimiters += *rest == reading->table->delimiter;
    }
    return delimiters + 1 >= reading->least_cells;
}

/* ---- Rows ---------------------------------------------------------------------------------- */

static enum ks_status check_width(const struct reading *reading, const struct ks_record *record,
                                  struct ks_message *error)
{
    const struct ks_table *table = reading->table;
    size_t count = record->count;

    while (count > table->column_count && *record->cells[count - 1] == '\0') {
        count--;
    }
    if (count < reading->least_cells || count > table->column_count) {
        return ks_fail(error, "%s: row %u has %zu cells, but the header has %zu", table->path,
                       (unsigned)record->number, count, table->column_count);
    }
    return KS_OK;
}

static void record_decimal_marks(struct reading *reading, const struct ks_row *row)
{
    for (enum ks_column column = 0; column < KS_COLUMN_COUNT; column++) {
        if (ks_columns[column].is_number) {
            const bool is_count = column == KS_COLUMN_SIZE_BYTES || column == KS_COLUMN_ELEMENTS ||
                                  column == KS_COLUMN_BYTES_MOVED;
            const char mark =
                (is_count ? ks_count_proven_mark : ks_number_proven_mark)(ks_row_text(row, column));

            reading->marks[column] |= (mark == '.' ? POINT : 0) | (mark == ',' ? COMMA : 0);
        }
    }
}

static enum ks_status check_row(struct ks_row *row, struct ks_message *error)
{
    const char *status = ks_row_text(row, KS_COLUMN_STATUS);

    while (row->outcome < KS_OUTCOME_COUNT &&
           strcasecmp(status, ks_outcome_names[row->outcome]) != 0) {
        row->outcome++;
    }
    if (row->outcome == KS_OUTCOME_COUNT) {
        return ks_row_fail(row, KS_COLUMN_STATUS,
                           "is not ok, skipped, wrong, crashed, timeout or error", error);
    }
    if (*ks_row_text(row, KS_COLUMN_EXPERIMENT) == '\0') {
        return ks_row_fail(row, KS_COLUMN_EXPERIMENT, "names no experiment", error);
    }
    if (strchr(ks_row_text(row, KS_COLUMN_CASE), '=') == NULL) {
        return ks_row_fail(row, KS_COLUMN_CASE, "is not a list of key=value", error);
    }
    return KS_OK;
}

/* For a column that has cells but no name. */
static const char *invent_name(const struct reading *reading, size_t position)
{
    const char *name = ks_arena_format(reading->arena, "column_%zu", position + 1);

    while (ks_table_find(reading->table, name) != KS_ABSENT) {
        name = ks_arena_format(reading->arena, "%s_", name);
    }
    return name;
}

static enum ks_status take_row(struct reading *reading, const struct ks_record *record,
                               struct ks_message *error)
{
    struct ks_table *table = reading->table;
    const char **above = table->row_count > 0 ? table->rows[table->row_count - 1].cells : NULL;
    const char **cells = KS_NEW(reading->arena, const char *, table->column_count);

    for (size_t position = 0; position < table->column_count; position++) {
        const char *cell = ks_csv_unguard(cell_at(record, position));
        const bool is_repeated = above != NULL && strcmp(cell, above[position]) == 0;

        cells[position] = is_repeated ? above[position] : keep(reading, cell);
        if (*cell != '\0' && *table->names[position] == '\0') {
            table->names[position] = invent_name(reading, position);
        }
    }

    struct ks_row *row = KS_APPEND(reading->arena, table->rows, table->row_count);

    *row = (struct ks_row){.table = table, .cells = cells, .number = (uint32_t)record->number};
    record_decimal_marks(reading, row);
    return check_row(row, error);
}

static struct ks_comment keep_comment(struct reading *reading, const struct ks_record *record)
{
    struct ks_comment comment = {.cell_count = record->count,
                                 .rows_above = reading->table->row_count};

    while (comment.cell_count > 0 && *record->cells[comment.cell_count - 1] == '\0') {
        comment.cell_count--;
    }
    comment.cells = KS_NEW(reading->arena, const char *, comment.cell_count);
    for (size_t position = 0; position < comment.cell_count; position++) {
        comment.cells[position] = keep(reading, ks_csv_unguard(record->cells[position]));
    }
    return comment;
}

static enum ks_status leave_out(const struct reading *reading, const struct ks_record *record,
                                const char *reason)
{
    if (reading->warnings != NULL) {
        fprintf(reading->warnings, "runner: warning: %s: row %u %s, and is ignored\n",
                reading->table->path, (unsigned)record->number, reason);
    }
    return KS_OK;
}

static enum ks_status take_record(void *context, const struct ks_record *record,
                                  struct ks_message *error)
{
    struct reading *reading = context;
    struct ks_table *table = reading->table;

    if (record->stray_quote > 0 && (table->names == NULL || !is_comment(table, record))) {
        return ks_fail(error, "%s: row %u, column %zu: " KS_STRAY_QUOTE, table->path,
                       (unsigned)record->number, record->stray_quote);
    }
    if (table->names == NULL) {
        return take_header(reading, record, error);
    }
    if (record->number > KS_MAX_RESULT_ROWS + 1) {
        return ks_fail(error, "%s has more than 5,000,000 rows, which is the limit", table->path);
    }
    if (record->end == KS_RECORD_OPEN_QUOTE && hides_rows(reading, record)) {
        return ks_fail(error, "%s: row %u, column %zu: a quote is never closed", table->path,
                       (unsigned)record->number, record->count);
    }
    if (record->end != KS_RECORD_OPEN_QUOTE && count_filled(record) == 0) {
        return KS_OK;
    }

    if (record->end != KS_RECORD_LINE_END && is_torn(reading, record)) {
        table->torn_row = (uint32_t)record->number;
        table->whole_bytes = record->start;
        if (is_comment(table, record) && !is_header(table, record)) {
            table->torn_comment = keep_comment(reading, record);
        }
        return leave_out(reading, record,
                         looks_typed(table, record) ? "is a note" : "is a torn last line");
    }
    KS_TRY(check_encoding(table, record, error));
    if (is_header(table, record)) {
        return check_later_header(table, record, error);
    }
    if (is_comment(table, record)) {
        *KS_APPEND(reading->arena, table->comments, table->comment_count) =
            keep_comment(reading, record);
        return leave_out(reading, record, "is a note");
    }
    KS_TRY(check_width(reading, record, error));
    return take_row(reading, record, error);
}

/* ---- The file ------------------------------------------------------------------------------ */

static char decimal_mark(unsigned marks, char otherwise)
{
    static const char proven[] = {[POINT] = '.', [COMMA] = ',', [POINT | COMMA] = 0};

    return (char)(marks != 0 ? proven[marks] : otherwise);
}

static void settle_decimal_marks(const struct reading *reading)
{
    struct ks_table *table = reading->table;
    const char usual = (char)(table->delimiter == ';' ? ',' : table->delimiter == ',' ? '.' : 0);
    unsigned marks = 0;

    for (enum ks_column column = 0; column < KS_COLUMN_COUNT; column++) {
        marks |= reading->marks[column];
    }
    table->decimal_mark = decimal_mark(marks, usual);
    for (enum ks_column column = 0; column < KS_COLUMN_COUNT; column++) {
        table->column_marks[column] = decimal_mark(reading->marks[column], table->decimal_mark);
    }
}

enum ks_status ks_table_read_stream(struct ks_arena *arena, FILE *stream, const char *path,
                                    FILE *warnings, struct ks_table **result,
                                    struct ks_message *error)
{
    struct ks_table *table = *result = KS_NEW(arena, struct ks_table, 1);
    struct reading reading = {arena, table, .warnings = warnings};
    struct ks_record_source source = {arena, stream, table, &reading, .receive = take_record};

    *table = (struct ks_table){.path = path, .owed_line_end = ""};
    for (enum ks_column column = 0; column < KS_COLUMN_COUNT; column++) {
        table->positions[column] = KS_ABSENT;
    }
    KS_TRY(ks_records_read(&source, error));
    if (source.nul_bytes > 0 && warnings != NULL) {
        fprintf(warnings,
                "runner: warning: %s ends in NUL bytes, as after a crash; rows may be missing\n",
                path);
    }

    settle_decimal_marks(&reading);
    table->style = table->delimiter == ';' ? KS_CSV_SEMICOLON : KS_CSV_PLAIN;
    if (table->torn_row == 0) {
        table->whole_bytes = source.bytes;
        if (source.last_byte != '\n') {
            table->owed_line_end = source.last_byte == '\r' ? "\n" : "\r\n";
        }
    }
    return KS_OK;
}

enum ks_status ks_table_read(struct ks_arena *arena, const char *path, struct ks_table **table,
                             struct ks_message *error)
{
    if (strcmp(path, "-") == 0) {
        return ks_table_read_stream(arena, stdin, "standard input", stderr, table, error);
    }

    FILE *stream = fopen(path, "re");

    if (stream == NULL) {
        return ks_fail(error, "cannot read %s: %s", path, strerror(errno));
    }

    const enum ks_status status = ks_table_read_stream(arena, stream, path, stderr, table, error);

    fclose(stream);
    return status;
}
