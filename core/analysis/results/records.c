#include "core/analysis/results/records.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

enum {
    CHUNK_BYTES = 256 * 1024, /* the header starts within the first chunk */
    LONGEST_RECORD = 1024 * 1024,
    LONGEST_NUL_TAIL = 256 * 1024 * 1024, /* so that reading /dev/zero ends */
    HEADER_NAMES = 3                      /* a line that names so many fixed columns is no title */
};

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_REPALL_NL };

#define NOT_TEXT "%s is not UTF-8 text; " KS_SAVE_AS_UTF8

struct splitter {
    struct ks_record_source *source;
    struct csv_parser parser;
    struct ks_record record;
    bool has_ended;
    bool has_too_many_cells;
    size_t text_bytes;
    char text[LONGEST_RECORD + 1]; /* the cells of the record in hand */
    char chunk[CHUNK_BYTES + 1];
};

/* The bytes of the byte order marks that `text` starts with. `cat` and `paste` leave them at the
 * start of any row or cell. */
static size_t bom_bytes(const char *text)
{
    size_t bytes = 0;

    while (strncmp(text + bytes, KS_BOM, strlen(KS_BOM)) == 0) {
        bytes += strlen(KS_BOM);
    }
    return bytes;
}

/* ---- Finding the header -------------------------------------------------------------------- */

static size_t count_fixed_names(const char *line, char delimiter)
{
    const char ends[] = {delimiter, '\r', '\n', '\0'};
    size_t count = 0;

    do {
        char name[32] = "";

        line += bom_bytes(line);
        line += strspn(line, "\" ");

        const size_t length = strcspn(line, ends);

        memcpy(name, line, length < sizeof name ? length : sizeof name - 1);
        name[strcspn(name, "\"")] = '\0';
        count += ks_column_named(ks_trim(name)) != KS_COLUMN_COUNT;
        line += length;
    } while (*line++ == delimiter);
    return count;
}

/* Skips titles and learns the delimiter. Returns the header's start, or NULL. */
static const char *find_header(struct splitter *splitter)
{
    const char *line = splitter->chunk;

    for (splitter->record.number = 1; *line != '\0'; splitter->record.number++) {
        for (const char *delimiter = ",;\t"; *delimiter != '\0'; delimiter++) {
            if (count_fixed_names(line, *delimiter) >= HEADER_NAMES) {
                splitter->source->table->delimiter = *delimiter;
                return line;
            }
        }
        line += strcspn(line, "\r\n");
        line += *line == '\r';
        line += *line == '\n';
    }
    return NULL;
}

/* ---- Records ------------------------------------------------------------------------------- */

static void take_cell(void *cell, size_t length, void *context)
{
    struct splitter *splitter = context;
    struct ks_record *record = &splitter->record;
    char *copy = splitter->text + splitter->text_bytes;

    if (record->count == KS_MAX_RESULT_COLUMNS) {
        splitter->has_too_many_cells |= length > 0;
        return;
    }

    memcpy(copy, cell, length + 1);
    splitter->text_bytes += length + 1;
    while (isspace((unsigned char)*copy) || bom_bytes(copy) > 0) {
        copy += isspace((unsigned char)*copy) ? 1 : bom_bytes(copy);
    }
    record->cells[record->count++] = ks_trim(copy);
}

static void take_end(int terminator, void *context)
{
    (void)terminator;
    ((struct splitter *)context)->has_ended = true;
}

static enum ks_status hand_over(struct splitter *splitter, enum ks_record_end end,
                                struct ks_message *error)
{
    struct ks_record_source *source = splitter->source;
    struct ks_record *record = &splitter->record;

    if (splitter->has_too_many_cells) {
        return ks_fail(error, "%s: row %" PRIu64 " has more than 1,024 cells", source->table->path,
                       record->number);
    }
    record->end = end;
    KS_TRY(source->receive(source->context, record, error));

    record->count = 0;
    record->stray_quote = 0;
    record->number++;
    record->start = source->bytes;
    splitter->text_bytes = 0;
    splitter->has_ended = false;
    return KS_OK;
}

/* A quote in a cell that is not quoted is taken as text, and marked, since a typed comment may hold
 * one. */
static bool parse(struct splitter *splitter, const char *text, size_t length)
{
    struct csv_parser *parser = &splitter->parser;
    struct ks_record *record = &splitter->record;
    size_t done = csv_parse(parser, text, length, take_cell, take_end, splitter);

    while (done < length && text[done] == '"' && !parser->quoted &&
           csv_error(parser) == CSV_EPARSE) {
        record->stray_quote = record->stray_quote > 0 ? record->stray_quote : record->count + 1;
        csv_set_opts(parser, STRICT & ~CSV_STRICT);
        done += csv_parse(parser, text + done, 1, take_cell, take_end, splitter);
        csv_set_opts(parser, STRICT);
        done += csv_parse(parser, text + done, length - done, take_cell, take_end, splitter);
    }
    return done == length;
}

/* libcsv does not say where a record ends, so it gets one line at a time. */
static enum ks_status feed(struct splitter *splitter, const char *text, struct ks_message *error)
{
    struct ks_record_source *source = splitter->source;
    struct ks_record *record = &splitter->record;

    while (*text != '\0') {
        const bool is_between_records = record->start == source->bytes;
        const bool ends_last_line =
            *text == '\n' && source->last_byte == '\r' && is_between_records;
        const size_t skipped = is_between_records ? bom_bytes(text) : 0; /* a quote may follow */
        size_t length = strcspn(text, "\r\n");

        length += text[length] != '\0';
        source->bytes += length;
        source->last_byte = text[length - 1];
        if (ends_last_line) {
            record->start++;
        } else if (source->bytes - record->start > LONGEST_RECORD) {
            return ks_fail(error, "%s: row %" PRIu64 " is longer than 1 MiB; is a quote left open?",
                           source->table->path, record->number);
        } else if (!parse(splitter, text + skipped, length - skipped)) {
            return ks_fail(error, "%s: row %" PRIu64 ", column %zu: " KS_STRAY_QUOTE,
                           source->table->path, record->number, record->count + 1);
        } else if (splitter->has_ended) {
            KS_TRY(hand_over(splitter, KS_RECORD_LINE_END, error));
        }
        text += length;
    }
    return KS_OK;
}

static enum ks_status finish(struct splitter *splitter, struct ks_message *error)
{
    struct csv_parser *parser = &splitter->parser;
    enum ks_record_end end = KS_RECORD_FILE_END;

    if (csv_fini(parser, take_cell, take_end, splitter) != 0) {
        end = KS_RECORD_OPEN_QUOTE;
        csv_set_opts(parser, CSV_APPEND_NULL);
        csv_fini(parser, take_cell, take_end, splitter);
    }
    return splitter->has_ended ? hand_over(splitter, end, error) : KS_OK;
}

static enum ks_status read_chunk(struct splitter *splitter, struct ks_message *error)
{
    struct ks_record_source *source = splitter->source;
    const size_t length = fread(splitter->chunk, 1, CHUNK_BYTES, source->stream);
    int next = 0;

    splitter->chunk[length] = '\0';

    /* After one NUL, only more of them may follow. */
    for (size_t index = strlen(splitter->chunk); index < length && next == 0; index++) {
        next = (unsigned char)splitter->chunk[index];
        source->nul_bytes++;
    }
    while (next == 0 && source->nul_bytes > 0 && source->nul_bytes < LONGEST_NUL_TAIL) {
        next = getc_unlocked(source->stream);
        source->nul_bytes += next == 0;
    }

    if (ferror(source->stream)) {
        return ks_fail(error, "cannot read %s: %s", source->table->path, strerror(errno));
    }
    if (source->nul_bytes > 0 && next != EOF) {
        return ks_fail(error, NOT_TEXT, source->table->path);
    }
    return KS_OK;
}

static enum ks_status split(struct splitter *splitter, struct ks_message *error)
{
    struct ks_record_source *source = splitter->source;

    KS_TRY(read_chunk(splitter, error));
    if (splitter->chunk[0] == '\0') {
        source->table->is_blank = true;
        return ks_fail(error, "%s %s", source->table->path,
                       source->nul_bytes > 0 ? "holds nothing but NUL bytes" : "is empty");
    }

    const char *text = find_header(splitter);

    if (text == NULL && source->nul_bytes > 0) {
        return ks_fail(error, NOT_TEXT, source->table->path);
    }
    if (text == NULL) {
        return ks_fail(error,
                       "%s is not a result file: it has no header with columns such as "
                       "experiment, case and status, separated by commas, semicolons or tabs",
                       source->table->path);
    }

    const char *title =
        text > splitter->chunk ? splitter->chunk + bom_bytes(splitter->chunk) : text;

    source->table->title = ks_arena_copy_span(source->arena, title, (size_t)(text - title));
    source->bytes = (uint64_t)(text - splitter->chunk);
    splitter->record.start = source->bytes;
    csv_set_delim(&splitter->parser, (unsigned char)source->table->delimiter);

    for (; *text != '\0'; text = splitter->chunk) {
        KS_TRY(feed(splitter, text, error));
        KS_TRY(read_chunk(splitter, error));
    }
    return finish(splitter, error);
}

enum ks_status ks_records_read(struct ks_record_source *source, struct ks_message *error)
{
    struct splitter *splitter = calloc(1, sizeof *splitter);

    if (splitter == NULL) {
        return ks_fail(error, "out of memory");
    }
    splitter->source = source;
    csv_init(&splitter->parser, STRICT);

    const enum ks_status status = split(splitter, error);

    csv_free(&splitter->parser);
    free(splitter);
    return status;
}
