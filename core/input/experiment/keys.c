#include "core/input/experiment/keys.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "core/input/experiment/quantity.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

static const char *read_positive(const char *text, uint64_t most, uint64_t *count)
{
    const char *complaint = ks_parse_amount(text, KS_COUNTS, count);

    if (complaint != NULL) {
        return complaint;
    }
    return *count == 0 ? "must be at least 1" : *count > most ? "is too large" : NULL;
}

static const char *read_repeat(const char *text, struct ks_measuring *measuring)
{
    measuring->repeat = 0;
    if (strcasecmp(text, "auto") == 0) {
        return NULL;
    }
    return read_positive(text, INT64_MAX / 100, &measuring->repeat) == NULL
               ? NULL
               : "is neither auto nor a count from 1";
}

static const char *read_scale_repeat(const char *text, struct ks_measuring *measuring)
{
    const char *word = ks_plain_switch(text);

    measuring->scale_repeat = strcmp(word, "yes") == 0;
    return measuring->scale_repeat || strcmp(word, "no") == 0 ? NULL : "is neither yes nor no";
}

static const char *read_precision(const char *text, struct ks_measuring *measuring)
{
    return ks_parse_percent(text, &measuring->precision);
}

static const char *read_max_time(const char *text, struct ks_measuring *measuring)
{
    return ks_parse_seconds(text, &measuring->max_time);
}

static const char *read_timeout(const char *text, struct ks_measuring *measuring)
{
    return ks_parse_seconds(text, &measuring->timeout);
}

static const char *read_rounds(const char *text, struct ks_measuring *measuring)
{
    return read_positive(text, INT64_MAX, &measuring->rounds);
}

static const char *read_seed(const char *text, struct ks_measuring *measuring)
{
    return ks_parse_amount(text, KS_COUNTS, &measuring->seed);
}

static const char *read_warmup(const char *text, struct ks_measuring *measuring)
{
    measuring->warmup = strcasecmp(text, "auto") == 0 ? -1 : 0;
    if (measuring->warmup < 0 || ks_is_no_time(text)) {
        return NULL;
    }
    return ks_parse_seconds(text, &measuring->warmup) == NULL
               ? NULL
               : "is neither auto nor a time, such as 0, 200ms or 2s";
}

static const char *read_inputs(const char *text, struct ks_measuring *measuring)
{
    measuring->inputs = 1;
    measuring->are_inputs_auto = strcasecmp(text, "auto") == 0;
    return measuring->are_inputs_auto ||
                   read_positive(text, KS_MAX_INPUTS, &measuring->inputs) == NULL
               ? NULL
               : "is not a count from 1 to the limit of 256, or auto";
}

/* `5m` would mean five million, which is past the limit and so is not taken for a count. */
static const char *read_budget(const char *text, struct ks_measuring *measuring)
{
    struct ks_budget *budget = &measuring->budget;

    *budget = (struct ks_budget){strcasecmp(text, "none") != 0, UINT64_MAX, INFINITY};
    if (!budget->is_set || strcasecmp(text, "all") == 0 ||
        read_positive(text, KS_MAX_ROWS - 1, &budget->count) == NULL) {
        return NULL;
    }
    budget->count = UINT64_MAX;
    return isalpha((unsigned char)text[strlen(text) - 1]) &&
                   ks_parse_seconds(text, &budget->seconds) == NULL
               ? NULL
               : "is not a count from 1 to 999999, a time such as 90s, 5min or 2h, all or none";
}

const char *ks_parse_verify(const char *text, bool *is_quick)
{
    *is_quick = strcasecmp(text, "quick") == 0;
    return *is_quick || strcasecmp(text, "full") == 0 ? NULL : "is neither full nor quick";
}

static const char *read_verify(const char *text, struct ks_measuring *measuring)
{
    bool is_quick = false;
    const char *complaint = ks_parse_verify(text, &is_quick);

    measuring->verify = complaint != NULL ? KS_AS_THE_FILE_SAYS : is_quick ? KS_QUICK : KS_FULL;
    return complaint;
}

/* A search needs many brief measurements. Its finals then give the precise figure. */
static const char TUNING_MAX_TIME[] = "0.05s";

enum kind { WORDS, EXTENT, MEASURING };

static const struct key {
    const char *name;
    enum kind kind;
    bool yields; /* to a tunable of its name, in any kernel file of the experiment */
    const char *default_value;
    const char *(*read)(const char *text, struct ks_measuring *measuring);
} keys[] = {
    {"workload", WORDS, .read = NULL},
    {"backend", WORDS, .read = NULL},
    {"dtype", WORDS, .read = NULL},
    {"cache", WORDS, .read = NULL},
    {"best_of", WORDS, .read = NULL},
    {"size", EXTENT, .read = NULL},
    {"elements", EXTENT, .read = NULL},
    {"shape", EXTENT, .read = NULL},
    {"repeat", MEASURING, .default_value = "auto", read_repeat},
    {"scale_repeat", MEASURING, .default_value = "yes", read_scale_repeat},
    {"precision", MEASURING, .default_value = "1%", read_precision},
    {"max_time", MEASURING, .default_value = "0.25s", read_max_time},
    {"timeout", MEASURING, .default_value = "120s", read_timeout},
    {"rounds", MEASURING, .default_value = "1", read_rounds},
    {"seed", MEASURING, .default_value = "1", read_seed},
    {"warmup", MEASURING, .default_value = "auto", read_warmup},
    {"inputs", MEASURING, .default_value = "auto", read_inputs},
    {"budget", MEASURING, .default_value = "none", read_budget},
    {"verify", MEASURING, .default_value = "", read_verify, .yields = true},
};

/* With no `ini`, any name may be that of a tunable. */
static bool has_yielded(const struct ks_ini *ini, const struct key *key)
{
    bool is_tunable = ini == NULL;

    for (size_t index = 0; key->yields && !is_tunable && index < ini->workload_count; index++) {
        is_tunable = ks_workload_parameter(ini->workloads[index], key->name) != NULL;
    }
    return key->yields && is_tunable;
}

/* Returns NULL for a workload's parameter or a backend's option. */
static const struct key *find_key(const struct ks_ini *ini, const char *name)
{
    for (size_t index = 0; index < KS_COUNT(keys); index++) {
        if (strcmp(keys[index].name, name) == 0 && !has_yielded(ini, &keys[index])) {
            return &keys[index];
        }
    }
    return NULL;
}

static bool has_kind(const struct ks_ini *ini, const struct ks_entry *entry, enum kind kind)
{
    const struct key *key = find_key(ini, entry->key);

    return key != NULL && key->kind == kind;
}

bool ks_key_is_option(const char *key)
{
    return strchr(key, '.') != NULL;
}

bool ks_key_is_parameter(const struct ks_ini *ini, const char *key)
{
    return find_key(ini, key) == NULL && !ks_key_is_option(key);
}

struct ks_entry *ks_section_extent(const struct ks_section *section)
{
    for (size_t index = 0; index < section->entry_count; index++) {
        if (has_kind(NULL, &section->entries[index], EXTENT)) {
            return &section->entries[index];
        }
    }
    return NULL;
}

static enum ks_status check_known(const struct ks_ini *ini, const struct ks_entry *entry,
                                  struct ks_message *error)
{
    struct ks_nearest nearest = {.typed = entry->key};

    for (size_t index = 0; index < KS_COUNT(keys); index++) {
        ks_nearest_offer(&nearest, keys[index].name);
    }
    for (size_t known = 0; known < ini->workload_count; known++) {
        const struct ks_workload *workload = ini->workloads[known];

        for (size_t index = 0; index < workload->parameter_count; index++) {
            ks_nearest_offer(&nearest, workload->parameters[index].name);
        }
    }

    if (ks_key_is_option(entry->key) || (nearest.best != NULL && nearest.distance == 0)) {
        return KS_OK;
    }
    if (nearest.best != NULL) {
        return ks_fail_at(error, entry, "unknown key '%s'; did you mean '%s'?", entry->key,
                          nearest.best);
    }
    return ks_fail_at(error, entry,
                      "unknown key '%s'; 'runner list workloads' shows the parameters, and a "
                      "backend's option is written BACKEND.%s",
                      entry->key, entry->key);
}

enum ks_status ks_expand_ranges(struct ks_arena *arena, struct ks_entry *entry, uint64_t *room,
                                struct ks_message *error)
{
    const struct ks_entry typed = *entry;
    const enum ks_quantity unit = ks_unit_of(entry->key);

    entry->value_count = 0;
    for (const struct ks_value *value = typed.values; value < typed.values + typed.value_count;
         value++) {
        struct ks_range range = {.count = 1};
        const bool is_range = ks_is_range(value->text);
        const char *complaint = is_range ? ks_parse_range(value->text, unit, &range) : NULL;

        if (complaint != NULL) {
            return ks_fail_at(error, value, "the range '%s' %s", value->text, complaint);
        }
        if (range.count > *room) {
            return ks_fail_at(error, value, "'%s' goes past the limit of 1,000,000 rows a plan",
                              value->text);
        }
        *room -= is_range ? range.count : 0;

        for (uint64_t index = 0; index < range.count; index++) {
            ks_entry_add(arena, entry,
                         is_range ? ks_arena_format(arena, "%" PRIu64, ks_range_at(&range, index))
                                  : value->text,
                         value->line);
        }
    }
    return KS_OK;
}

static enum ks_status check_section(const struct ks_ini *ini, struct ks_section *section,
                                    uint64_t *room, struct ks_message *error)
{
    const struct ks_entry *extent = ks_section_extent(section);

    for (size_t index = 0; index < section->entry_count; index++) {
        struct ks_entry *entry = &section->entries[index];

        KS_TRY(check_known(ini, entry, error));
        if (index == KS_MAX_KEYS) {
            return ks_fail_at(error, entry, "'%s' is past the limit of 256 keys a section",
                              entry->key);
        }
        KS_TRY(ks_entry_need_value(entry, error));
        if (has_kind(ini, entry, EXTENT) && entry != extent) {
            return ks_fail_at(error, entry,
                              "'%s' and '%s' are both given; keep one of size, elements and shape",
                              extent->key, entry->key);
        }
        if (!has_kind(ini, entry, WORDS)) {
            KS_TRY(ks_check_commas(ini, entry, error));
            KS_TRY(ks_expand_ranges(ini->arena, entry, room, error));
        }
        if (has_kind(ini, entry, MEASURING) && entry->value_count > 1) {
            return ks_fail_at(error, entry,
                              "'%s' takes one value, not a list; decimals take a point",
                              entry->key);
        }
    }
    return KS_OK;
}

enum ks_status ks_keys_check(struct ks_ini *ini, struct ks_message *error)
{
    uint64_t room = KS_MAX_ROWS;

    for (size_t index = 0; ks_ini_section(ini, index) != NULL; index++) {
        KS_TRY(check_section(ini, ks_ini_section(ini, index), &room, error));
    }
    return KS_OK;
}

enum ks_status ks_measuring_read(const struct ks_ini *ini, const struct ks_section *section,
                                 struct ks_measuring *measuring, struct ks_message *error)
{
    const struct ks_section *weakest_first[] = {&ini->defaults, section, &ini->overrides};

    for (const struct key *key = keys; key < keys + KS_COUNT(keys); key++) {
        if (key->kind != MEASURING || has_yielded(ini, key)) {
            continue;
        }

        key->read(ini->is_tuning && key->read == read_max_time ? TUNING_MAX_TIME
                                                               : key->default_value,
                  measuring);
        for (size_t layer = 0; layer < KS_COUNT(weakest_first); layer++) {
            const struct ks_entry *entry = ks_section_entry(weakest_first[layer], key->name);

            if (entry == NULL) {
                continue;
            }

            struct ks_value *value = entry->values;
            const char *complaint = key->read(value->text, measuring);

            if (complaint != NULL) {
                return ks_fail_at(error, value, "%s: '%s' %s", key->name, value->text, complaint);
            }
            value->is_valid = true;
        }
    }
    return KS_OK;
}

const char *ks_measuring_text(struct ks_arena *arena, const struct ks_measuring *measuring)
{
    const char *text = ks_arena_format(
        arena, "max_time=%ss precision=%s%% repeat=%s scale_repeat=%s seed=%" PRIu64,
        ks_format_number(measuring->max_time, 9).text,
        ks_format_number(100 * measuring->precision, 9).text,
        measuring->repeat == 0 ? "auto" : ks_arena_format(arena, "%" PRIu64, measuring->repeat),
        measuring->scale_repeat ? "yes" : "no", measuring->seed);

    /* The rest is left out at its defaults, so that files without it still resume. */
    if (!measuring->are_inputs_auto) {
        text = ks_arena_format(arena, "%s inputs=%" PRIu64, text, measuring->inputs);
    }
    if (measuring->warmup >= 0) {
        text = ks_arena_format(arena, "%s warmup=%ss", text,
                               ks_format_number(measuring->warmup, 9).text);
    }
    return measuring->verify == KS_QUICK ? ks_arena_format(arena, "%s verify=quick", text) : text;
}
