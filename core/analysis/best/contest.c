#include "core/analysis/best/contest.h"

#include <strings.h>

#include "core/analysis/best/cautions.h"

/* One workload of one experiment. */
struct block {
    const char *name;
    const char **keys;
    size_t key_count;
    const char *last_best_of;
    bool is_repeated_on_hosts;
};

/* Adds a name that the list lacks in any letter case. */
static void add_name(struct ks_arena *arena, const char ***names, size_t *count, const char *name)
{
    for (size_t index = 0; index < *count; index++) {
        if (strcasecmp((*names)[index], name) == 0) {
            return;
        }
    }
    *KS_APPEND(arena, *names, *count) = name;
}

/* A column's name as the row spells it, if it does: a user may have changed the header. */
static const char *spelling_of(struct ks_arena *arena, const struct ks_series *series,
                               const char *name)
{
    for (size_t index = 0; index < series->terms.count; index++) {
        if (ks_term_has_key(&series->terms.items[index], name)) {
            return series->terms.items[index].key;
        }
    }
    for (char *rest = ks_arena_copy(arena, series->best_of); rest != NULL;) {
        const char *key = strsep(&rest, "+");

        if (strcasecmp(key, name) == 0) {
            return key;
        }
    }
    return NULL;
}

static bool may_be_tunable(const char *name)
{
    return ks_column_named(name) == KS_COLUMN_COUNT && strchr(name, '.') == NULL &&
           strcasecmp(name, "size") != 0;
}

const char **ks_tunables_of(struct ks_arena *arena, const struct ks_series *series, size_t *count)
{
    const struct ks_table *table = series->row->table;
    const char **names = NULL;

    *count = 0;
    for (size_t index = 0; index < series->defaults.count; index++) {
        *KS_APPEND(arena, names, *count) = series->defaults.items[index].key;
    }
    if (*count > 0 || *series->source == '\0') {
        return names;
    }

    /* Rows without defaults have only their columns and their case. A user may have moved, added or
     * deleted columns. */
    for (size_t position = 0; position < table->column_count; position++) {
        const char *name = table->names[position];
        const bool is_in_place = position > table->positions[KS_COLUMN_SHAPE] &&
                                 position < table->positions[KS_COLUMN_CACHE];

        if (*ks_row_cell(series->row, position) == '\0' || !may_be_tunable(name)) {
            continue;
        }

        const char *spelling = spelling_of(arena, series, name);

        if (is_in_place || spelling != NULL) {
            add_name(arena, &names, count, spelling != NULL ? spelling : name);
        }
    }
    for (size_t index = 0; index < series->terms.count; index++) {
        if (may_be_tunable(series->terms.items[index].key)) {
            add_name(arena, &names, count, series->terms.items[index].key);
        }
    }
    return names;
}

static void take_best_of(struct ks_arena *arena, struct block *block,
                         const struct ks_series *series)
{
    block->is_repeated_on_hosts |= !series->is_first_host;
    if (*series->best_of != '\0' && series->best_of != block->last_best_of) {
        block->last_best_of = series->best_of;
        for (char *rest = ks_arena_copy(arena, series->best_of); rest != NULL;) {
            add_name(arena, &block->keys, &block->key_count, strsep(&rest, "+"));
        }
    }
}

static void take_tunables(struct ks_arena *arena, struct block *block,
                          const struct ks_series *series)
{
    size_t count = 0;
    const char **names = block->last_best_of == NULL ? ks_tunables_of(arena, series, &count) : NULL;

    for (size_t index = 0; index < count; index++) {
        add_name(arena, &block->keys, &block->key_count, names[index]);
    }
}

/* Shards on several hosts make one contest, but two devices under one index never do. */
static const char *place_of(const struct block *block, const struct ks_series *series)
{
    return block->is_repeated_on_hosts || series->shares_index ? series->place : "";
}

static const char *label_of(struct ks_arena *arena, const struct block *block,
                            const struct ks_series *series)
{
    static const char *const named[] = {"workload", "dtype", "size",
                                        "elements", "shape", "backend"};
    const struct ks_terms fixed =
        ks_terms_parse(arena, ks_terms_text(arena, series->terms, block->keys, block->key_count));
    const char *size = ks_terms_find(series->terms, "size");
    const char *elements = ks_terms_find(series->terms, "elements");
    const char *place = place_of(block, series);

    return ks_sanitized(arena, "%s %s%s on %s%s%s", ks_series_value(series, "dtype"),
                        size != NULL       ? ks_format_bytes(strtoull(size, NULL, 10)).text
                        : elements != NULL ? elements
                                           : ks_series_value(series, "shape"),
                        ks_terms_text(arena, fixed, named, KS_COUNT(named)),
                        ks_series_value(series, "backend"), *place != '\0' ? " of " : "", place);
}

/* A case's text names only values that are not defaults, so the default configuration names only
 * values that every candidate has. */
static bool is_default(const struct ks_contest *contest, const struct ks_series *series)
{
    for (size_t key = 0; key < contest->key_count; key++) {
        const char *value = ks_terms_find(series->terms, contest->keys[key]);

        for (size_t index = 0; index < contest->count && value != NULL; index++) {
            const char *other = ks_terms_find(contest->series[index]->terms, contest->keys[key]);

            if (other == NULL || strcasecmp(value, other) != 0) {
                return false;
            }
        }
    }
    return true;
}

static void decide(struct ks_arena *arena, struct ks_contest *contest)
{
    const struct ks_series **series = KS_NEW(arena, const struct ks_series *, contest->count);
    size_t count = 0;
    size_t plainest = 0;

    for (size_t index = 0; index < contest->count; index++) {
        contest->counts[contest->series[index]->outcome]++;
        if (contest->series[index]->outcome == KS_OUTCOME_OK) {
            series[count++] = contest->series[index];
        }
    }
    if (count == 0) {
        return;
    }

    contest->ranking = ks_rank_candidates(arena, series, count);
    for (size_t index = 1; index < count; index++) {
        if (strlen(contest->ranking[index].series->case_text) <
            strlen(contest->ranking[plainest].series->case_text)) {
            plainest = index;
        }
    }
    if (contest->count > 1 && is_default(contest, contest->ranking[plainest].series)) {
        contest->by_default = &contest->ranking[plainest];
    }
}

static void enter(struct ks_arena *arena, struct ks_contest *contest, const struct block *block,
                  const struct ks_series *series)
{
    if (contest->count == 0) {
        contest->experiment = series->experiment;
        contest->workload = ks_series_value(series, "workload");
        contest->label = label_of(arena, block, series);
        contest->keys = block->keys;
        contest->key_count = block->key_count;
    }
    *KS_APPEND(arena, contest->series, contest->count) = series;
}

struct ks_contests ks_contests_find(const struct ks_series_set *set)
{
    struct ks_arena *arena = set->arena;
    struct block **blocks = KS_NEW(arena, struct block *, set->count);
    struct ks_contests contests = {0};
    struct ks_map by_name = {0};
    struct ks_map by_key = {0};
    struct ks_arena scratch;

    for (size_t index = 0; index < set->count; index++) {
        const struct ks_series *series = set->series[index];
        const char *name =
            ks_identity(arena, series->experiment, ks_series_value(series, "workload"));

        blocks[index] = KS_MAP_ITEM(arena, &by_name, name, struct block);
        blocks[index]->name = name;
        take_best_of(arena, blocks[index], series);
    }
    for (size_t index = 0; index < set->count; index++) {
        take_tunables(arena, blocks[index], set->series[index]);
    }

    ks_arena_init(&scratch);
    for (size_t index = 0; index < set->count; index++) {
        const struct ks_series *series = set->series[index];
        const struct block *block = blocks[index];

        if (block->key_count > 0) {
            char *scope = ks_identity(&scratch, block->name, place_of(block, series));
            const char *key =
                ks_contest_key(&scratch, scope, series->terms, block->keys, block->key_count);

            enter(arena, KS_FIND_OR_APPEND(arena, &by_key, key, contests.items, contests.count),
                  block, series);
            ks_arena_rewind(&scratch, scope);
        }
    }
    ks_arena_free(&scratch);
    for (size_t index = 0; index < contests.count; index++) {
        decide(arena, contests.items[index]);
    }
    ks_add_cautions(set, contests);
    return contests;
}

const char *ks_contest_configuration(struct ks_arena *arena, const struct ks_contest *contest,
                                     const struct ks_series *series)
{
    const char *text = NULL;

    for (size_t index = 0; index < contest->key_count; index++) {
        const char *value = ks_series_value(series, contest->keys[index]);

        if (*value != '\0') {
            text = ks_join(arena, text, " ", ks_join(arena, contest->keys[index], "=", value));
        }
    }
    return text != NULL ? ks_sanitized(arena, "%s", text) : "with nothing to choose";
}
