#include "core/analysis/results/terms.h"

#include <string.h>
#include <strings.h>

#include "core/util/error.h"
#include "core/util/text.h"

static struct ks_terms split(struct ks_arena *arena, const char *text, const char *separator)
{
    size_t most = 1;
    size_t count = 0;

    for (const char *rest = text; (rest = strchr(rest, *separator)) != NULL; rest++) {
        most++;
    }

    struct ks_term *items = KS_NEW(arena, struct ks_term, most);

    for (char *rest = ks_arena_copy(arena, text); rest != NULL;) {
        char *word = strsep(&rest, separator);

        if (*word != '\0') {
            items[count].key = strsep(&word, "=");
            items[count++].value = word;
        }
    }
    return (struct ks_terms){items, count};
}

struct ks_terms ks_terms_parse(struct ks_arena *arena, const char *text)
{
    return split(arena, text, " ");
}

bool ks_term_has_key(const struct ks_term *term, const char *key)
{
    return strcasecmp(term->key, key) == 0;
}

bool ks_term_is_option(const struct ks_term *term)
{
    return strchr(term->key, '.') != NULL;
}

const char *ks_terms_find(struct ks_terms terms, const char *key)
{
    for (const struct ks_term *term = terms.items; term < terms.items + terms.count; term++) {
        if (term->value != NULL && ks_term_has_key(term, key)) {
            return term->value;
        }
    }
    return NULL;
}

char *ks_terms_text(struct ks_arena *arena, struct ks_terms terms, const char *const *omitted,
                    size_t omitted_count)
{
    struct obstack *text = &arena->stack;

    for (const struct ks_term *term = terms.items; term < terms.items + terms.count; term++) {
        size_t index = 0;

        while (index < omitted_count && !ks_term_has_key(term, omitted[index])) {
            index++;
        }
        if (index < omitted_count) {
            continue;
        }
        obstack_1grow(text, ' ');
        obstack_grow(text, term->key, (int)strlen(term->key));
        if (term->value != NULL) {
            obstack_1grow(text, '=');
            obstack_grow(text, term->value, (int)strlen(term->value));
        }
    }
    obstack_1grow(text, '\0');
    return obstack_finish(text);
}

struct ks_settings ks_settings_parse(struct ks_arena *arena, const char *cell)
{
    static const char *const apart[] = {"best_of", "source", KS_DEFAULTS_KEY};
    const struct ks_terms terms = ks_terms_parse(arena, cell);
    const char *best_of = ks_terms_find(terms, apart[0]);
    const char *source = ks_terms_find(terms, apart[1]);
    const char *defaults = ks_terms_find(terms, apart[2]);

    return (struct ks_settings){
        .measuring = ks_trim(ks_terms_text(arena, terms, apart, KS_COUNT(apart))),
        .best_of = best_of != NULL ? best_of : "",
        .source = source != NULL ? source : "",
        .defaults = split(arena, defaults != NULL ? defaults : "", ","),
    };
}
