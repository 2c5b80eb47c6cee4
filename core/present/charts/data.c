#include "core/present/charts/data.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

/* Amounts of work this close count as equal, because each comes from a rounded rate and a rounded
 * time. */
static const double same_work = 1e-3;

/* These two build a text of any length on top of an arena. */
static void grow(struct ks_arena *arena, const char *text)
{
    obstack_grow(&arena->stack, text, (int)strlen(text));
}

static char *finish(struct ks_arena *arena)
{
    obstack_1grow(&arena->stack, '\0');
    return obstack_finish(&arena->stack);
}

struct ks_groups ks_group_by(struct ks_arena *arena, struct ks_data data, ks_dimensions dimensions)
{
    struct ks_groups groups = {0};
    struct ks_map by_values = {0};
    struct ks_arena scratch;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < data.count; index++) {
        for (size_t dimension = 0; dimension < KS_MOST_DIMENSIONS && dimensions >> dimension != 0;
             dimension++) {
            if (ks_has(dimensions, dimension)) {
                grow(&scratch, data.items[index]->values[dimension]);
                grow(&scratch, "\n");
            }
        }

        char *key = ks_lower(finish(&scratch));
        struct ks_data *group =
            KS_FIND_OR_APPEND(arena, &by_values, key, groups.items, groups.count);

        ks_arena_rewind(&scratch, key);
        *KS_APPEND(arena, group->items, group->count) = data.items[index];
    }
    ks_arena_free(&scratch);
    return groups;
}

size_t ks_largest_group(struct ks_groups groups)
{
    size_t most = 0;

    for (size_t index = 0; index < groups.count; index++) {
        most = groups.items[index]->count > most ? groups.items[index]->count : most;
    }
    return most;
}

ks_dimensions ks_varying(const struct ks_block *block, struct ks_data data)
{
    ks_dimensions varying = 0;

    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        const char *seen = "";

        for (size_t index = 0; index < data.count; index++) {
            const char *value = data.items[index]->values[dimension];

            if (*value != '\0' && *seen != '\0' && strcasecmp(value, seen) != 0) {
                varying |= KS_BIT(dimension);
            }
            seen = *value != '\0' ? value : seen;
        }
    }
    return varying;
}

ks_dimensions ks_datum_choices(const struct ks_datum *datum)
{
    const struct ks_terms terms = datum->series->terms;
    ks_dimensions choices = 0;

    for (const struct ks_term *term = terms.items; term < terms.items + terms.count; term++) {
        for (size_t key = KS_BY_FIRST_KEY; key < datum->block->dimension_count; key++) {
            choices |= ks_term_has_key(term, datum->block->keys[key]) ? KS_BIT(key) : 0;
        }
    }
    return choices;
}

bool ks_work_differs(const struct ks_datum *first, const struct ks_datum *second)
{
    if (ks_series_unit(first->series) == KS_NANOSECONDS) {
        return true;
    }

    const double ratio =
        first->rate.middle * first->time.middle / (second->rate.middle * second->time.middle);

    return fabs(ratio - 1) > same_work;
}

bool ks_any_differs(struct ks_data data, ks_difference *differ)
{
    for (size_t index = 1; index < data.count; index++) {
        if (differ(data.items[0], data.items[index])) {
            return true;
        }
    }
    return false;
}

bool ks_any_group_differs(struct ks_data data, ks_dimensions dimensions, ks_difference *differ)
{
    struct ks_arena scratch;
    bool does = false;

    ks_arena_init(&scratch);

    const struct ks_groups groups = ks_group_by(&scratch, data, dimensions);

    for (size_t index = 0; index < groups.count && !does; index++) {
        does = ks_any_differs(*groups.items[index], differ);
    }
    ks_arena_free(&scratch);
    return does;
}

ks_dimensions ks_differences(const struct ks_datum *first, const struct ks_datum *second)
{
    ks_dimensions found = 0;

    for (size_t dimension = 0; dimension < first->block->dimension_count; dimension++) {
        if (strcasecmp(first->values[dimension], second->values[dimension]) != 0) {
            found |= KS_BIT(dimension);
        }
    }
    return found;
}

const char *ks_spell_time(struct ks_arena *arena, double microseconds)
{
    return ks_arena_copy(arena, ks_format_seconds(microseconds / 1e6).text);
}

const char *ks_spell_number(struct ks_arena *arena, double number)
{
    return ks_arena_copy(arena, ks_format_number(number, 3).text);
}

const char *ks_spell_size(struct ks_arena *arena, double bytes)
{
    return ks_arena_copy(arena, ks_format_bytes((uint64_t)fmin(bytes, 0x1p63)).text);
}

bool ks_is_numeric(const char *value)
{
    return isdigit((unsigned char)value[*value == '-']);
}

struct ks_data ks_ok_data(struct ks_arena *arena, struct ks_data data)
{
    struct ks_data chosen = {0};

    for (size_t index = 0; index < data.count; index++) {
        if (data.items[index]->series->outcome == KS_OUTCOME_OK) {
            *KS_APPEND(arena, chosen.items, chosen.count) = data.items[index];
        }
    }
    return chosen;
}

/* Whether a value can be understood without its key. */
static bool speaks_for_itself(const char *value)
{
    return ks_word_index("yes no true false on off auto none", ' ', value) < 0 &&
           !ks_is_numeric(value);
}

char *ks_datum_label(const struct ks_datum *datum, ks_dimensions dimensions,
                     enum ks_wording wording)
{
    const struct ks_block *block = datum->block;
    struct ks_arena *arena = block->arena;
    const char *separator = "";

    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        const char *value = datum->values[dimension];
        const char *key = block->keys[dimension];
        const bool is_option = ks_has(block->options, dimension);

        if (!ks_has(dimensions, dimension) || *value == '\0') {
            continue;
        }
        grow(arena, separator);
        separator = ", ";
        if (dimension >= KS_BY_FIRST_KEY &&
            (wording == KS_FULL || is_option || !speaks_for_itself(value))) {
            grow(arena, wording == KS_BRIEF && is_option ? strchr(key, '.') + 1 : key);
            grow(arena, "=");
        }
        grow(arena, value);
    }
    return finish(arena);
}

const char *ks_datum_name(const struct ks_datum *datum, ks_dimensions dimensions)
{
    const char *backend = datum->values[KS_BY_BACKEND];
    const char *variant = ks_datum_label(datum, dimensions & ~KS_BIT(KS_BY_BACKEND), KS_BRIEF);

    return *variant != '\0' ? ks_arena_format(datum->block->arena, "%s (%s)", backend, variant)
                            : backend;
}
