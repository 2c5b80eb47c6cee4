#include "core/analysis/results/shards.h"

#include <stdarg.h>

#include "core/analysis/results/terms.h"
#include "core/util/map.h"

struct shard {
    unsigned long long part;
    unsigned long long count;
    unsigned long long group_count; /* of its plan; 0 if its rows do not say */
    const struct ks_table *table;   /* the first that has it */
    const struct ks_table *other_table;
    const struct ks_row *first; /* a case and round that it has twice, or NULL */
    const struct ks_row *again;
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

    /* The first two rows with one count of shards that record different plans. */
    const struct ks_row *plan_mismatch[2];

    /* For rows that record no plan: the first group of cases that two shards of one count both
     * have. */
    const char *group;
    const struct shard *owners[2];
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

/* The slot of `seen` for a key in any letter case. */
__attribute__((format(printf, 2, 3))) static void **slot_for(struct audit *audit,
                                                             const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    obstack_vprintf(&audit->scratch.stack, format, arguments);
    va_end(arguments);
    obstack_1grow(&audit->scratch.stack, '\0');
    return ks_map_slot(&audit->arena, &audit->seen,
                       ks_lower(obstack_finish(&audit->scratch.stack)));
}

static struct shard *shard_of(struct audit *audit, const struct ks_row *row)
{
    struct shard parsed = {.table = row->table};

    if (!parse_shard(ks_row_text(row, KS_COLUMN_SHARD), &parsed)) {
        return NULL;
    }

    void **slot = slot_for(audit, "shard %llu %llu", parsed.part, parsed.count);
    struct shard *shard = *slot;

    if (shard == NULL) {
        *slot = shard = KS_NEW(&audit->arena, struct shard, 1);
        *shard = parsed;
        *KS_APPEND(&audit->arena, audit->shards, audit->shard_count) = shard;
    } else if (shard->table != row->table) {
        shard->other_table = row->table;
    }
    return shard;
}

static void record_case(struct audit *audit, struct shard *shard, const struct ks_row *row,
                        uint32_t round)
{
    void **slot =
        slot_for(audit, "case %llu %llu %u %s\n%s", shard->part, shard->count, round,
                 ks_row_text(row, KS_COLUMN_EXPERIMENT), ks_row_text(row, KS_COLUMN_CASE));

    if (*slot == NULL) {
        *slot = (void *)row;
    } else if (shard->again == NULL) {
        shard->first = *slot;
        shard->again = row;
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
    void **slot = slot_for(audit, "plan %llu", shard->count);
    const struct ks_row *first = *slot = *slot != NULL ? *slot : (void *)row;

    shard->group_count = group_count > shard->group_count ? group_count : shard->group_count;
    if (audit->plan_mismatch[0] == NULL &&
        strcasecmp(ks_row_text(first, KS_COLUMN_SHARD_PLAN), plan) != 0) {
        audit->plan_mismatch[0] = first;
        audit->plan_mismatch[1] = row;
    }
}

/* A plan gives whole groups of cases to its shards. A group is named by the terms of a case that
 * come before its backend. */
static void record_group(struct audit *audit, struct shard *shard, const struct ks_row *row,
                         size_t length)
{
    const char *group =
        ks_arena_format(&audit->scratch, "[%s] %.*s", ks_row_text(row, KS_COLUMN_EXPERIMENT),
                        (int)length, ks_row_text(row, KS_COLUMN_CASE));
    void **slot = slot_for(audit, "group %llu %s", shard->count, group);

    if (*slot == NULL) {
        *slot = shard;
    } else if (*slot != shard && audit->group == NULL) {
        audit->group = ks_sanitize_text(ks_arena_copy(&audit->arena, group), "");
        audit->owners[0] = *slot;
        audit->owners[1] = shard;
    }
}

static struct profile *profile_of(struct audit *audit, const struct shard *shard,
                                  const struct ks_row *row, enum trait trait)
{
    const char *experiment = ks_row_text(row, KS_COLUMN_EXPERIMENT);
    const char *scope =
        ks_arena_format(&audit->scratch, "%d %llu %s\n%s\n%s", trait, shard->count, experiment,
                        traits[trait].scope >= WORKLOAD ? ks_row_text(row, KS_COLUMN_WORKLOAD) : "",
                        traits[trait].scope >= DTYPE ? ks_row_text(row, KS_COLUMN_DTYPE) : "");
    void **slot = slot_for(audit, "profile %llu %s", shard->part, scope);
    struct profile *profile = *slot;

    if (profile == NULL) {
        *slot = profile = KS_NEW(&audit->arena, struct profile, 1);
        slot = slot_for(audit, "first %s", scope);
        *slot = *slot != NULL ? *slot : profile;
        *profile = (struct profile){shard, experiment, trait, .first = *slot};
        *KS_APPEND(&audit->arena, audit->profiles, audit->profile_count) = profile;
    }
    return profile;
}

static void record_value(struct audit *audit, struct profile *profile, const struct ks_term *term)
{
    const char *text =
        ks_lower(ks_terms_text(&audit->scratch, (struct ks_terms){term, 1}, NULL, 0));
    void **slot = ks_map_slot(&audit->arena, &profile->values, text);

    profile->digest += *slot == NULL ? ks_hash(0, text, strlen(text)) : 0;
    *slot = profile;
}

/* Only words are compared between shards. The numbers and shapes that a parameter takes may depend
 * on the size, as with `tile = search`. */
static bool is_word(const char *value)
{
    return value != NULL && strchr("0123456789", *value) == NULL;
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
        record_value(audit, profiles[SOURCES], &(struct ks_term){.key = settings.source});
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
        struct ks_message ignored;
        uint32_t round = 0;

        if (shard != NULL && ks_row_round(row, &round, &ignored) == KS_OK) {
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

        if (shard->again != NULL) {
            fprintf(stream,
                    "shard %llu of %llu is given twice: row %u of %s has the case "
                    "and round of row %u of %s\n",
                    shard->part, shard->count, shard->again->number, shard->again->table->path,
                    shard->first->number, shard->first->table->path);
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

    if (audit->plan_mismatch[0] != NULL) {
        const struct ks_row *const *rows = audit->plan_mismatch;

        fprintf(stream,
                "row %u of %s and row %u of %s come from shards of different "
                "plans, whose experiments, workloads, dtypes or sizes differ\n",
                rows[0]->number, rows[0]->table->path, rows[1]->number, rows[1]->table->path);
        return;
    }
    if (audit->group != NULL) {
        fprintf(stream,
                "shards %llu and %llu of %llu both have %s, so they come from "
                "different plans\n",
                audit->owners[0]->part, audit->owners[1]->part, audit->owners[0]->count,
                audit->group);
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
                traits[odd->trait].name,
                ks_sanitize_text(ks_arena_copy(&audit->arena, odd->experiment), ""),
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
