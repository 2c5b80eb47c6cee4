#include "core/csv/writer.h"

#include <csv.h>
#include <strings.h>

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

/* Returns the stream that takes the cell. */
static FILE *start_cell(struct ks_csv_writer *writer)
{
    const bool is_semicolon = writer->style == KS_CSV_SEMICOLON;

    if (writer->row.stream != NULL) {
        fputc(is_semicolon ? ';' : ',', writer->row.stream);
    } else {
        ks_memory_open(&writer->row);
        fputs(is_semicolon && !writer->has_rows ? KS_BOM : "", writer->row.stream);
    }
    return writer->row.stream;
}

void ks_csv_text(struct ks_csv_writer *writer, const char *text)
{
    FILE *row = start_cell(writer);
    char *guarded = NULL;

    if (ks_csv_is_guarded(text)) {
        if (asprintf(&guarded, "'%s", text) < 0) {
            ks_out_of_memory();
        }
        text = guarded;
    }

    /* libcsv quotes whatever it is given. A plain word goes bare, for the sake of grep and cut. */
    if (strpbrk(text, ",;\"\t\r\n ") != NULL) {
        csv_fwrite(row, text, strlen(text));
    } else {
        fputs(text, row);
    }
    free(guarded);
}

void ks_csv_decimal(struct ks_csv_writer *writer, const char *digits)
{
    FILE *row = start_cell(writer);

    for (; *digits != '\0'; digits++) {
        fputc(*digits == '.' && writer->style == KS_CSV_SEMICOLON ? ',' : *digits, row);
    }
}

void ks_csv_number(struct ks_csv_writer *writer, double value)
{
    ks_csv_decimal(writer, ks_format_number(value, KS_CSV_DIGITS).text);
}

enum ks_status ks_csv_end_row(struct ks_csv_writer *writer, struct ks_message *error)
{
    fputs("\r\n", writer->row.stream);
    ks_memory_close(&writer->row);

    const enum ks_status status =
        ks_output_write(writer->output, writer->row.content, writer->row.bytes, error);

    free(writer->row.content);
    writer->row.stream = NULL;
    writer->has_rows = true;
    return status;
}
