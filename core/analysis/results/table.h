/* A result file in memory. The arena that it was read into owns all of it. */
#ifndef KS_RESULTS_TABLE_H
#define KS_RESULTS_TABLE_H

#include "core/csv/columns.h"
#include "core/csv/warnings.h"
#include "core/csv/writer.h"
#include "core/util/arena.h"
#include "core/util/text.h"

#define KS_ABSENT SIZE_MAX /* the position of a column that a table lacks */

struct ks_row {
    const struct ks_table *table;
    const char **cells; /* by position; trimmed, and without the apostrophe of a guarded text */
    uint32_t number;    /* as a spreadsheet counts, from 1 */
    enum ks_outcome outcome;
};

/* A comment or a total that someone put among the rows. */
struct ks_comment {
    const char **cells; /* by position; there may be more or fewer than the table has columns */
    size_t cell_count;
    size_t rows_above;
};

struct ks_table {
    const char *path;
    const char **names; /* fixed columns as in ks_columns, the others as the file spells them */
    size_t column_count;
    size_t positions[KS_COLUMN_COUNT];
    struct ks_row *rows; /* each has an experiment, a case and a status */
    size_t row_count;

    const char *title; /* the lines above the header as the file has them, or "" */
    struct ks_comment *comments;
    size_t comment_count;

    enum ks_csv_style style; /* the nearer of the two */
    char delimiter;
    char decimal_mark;                  /* 0 if the file does not tell, or uses both */
    char column_marks[KS_COLUMN_COUNT]; /* a column's own, or else the file's */

    /* To add rows, cut the file to `whole_bytes` and write `owed_line_end` first. */
    uint32_t torn_row; /* the number of a last row that was cut off and is left out, or 0 */
    uint64_t whole_bytes;
    const char *owed_line_end;
    struct ks_comment torn_comment; /* the torn row, if it may as well be a comment; or no cells */
    bool is_blank; /* set where reading fails because the file holds nothing, or only NUL bytes */
};

enum { KS_MAX_RESULT_ROWS = 5000000, KS_MAX_RESULT_COLUMNS = 1024 };

#define KS_SAVE_AS_UTF8 "from a spreadsheet, save it as CSV in UTF-8"

/* The position of the column with this name in any letter case, or KS_ABSENT. */
size_t ks_table_find(const struct ks_table *table, const char *name);

/* Refuses a table that lacks the column. */
enum ks_status ks_table_require(const struct ks_table *table, enum ks_column column,
                                struct ks_message *error);

/* The fixed column with this name in any letter case, or KS_COLUMN_COUNT. */
enum ks_column ks_column_named(const char *name);

/* A cell by position or by fixed column; "" if the table lacks the column. */
static inline const char *ks_row_cell(const struct ks_row *row, size_t position)
{
    return position == KS_ABSENT ? "" : row->cells[position];
}

static inline const char *ks_row_text(const struct ks_row *row, enum ks_column column)
{
    return ks_row_cell(row, row->table->positions[column]);
}

/* A number in plain decimals ("" for an empty cell), or its value (NAN for an empty cell). A
 * damaged cell is refused by file, row and column. */
enum ks_status ks_row_digits(const struct ks_row *row, enum ks_column column,
                             struct ks_label *digits, struct ks_message *error);
enum ks_status ks_row_number(const struct ks_row *row, enum ks_column column, double *value,
                             struct ks_message *error);

/* The same value, or NAN for a damaged cell too. */
double ks_row_figure(const struct ks_row *row, enum ks_column column);

/* `started` as the runner spells it, if it is any ISO 8601 time with seconds; or else the cell.
 * Points into the row or into `spelling`. */
const char *ks_row_started(const struct ks_row *row, struct ks_label *spelling);

/* Whether ks_row_started could read the time that it gave. */
bool ks_is_instant(const char *started);

/* The row's round, from 1; 1 if the table has no such column. */
enum ks_status ks_row_round(const struct ks_row *row, uint32_t *round, struct ks_message *error);

/* Sets the message to `FILE: row N, column NAME: 'CELL' COMPLAINT`. Here, and in the functions
 * above that read a cell, `error` may be NULL. */
void ks_row_complain(const struct ks_row *row, enum ks_column column, const char *complaint,
                     struct ks_message *error);
#define ks_row_fail(...) (ks_row_complain(__VA_ARGS__), KS_FAILED)

/* Removes the rows that repeat another's measurement, as those of a copied file do, and returns the
 * first of them, or NULL. A spreadsheet may have respelled the copy's dates and rounded its figures.
 * The row that stays is the one with the most digits, or else one with a readable `started`, or else
 * the first. */
const struct ks_row *ks_drop_duplicates(const struct ks_row **rows, size_t *count);

#endif
