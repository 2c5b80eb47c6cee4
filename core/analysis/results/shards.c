/* Whether the shards in some result files add up to one whole plan. */
#include "core/analysis/results/notes.h"

struct shard {
    unsigned long long part;
    unsigned long long count;
    unsigned long long group_count; /* of its plan; 0 if its rows do not say */
    const struct ks_table *table;   /* the first that has it */
    const struct ks_table *other_table;
    const char *repetition; /* names the first case and round that it has twice, or is NULL */
};

/* What all shards of one plan have in common, wherever they have rows of the same scope. */
enum trait { SETTINGS, BACKENDS, SOURCES, OPTIONS, PARAMETERS, ROUNDS, TRAIT_COUNT };

static const struct {
    const char *name;
    enum { EXPERIMENT, WORKLOAD, DTYPE } scope;
    const char *other_cause;
} traits[TRAIT_COUNT] = {
    [SETTINGS] = {"settings", EXPERIMENT, ""},
    [BACKENDS] = {"backends", WORKLOAD, ", or from different kinds of node"},
    [SOURCES] = {"sources", WORKLOAD, ", or from different kinds of node"},
    [OPTIONS] = {"variants", WORKLOAD, ", or one was cut short"},
    [PARAMETERS] = {"parameters", DTYPE, ", or one was cut short"},
    [ROUNDS] = {"rounds", EXPERIMENT, ", or one was cut short"},
};

/* The values that one shard has for one trait in one scope. */
struct profile {
    const struct shard *shard;
    const char *experiment;
    enum trait trait;
    struct ks_map values;
    uint64_t digest;             /* of the values, in any order */
    const struct profile *first; /* the first shard's */
};

struct audit {
    struct ks_arena arena;
    struct ks_arena scratch;
    struct ks_map seen; /* each kind of key has its own first word */
    struct shard **shards;
    size_t shard_count;
    struct profile **profiles;
    size_t profile_count;

    /* Notes, or NULL: on the first two rows with one count of shards that record different plans,
     * and, for rows that record none, on the first group of cases that two shards both have. */
    const char *other_plan;
    const char *shared_group;
};

static bool parse_shard(const char *text, struct shard *shard)
{
    char *rest = NULL;

    shard->part = strtoull(text, &rest, 10);
    if (strncmp(rest, " of ", strlen(" of ")) != 0) {
        return false;
    }
    shard->count = strtoull(rest + strlen(" of "), NULL, 10);
    return shard->part >= 1 && shard->part <= shard->count && shard->count <= UINT32_MAX;
}

/* Returns the first item that came with this key, in any letter case, which may be `item`. */
static const void *first_with(struct audit *audit, char *key, const void *item)
{
    void **slot = ks_map_slot(&audit->arena, &audit->seen, ks_lower(key));

    return *slot = *slot != NULL ? *slot : (void *)item;
}

static struct shard *shard_of(struct audit *audit, const struct ks_row *row)
{
    struct shard parsed = {.table = row->table};

    if (!parse_shard(ks_row_text(row, KS_COLUMN_SHARD), &parsed)) {
        return NULL;
    }

    const char *key =
        ks_arena_format(&audit->scratch, "shard %llu %llu", parsed.part, parsed.count);
    struct shard *shard =
        KS_FIND_OR_APPEND(&audit->arena, &audit->seen, key, audit->shards, audit->shard_count);

    if (shard->table == NULL) {
        *shard = parsed;
    } else if (shard->table != row->table) {
        shard->other_table = row->table;
    }
    return shard;
}

static void record_case(struct audit *audit, struct shard *shard, const struct ks_row *row,
                        uint32_t round)
{
    char *key = ks_arena_format(&audit->scratch, "case %llu %llu %u %s\n%s", shard->part,
                                shard->count, round, ks_row_text(row, KS_COLUMN_EXPERIMENT),
                                ks_row_text(row, KS_COLUMN_CASE));
    const struct ks_row *first = first_with(audit, key, row);

    if (first != row && shard->repetition == NULL) {
        shard->repetition =
            ks_arena_format(&audit->arena, "row %u of %s has the case and round of row %u of %s",
                            row->number, row->table->path, first->number, first->table->path);
    }
}

static void record_plan(struct audit *audit, struct shard *shard, const struct ks_row *row)
{
    const char *plan = ks_row_text(row, KS_COLUMN_SHARD_PLAN);
    const char *count = strstr(plan, " of ");

    if (count == NULL) {
        return;
    }

    const unsigned long long group_count = strtoull(count + strlen(" of "), NULL, 10);
    const struct ks_row *first =
        first_with(audit, ks_arena_format(&audit->scratch, "plan %llu", shard->count), row);

    shard->group_count = group_count > shard->group_count ? group_count : shard->group_count;
    if (audit->other_plan == NULL &&
        strcasecmp(ks_row_text(first, KS_COLUMN_SHARD_PLAN), plan) != 0) {
        audit->other_plan =
            ks_arena_format(&audit->arena,
                            "row %u of %s and row %u of %s come from shards of different "
                            "plans, whose experiments, workloads, dtypes or sizes differ",
                            first->number, first->table->path, row->number, row->table->path);
    }
}

/* A plan gives whole groups of cases to its shards. A group is named by the terms of a case that
 * come before its backend. */
static void record_group(struct audit *audit, const struct shard *shard, const struct ks_row *row,
                         size_t length)
{
    const char *group =
        ks_arena_format(&audit->scratch, "[%s] %.*s", ks_row_text(row, KS_COLUMN_EXPERIMENT),
                        (int)length, ks_row_text(row, KS_COLUMN_CASE));
    const struct shard *first = first_with(
        audit, ks_arena_format(&audit->scratch, "group %llu %s", shard->count, group), shard);

    if (first != shard && audit->shared_group == NULL) {
        audit->shared_group = ks_arena_format(
            &audit->arena,
            "shards %llu and %llu of %llu both have %s, so they come from different plans",
            first->part, shard->part, shard->count, ks_sanitized(&audit->scratch, "%s", group));
    }
}

static struct profile *profile_of(struct audit *audit, const struct shard *shard,
                                  const struct ks_row *row, enum trait trait)
{
    const char *experiment = ks_row_text(row, KS_COLUMN_EXPERIMENT);
    char *scope = ks_arena_format(
        &audit->scratch, "scope %d %llu %s\n%s\n%s", trait, shard->count, experiment,
        traits[trait].scope >= WORKLOAD ? ks_row_text(row, KS_COLUMN_WORKLOAD) : "",
        traits[trait].scope >= DTYPE ? ks_row_text(row, KS_COLUMN_DTYPE) : "");
    const char *key =
        ks_lower(ks_arena_format(&audit->scratch, "profile %llu %s", shard->part, scope));
    struct profile *profile =
        KS_FIND_OR_APPEND(&audit->arena, &audit->seen, key, audit->profiles, audit->profile_count);

    if (profile->shard == NULL) {
        *profile =
            (struct profile){shard, experiment, trait, .first = first_with(audit, scope, profile)};
    }
    return profile;
}

static void record_value(struct audit *audit, struct profile *profile, const struct ks_term *term)
{
    const char *text =
        ks_lower(ks_terms_text(&audit->scratch, (struct ks_terms){term, 1}, NULL, 0));

    if (ks_map_add(&audit->arena, &profile->values, text)) {
        profile->digest += ks_hash(0, text, strlen(text));
    }
}

/* Only words are compared between shards. The numbers and shapes that a parameter takes may depend
 * on the size, as with `tile = search`. */
static bool is_word(const char *value)
{
    return value != NULL && strchr(KS_DIGITS, *value) == NULL;
}

static void record_row(struct audit *audit, struct shard *shard, const struct ks_row *row,
                       uint32_t round)
{
    struct ks_arena *scratch = &audit->scratch;
    const struct ks_settings settings =
        ks_settings_parse(scratch, ks_row_text(row, KS_COLUMN_SETTINGS));
    const struct ks_terms measuring = ks_terms_parse(scratch, settings.measuring);
    const char *case_text = ks_row_text(row, KS_COLUMN_CASE);
    const char *backend = strcasestr(case_text, " backend=");
    const struct ks_terms choices = ks_terms_parse(scratch, backend != NULL ? backend : "");
    struct profile *profiles[TRAIT_COUNT];

    /* Searches and finals choose their own cases and rounds, and so do a kernel file's
     * conditions. */
    const bool is_contest = *settings.best_of != '\0';
    const bool is_built_in = *settings.source == '\0';

    record_case(audit, shard, row, round);
    record_plan(audit, shard, row);
    record_group(audit, shard, row,
                 backend != NULL ? (size_t)(backend - case_text) : strlen(case_text));
    for (enum trait trait = 0; trait < (is_contest ? OPTIONS : TRAIT_COUNT); trait++) {
        profiles[trait] = profile_of(audit, shard, row, trait);
    }

    for (size_t index = 0; index < measuring.count; index++) {
        record_value(audit, profiles[SETTINGS], &measuring.items[index]);
    }
    if (!is_built_in) {
        const char *shared =
            ks_arena_copy_span(scratch, settings.source, ks_shared_source_length(settings.source));

        record_value(audit, profiles[SOURCES], &(struct ks_term){.key = shared});
    }
    for (const struct ks_term *term = choices.items; term < choices.items + choices.count; term++) {
        const bool is_option = ks_term_is_option(term) || ks_term_has_key(term, "cache");

        if (ks_term_has_key(term, "backend")) {
            record_value(audit, profiles[BACKENDS], term);
        } else if (!is_contest && (is_option || (is_built_in && is_word(term->value)))) {
            record_value(audit, profiles[is_option ? OPTIONS : PARAMETERS], term);
        }
    }
    if (!is_contest) {
        record_value(audit, profiles[ROUNDS],
                     &(struct ks_term){.key = ks_arena_format(scratch, "%u", round)});
    }
}

static void record_table(struct audit *audit, const struct ks_table *table)
{
    for (size_t index = 0; index < table->row_count; index++) {
        const struct ks_row *row = &table->rows[index];
        char *start = KS_NEW(&audit->scratch, char, 1);
        struct shard *shard = shard_of(audit, row);
        uint32_t round = 0;

        if (shard != NULL && ks_row_round(row, &round, NULL) == KS_OK) {
            record_row(audit, shard, row, round);
        }
        ks_arena_rewind(&audit->scratch, start);
    }
}

static int by_count_and_part(const void *left, const void *right)
{
    const struct shard *first = *(struct shard *const *)left;
    const struct shard *second = *(struct shard *const *)right;

    if (first->count != second->count) {
        return first->count < second->count ? -1 : 1;
    }
    return (first->part > second->part) - (first->part < second->part);
}

/* The last shard that the plan gives work to, or 0 if no row records its plan. The first groups go
 * to the shards in order, one each. */
static unsigned long long last_with_work(struct shard *const *shards, size_t count)
{
    unsigned long long groups = 0;

    for (size_t index = 0; index < count; index++) {
        groups = shards[index]->group_count > groups ? shards[index]->group_count : groups;
    }
    return groups < shards[0]->count ? groups : shards[0]->count;
}

/* `shards` are sorted, and all have the same count. */
static void warn_of_gaps(struct shard *const *shards, size_t count, size_t empty_count,
                         FILE *stream)
{
    const unsigned long long planned = last_with_work(shards, count);
    const unsigned long long last = planned > 0 ? planned : shards[0]->count;
    struct ks_message gaps = {""};
    unsigned long long missing = 0;
    unsigned long long next = 1;

    for (size_t index = 0; index <= count; index++) {
        const unsigned long long part = index < count ? shards[index]->part : last + 1;

        if (part > next) {
            ks_append(gaps.text, sizeof gaps.text, "%s%llu", missing > 0 ? ", " : "", next);
            if (part > next + 1) {
                ks_append(gaps.text, sizeof gaps.text, part > next + 2 ? " to %llu" : ", %llu",
                          part - 1);
            }
            missing += part - next;
        }
        next = part + 1;
    }

    /* Without a plan, the only sign of a shard with nothing to do is a file with a header alone. */
    const size_t excused = planned > 0 ? 0 : empty_count;

    if (missing <= excused) {
        return;
    }
    fprintf(stream, "%s %s of %llu %s missing", missing == 1 ? "shard" : "shards", gaps.text,
            shards[0]->count, missing == 1 ? "is" : "are");
    if (excused > 0) {
        fprintf(stream, ", but for %zu that had nothing to do", excused);
    }
    fputc('\n', stream);
}

static void warn_of_counts(const struct audit *audit, size_t empty_count, FILE *stream)
{
    struct shard *const *shards = audit->shards;
    const size_t count = audit->shard_count;

    if (shards[0]->count != shards[count - 1]->count) {
        fprintf(stream,
                "shards of %llu are mixed with shards of %llu, and each count "
                "deals the cases differently\n",
                shards[0]->count, shards[count - 1]->count);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shards[end]->count == shards[first]->count) {
            end++;
        }
        warn_of_gaps(shards + first, end - first, empty_count, stream);
    }
}

static void warn_of_doubles(const struct audit *audit, FILE *stream)
{
    for (size_t index = 0; index < audit->shard_count; index++) {
        const struct shard *shard = audit->shards[index];

        if (shard->repetition != NULL) {
            fprintf(stream, "shard %llu of %llu is given twice: %s\n", shard->part, shard->count,
                    shard->repetition);
        } else if (shard->other_table != NULL) {
            fprintf(stream,
                    "%s and %s are both shard %llu of %llu, with different cases, "
                    "so they come from different plans\n",
                    shard->table->path, shard->other_table->path, shard->part, shard->count);
        }
    }
}

/* One difference brings others with it, so only the first by the order of the traits is named. */
static void warn_of_plans(struct audit *audit, FILE *stream)
{
    const struct profile *odd = NULL;

    if (audit->other_plan != NULL) {
        fprintf(stream, "%s\n", audit->other_plan);
        return;
    }
    if (audit->shared_group != NULL) {
        fprintf(stream, "%s\n", audit->shared_group);
    }
    for (size_t index = 0; index < audit->profile_count; index++) {
        const struct profile *profile = audit->profiles[index];

        if (profile->digest != profile->first->digest &&
            (odd == NULL || profile->trait < odd->trait)) {
            odd = profile;
        }
    }
    if (odd != NULL) {
        fprintf(stream,
                "shards %llu and %llu of %llu differ in the %s of [%s], so they "
                "come from different plans%s\n",
                odd->first->shard->part, odd->shard->part, odd->shard->count,
                traits[odd->trait].name, ks_sanitized(&audit->arena, "%s", odd->experiment),
                traits[odd->trait].other_cause);
    }
}

void ks_shards_warn(struct ks_table *const *tables, size_t count, FILE *stream)
{
    struct audit audit = {0};
    size_t empty_count = 0;

    ks_arena_init(&audit.arena);
    ks_arena_init(&audit.scratch);
    for (size_t index = 0; index < count; index++) {
        empty_count += tables[index]->row_count == 0;
        record_table(&audit, tables[index]);
    }
    if (audit.shard_count > 0) {
        qsort(audit.shards, audit.shard_count, sizeof(struct shard *), by_count_and_part);
        warn_of_counts(&audit, empty_count, stream);
        warn_of_doubles(&audit, stream);
        warn_of_plans(&audit, stream);
    }
    ks_arena_free(&audit.scratch);
    ks_arena_free(&audit.arena);
}
