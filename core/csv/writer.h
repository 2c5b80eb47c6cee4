/* Writes CSV a whole row at a time. Start with `{.output = ..., .style = ...}`. */
#ifndef KS_CSV_WRITER_H
#define KS_CSV_WRITER_H

#include "core/csv/output.h"
#include "core/util/memory_file.h"

#define KS_BOM "\xef\xbb\xbf"

enum { KS_CSV_DIGITS = 6 }; /* the significant digits of a measured figure */

enum ks_csv_style {
    KS_CSV_PLAIN,
    KS_CSV_SEMICOLON /* `;`, decimal commas and a BOM */
};

struct ks_csv_writer {
    struct ks_output *output;
    enum ks_csv_style style;
    bool has_rows;             /* set it when adding to a file, so that no second BOM is written */
    struct ks_memory_file row; /* open from its first cell to its end */
};

/* Reads the value of `--csv-style`; NULL is plain. */
enum ks_status ks_csv_style_parse(const char *name, enum ks_csv_style *style,
                                  struct ks_message *error);

/* Whether `text` is written with an apostrophe before it. That is so if a spreadsheet would take it
 * for a formula, or would do so without its own leading apostrophes. */
bool ks_csv_is_guarded(const char *text);

/* The text of a cell that was read, without such an apostrophe. */
static inline const char *ks_csv_unguard(const char *cell)
{
    return *cell == '\'' && ks_csv_is_guarded(cell + 1) ? cell + 1 : cell;
}

/* Each adds a cell to the row. A number that is not finite gives an empty cell. */
void ks_csv_text(struct ks_csv_writer *writer, const char *text);
void ks_csv_number(struct ks_csv_writer *writer, double value);
/* A number already spelled in plain decimals with a point, or "". */
void ks_csv_decimal(struct ks_csv_writer *writer, const char *digits);

/* Writes the row in one piece. Between rows the writer holds nothing to free. */
enum ks_status ks_csv_end_row(struct ks_csv_writer *writer, struct ks_message *error);

#endif
