/* The lists, words and names that a kernel file's values are made of. */
#include <ctype.h>

#include "core/input/experiment/keys.h"
#include "core/input/kernel/reader.h"
#include "workloads/recipe.h"

static enum ks_status refuse_empty(struct ks_reader *reader, const struct ks_entry *entry)
{
    return ks_refuse(reader, entry, "'%s' has no value", entry->spelling);
}

enum ks_status ks_read_whole(struct ks_reader *reader, const struct ks_entry *entry,
                             struct ks_value *value)
{
    struct obstack *text = &reader->arena->stack;

    for (size_t index = 0; index < entry->value_count; index++) {
        obstack_printf(text, " %s", entry->values[index].text);
    }
    obstack_1grow(text, '\0');
    *value = (struct ks_value){
        .text = ks_unquote(obstack_finish(text)), .file = entry->file, .line = entry->line};
    return *value->text != '\0' ? KS_OK : refuse_empty(reader, entry);
}

/* `&i32 n` and `&{...}` are arguments, and no halves of `a & b`. */
static bool is_address(const char *text)
{
    char type[8];
    char next = 0;

    return sscanf(text, "& %1[{]", type) == 1 ||
           (sscanf(text, "& %7[a-zA-Z0-9]%*[ \t]%c", type, &next) == 2 &&
            ks_read_type(ks_lower(type), &(enum ks_dtype){0}));
}

/* The end of a line ends an item too, unless an operator stands on either side of it. */
static bool goes_on(const char *line, const char *next)
{
    const bool is_number = next[0] == '-' && isdigit((unsigned char)next[1]);

    return (*line != '\0' && strchr("+-*/%<>=&|^?:!", line[strlen(line) - 1]) != NULL) ||
           (*next != '\0' && !is_number && !is_address(next) &&
            strchr("+-*/%<>=&|^?:", *next) != NULL) ||
           strncmp(next, "!=", 2) == 0;
}

static void end_item(struct ks_reader *reader, struct ks_entry *list, uint32_t line, bool is_tight)
{
    obstack_1grow(&reader->arena->stack, '\0');

    const char *text = ks_unquote(obstack_finish(&reader->arena->stack));

    if (*text != '\0') {
        ks_entry_add(reader->arena, list, text, line)->is_tight = is_tight;
    }
}

enum ks_status ks_read_list(struct ks_reader *reader, const struct ks_entry *entry,
                            struct ks_entry *list)
{
    *list = (struct ks_entry){0};
    if (entry == NULL) {
        return KS_OK;
    }

    const bool has_paths = strcmp(entry->key, "source") == 0;
    int depth = 0;

    *list = (struct ks_entry){entry->key, entry->file, entry->line, .spelling = entry->spelling};
    for (size_t index = 0; index < entry->value_count; index++) {
        const struct ks_value *line = &entry->values[index];
        bool is_tight = false;

        for (const char *next = line->text; *next != '\0'; next++) {
            depth += (*next == '(' || *next == '{') - (*next == ')' || *next == '}');
            if (*next == ',' && depth <= 0) {
                end_item(reader, list, line->line, is_tight);
                is_tight = next > line->text && isalnum((unsigned char)next[-1]) &&
                           isalnum((unsigned char)next[1]);
            } else {
                obstack_1grow(&reader->arena->stack, *next);
            }
        }
        if (index + 1 < entry->value_count && !has_paths &&
            (depth > 0 || goes_on(line->text, line[1].text))) {
            obstack_1grow(&reader->arena->stack, ' ');
        } else {
            end_item(reader, list, line->line, is_tight);
        }
    }
    KS_TRY(has_paths ? KS_OK : ks_check_commas(NULL, list, reader->error));
    return list->value_count > 0 ? KS_OK : refuse_empty(reader, entry);
}

enum ks_status ks_read_inner_list(struct ks_reader *reader, const struct ks_value *inner,
                                  const char *key, struct ks_entry *list)
{
    struct ks_value line = *inner;

    return ks_read_list(reader, &(struct ks_entry){key, line.file, line.line, &line, 1, key}, list);
}

enum ks_status ks_read_at_most(struct ks_reader *reader, const struct ks_section *section,
                               const char *key, size_t limit, struct ks_entry *list)
{
    const struct ks_entry *entry = ks_section_entry(section, key);

    KS_TRY(ks_read_list(reader, entry, list));
    return list->value_count <= limit
               ? KS_OK
               : ks_refuse(reader, entry, "'%s' is past its limit of %zu values", key, limit);
}

const char *ks_title_of(struct ks_reader *reader, const struct ks_section *section)
{
    const char *title = section->name;

    ks_take_word(reader, &title);
    return title;
}

enum ks_status ks_demand_one_value(struct ks_reader *reader, const struct ks_expression *expression)
{
    return expression->by_language == NULL
               ? KS_OK
               : ks_refuse(reader, expression,
                           "'%s' must be the same in all languages, but the define %s is not",
                           expression->text, expression->by_language);
}

enum ks_status ks_read_expression(struct ks_reader *reader, const struct ks_entry *entry,
                                  struct ks_expression *expression)
{
    struct ks_entry list;

    if (entry == NULL) {
        return KS_OK;
    }
    KS_TRY(ks_read_list(reader, entry, &list));
    if (list.value_count > 1) {
        return ks_refuse(reader, entry, "'%s' takes one expression, not a list", entry->spelling);
    }
    return ks_expression_parse(reader->arena, &reader->kernel->names, list.values, false,
                               expression, reader->error);
}

char *ks_take_word(struct ks_reader *reader, const char **rest)
{
    char *word = ks_arena_copy_span(reader->arena, *rest, strspn(*rest, KS_WORD_CHARACTERS));

    *rest += strlen(word);
    *rest += strspn(*rest, " \t");
    return word;
}

enum ks_status ks_check_name(struct ks_reader *reader, const char *name,
                             const struct ks_entry *place)
{
    if (isdigit((unsigned char)*name) || name[strspn(name, KS_WORD_CHARACTERS)] != '\0') {
        return ks_refuse(reader, place,
                         "'%s' is not a name: letters, digits and _, with no digit first", name);
    }
    if (strlen(name) > KS_LONGEST_NAME) {
        return ks_refuse(reader, place, "'%s' is past the limit of 31 characters a name", name);
    }
    return KS_OK;
}

bool ks_read_type(const char *word, enum ks_dtype *dtype)
{
    *dtype = ks_dtype_named(word);
    return strcmp(word, "dtype") == 0 || ks_dtype_describe(*dtype).lanes == 1;
}

enum ks_status ks_read_languages(struct ks_reader *reader, const struct ks_section *section,
                                 unsigned *languages)
{
    const struct ks_entry *entry = ks_section_entry(section, "for");
    struct ks_entry list;

    *languages = entry == NULL ? KS_EVERY_LANGUAGE : 0;
    KS_TRY(ks_read_list(reader, entry, &list));

    for (size_t index = 0; index < list.value_count; index++) {
        char *rest = ks_lower_copy(reader->arena, list.values[index].text);

        for (const char *word = NULL; (word = strtok_r(rest, " \t", &rest)) != NULL;) {
            const enum ks_language language = ks_language_named(word);

            if (language == KS_LANGUAGE_NONE) {
                return ks_refuse(reader, &list.values[index], "for = %s: the languages are %s",
                                 word,
                                 ks_language_names(reader->arena, KS_EVERY_LANGUAGE, " and "));
            }
            *languages |= 1U << language;
        }
    }
    return KS_OK;
}

enum ks_status ks_check_keys(struct ks_reader *reader, const struct ks_section *section,
                             const char *keys)
{
    for (size_t index = 0; index < section->entry_count; index++) {
        const struct ks_entry *entry = &section->entries[index];
        struct ks_nearest nearest = {.typed = entry->key};

        if (ks_word_index(keys, ' ', entry->key) >= 0) {
            continue;
        }
        for (char *rest = ks_arena_copy(reader->arena, keys); rest != NULL;) {
            ks_nearest_offer(&nearest, strsep(&rest, " "));
        }
        if (nearest.best != NULL) {
            return ks_refuse(reader, entry, "unknown key '%s'; did you mean '%s'?", entry->spelling,
                             nearest.best);
        }
        return ks_refuse(reader, entry, "unknown key '%s'; this section has: %s", entry->spelling,
                         keys);
    }
    return KS_OK;
}
