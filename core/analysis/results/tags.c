#include "core/analysis/results/tags.h"

#include <ctype.h>

#include "core/util/map.h"

/* The tags are kept short, because every row repeats them. */
enum { MOST_BYTES = 1000 };

/* The length of the tag's key that `text` starts with, or 0. `-march=native` starts with none. */
static size_t key_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && (text[length] == '-' || text[length] == '.'))) {
        length++;
    }
    return length;
}

/* A tag's value may hold spaces, so it runs up to the space before the next `KEY=`. */
static size_t tag_length(const char *text)
{
    for (const char *space = strchr(text, ' '); space != NULL; space = strchr(space + 1, ' ')) {
        const size_t length = key_length(space + 1);

        if (length > 0 && space[1 + length] == '=') {
            return (size_t)(space - text);
        }
    }
    return strlen(text);
}

static enum ks_status split(struct ks_arena *arena, const char *tag, struct ks_setting *term,
                            struct ks_message *error)
{
    char *value = ks_arena_copy(arena, tag);
    const char *key = ks_trim(strsep(&value, "="));

    if (value == NULL || *key == '\0') {
        return ks_fail(error, "--tag takes KEY=VALUE, not '%.200s'", tag);
    }
    if (key[key_length(key)] != '\0') {
        return ks_fail(error,
                       "--tag: '%.200s' is no key; use letters, digits and _, and after the "
                       "first also - and .",
                       key);
    }

    *term = (struct ks_setting){key, ks_trim(value)};
    if (*term->value == '\0') {
        return ks_fail(error, "--tag: '%.200s' has no value", key);
    }
    if (strcmp(ks_sanitized(arena, "%s", term->value), term->value) != 0) {
        return ks_fail(error,
                       "--tag: the value of '%.200s' must be one line of UTF-8 text, "
                       "without control characters",
                       key);
    }

    const char *next = term->value + tag_length(term->value);

    if (*next != '\0') {
        return ks_fail(error,
                       "--tag: '%.200s' in the value of '%.200s' would be read as another tag; "
                       "give it a --tag of its own, or put a comma for the space",
                       next + 1, key);
    }
    return KS_OK;
}

enum ks_status ks_tags_join(struct ks_arena *arena, const char *const *tags, size_t count,
                            const char **joined, struct ks_message *error)
{
    struct ks_map seen = {0};

    *joined = "";
    for (size_t index = 0; index < count; index++) {
        struct ks_setting term;

        KS_TRY(split(arena, tags[index], &term, error));
        if (!ks_map_add(arena, &seen, ks_lower_copy(arena, term.name))) {
            return ks_fail(error, "--tag: '%.200s' is given twice", term.name);
        }
        *joined = ks_arena_format(arena, "%s%s%s=%s", *joined, index > 0 ? " " : "", term.name,
                                  term.value);
        if (strlen(*joined) > MOST_BYTES) {
            return ks_fail(error, "--tag: '%.200s' takes the tags past their limit of %d bytes",
                           term.name, MOST_BYTES);
        }
    }
    return KS_OK;
}

const char *ks_tags_of(struct ks_arena *scratch, const struct ks_row *const *rows, size_t count)
{
    struct ks_map seen = {0};
    size_t room = 1;

    for (size_t index = 0; index < count; index++) {
        room += strlen(ks_row_text(rows[index], KS_COLUMN_TAGS)) + 1;
    }

    char *tags = KS_NEW(scratch, char, room);
    char *end = tags;

    for (size_t index = 0; index < count; index++) {
        for (const char *rest = ks_row_text(rows[index], KS_COLUMN_TAGS); *rest != '\0';) {
            const size_t length = tag_length(rest);

            if (ks_map_add(scratch, &seen, ks_arena_copy_span(scratch, rest, length))) {
                end = mempcpy(end > tags ? stpcpy(end, " ") : end, rest, length);
            }
            rest += length + (rest[length] == ' ');
        }
    }
    return tags;
}
