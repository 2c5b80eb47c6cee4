/* The sheet with all rows of all files. */
#include <math.h>
#include <time.h>

#include "core/analysis/results/layout.h"
#include "core/analysis/results/number.h"
#include "core/present/workbook/book.h"

enum {
    EXACT_DIGITS = 15, /* that a spreadsheet keeps */
    FILTER_BUTTON_WIDTH = 3
};

/* Spreadsheets count days, and agree on them from March 1900. */
static const double unix_epoch_day = 25569;
static const double first_sound_day = 61;
static const double seconds_a_day = 86400;

struct rows_sheet {
    struct ks_book *book;
    struct ks_layout layout;
    bool names_files; /* in a last column */
    double *widths;
};

/* In the column of a parameter, of an option or of the user's own, a cell is a number only if a
 * spreadsheet would show it unchanged, which rules out `007` and `1.10`. */
static bool is_plain_number(const struct ks_layout_cell *cell)
{
    const char *text = cell->text;
    char spelling[EXACT_DIGITS * 2];

    if (!cell->is_number && (ks_number_proven_mark(text) != '.' || strpbrk(text, "eE") != NULL)) {
        return false;
    }
    snprintf(spelling, sizeof spelling, "%.*g", EXACT_DIGITS, strtod(text, NULL));
    return strcmp(spelling, text) == 0 && strcmp(text, "-0") != 0;
}

/* NAN unless the text is a time as the runner writes it. */
static double day_of(const char *text)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%FT%TZ", &parts);
    const double day = unix_epoch_day + (double)timegm(&parts) / seconds_a_day;

    return rest != NULL && *rest == '\0' && day >= first_sound_day ? day : NAN;
}

static void write_cell(struct rows_sheet *sheet, size_t line, size_t index,
                       const struct ks_layout_cell *cell)
{
    const enum ks_column column = ks_layout_column(&sheet->layout, index);
    const double day = column == KS_COLUMN_STARTED ? day_of(cell->text) : NAN;

    if (!isnan(day)) {
        ks_book_number(sheet->book, line, index, day, KS_STYLE_DATE);
    } else if (column == KS_COLUMN_COUNT ? is_plain_number(cell) : cell->is_number) {
        const double value = strtod(cell->text, NULL);

        /* The general format would show a size as 1.37E+11. */
        ks_book_number(sheet->book, line, index, value,
                       value == floor(value) ? KS_STYLE_WHOLE : KS_STYLE_PLAIN);
    } else {
        ks_book_text(sheet->book, line, index, cell->text, KS_STYLE_PLAIN);
    }
}

static enum ks_status write_row(struct rows_sheet *sheet, size_t line, const struct ks_row *row,
                                struct ks_message *error)
{
    const size_t width = ks_layout_width(&sheet->layout);
    struct ks_layout_cell cell;

    for (size_t index = 0; index < width; index++) {
        KS_TRY(ks_layout_cell(&sheet->layout, row, index, &cell, error));
        if (*cell.text != '\0') {
            write_cell(sheet, line, index, &cell);
            ks_book_fit(&sheet->widths[index], cell.text);
        }
    }
    if (sheet->names_files) {
        ks_book_text(sheet->book, line, width, row->table->path, KS_STYLE_PLAIN);
        ks_book_fit(&sheet->widths[width], row->table->path);
    }
    return KS_OK;
}

static void write_header(struct rows_sheet *sheet)
{
    const struct ks_layout *layout = &sheet->layout;

    for (size_t index = 0; index < ks_layout_width(layout) + sheet->names_files; index++) {
        const char *name =
            index == ks_layout_width(layout) ? "from_file" : ks_layout_name(layout, index);

        ks_book_text(sheet->book, 0, index, name, KS_STYLE_HEADER);
        ks_book_fit(&sheet->widths[index], name);
        sheet->widths[index] += FILTER_BUTTON_WIDTH;
    }
}

enum ks_status ks_book_add_rows(struct ks_book *book, const struct ks_report *report,
                                struct ks_message *error)
{
    struct rows_sheet sheet = {
        .book = book, .layout = {.arena = book->arena}, .names_files = report->table_count > 1};
    size_t line = 0;

    for (size_t index = 0; index < report->table_count; index++) {
        ks_layout_add_table(&sheet.layout, report->tables[index]);
    }

    const size_t width = ks_layout_width(&sheet.layout) + sheet.names_files;

    if (!ks_book_add_sheet(book, "All rows")) {
        return KS_OK; /* the book holds the failure */
    }
    sheet.widths = KS_NEW(book->arena, double, width);
    write_header(&sheet);
    for (size_t index = 0; index < report->table_count; index++) {
        for (size_t row = 0; row < report->tables[index]->row_count; row++) {
            KS_TRY(write_row(&sheet, ++line, &report->tables[index]->rows[row], error));
        }
    }

    for (size_t index = 0; index < width && book->failure == LXW_NO_ERROR; index++) {
        ks_book_check(book, worksheet_set_column(book->sheet, (lxw_col_t)index, (lxw_col_t)index,
                                                 sheet.widths[index], NULL));
    }
    worksheet_freeze_panes(book->sheet, 1, 0);
    ks_book_check(book,
                  worksheet_autofilter(book->sheet, 0, 0, (lxw_row_t)line, (lxw_col_t)(width - 1)));
    return KS_OK;
}
