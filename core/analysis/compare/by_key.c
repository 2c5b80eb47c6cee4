/* Pairs the series of one file that differ in one key.
 *
 * Some keys come and go with that key: `tile` applies only under `policy=tiled`, an option only to
 * its backend, and a tunable only to some languages. Those keys are *dependent*. The other keys
 * must agree. Among the baseline's series that remain, the partner is the series with the same
 * dependent keys, or else the series that leaves them at their defaults, or else the first. */
#include <strings.h>

#include "core/analysis/compare/comparison.h"

/* The series of one experiment and workload that have one value of the key. */
struct side {
    const char *value;
    bool *is_filled; /* for each of the matcher's columns: whether some series has a value */
    bool has_times;
};

struct family {
    struct side **sides;
    size_t side_count;
    struct ks_map by_value;
    const struct side *baseline; /* NULL if the family lacks the value that --baseline names */
    const char **dependent_keys;
    size_t dependent_count;
};

struct member {
    const struct ks_series *series;
    struct family *family;
    const struct side *side;
    const char *common;     /* the host, the experiment and the terms that must agree */
    const char *dependents; /* the other terms, each behind a space */
    const struct member *partner;
    bool is_partner;
};

struct matcher {
    struct ks_comparison *comparison;
    struct ks_arena *arena;
    const char *key;
    bool is_backend;
    size_t *columns; /* the positions of parameters and options */
    size_t column_count;
    struct member *members;
    size_t member_count;
    struct family **families;
    size_t family_count;
    struct ks_map by_family;
    struct ks_map devices; /* the devices that each value ran on */

    /* By common and dependent terms, and the first by common terms alone; both also by device. */
    struct ks_map baselines;
};

/* ---- The key ------------------------------------------------------------------------------- */

static bool is_comparable(const char *name)
{
    const enum ks_column column = ks_column_named(name);

    return *name != '\0' &&
           (column == KS_COLUMN_BACKEND || column == KS_COLUMN_DTYPE || column == KS_COLUMN_CACHE ||
            column == KS_COLUMN_HOST || column == KS_COLUMN_DEVICE || column == KS_COLUMN_COUNT);
}

static enum ks_status check_key(struct matcher *matcher, const struct ks_table *table,
                                struct ks_message *error)
{
    struct ks_message names = {""};
    const size_t found = ks_table_find(table, matcher->key);

    for (size_t position = 0; position < table->column_count; position++) {
        const char *name = table->names[position];

        if (is_comparable(name)) {
            ks_append(names.text, sizeof names.text, "%s%s", *names.text != '\0' ? ", " : "", name);
        }
        if (ks_column_named(name) == KS_COLUMN_COUNT) {
            *KS_APPEND(matcher->arena, matcher->columns, matcher->column_count) = position;
        }
    }
    if (found == KS_ABSENT || !is_comparable(matcher->key)) {
        return ks_fail(error, "%.200s: cannot compare by '%.100s'; --by takes %.600s", table->path,
                       matcher->key, names.text);
    }
    matcher->key = matcher->comparison->key = table->names[found];
    return KS_OK;
}

/* ---- Families ------------------------------------------------------------------------------ */

static void add_member(struct matcher *matcher, const struct ks_series *series, const char *value)
{
    struct ks_arena *arena = matcher->arena;
    char *name =
        ks_arena_format(arena, "%s\n%s", series->experiment, ks_series_value(series, "workload"));
    struct family *family = KS_FIND_OR_APPEND(arena, &matcher->by_family, ks_lower(name),
                                              matcher->families, matcher->family_count);
    struct side *side = KS_FIND_OR_APPEND(arena, &family->by_value, ks_lower_copy(arena, value),
                                          family->sides, family->side_count);

    if (side->value == NULL) {
        side->value = value;
        side->is_filled = KS_NEW(arena, bool, matcher->column_count);
    }
    side->has_times |= series->count > 0;
    for (size_t column = 0; column < matcher->column_count; column++) {
        side->is_filled[column] |= *series->row->cells[matcher->columns[column]] != '\0';
    }
    matcher->members[matcher->member_count++] =
        (struct member){.series = series, .family = family, .side = side};
}

static void find_dependent_keys(const struct matcher *matcher, struct family *family,
                                const struct ks_table *table)
{
    for (size_t column = 0; column < matcher->column_count; column++) {
        size_t filled = 0;

        for (size_t index = 0; index < family->side_count; index++) {
            filled += family->sides[index]->is_filled[column];
        }
        if (filled > 0 && filled < family->side_count) {
            *KS_APPEND(matcher->arena, family->dependent_keys, family->dependent_count) =
                table->names[matcher->columns[column]];
        }
    }
}

/* A family that lacks the file's baseline takes its own first value, unless the user named the
 * baseline. */
static void settle_family(struct family *family, const char *baseline, bool is_named)
{
    for (size_t index = 0; index < family->side_count; index++) {
        const struct side *side = family->sides[index];
        const bool is_wanted = strcasecmp(side->value, baseline) == 0;

        if (is_named ? is_wanted : side->has_times && (is_wanted || family->baseline == NULL)) {
            family->baseline = side;
        }
    }
}

static enum ks_status choose_baseline(const struct matcher *matcher, const char **baseline,
                                      struct ks_message *error)
{
    struct ks_message values = {""};
    struct ks_map seen = {0};

    for (size_t index = 0; index < matcher->member_count; index++) {
        const struct side *side = matcher->members[index].side;

        if (*baseline == NULL ? side->has_times : strcasecmp(side->value, *baseline) == 0) {
            *baseline = side->value;
            return KS_OK;
        }
        if (ks_map_add(matcher->arena, &seen, side->value)) {
            ks_append(values.text, sizeof values.text, "%s%s", index > 0 ? ", " : "", side->value);
        }
    }

    if (*baseline == NULL) {
        return ks_fail(error, "nothing to compare: no case with a %s is ok", matcher->key);
    }
    return ks_fail(error, "no row has %.100s = %.100s; there are: %.700s", matcher->key, *baseline,
                   values.text);
}

/* ---- Partners ------------------------------------------------------------------------------ */

static bool is_dependent(const struct matcher *matcher, const struct member *member,
                         const struct ks_term *term)
{
    for (size_t index = 0; index < member->family->dependent_count; index++) {
        if (ks_term_has_key(term, member->family->dependent_keys[index])) {
            return true;
        }
    }
    return matcher->is_backend && ks_term_is_option(term);
}

/* Returns the dependent terms of a member's case, or else its other terms. The compared key is left
 * out. */
static char *select_terms(const struct matcher *matcher, const struct member *member,
                          bool dependent)
{
    const struct ks_terms terms = member->series->terms;
    struct ks_term *kept = KS_NEW(matcher->arena, struct ks_term, terms.count);
    size_t count = 0;

    for (const struct ks_term *term = terms.items; term < terms.items + terms.count; term++) {
        if (is_dependent(matcher, member, term) == dependent) {
            kept[count++] = *term;
        }
    }
    return ks_terms_text(matcher->arena, (struct ks_terms){kept, count}, &matcher->key, 1);
}

/* A NULL `device` or `dependents` matches any. */
static const char *baseline_key(const struct matcher *matcher, const struct member *member,
                                const char *device, const char *dependents)
{
    return ks_lower(ks_arena_format(matcher->arena, "%s\n%s\n%s", member->common,
                                    device != NULL ? device : "*",
                                    dependents != NULL ? dependents : "*"));
}

static void list_baseline(struct matcher *matcher, struct member *member, const char *device)
{
    void **first = ks_map_slot(matcher->arena, &matcher->baselines,
                               baseline_key(matcher, member, device, NULL));

    *first = *first != NULL ? *first : member;
    *ks_map_slot(matcher->arena, &matcher->baselines,
                 baseline_key(matcher, member, device, member->dependents)) = member;
}

static const char *device_key(const struct matcher *matcher, const struct member *member,
                              const struct ks_series *on)
{
    return ks_lower(ks_arena_format(matcher->arena, "%s\n%s\n%s", member->side->value,
                                    on->on[KS_ON_HOST], on->on[KS_ON_DEVICE]));
}

static void list_member(struct matcher *matcher, struct member *member)
{
    const struct ks_series *series = member->series;

    member->common = ks_arena_format(matcher->arena, "%s\n%s\n%s", series->on[KS_ON_HOST],
                                     series->experiment, select_terms(matcher, member, false));
    member->dependents = select_terms(matcher, member, true);
    ks_map_add(matcher->arena, &matcher->devices, device_key(matcher, member, series));
    if (member->side == member->family->baseline) {
        list_baseline(matcher, member, series->on[KS_ON_DEVICE]);
        list_baseline(matcher, member, NULL);
    }
}

static struct member *baseline_on(const struct matcher *matcher, const struct member *member,
                                  const char *device)
{
    const struct ks_map *baselines = &matcher->baselines;
    struct member *partner = NULL;

    if (member->side != member->family->baseline) {
        partner = ks_map_get(baselines, baseline_key(matcher, member, device, member->dependents));
    }
    if (partner == NULL) {
        partner = ks_map_get(baselines, baseline_key(matcher, member, device, ""));
    }
    return partner != NULL ? partner
                           : ks_map_get(baselines, baseline_key(matcher, member, device, NULL));
}

/* Where two cards ran under one index, a pair stays on one card. Only backends that never share a
 * device, such as a CPU's and a GPU's, are held against each other across devices. */
static bool may_cross_devices(const struct matcher *matcher, const struct member *first,
                              const struct member *second)
{
    return matcher->is_backend &&
           ks_map_get(&matcher->devices, device_key(matcher, first, second->series)) == NULL &&
           ks_map_get(&matcher->devices, device_key(matcher, second, first->series)) == NULL;
}

static void find_partner(const struct matcher *matcher, struct member *member)
{
    struct member *partner = baseline_on(matcher, member, NULL);

    if (partner != NULL && (member->series->shares_index || partner->series->shares_index)) {
        struct member *neighbour = baseline_on(matcher, member, member->series->on[KS_ON_DEVICE]);

        partner =
            neighbour != NULL || !may_cross_devices(matcher, member, partner) ? neighbour : partner;
    }
    if (partner != NULL && partner != member) {
        member->partner = partner;
        partner->is_partner = true;
    }
}

static const char *label_of(const struct matcher *matcher, const struct member *member)
{
    const struct ks_series *series = member->series;

    return ks_arena_format(matcher->arena, "%s%s%s%s", member->side->value, member->dependents,
                           series->shares_index ? " on " : "",
                           series->shares_index ? series->on[KS_ON_DEVICE] : "");
}

/* The baseline backend's other sets of options are held against its default too, unless they are
 * themselves the baseline of another build. */
static void find_partners(const struct matcher *matcher)
{
    for (size_t index = 0; index < matcher->member_count; index++) {
        if (matcher->members[index].side != matcher->members[index].family->baseline) {
            find_partner(matcher, &matcher->members[index]);
        }
    }
    for (size_t index = 0; index < matcher->member_count && matcher->is_backend; index++) {
        struct member *member = &matcher->members[index];

        if (member->side == member->family->baseline && !member->is_partner) {
            find_partner(matcher, member);
        }
    }
}

static size_t add_pairs(const struct matcher *matcher)
{
    struct ks_comparison *comparison = matcher->comparison;
    size_t count = 0;

    for (size_t index = 0; index < matcher->member_count; index++) {
        const struct member *member = &matcher->members[index];
        const struct family *family = member->family;

        if (member->partner != NULL) {
            ks_comparison_add(comparison, member->partner->series,
                              label_of(matcher, member->partner), member->series,
                              label_of(matcher, member));
            count++;
        } else if (member->is_partner) {
            continue;
        } else if (comparison->is_gate && matcher->is_backend && member->side == family->baseline &&
                   family->side_count == 2) {
            /* A sweep of two builds that was cut short must not pass. */
            ks_comparison_add(comparison, member->series, label_of(matcher, member), NULL,
                              family->sides[family->sides[0] == member->side]->value);
        } else {
            comparison->unpaired_count++;
        }
    }
    return count;
}

enum ks_status ks_match_by(struct ks_comparison *comparison, const struct ks_series_set *set,
                           const char *key, const char *baseline, struct ks_message *error)
{
    const struct ks_table *table = set->series[0]->row->table;
    const enum ks_column column = ks_column_named(key);

    if (column == KS_COLUMN_HOST || column == KS_COLUMN_DEVICE) {
        comparison->key = ks_columns[column].name;
        return ks_match_machines(comparison, set, baseline, error);
    }

    struct matcher matcher = {
        .comparison = comparison,
        .arena = comparison->arena,
        .key = key,
        .is_backend = column == KS_COLUMN_BACKEND,
        .members = KS_NEW(comparison->arena, struct member, set->count),
    };

    comparison->is_by_round = true;
    comparison->is_gate = baseline != NULL;
    KS_TRY(check_key(&matcher, table, error));
    KS_TRY(ks_table_require(table, KS_COLUMN_ROUND, error));

    for (size_t index = 0; index < set->count; index++) {
        const char *value = ks_series_value(set->series[index], key);

        if (*value != '\0') {
            add_member(&matcher, set->series[index], value);
        }
    }
    KS_TRY(choose_baseline(&matcher, &baseline, error));

    for (size_t index = 0; index < matcher.family_count; index++) {
        settle_family(matcher.families[index], baseline, comparison->is_gate);
        find_dependent_keys(&matcher, matcher.families[index], table);
    }
    for (size_t index = 0; index < matcher.member_count; index++) {
        list_member(&matcher, &matcher.members[index]);
    }
    find_partners(&matcher);
    if (add_pairs(&matcher) == 0) {
        return ks_fail(error, "%s: nothing to compare: no two cases differ in %s alone",
                       table->path, key);
    }
    return KS_OK;
}
