#include "core/analysis/results/layout.h"

#include <strings.h>

#include "core/analysis/results/terms.h"

enum { FIRST_EXTRA = KS_COLUMN_SHAPE + 1 };

void ks_layout_add(struct ks_layout *layout, const char *name)
{
    if (*name == '\0' || ks_column_named(name) != KS_COLUMN_COUNT) {
        return;
    }
    for (size_t index = 0; index < layout->extra_count; index++) {
        if (strcasecmp(layout->extras[index], name) == 0) {
            return;
        }
    }
    *KS_APPEND(layout->arena, layout->extras, layout->extra_count) =
        ks_arena_copy(layout->arena, name);
    layout->table = NULL;
}

void ks_layout_add_table(struct ks_layout *layout, const struct ks_table *table)
{
    for (size_t position = 0; position < table->column_count; position++) {
        ks_layout_add(layout, table->names[position]);
    }
}

size_t ks_layout_width(const struct ks_layout *layout)
{
    return KS_COLUMN_COUNT + layout->extra_count;
}

static enum ks_status check_width(size_t width, struct ks_message *error)
{
    if (width > KS_MAX_RESULT_COLUMNS) {
        return ks_fail(
            error, "the output would have %zu columns, but a result file may have 1,024 at most",
            width);
    }
    return KS_OK;
}

enum ks_status ks_layout_check_width(const struct ks_layout *layout, struct ks_message *error)
{
    return check_width(ks_layout_width(layout), error);
}

enum ks_column ks_layout_column(const struct ks_layout *layout, size_t index)
{
    if (index < FIRST_EXTRA) {
        return index;
    }
    return index < FIRST_EXTRA + layout->extra_count ? KS_COLUMN_COUNT
                                                     : index - layout->extra_count;
}

const char *ks_layout_name(const struct ks_layout *layout, size_t index)
{
    const enum ks_column column = ks_layout_column(layout, index);

    return column != KS_COLUMN_COUNT ? ks_columns[column].name
                                     : layout->extras[index - FIRST_EXTRA];
}

bool ks_layout_matches(const struct ks_layout *layout, const struct ks_table *table)
{
    const bool is_semicolon = table->style == KS_CSV_SEMICOLON;
    bool matches = table->column_count == ks_layout_width(layout) &&
                   table->delimiter == (is_semicolon ? ';' : ',') &&
                   table->decimal_mark == (is_semicolon ? ',' : '.');

    for (size_t index = 0; matches && index < table->column_count; index++) {
        matches = strcasecmp(table->names[index], ks_layout_name(layout, index)) == 0;
    }
    return matches;
}

/* In a column that the user added, a number with a sign or decimals must stay a number when it is
 * written in the other CSV style. Its digits are kept as they are, since it may be a version. A
 * cell with the other style's decimal mark stays text, and so reads as a number once it is written
 * in that style. */
static void read_extra(char decimal_mark, struct ks_layout_cell *cell)
{
    const char *figure = cell->text + (*cell->text == '-');
    const char *mark = figure + strspn(figure, KS_DIGITS);
    const bool has_mark = *mark == '.' || *mark == ',';
    const char *end = has_mark ? mark + 1 + strspn(mark + 1, KS_DIGITS) : mark;

    if (mark == figure || *end != '\0' || end == mark + 1 ||
        strlen(cell->text) >= sizeof cell->digits.text) {
        return;
    }

    memcpy(cell->digits.text, cell->text, strlen(cell->text) + 1);
    if (has_mark) {
        cell->digits.text[mark - cell->text] = '.';
    }
    cell->identity = cell->digits.text;
    cell->is_number = !has_mark || *mark == decimal_mark;
    if (cell->is_number) {
        cell->text = cell->digits.text;
    }
}

/* A value within a longer cell. */
struct ks_span {
    const char *start;
    size_t length;
};

/* Points `values` at those of the terms. The first of the `ends` parts the terms, and any other
 * ends the list. */
static void find_values(struct ks_layout *layout, const char *terms, const char *ends)
{
    for (const char *sign = NULL; (sign = strchr(terms, '=')) != NULL; terms++) {
        const size_t length = (size_t)(sign - terms);
        const struct ks_span value = {sign + 1, strcspn(sign + 1, ends)};

        for (size_t extra = 0; extra < layout->extra_count; extra++) {
            const char *name = layout->extras[extra];

            if (strncasecmp(name, terms, length) == 0 && name[length] == '\0' &&
                strcasecmp(name, "size") != 0) { /* such a column is the user's own */
                layout->values[extra] = value;
                break;
            }
        }
        terms = value.start + value.length;
        if (*terms != *ends) {
            break;
        }
    }
}

static void restore_extra(struct ks_layout *layout, const struct ks_row *row, size_t extra,
                          struct ks_layout_cell *cell)
{
    static const char start[] = " " KS_DEFAULTS_KEY "=";

    if (layout->row != row) {
        const char *defaults = strstr(ks_row_text(row, KS_COLUMN_SETTINGS), start);

        layout->row = row;
        memset(layout->values, 0, layout->extra_count * sizeof *layout->values);
        find_values(layout, defaults != NULL ? defaults + strlen(start) : "", ", ");
        find_values(layout, ks_row_text(row, KS_COLUMN_CASE), " ");
    }

    const struct ks_span value = layout->values[extra];

    if (value.length > 0 &&
        (strncmp(cell->text, value.start, value.length) != 0 || cell->text[value.length] != '\0')) {
        cell->text = ks_arena_copy_span(layout->arena, value.start, value.length);
    }
    cell->identity = cell->text;
    read_extra((char)(value.length > 0 ? '.' : row->table->decimal_mark), cell);
}

enum ks_status ks_layout_cell(struct ks_layout *layout, const struct ks_row *row, size_t index,
                              struct ks_layout_cell *cell, struct ks_message *error)
{
    const enum ks_column column = ks_layout_column(layout, index);

    if (layout->table != row->table) {
        layout->table = row->table;
        layout->row = NULL;
        layout->values = KS_NEW(layout->arena, struct ks_span, layout->extra_count);
        layout->positions = KS_NEW(layout->arena, size_t, ks_layout_width(layout));
        for (size_t other = 0; other < ks_layout_width(layout); other++) {
            layout->positions[other] = ks_table_find(row->table, ks_layout_name(layout, other));
        }
    }

    cell->text = ks_row_cell(row, layout->positions[index]);
    cell->is_number = column != KS_COLUMN_COUNT && ks_columns[column].is_number;
    if (column == KS_COLUMN_STATUS) {
        cell->text = ks_outcome_names[row->outcome];
    } else if (column == KS_COLUMN_STARTED) {
        cell->text = ks_row_started(row, &cell->digits);
    } else if (cell->is_number) {
        cell->text = cell->digits.text;
        KS_TRY(ks_row_digits(row, column, &cell->digits, error));
    }

    cell->identity = cell->text;
    if (column == KS_COLUMN_COUNT) {
        restore_extra(layout, row, index - FIRST_EXTRA, cell);
    }
    return KS_OK;
}

enum ks_status ks_layout_write_header(const struct ks_layout *layout, struct ks_csv_writer *writer,
                                      struct ks_message *error)
{
    KS_TRY(ks_layout_check_width(layout, error));
    for (size_t index = 0; index < ks_layout_width(layout); index++) {
        ks_csv_text(writer, ks_layout_name(layout, index));
    }
    return ks_csv_end_row(writer, error);
}

enum ks_status ks_layout_write_row(struct ks_layout *layout, const struct ks_row *row,
                                   struct ks_csv_writer *writer, struct ks_message *error)
{
    struct ks_layout_cell cell;

    /* A row that the writer has begun cannot be taken back, and a fixed column may be damaged. */
    for (size_t index = 0; index < ks_layout_width(layout); index++) {
        if (ks_layout_column(layout, index) != KS_COLUMN_COUNT) {
            KS_TRY(ks_layout_cell(layout, row, index, &cell, error));
        }
    }
    for (size_t index = 0; index < ks_layout_width(layout); index++) {
        KS_TRY(ks_layout_cell(layout, row, index, &cell, error));
        (cell.is_number ? ks_csv_decimal : ks_csv_text)(writer, cell.text);
    }
    return ks_csv_end_row(writer, error);
}

enum ks_status ks_layout_write_comment(const struct ks_layout *layout, const struct ks_table *table,
                                       const struct ks_comment *comment,
                                       struct ks_csv_writer *writer, struct ks_message *error)
{
    const char *texts[2 * KS_MAX_RESULT_COLUMNS] = {NULL};
    size_t width = ks_layout_width(layout);

    KS_TRY(check_width(width, error));
    for (size_t position = 0; position < comment->cell_count; position++) {
        const char *name = position < table->column_count ? table->names[position] : "";
        size_t index = 0;

        if (*comment->cells[position] == '\0') {
            continue;
        }
        while (index < ks_layout_width(layout) &&
               strcasecmp(ks_layout_name(layout, index), name) != 0) {
            index++;
        }
        texts[index < ks_layout_width(layout) ? index : width++] = comment->cells[position];
    }

    KS_TRY(check_width(width, error));
    for (size_t index = 0; index < width; index++) {
        struct ks_layout_cell cell = {.text = texts[index] != NULL ? texts[index] : ""};

        read_extra(table->decimal_mark, &cell);
        (cell.is_number ? ks_csv_decimal : ks_csv_text)(writer, cell.text);
    }
    return ks_csv_end_row(writer, error);
}
