/* [tunables] and [defines]: the macros that a source sees, and the conditions on them. */
#include <inttypes.h>
#include <strings.h>

#include "core/csv/columns.h"
#include "core/input/experiment/keys.h"
#include "core/input/experiment/quantity.h"
#include "core/input/kernel/reader.h"
#include "core/util/map.h"

enum { MOST_VALUES = 4096, MOST_CONDITIONS = 256 };

static bool is_taken(const struct ks_entry *entry)
{
    bool is_column = false;

    for (size_t column = 0; column < KS_COLUMN_COUNT; column++) {
        is_column |= strcmp(ks_columns[column].name, entry->key) == 0;
    }
    return is_column || !ks_key_is_parameter(NULL, entry->key);
}

/* Refuses a second macro of one name for one language. Tunables are keys too, and keys ignore
 * letter case. */
static enum ks_status refuse_duplicate_macro(struct ks_reader *reader, const struct ks_entry *entry,
                                             unsigned languages,
                                             int (*compare)(const char *, const char *))
{
    const struct ks_kernel_file *kernel = reader->kernel;
    bool is_twice = strcmp(entry->spelling, "KS_T") == 0;

    KS_TRY(ks_check_name(reader, entry->spelling, entry));
    for (size_t index = 0; index < kernel->names.tunable_count; index++) {
        const struct ks_parameter_info *tunable = &kernel->names.tunables[index];

        is_twice |=
            (tunable->languages & languages) != 0 && compare(tunable->name, entry->spelling) == 0;
    }
    for (size_t index = 0; index < kernel->names.defines.count; index++) {
        const struct ks_formula *define = &kernel->names.defines.items[index];

        is_twice |=
            (define->languages & languages) != 0 && compare(define->name, entry->spelling) == 0;
    }
    return is_twice ? ks_refuse(reader, entry, "the macro %s is defined twice for one language",
                                entry->spelling)
                    : KS_OK;
}

/* An integer is respelled in plain decimal, since C would read 2^4 and 016 as other numbers. A word
 * stays as it is. */
static enum ks_status spell_value(struct ks_reader *reader, struct ks_value *value)
{
    const char *digits = value->text + (*value->text == '-' || *value->text == '+');
    uint64_t amount = 0;

    if (digits[strspn(digits, "0123456789^")] == '\0' && *digits != '\0') {
        const char *complaint = ks_parse_amount(digits, KS_COUNTS, &amount);

        if (complaint != NULL) {
            return ks_refuse(reader, value, "'%s' %s", value->text, complaint);
        }
        value->text = ks_arena_format(reader->arena, "%s%" PRIu64,
                                      *value->text == '-' && amount > 0 ? "-" : "", amount);
        return KS_OK;
    }
    if (strpbrk(value->text, " \t,=\\\"'") != NULL || strlen(value->text) > KS_LONGEST_NAME ||
        strcasecmp(value->text, "all") == 0 ||
        !ks_repair_utf8(ks_arena_copy(reader->arena, value->text))) {
        return ks_refuse(
            reader, value,
            "'%s' is not an integer, a range, or one word of up to 31 characters other than 'all'",
            value->text);
    }
    return KS_OK;
}

static enum ks_status read_values(struct ks_reader *reader, const struct ks_entry *entry,
                                  struct ks_parameter_info *tunable)
{
    uint64_t room = KS_MAX_ROWS;
    struct ks_map seen = {0};
    struct ks_entry list;

    KS_TRY(ks_read_list(reader, entry, &list));
    KS_TRY(ks_expand_ranges(reader->arena, &list, &room, reader->error));
    if (list.value_count > MOST_VALUES) {
        return ks_refuse(reader, entry, "%s is past the limit of 4,096 values a tunable",
                         entry->spelling);
    }

    char *words = KS_NEW(reader->arena, char, (KS_LONGEST_NAME + 1) * list.value_count);
    char *end = words;

    for (struct ks_value *value = list.values; value < list.values + list.value_count; value++) {
        KS_TRY(spell_value(reader, value));

        void **first = ks_map_slot(reader->arena, &seen, ks_lower_copy(reader->arena, value->text));

        if (*first == NULL) {
            *first = (char *)value->text;
            end += sprintf(end, "%s%s", end > words ? " " : "", value->text);
        } else if (strcmp(*first, value->text) != 0) {
            return ks_refuse(reader, value, "%s and %s differ only in letter case", (char *)*first,
                             value->text);
        }
    }
    tunable->words = words;
    tunable->default_value = list.values[0].text;
    return KS_OK;
}

static enum ks_status add_tunable(struct ks_reader *reader, const struct ks_entry *entry,
                                  unsigned languages)
{
    struct ks_names *names = &reader->kernel->names;

    KS_TRY(refuse_duplicate_macro(reader, entry, languages, strcasecmp));
    if (is_taken(entry)) {
        return ks_refuse(reader, entry,
                         "%s is the name of a key or a column; call the tunable MY_%s, and write "
                         "%s = MY_%s under [defines]",
                         entry->spelling, entry->spelling, entry->spelling, entry->spelling);
    }
    for (size_t axis = 0; axis < names->axis_count; axis++) {
        if (strcmp(names->axes[axis], entry->spelling) == 0) {
            return ks_refuse(reader, entry, "%s is the name of an axis", entry->spelling);
        }
    }
    if (names->tunable_count == KS_MAX_PARAMETERS) {
        return ks_refuse(reader, entry, "%s is past the limit of 64 tunables", entry->spelling);
    }

    struct ks_parameter_info *tunable = &names->tunables[names->tunable_count++];

    *tunable =
        (struct ks_parameter_info){.name = entry->spelling, .help = "", .languages = languages};
    if (languages != KS_EVERY_LANGUAGE) {
        tunable->help = ks_arena_format(reader->arena, "for %s",
                                        ks_language_names(reader->arena, languages, ", "));
    }
    return read_values(reader, entry, tunable);
}

/* Two languages share their points for as long as every [tunables] section is for both or for
 * neither. */
static void split_point_languages(enum ks_language shared[KS_LANGUAGE_COUNT], unsigned languages)
{
    for (enum ks_language language = KS_LANGUAGE_COUNT - 1; language > 0; language--) {
        enum ks_language first = 0;

        while (shared[first] != shared[language] ||
               ks_has_language(languages, first) != ks_has_language(languages, language)) {
            first++;
        }
        shared[language] = first;
    }
}

enum ks_status ks_read_tunables(struct ks_reader *reader, const struct ks_section *section)
{
    unsigned languages = 0;

    KS_TRY(ks_read_languages(reader, section, &languages));
    split_point_languages(reader->kernel->sources.point_language, languages);
    for (size_t index = 0; index < section->entry_count; index++) {
        if (ks_word_index("for where", ' ', section->entries[index].key) < 0) {
            KS_TRY(add_tunable(reader, &section->entries[index], languages));
        }
    }
    return KS_OK;
}

enum ks_status ks_read_conditions(struct ks_reader *reader, const struct ks_section *section)
{
    const struct ks_entry *entry = ks_section_entry(section, "where");
    struct ks_formula condition = {0};
    struct ks_entry list;

    KS_TRY(ks_read_languages(reader, section, &condition.languages));
    KS_TRY(ks_read_list(reader, entry, &list));
    if (list.value_count > MOST_CONDITIONS) {
        return ks_refuse(reader, entry, "'where' is past the limit of 256 conditions");
    }

    for (size_t index = 0; index < list.value_count; index++) {
        const struct ks_value *value = &list.values[index];

        KS_TRY(ks_expression_parse(reader->arena, &reader->kernel->names, value, false,
                                   &condition.value, reader->error));
        KS_TRY(ks_demand_one_value(reader, &condition.value));
        condition.name =
            ks_arena_format(reader->arena, "it gives no case, since '%s' (%s:%u) does not hold",
                            value->text, value->file, value->line);

        const uint64_t read = condition.value.tunables;
        struct ks_formulas *decided =
            &reader->kernel->conditions[read == 0 ? 0 : 64 - __builtin_clzll(read)];

        *KS_APPEND(reader->arena, decided->items, decided->count) = condition;
    }
    return KS_OK;
}

enum ks_status ks_read_defines(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_formulas *defines = &reader->kernel->names.defines;
    struct ks_formula define = {0};

    KS_TRY(ks_read_languages(reader, section, &define.languages));
    for (size_t index = 0; index < section->entry_count; index++) {
        const struct ks_entry *entry = &section->entries[index];

        if (strcmp(entry->key, "for") == 0) {
            continue;
        }
        if (defines->count == KS_MAX_DEFINES) {
            return ks_refuse(reader, entry, "%s is past the limit of 64 defines", entry->spelling);
        }
        KS_TRY(refuse_duplicate_macro(reader, entry, define.languages, strcmp));
        KS_TRY(ks_read_expression(reader, entry, &define.value));
        define.name = entry->spelling;
        *KS_APPEND(reader->arena, defines->items, defines->count) = define;
    }
    return KS_OK;
}
