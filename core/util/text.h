/* Small operations on text. Numbers are written the same in every locale. */
#ifndef KS_UTIL_TEXT_H
#define KS_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ksweep/backend.h>

#include "core/util/arena.h"

/* Sets of characters, for strspn. A word is what C takes for a name or a number. */
#define KS_DIGITS          "0123456789"
#define KS_LETTERS         "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define KS_WORD_CHARACTERS KS_LETTERS KS_DIGITS "_"

/* Holds this thread to the C locale, whatever a backend has set or will set for the process. */
void ks_keep_plain_locale(void);

/* Short text returned by value: `printf("%s", ks_format_bytes(size).text)`. */
struct ks_label {
    char text[96];
};

/* Writes a plain decimal with at least `digits` significant digits and no exponent; "" if the value
 * is not finite. */
struct ks_label ks_format_number(double value, int digits);
/* `16 KiB`, `1.5 GiB`, `100 B`. */
struct ks_label ks_format_bytes(uint64_t bytes);
/* `850 ns`, `12.3 us`, `4.1 s`, `3 min`. */
struct ks_label ks_format_seconds(double seconds);
/* `4096x4096`, or a bare number. */
struct ks_label ks_format_shape(const struct ks_shape *shape);

/* How many letters wide the character is that this byte of UTF-8 starts; 0 if it starts none. Those
 * of three bytes or more are mostly East Asian, and twice as wide. */
static inline size_t ks_byte_width(char byte)
{
    return (size_t)((byte & 0xc0) != 0x80) + (size_t)((byte & 0xe0) == 0xe0);
}

/* Replaces each byte that is not UTF-8 with `?`. Returns true if the text was valid already. */
bool ks_repair_utf8(char *text);

/* Makes foreign text safe for a terminal or a cell, in place: it removes escape sequences, turns
 * control characters that are not in `kept` into spaces, and repairs the UTF-8. */
char *ks_sanitize_text(char *text, const char *kept);

/* Formats one line, and sanitizes it. */
__attribute__((format(printf, 2, 3))) char *ks_sanitized(struct ks_arena *arena, const char *format,
                                                         ...);

/* Adds a note to `notes`, after a semicolon, unless it is empty or already there. */
__attribute__((format(printf, 2, 3))) void ks_note(struct ks_message *notes, const char *format,
                                                   ...);

/* The same for each note of `more`. */
void ks_merge_notes(struct ks_message *notes, const struct ks_message *more);

/* "yes" for yes, true or on, "no" for no, false or off, in any letter case; otherwise `text`. */
const char *ks_plain_switch(const char *text);

/* Ignores letter case. */
bool ks_ends_with(const char *text, const char *ending);

/* Both work in place; ks_trim returns the new start. */
char *ks_trim(char *text);
char *ks_lower(char *text);

static inline char *ks_lower_copy(struct ks_arena *arena, const char *text)
{
    return ks_lower(ks_arena_copy(arena, text));
}

/* Adds to the text in `buffer`, cutting it at `capacity`. */
__attribute__((format(printf, 3, 4))) void ks_append(char *buffer, size_t capacity,
                                                     const char *format, ...);

/* Finds the name that the user meant by a mistyped name. Start with `{.typed = text}`, offer each
 * candidate, and read `best`, which stays NULL if none is close. Letter case makes no
 * difference. */
struct ks_nearest {
    const char *typed;
    const char *best;
    size_t distance;
};

void ks_nearest_offer(struct ks_nearest *nearest, const char *candidate);

#endif
