#include "core/analysis/results/terms.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/analysis/results/series.h"

bool ks_term_next(const char **rest, struct ks_term *term)
{
    term->text = *rest + strspn(*rest, " ");
    term->length = strcspn(term->text, " ");
    term->key_length = strcspn(term->text, "= ");
    *rest = term->text + term->length;
    return term->length > 0;
}

bool ks_term_has_key(const struct ks_term *term, const char *key)
{
    return strncasecmp(term->text, key, term->key_length) == 0 && key[term->key_length] == '\0';
}

bool ks_term_is_option(const struct ks_term *term)
{
    return memchr(term->text, '.', term->key_length) != NULL;
}

const char *ks_case_value(struct ks_arena *arena, const char *case_text, const char *key)
{
    struct ks_term term;

    for (const char *rest = case_text; ks_term_next(&rest, &term);) {
        if (ks_term_has_key(&term, key) && term.length > term.key_length) {
            return ks_arena_copy_span(arena, term.text + term.key_length + 1,
                                      term.length - term.key_length - 1);
        }
    }
    return NULL;
}

const char *ks_series_value(struct ks_arena *arena, const struct ks_series *series, const char *key)
{
    const char *value = ks_case_value(arena, series->case_text, key);

    return value != NULL ? value : ks_row_cell(series->row, ks_table_find(series->row->table, key));
}

size_t ks_tag_key_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && (text[length] == '-' || text[length] == '.'))) {
        length++;
    }
    return length;
}

size_t ks_tag_length(const char *text)
{
    for (const char *space = strchr(text, ' '); space != NULL; space = strchr(space + 1, ' ')) {
        const size_t length = ks_tag_key_length(space + 1);

        if (length > 0 && space[1 + length] == '=') {
            return (size_t)(space - text);
        }
    }
    return strlen(text);
}
