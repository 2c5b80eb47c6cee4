#include "core/sweep/run/tags.h"

#include "core/analysis/results/terms.h"
#include "core/util/map.h"
#include "core/util/text.h"

/* The tags are kept short, because every row repeats them. */
enum { MOST_BYTES = 1000 };

static enum ks_status split(struct ks_arena *arena, const char *tag, struct ks_setting *term,
                            struct ks_message *error)
{
    char *value = ks_arena_copy(arena, tag);
    const char *key = ks_trim(strsep(&value, "="));

    if (value == NULL || *key == '\0') {
        return ks_fail(error, "--tag takes KEY=VALUE, not '%.200s'", tag);
    }
    if (key[ks_tag_key_length(key)] != '\0') {
        return ks_fail(error,
                       "--tag: '%.200s' is no key; use letters, digits and _, and after the "
                       "first also - and .",
                       key);
    }

    *term = (struct ks_setting){key, ks_trim(value)};
    if (*term->value == '\0') {
        return ks_fail(error, "--tag: '%.200s' has no value", key);
    }
    if (strcmp(ks_sanitize_text(ks_arena_copy(arena, term->value), ""), term->value) != 0) {
        return ks_fail(error,
                       "--tag: the value of '%.200s' must be one line of UTF-8 text, "
                       "without control characters",
                       key);
    }

    const char *next = term->value + ks_tag_length(term->value);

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

        void **slot = ks_map_slot(arena, &seen, ks_lower(ks_arena_copy(arena, term.name)));

        if (*slot != NULL) {
            return ks_fail(error, "--tag: '%.200s' is given twice", term.name);
        }
        *slot = (void *)term.name;
        *joined = ks_arena_format(arena, "%s%s%s=%s", *joined, index > 0 ? " " : "", term.name,
                                  term.value);
        if (strlen(*joined) > MOST_BYTES) {
            return ks_fail(error, "--tag: '%.200s' takes the tags past their limit of %d bytes",
                           term.name, MOST_BYTES);
        }
    }
    return KS_OK;
}
