#include "core/util/text.h"

#include <ctype.h>
#include <iconv.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/util/arena.h"
#include "core/util/error.h"

void ks_keep_plain_locale(void)
{
    static locale_t plain;

    plain = plain != NULL ? plain : newlocale(LC_ALL_MASK, "C", NULL);
    uselocale(plain);
}

struct ks_label ks_format_number(double value, int digits)
{
    struct ks_label label = {""};

    if (!isfinite(value)) {
        return label;
    }

    const int magnitude = value == 0 ? 0 : (int)floor(log10(fabs(value)));
    const int decimals = magnitude < digits - 1 ? digits - 1 - magnitude : 0;
    size_t length = 0;

    snprintf(label.text, sizeof label.text, "%.*f", decimals, value);
    length = strlen(label.text);
    if (strchr(label.text, '.') != NULL) {
        while (label.text[length - 1] == '0') {
            length--;
        }
        length -= label.text[length - 1] == '.';
    }
    label.text[length] = '\0';
    return label;
}

static struct ks_label with_unit(double value, int digits, const char *unit)
{
    struct ks_label label = ks_format_number(value, digits);

    ks_append(label.text, sizeof label.text, " %s", unit);
    return label;
}

struct ks_label ks_format_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;

    for (; value >= 1024; unit++) {
        value /= 1024;
    }
    return with_unit(value, 4, units[unit]);
}

struct ks_label ks_format_seconds(double seconds)
{
    static const struct {
        double below;
        double length;
        const char *name;
    } units[] = {{1e-6, 1e-9, "ns"}, {1e-3, 1e-6, "us"}, {1, 1e-3, "ms"},
                 {120, 1, "s"},      {7200, 60, "min"},  {INFINITY, 3600, "h"}};
    size_t unit = 0;

    while (unit + 1 < KS_COUNT(units) && seconds >= units[unit].below) {
        unit++;
    }
    return with_unit(seconds / units[unit].length, 3, units[unit].name);
}

struct ks_label ks_format_shape(const struct ks_shape *shape)
{
    struct ks_label label = {""};

    for (uint64_t axis = 0; axis < shape->rank; axis++) {
        ks_append(label.text, sizeof label.text, "%s%" PRIu64, axis > 0 ? "x" : "",
                  shape->extent[axis]);
    }
    return label;
}

bool ks_repair_utf8(char *text)
{
    /* Nearly all text is ASCII, and so need not be decoded. */
    while (*text != '\0' && (unsigned char)*text < 0x80) {
        text++;
    }
    if (*text == '\0') {
        return true;
    }

    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    size_t left = strlen(text);
    bool was_valid = true;

    if (decoder == (iconv_t)-1) { // NOLINT(performance-no-int-to-ptr): iconv's own way to fail
        ks_out_of_memory();
    }
    while (left > 0) {
        wchar_t characters[256];
        char *end = (char *)characters;
        size_t room = sizeof characters;

        /* iconv stops short of a bad byte, and the next call then makes no progress. */
        iconv(decoder, &text, &left, &end, &room);
        if (room == sizeof characters) {
            *text++ = '?';
            left--;
            was_valid = false;
        }
    }
    iconv_close(decoder);
    return was_valid;
}

/* The length of the sequence that starts with this ESC: ECMA-48's `ESC [ parameters letter`, as for
 * colours. Any other sequence is harmless text once its ESC is removed. */
static size_t escape_length(const char *text)
{
    const size_t opening = text[1] == '[' ? 2 + strspn(text + 2, "0123456789:;<=>?") : 1;

    return opening + (opening > 1 && text[opening] >= '@' && text[opening] <= '~');
}

char *ks_sanitize_text(char *text, const char *kept)
{
    char *end = text;

    for (const char *next = text; *next != '\0';) {
        if (*next == '\033') {
            next += escape_length(next);
        } else {
            *end++ =
                (char)(iscntrl((unsigned char)*next) && strchr(kept, *next) == NULL ? ' ' : *next);
            next++;
        }
    }
    *end = '\0';
    ks_repair_utf8(text);

    /* U+0080 to U+009F are control characters too. */
    for (char *lead = text; (lead = strchr(lead, '\xc2')) != NULL; lead++) {
        if ((unsigned char)lead[1] < 0xa0) {
            lead[0] = lead[1] = ' ';
        }
    }
    return text;
}

char *ks_sanitized(struct ks_arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    char *text = ks_arena_vformat(arena, format, arguments);

    va_end(arguments);
    return ks_sanitize_text(text, "");
}

void ks_note(struct ks_message *notes, const char *format, ...)
{
    struct ks_message note;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);

    if (strstr(notes->text, note.text) == NULL) {
        ks_append(notes->text, sizeof notes->text, "%s%s", notes->text[0] != '\0' ? "; " : "",
                  note.text);
    }
}

void ks_merge_notes(struct ks_message *notes, const struct ks_message *more)
{
    for (const char *note = more->text; *note != '\0';) {
        const char *end = strstr(note, "; ");

        ks_note(notes, "%.*s", end != NULL ? (int)(end - note) : -1, note);
        note = end != NULL ? end + 2 : "";
    }
}

const char *ks_plain_switch(const char *text)
{
    static const char *const pairs[][2] = {{"no", "yes"}, {"false", "true"}, {"off", "on"}};

    for (size_t index = 0; index < 2 * KS_COUNT(pairs); index++) {
        if (strcasecmp(text, pairs[index / 2][index % 2]) == 0) {
            return pairs[0][index % 2];
        }
    }
    return text;
}

bool ks_ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) &&
           strcasecmp(text + strlen(text) - strlen(ending), ending) == 0;
}

char *ks_trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        text[--length] = '\0';
    }
    while (isspace((unsigned char)*text)) {
        text++;
    }
    return text;
}

char *ks_lower(char *text)
{
    for (char *letter = text; *letter != '\0'; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return text;
}

void ks_append(char *buffer, size_t capacity, const char *format, ...)
{
    const size_t length = strlen(buffer);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(buffer + length, capacity - length, format, arguments);
    va_end(arguments);
}

enum { LONGEST_NAME = 63 };

/* Computes Levenshtein's distance, a row at a time. `right` has at most LONGEST_NAME bytes. */
static size_t edit_distance(const char *left, const char *right)
{
    const size_t length = strlen(right);
    size_t row[LONGEST_NAME + 1];

    for (size_t column = 0; column <= length; column++) {
        row[column] = column;
    }
    for (; *left != '\0'; left++) {
        size_t diagonal = row[0]++;

        for (size_t column = 1; column <= length; column++) {
            const size_t replace = diagonal + (tolower((unsigned char)*left) !=
                                               tolower((unsigned char)right[column - 1]));
            const size_t gap = 1 + (row[column] < row[column - 1] ? row[column] : row[column - 1]);

            diagonal = row[column];
            row[column] = replace < gap ? replace : gap;
        }
    }
    return row[length];
}

void ks_nearest_offer(struct ks_nearest *nearest, const char *candidate)
{
    const size_t length = strlen(nearest->typed);

    if (length > LONGEST_NAME) {
        return;
    }

    const size_t distance = edit_distance(candidate, nearest->typed);
    const bool is_close = distance <= (length + 2) / 3;

    if (is_close && (nearest->best == NULL || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
