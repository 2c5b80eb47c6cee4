#include "core/analysis/results/table.h"

#include <math.h>
#include <strings.h>
#include <time.h>

#include "core/analysis/results/number.h"

size_t ks_table_find(const struct ks_table *table, const char *name)
{
    for (size_t position = 0; position < table->column_count; position++) {
        if (strcasecmp(table->names[position], name) == 0) {
            return position;
        }
    }
    return KS_ABSENT;
}

enum ks_status ks_table_require(const struct ks_table *table, enum ks_column column,
                                struct ks_message *error)
{
    if (table->positions[column] == KS_ABSENT) {
        return ks_fail(error, "%s: the header lacks the column %s", table->path,
                       ks_columns[column].name);
    }
    return KS_OK;
}

enum ks_column ks_column_named(const char *name)
{
    enum ks_column column = 0;

    while (column < KS_COLUMN_COUNT && strcasecmp(ks_columns[column].name, name) != 0) {
        column++;
    }
    return column;
}

void ks_row_complain(const struct ks_row *row, enum ks_column column, const char *complaint,
                     struct ks_message *error)
{
    const char *cell = ks_row_text(row, column);

    if (error == NULL) {
        return;
    }
    ks_say(error, KS_FAILED, "%s: row %u, column %s: ", row->table->path, row->number,
           ks_columns[column].name);
    ks_append(error->text, sizeof error->text, *cell != '\0' ? "'%.80s'" : "an empty cell%s", cell);
    ks_append(error->text, sizeof error->text, " %s", complaint);
}

enum ks_status ks_row_digits(const struct ks_row *row, enum ks_column column,
                             struct ks_label *digits, struct ks_message *error)
{
    const char *cell = ks_row_text(row, column);

    digits->text[0] = '\0';
    if (*cell == '\0') {
        return KS_OK;
    }

    switch (ks_number_respell(cell, row->table->column_marks[column], digits)) {
    case KS_SPELLING_NUMBER:
        return KS_OK;
    case KS_SPELLING_AMBIGUOUS:
        return ks_row_fail(row, column,
                           "may hold decimals or thousands; save the file with one decimal mark "
                           "and no thousands separator",
                           error);
    default:
        return ks_row_fail(row, column, "is not a number", error);
    }
}

enum ks_status ks_row_number(const struct ks_row *row, enum ks_column column, double *value,
                             struct ks_message *error)
{
    struct ks_label digits;

    KS_TRY(ks_row_digits(row, column, &digits, error));
    *value = digits.text[0] != '\0' ? strtod(digits.text, NULL) : NAN;
    return KS_OK;
}

double ks_row_figure(const struct ks_row *row, enum ks_column column)
{
    double value = NAN;

    return ks_row_number(row, column, &value, NULL) == KS_OK ? value : NAN;
}

const char *ks_row_started(const struct ks_row *row, struct ks_label *spelling)
{
    const char *cell = ks_row_text(row, KS_COLUMN_STARTED);
    const bool is_as_written = strchr(cell, 'T') != NULL && strchr(cell, 'Z') != NULL;
    struct tm parts = {0};
    const char *rest = is_as_written ? NULL : strptime(cell, "%F", &parts);

    rest = rest != NULL && *rest != '\0' ? strptime(rest + 1, "%T", &parts) : NULL;
    rest = rest != NULL && *rest != '\0' ? strptime(rest, "%z", &parts) : rest;
    if (rest == NULL || *rest != '\0') {
        return cell;
    }

    const long offset = parts.tm_gmtoff;
    const time_t instant = timegm(&parts) - offset;

    strftime(spelling->text, sizeof spelling->text, "%FT%TZ", gmtime_r(&instant, &parts));
    return spelling->text;
}

bool ks_is_instant(const char *started)
{
    return strspn(started, KS_DIGITS) == strlen("2000") && ks_ends_with(started, "Z");
}

enum ks_status ks_row_round(const struct ks_row *row, uint32_t *round, struct ks_message *error)
{
    double value = 1;

    if (row->table->positions[KS_COLUMN_ROUND] != KS_ABSENT) {
        KS_TRY(ks_row_number(row, KS_COLUMN_ROUND, &value, error));
    }
    if (!(value >= 1 && value <= UINT32_MAX) || value != floor(value)) {
        return ks_row_fail(row, KS_COLUMN_ROUND, "is not a whole number from 1", error);
    }
    *round = (uint32_t)value;
    return KS_OK;
}
