/* inih has a short line buffer, reports neither lines nor empty sections, and takes any indented
 * line for a continuation. So it is fed by a reader that knows physical lines, keeps headers and
 * comments to itself, and hands each value on in pieces. */
#include "core/input/experiment/parser.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>

#include "core/util/map.h"
#include "core/util/text.h"

/* Control characters are refused in a file, so these two are free to guard text from inih. */
#define EDGE      "\1" /* around each piece, whose outer spaces inih would strip */
#define SEMICOLON '\2' /* stands for a `;` in quotes, which inih would take for a comment */

enum { LONGEST_KEY = 128, PIECE_BYTES = 48 };

struct reader {
    struct ks_ini *ini;
    const char *file;
    uint32_t line;
    char *unread; /* the rest of the file; NULL at its end */
    char *unsent; /* the rest of the line's value */
    char *value;  /* the line's value, as its pieces come back */
    size_t value_bytes;
    struct ks_section *section;
    struct ks_entry *entry;
    struct ks_map headers; /* from each section's name, in lower case, to its line */
    struct ks_map keys;    /* from each key of this section to its line */
    enum ks_status status;
    struct ks_message *error;
};

static char *next_line(struct reader *reader)
{
    char *line = reader->unread;
    char *end = line + strcspn(line, "\r\n");

    reader->line++;
    reader->unread = *end == '\0' ? NULL : end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    return line;
}

/* Undoes what editors and word processors put in. No stand-in is longer than what it replaces. */
static void make_plain(char *line, bool is_header)
{
    static const struct {
        const char *typeset;
        const char *plain;
        bool in_headers;
    } stand_ins[] = {
        {"\uFEFF", "", true},    {"\u00A0", " ", true},  {"\u201C", "\"", false},
        {"\u201D", "\"", false}, {"\u2018", "'", false}, {"\u2019", "'", false},
        {"\u00D7", "x", false},
    };
    char *end = line;

    while (*line != '\0') {
        size_t index = 0;

        while (index < KS_COUNT(stand_ins) &&
               (strncmp(line, stand_ins[index].typeset, strlen(stand_ins[index].typeset)) != 0 ||
                (is_header && !stand_ins[index].in_headers))) {
            index++;
        }
        if (index < KS_COUNT(stand_ins)) {
            end = mempcpy(end, stand_ins[index].plain, strlen(stand_ins[index].plain));
            line += strlen(stand_ins[index].typeset);
        } else {
            *end++ = *line++;
        }
    }
    *end = '\0';
}

static void cut_comment(char *line)
{
    char before = ',';

    for (; *line != '\0' && *line != ';' && *line != '#'; line++) {
        const bool opens = (*line == '"' || *line == '\'') && strchr("=:,", before) != NULL;
        char *closing = opens ? strchr(line + 1, *line) : NULL;

        for (; closing != NULL && line < closing; line++) {
            *line = (char)(*line == ';' ? SEMICOLON : *line);
        }
        if (!isspace((unsigned char)*line)) {
            before = *line;
        }
    }
    *line = '\0';
}

/* Refuses a name that `seen` has already. */
static enum ks_status claim(struct reader *reader, struct ks_map *seen, const char *name,
                            const char *what)
{
    struct ks_arena *arena = reader->ini->arena;
    void **slot = ks_map_slot(arena, seen, ks_lower(ks_arena_copy(arena, name)));
    uint32_t *line = *slot;

    if (line != NULL) {
        return ks_fail_at(reader->error, reader, "the %s '%s' is given twice, first on line %u",
                          what, name, *line);
    }
    *slot = line = KS_NEW(arena, uint32_t, 1);
    *line = reader->line;
    return KS_OK;
}

static enum ks_status start_section(struct reader *reader, char *header)
{
    struct ks_ini *ini = reader->ini;
    char *end = strchr(header, ']');

    /* A name may hold brackets: it ends at the first `]` that nothing but a comment follows. */
    while (end != NULL && strchr(";#", end[1 + strspn(end + 1, " \t")]) == NULL) {
        end = strchr(end + 1, ']');
    }
    if (end == NULL) {
        return ks_fail_at(reader->error, reader, "a section's header is [NAME], alone on its line");
    }
    *end = '\0';

    char *name = ks_trim(header + 1);
    const char *word = ks_lower(ks_arena_copy(ini->arena, name));
    const bool is_defaults = ks_word_index("defaults global default", ' ', word) >= 0;

    if (name[0] == '\0') {
        return ks_fail_at(reader->error, reader, "the section has no name");
    }
    if (!ks_repair_utf8(name)) {
        return ks_fail_at(reader->error, reader, "[%s] is not UTF-8; save the file as UTF-8", name);
    }
    KS_TRY(claim(reader, &reader->headers, is_defaults ? "defaults" : name, "section"));

    reader->section =
        is_defaults ? &ini->defaults : KS_APPEND(ini->arena, ini->sections, ini->section_count);
    *reader->section =
        (struct ks_section){.name = name, .file = reader->file, .line = reader->line};
    reader->entry = NULL;
    reader->keys = (struct ks_map){0};
    return KS_OK;
}

/* In a kernel file, `==`, `<=` or the colon of `?:` may stand in a line that continues a value. */
static bool starts_with_key(const char *text)
{
    const char *sign = text;

    while (isalnum((unsigned char)*sign) || *sign == '_' || *sign == '.') {
        sign++;
    }

    const bool has_name = sign > text && isalpha((unsigned char)*text);

    sign += strspn(sign, " \t");
    return has_name && (*sign == '=' || *sign == ':') && sign[1] != '=' && sign[1] != ':';
}

static bool is_key_line(const struct reader *reader, const char *text, bool is_indented)
{
    const char *colon = strchr(text, ':');

    if (!is_indented || reader->entry == NULL) {
        return true;
    }
    if (reader->ini->is_kernel_file) {
        return starts_with_key(text);
    }
    return strchr(text, '=') != NULL ||
           (colon != NULL && (colon[1] == '\0' || isspace((unsigned char)colon[1])));
}

/* Takes one physical line. The parts that inih must see are left in `key` and `reader->unsent`. */
static enum ks_status take_line(struct reader *reader, const char **key)
{
    char *line = next_line(reader);

    if (strlen(line) > KS_MAX_LINE_BYTES) {
        return ks_fail_at(reader->error, reader, "the line is longer than the limit of 64 KiB");
    }

    make_plain(line, true);
    if (line[strspn(line, " \t")] == '[') {
        return start_section(reader, ks_trim(line));
    }
    make_plain(line, false);
    cut_comment(line);

    char *text = ks_trim(line);

    if (text[0] != '\0' && is_key_line(reader, text, text != line)) {
        const char *whole = ks_arena_copy(reader->ini->arena, text);

        *key = ks_trim(strsep(&text, "=:"));
        if (text == NULL || !isalnum((unsigned char)**key) || strlen(*key) > LONGEST_KEY) {
            return ks_fail_at(reader->error, reader, "expected KEY = VALUE, not '%.80s'%s", whole,
                              reader->entry != NULL ? "; indent a line that continues a list" : "");
        }
        if (reader->section == NULL) {
            return ks_fail_at(reader->error, reader,
                              "'%s' stands before any section; put it under [%s]", *key,
                              reader->ini->is_kernel_file ? "kernel" : "defaults");
        }
        KS_TRY(claim(reader, &reader->keys, *key, "key"));
    }
    reader->unsent = text;
    return KS_OK;
}

/* inih calls this in place of fgets. A piece is sent as `KEY=...` or, to continue that key, as an
 * indented line. */
static char *send_piece(char *buffer, int capacity, void *context)
{
    struct reader *reader = context;
    const char *key = NULL;

    while (reader->status == KS_OK && key == NULL && reader->unsent[0] == '\0') {
        if (reader->unread == NULL) {
            return NULL;
        }
        reader->status = take_line(reader, &key);
    }
    if (reader->status != KS_OK) {
        return NULL;
    }

    const int length = (int)strnlen(reader->unsent, PIECE_BYTES);

    snprintf(buffer, (size_t)capacity, "%s%s" EDGE "%.*s" EDGE "\n", key != NULL ? key : "",
             key != NULL ? "=" : " ", length, reader->unsent);
    reader->unsent += length;
    return buffer;
}

static int receive_piece(void *context, const char *section, const char *key, const char *piece)
{
    struct reader *reader = context;
    struct ks_arena *arena = reader->ini->arena;

    (void)section;
    if (reader->keys.count > reader->section->entry_count) {
        reader->entry = ks_section_add(arena, reader->section, key, reader->file, reader->line);
    }

    for (piece++; *piece != EDGE[0]; piece++) {
        reader->value[reader->value_bytes++] = (char)(*piece == SEMICOLON ? ';' : *piece);
    }
    if (reader->unsent[0] != '\0') {
        return 1;
    }

    reader->value[reader->value_bytes] = '\0';
    reader->value_bytes = 0;
    if (reader->ini->is_kernel_file) {
        *KS_APPEND(arena, reader->entry->values, reader->entry->value_count) =
            (struct ks_value){.text = ks_trim(ks_arena_copy(arena, reader->value)),
                              .file = reader->file,
                              .line = reader->line};
    } else {
        ks_entry_add_list(arena, reader->entry, reader->value, reader->line);
    }
    return 1;
}

static enum ks_status check_bytes(const char *file, const char *text, size_t bytes,
                                  struct ks_message *error)
{
    uint32_t line = 1;

    if (bytes > KS_MAX_FILE_BYTES) {
        return ks_fail(error, "%s: the file is larger than the limit of 1 MiB", file);
    }

    for (size_t index = 0; index < bytes; index++) {
        /* The second byte of a UTF-16 character is NUL for all of ASCII. */
        if ((unsigned char)text[index] < ' ' && text[index] != '\t' && text[index] != '\r' &&
            text[index] != '\n') {
            ks_say_at(error, file, line, "%s",
                      text[index] == '\0' ? "this is not UTF-8 text; save a UTF-16 file as UTF-8"
                                          : "the line holds a control character");
            return KS_FAILED;
        }
        line += text[index] == '\n';
    }
    return KS_OK;
}

enum ks_status ks_ini_parse(struct ks_ini *ini, const char *text, size_t bytes,
                            struct ks_message *error)
{
    KS_TRY(check_bytes(ini->file, text, bytes, error));

    struct reader reader = {
        .ini = ini,
        .file = ini->file,
        .unread = ks_arena_copy_span(ini->arena, text, bytes),
        .unsent = KS_NEW(ini->arena, char, 1),
        .value = KS_NEW(ini->arena, char, KS_MAX_LINE_BYTES + 1),
        .error = error,
    };

    if (ini_parse_stream(send_piece, &reader, receive_piece, &reader) != 0) {
        return ks_fail_at(error, &reader, "the file cannot be parsed up to here");
    }
    KS_TRY(reader.status);

    if (ini->section_count == 0 && !ini->is_kernel_file) {
        return ks_fail(error, "%s:1: the file has no experiment; start one with a line such as %s",
                       ini->file, "[copy]");
    }
    return KS_OK;
}

enum ks_status ks_ini_read(struct ks_ini *ini, struct ks_message *error)
{
    char *text = KS_NEW(ini->arena, char, KS_MAX_FILE_BYTES + 1);
    FILE *file = fopen(ini->file, "re");
    const size_t bytes = file != NULL ? fread(text, 1, KS_MAX_FILE_BYTES + 1, file) : 0;
    const int cause = file == NULL || ferror(file) ? errno : 0;

    if (file != NULL) {
        fclose(file);
    }
    if (cause != 0) {
        return ks_fail(error, "cannot read %s: %s", ini->file, strerror(cause));
    }
    return ks_ini_parse(ini, text, bytes, error);
}
