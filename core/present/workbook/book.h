/* A workbook while it is written: its styles, and cells and sheets within Excel's rules. */
#ifndef KS_WORKBOOK_BOOK_H
#define KS_WORKBOOK_BOOK_H

#include <xlsxwriter.h>

#include "core/present/charts/arrangement.h"

enum { KS_BOOK_CELL_CHARACTERS = 32767 };

enum ks_style {
    KS_STYLE_PLAIN,
    KS_STYLE_TITLE,
    KS_STYLE_HEADING,
    KS_STYLE_NOTE,
    KS_STYLE_HEADER,
    KS_STYLE_FIGURE_HEADER,
    KS_STYLE_FIGURE,
    KS_STYLE_WARNED,
    KS_STYLE_FAILED,
    KS_STYLE_SKIPPED,
    KS_STYLE_WHOLE,
    KS_STYLE_DATE,
    KS_STYLE_COUNT
};

struct ks_book {
    struct ks_arena *arena;
    lxw_workbook *workbook;
    lxw_format *styles[KS_STYLE_COUNT];
    lxw_worksheet *sheet; /* the latest sheet, to which cells go */
    const char *sheet_name;
    lxw_error failure; /* the first failure; writing may go on after it */
    size_t cut_count;  /* of texts that were too long for a cell */
};

void ks_book_add_styles(struct ks_book *book);
void ks_book_check(struct ks_book *book, lxw_error result);

/* Adds a sheet called `wish`, as far as Excel allows. `wish` must hold a space, and differ from the
 * other sheets' names in its first characters. */
bool ks_book_add_sheet(struct ks_book *book, const char *wish);

/* Text is never taken for a formula or a number. An empty text leaves the cell empty. */
void ks_book_text(struct ks_book *book, size_t row, size_t column, const char *text,
                  enum ks_style style);
void ks_book_number(struct ks_book *book, size_t row, size_t column, double value,
                    enum ks_style style);

/* Widens `*width`, in characters, to hold the text, but not beyond what is fit for a column. */
void ks_book_fit(double *width, const char *text);

/* The two kinds of sheet. */
void ks_book_add_experiment(struct ks_book *book, const struct ks_report *report, size_t position);
enum ks_status ks_book_add_rows(struct ks_book *book, const struct ks_report *report,
                                struct ks_message *error);

#endif
