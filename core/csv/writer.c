#include "core/csv/writer.h"

#include <csv.h>
#include <strings.h>

#include "core/util/arena.h"
#include "core/util/text.h"

enum ks_status ks_csv_style_parse(const char *name, enum ks_csv_style *style,
                                  struct ks_message *error)
{
    if (name == NULL || strcasecmp(name, "plain") == 0) {
        *style = KS_CSV_PLAIN;
    } else if (strcasecmp(name, "semicolon") == 0) {
        *style = KS_CSV_SEMICOLON;
    } else {
        return ks_fail(error, "--csv-style takes plain or semicolon, not '%s'", name);
    }
    return KS_OK;
}

bool ks_csv_is_guarded(const char *text)
{
    text += strspn(text, "' ");
    return *text != '\0' && strchr("=+-@\t\r", *text) != NULL;
}

static void start_cell(struct ks_csv_writer *writer)
{
    if (writer->row != NULL) {
        fputc(writer->style == KS_CSV_SEMICOLON ? ';' : ',', writer->row);
        return;
    }

    writer->row = open_memstream(&writer->row_text, &writer->row_bytes);
    if (writer->row == NULL) {
        ks_out_of_memory();
    }
    if (writer->style == KS_CSV_SEMICOLON && !writer->has_rows) {
        fputs(KS_BOM, writer->row);
    }
}

void ks_csv_text(struct ks_csv_writer *writer, const char *text)
{
    char *guarded = NULL;

    start_cell(writer);
    if (ks_csv_is_guarded(text)) {
        if (asprintf(&guarded, "'%s", text) < 0) {
            ks_out_of_memory();
        }
        text = guarded;
    }

    /* libcsv quotes whatever it is given. A plain word goes bare, for the sake of grep and cut. */
    if (strpbrk(text, ",;\"\t\r\n ") != NULL) {
        csv_fwrite(writer->row, text, strlen(text));
    } else {
        fputs(text, writer->row);
    }
    free(guarded);
}

void ks_csv_decimal(struct ks_csv_writer *writer, const char *digits)
{
    start_cell(writer);
    for (; *digits != '\0'; digits++) {
        fputc(*digits == '.' && writer->style == KS_CSV_SEMICOLON ? ',' : *digits, writer->row);
    }
}

void ks_csv_number(struct ks_csv_writer *writer, double value)
{
    ks_csv_decimal(writer, ks_format_number(value, KS_CSV_DIGITS).text);
}

enum ks_status ks_csv_end_row(struct ks_csv_writer *writer, struct ks_message *error)
{
    fputs("\r\n", writer->row);

    const enum ks_status status =
        fclose(writer->row) == 0
            ? ks_output_write(writer->output, writer->row_text, writer->row_bytes, error)
            : ks_fail(error, "out of memory");

    free(writer->row_text);
    writer->row = NULL;
    writer->has_rows = true;
    return status;
}
