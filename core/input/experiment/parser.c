/* inih parses the text. It reports no line numbers, and its rules are narrower than ours, so it is
 * fed by a reader that counts the lines and prepares each. Only Debian's build of inih can change
 * those rules at run time, so none is changed. */
#include "core/input/experiment/ini.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>

#include "core/util/map.h"
#include "core/util/text.h"

enum {
    LONGEST_KEY = 128,
    INIH_LONGEST_SECTION = 49, /* it cuts a longer name short */
    INIH_SPARE_BYTES = 3       /* of its buffer for a line */
};

struct reader {
    struct ks_ini *ini;
    const char *file;
    uint32_t line;
    char *unread; /* the rest of the file; NULL at its end */

    const char *pending;         /* the prepared line, until inih has reported what it holds */
    struct ks_setting set_aside; /* each part of it for which inih got `...` instead; else NULL */
    bool owes_empty_key;         /* inih reports a section only along with a key */

    struct ks_section *section;
    struct ks_entry *entry;
    struct ks_map headers; /* from each section's name, in lower case, to its line */
    struct ks_map keys;    /* from each key of this section to its line */
    enum ks_status status;
    struct ks_message *error;
};

/* ---- The lines that inih gets -------------------------------------------------------------- */

static char *next_line(struct reader *reader)
{
    char *line = reader->unread;
    char *end = line + strcspn(line, "\r\n");

    reader->line++;
    reader->unread = *end == '\0' ? NULL : end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    return line;
}

/* Undoes what editors and word processors put in. No replacement is longer than what it replaces. */
static void make_plain(char *line, bool is_header)
{
    static const struct {
        const char *typeset;
        const char *plain;
        bool in_headers;
    } replacements[] = {
        {"\uFEFF", "", true},    {"\u00A0", " ", true},  {"\u201C", "\"", false},
        {"\u201D", "\"", false}, {"\u2018", "'", false}, {"\u2019", "'", false},
        {"\u00D7", "x", false},
    };
    char *end = line;

    while (*line != '\0') {
        size_t index = isascii((unsigned char)*line) ? KS_COUNT(replacements) : 0;

        while (
            index < KS_COUNT(replacements) &&
            (strncmp(line, replacements[index].typeset, strlen(replacements[index].typeset)) != 0 ||
             (is_header && !replacements[index].in_headers))) {
            index++;
        }
        if (index < KS_COUNT(replacements)) {
            end = mempcpy(end, replacements[index].plain, strlen(replacements[index].plain));
            line += strlen(replacements[index].typeset);
        } else {
            *end++ = *line++;
        }
    }
    *end = '\0';
}

/* Our comments start at any `;` or `#` outside a value's quotes. inih knows no quotes, and within a
 * line it takes only a `;` that follows a space. */
static void cut_comment(char *line)
{
    char before = ',';

    for (; *line != '\0' && *line != ';' && *line != '#'; line++) {
        const bool opens = (*line == '"' || *line == '\'') && strchr("=:,", before) != NULL;
        char *closing = opens ? strchr(line + 1, *line) : NULL;

        line = closing != NULL ? closing : line;
        if (!isspace((unsigned char)*line)) {
            before = *line;
        }
    }
    *line = '\0';
}

/* inih takes every indented line for a continuation, but people indent keys too. In a kernel file,
 * `==`, `<=` or the colon of `?:` may stand in a line that does continue a value. */
static bool starts_with_key(const char *text, bool is_kernel_file)
{
    const char *colon = strchr(text, ':');
    const char *sign = text + strspn(text, KS_WORD_CHARACTERS ".");

    if (!is_kernel_file) {
        return strchr(text, '=') != NULL ||
               (colon != NULL && (colon[1] == '\0' || isspace((unsigned char)colon[1])));
    }
    sign += strspn(sign, " \t");
    return isalpha((unsigned char)*text) && (*sign == '=' || *sign == ':') && sign[1] != '=' &&
           sign[1] != ':';
}

/* A name may hold brackets: it ends at the first `]` that nothing but a comment follows. */
static enum ks_status prepare_header(struct reader *reader, char *header, const char **given)
{
    char *end = strchr(header, ']');

    while (end != NULL && strchr(";#", end[1 + strspn(end + 1, " \t")]) == NULL) {
        end = strchr(end + 1, ']');
    }
    if (end == NULL) {
        return ks_fail_at(reader->error, reader, "a section's header is [NAME], alone on its line");
    }
    end[1] = '\0';
    *given = reader->pending = header;
    reader->owes_empty_key = true;

    if (end - header - 1 > INIH_LONGEST_SECTION || strpbrk(header, "];") != end) {
        *end = '\0';
        reader->set_aside.name = header + 1;
        *given = "[...]";
    }
    return KS_OK;
}

/* Only a continuation stays indented. A line is set aside if it is too long for inih, or has a `;`
 * in quotes. */
static const char *prepare_entry(struct reader *reader, char *line, size_t longest)
{
    char *text = ks_trim(line);

    if (*text == '\0') {
        return "";
    }

    const bool continues = text != line && reader->entry != NULL &&
                           !starts_with_key(text, reader->ini->is_kernel_file);

    reader->pending = continues ? text - 1 : text;
    if (strlen(reader->pending) <= longest && strchr(text, ';') == NULL) {
        return reader->pending;
    }

    text = ks_arena_copy(reader->ini->arena, text);
    reader->set_aside.name = continues ? NULL : ks_trim(strsep(&text, "=:"));
    reader->set_aside.value = text;
    return continues ? " ..." : text != NULL ? "... = ..." : "...";
}

static enum ks_status prepare_line(struct reader *reader, size_t longest, const char **given)
{
    char *line = next_line(reader);

    if (strlen(line) > KS_MAX_LINE_BYTES) {
        return ks_fail_at(reader->error, reader, "the line is longer than the limit of 64 KiB");
    }

    reader->set_aside = (struct ks_setting){0};
    make_plain(line, true);
    if (line[strspn(line, " \t")] == '[') {
        return prepare_header(reader, ks_trim(line), given);
    }
    make_plain(line, false);
    cut_comment(line);
    *given = prepare_entry(reader, line, longest);
    return KS_OK;
}

/* inih calls this in place of fgets. It would go on after a line that it cannot parse, so the text
 * ends there. */
static char *give_line(char *buffer, int capacity, void *context)
{
    struct reader *reader = context;
    const char *given = "=";

    if (reader->owes_empty_key) {
        reader->owes_empty_key = false;
    } else if (reader->status == KS_OK && reader->pending == NULL && reader->unread != NULL) {
        reader->status = prepare_line(reader, (size_t)capacity - INIH_SPARE_BYTES, &given);
    } else {
        return NULL;
    }
    snprintf(buffer, (size_t)capacity, "%s", given);
    return reader->status == KS_OK ? buffer : NULL;
}

/* ---- What inih finds ----------------------------------------------------------------------- */

/* Refuses a name that `seen` has already. */
static enum ks_status refuse_duplicate(struct reader *reader, struct ks_map *seen, const char *name,
                                       const char *what)
{
    struct ks_arena *arena = reader->ini->arena;
    void **slot = ks_map_slot(arena, seen, ks_lower_copy(arena, name));
    uint32_t *line = *slot;

    if (line != NULL) {
        return ks_fail_at(reader->error, reader, "the %s '%s' is given twice, first on line %u",
                          what, name, *line);
    }
    *slot = line = KS_NEW(arena, uint32_t, 1);
    *line = reader->line;
    return KS_OK;
}

static enum ks_status add_section(struct reader *reader, const char *written)
{
    struct ks_ini *ini = reader->ini;
    char *name = ks_trim(ks_arena_copy(ini->arena, written));
    const bool is_defaults =
        ks_word_index("defaults global default", ' ', ks_lower_copy(ini->arena, name)) >= 0;

    if (name[0] == '\0') {
        return ks_fail_at(reader->error, reader, "the section has no name");
    }
    if (!ks_repair_utf8(name)) {
        return ks_fail_at(reader->error, reader, "[%s] is not UTF-8; save the file as UTF-8", name);
    }
    KS_TRY(refuse_duplicate(reader, &reader->headers, is_defaults ? "defaults" : name, "section"));

    reader->section =
        is_defaults ? &ini->defaults : KS_APPEND(ini->arena, ini->sections, ini->section_count);
    *reader->section =
        (struct ks_section){.name = name, .file = reader->file, .line = reader->line};
    reader->entry = NULL;
    reader->keys = (struct ks_map){0};
    return KS_OK;
}

static enum ks_status refuse_line(const struct reader *reader)
{
    return ks_fail_at(reader->error, reader, "expected KEY = VALUE, not '%.80s'%s", reader->pending,
                      reader->entry != NULL ? "; indent a line that continues a list" : "");
}

static enum ks_status add_key(struct reader *reader, const char *key)
{
    if (!isalnum((unsigned char)*key) || strlen(key) > LONGEST_KEY) {
        return refuse_line(reader);
    }
    if (reader->section == NULL) {
        return ks_fail_at(reader->error, reader,
                          "'%s' stands before any section; put it under [%s]", key,
                          reader->ini->is_kernel_file ? "kernel" : "defaults");
    }
    KS_TRY(refuse_duplicate(reader, &reader->keys, key, "key"));
    reader->entry =
        ks_section_add(reader->ini->arena, reader->section, key, reader->file, reader->line);
    return KS_OK;
}

static enum ks_status add_value(struct reader *reader, const char *key, const char *value)
{
    struct ks_arena *arena = reader->ini->arena;

    /* inih reports a continuation just as it would a key that is given again. */
    KS_TRY(isspace((unsigned char)*reader->pending) ? KS_OK : add_key(reader, key));

    if (reader->ini->is_kernel_file) {
        ks_entry_add(arena, reader->entry, ks_trim(ks_arena_copy(arena, value)), reader->line);
    } else {
        ks_entry_add_list(arena, reader->entry, value, reader->line);
    }
    return KS_OK;
}

static int take_entry(void *context, const char *section, const char *key, const char *value)
{
    struct reader *reader = context;
    const struct ks_setting aside = reader->set_aside;

    /* A build of inih may also report headers and lines without `=`, which have no value. */
    if (value == NULL) {
        return 1;
    }
    if (*reader->pending == '[') {
        reader->status = add_section(reader, aside.name != NULL ? aside.name : section);
    } else {
        reader->status = add_value(reader, aside.name != NULL ? aside.name : key,
                                   aside.value != NULL ? aside.value : value);
    }
    reader->pending = NULL;
    return reader->status == KS_OK;
}

/* ---- The whole text ------------------------------------------------------------------------ */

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
        .error = error,
    };

    if (ini_parse_stream(give_line, &reader, take_entry, &reader) < 0) {
        ks_out_of_memory();
    }
    KS_TRY(reader.status);
    KS_TRY(reader.pending != NULL ? refuse_line(&reader) : KS_OK);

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
