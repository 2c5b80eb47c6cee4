#include "core/sweep/plan/study.h"

#include "core/input/experiment/quantity.h"
#include "core/sweep/plan/best_of.h"
#include "core/sweep/plan/rules.h"
#include "workloads/recipe.h"

enum { MOST_COMBINATIONS = 1000000000 };

static const struct ks_parameter_info cache_key = {
    .name = "cache", .words = "hot cold", .default_value = "hot"};

static struct ks_choices choose_parameter(const struct ks_scope *scope, const char *owner,
                                          const struct ks_parameter_info *parameter)
{
    const struct ks_rule rule = {ks_accept_parameter, scope, .parameter = parameter,
                                 .owner = owner};
    const bool takes_all = scope->ini->is_tuning && parameter->languages != 0;

    return ks_choose_key(rule, parameter->name, takes_all ? "all" : parameter->default_value);
}

/* Gives an objection to the values of parameters that this workload lacks. */
static void object_to_foreign_keys(const struct ks_scope *scope, const struct ks_workload *workload)
{
    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        const struct ks_section *section = scope->layers[layer];

        for (size_t index = 0; section != NULL && index < section->entry_count; index++) {
            const struct ks_entry *entry = &section->entries[index];

            if (entry->values[0].objection == NULL && ks_key_is_parameter(scope->ini, entry->key) &&
                ks_workload_parameter(workload, entry->key) == NULL) {
                entry->values[0].objection = ks_arena_format(
                    scope->arena, "%s has no parameter '%s'%s", workload->name, entry->spelling,
                    layer == KS_LAYER_SECTION ? "" : ", nor has another workload here");
            }
        }
    }
}

static void choose_lists(const struct ks_scope *scope, struct ks_study *study)
{
    const struct ks_workload *workload = study->workload;
    struct ks_rule rule = {ks_accept_dtype, scope, .study = study};
    struct ks_layered extents = {0};

    study->dtypes = ks_choose_key(rule, "dtype", ks_default_dtype(workload).text);

    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        extents.in[layer] = scope->layers[layer] ? ks_section_extent(scope->layers[layer]) : NULL;
    }
    rule.accept = ks_accept_extent;
    study->extents = ks_choose(rule, extents, workload->default_extent);

    study->caches = choose_parameter(scope, "cache", &cache_key);
    for (size_t index = 0; index < workload->parameter_count; index++) {
        study->parameters[index] =
            choose_parameter(scope, workload->name, &workload->parameters[index]);
    }
    object_to_foreign_keys(scope, workload);
    ks_best_of_choose(scope, study);
}

/* A value that a section itself gives is refused if it is invalid for one of the section's
 * workloads, and never silently swapped for a default. */
static enum ks_status refuse_passed_over(const struct ks_scope *scope,
                                         const struct ks_choices *choices, struct ks_entry *own)
{
    const struct ks_entry *chosen = choices->entry;
    const bool is_overridden =
        chosen == ks_section_entry(scope->layers[KS_LAYER_OVERRIDES], chosen->key);

    return own == NULL || own == chosen || is_overridden
               ? KS_OK
               : ks_refuse_value(own, &own->values[0], scope->error);
}

static enum ks_status check_own_values(const struct ks_scope *scope, const struct ks_study *study)
{
    const struct ks_section *section = scope->layers[KS_LAYER_SECTION];

    KS_TRY(refuse_passed_over(scope, &study->dtypes, ks_section_entry(section, "dtype")));
    KS_TRY(refuse_passed_over(scope, &study->extents, ks_section_extent(section)));
    for (size_t index = 0; index < study->workload->parameter_count; index++) {
        const struct ks_choices *choices = &study->parameters[index];

        /* A tunable's values may be meant for its namesake in another language. */
        if (study->workload->parameters[index].languages == 0) {
            KS_TRY(
                refuse_passed_over(scope, choices, ks_section_entry(section, choices->entry->key)));
        }
    }
    return KS_OK;
}

/* The result is in bytes for `size`, and otherwise in elements. */
static uint64_t largest_extent(const struct ks_entry *entry)
{
    uint64_t largest = 0;
    struct ks_shape shape;

    for (size_t index = 0; index < entry->value_count; index++) {
        if (ks_parse_extent(entry->key, entry->values[index].text, &shape) == NULL &&
            ks_shape_elements(&shape) > largest) {
            largest = ks_shape_elements(&shape);
        }
    }
    return largest;
}

/* Whether `--set` would make a section that is small enough to measure a latency measure a
 * bandwidth. */
static bool is_far_larger(const struct ks_entry *own, const struct ks_entry *set)
{
    enum { TINY_BYTES = 1024, TINY_ELEMENTS = 256, FAR_LARGER = 1024 };

    const uint64_t largest = largest_extent(own);

    return largest < (ks_unit_of(own->key) == KS_BYTES ? TINY_BYTES : TINY_ELEMENTS) &&
           largest_extent(set) >= largest * FAR_LARGER;
}

/* A section that counts in another unit than `--set`, or is tiny beside it, usually has a reason,
 * which its name gives, as [launch latency] has for `elements = 1`. The warning comes once, however
 * many workloads the section has. */
static void warn_of_swapped_extent(const struct ks_scope *scope, const struct ks_studies *studies)
{
    const struct ks_study *study = &studies->items[studies->count - 1];
    const struct ks_entry *own = ks_section_extent(study->section);
    const struct ks_entry *set = ks_section_extent(scope->layers[KS_LAYER_OVERRIDES]);

    if (scope->notes == NULL || own == NULL || study->extents.entry != set ||
        (strcmp(own->key, set->key) == 0 && !is_far_larger(own, set))) {
        return;
    }
    for (const struct ks_study *other = studies->items; other < study; other++) {
        if (other->extents.entry == set && strcmp(other->experiment, study->experiment) == 0) {
            return;
        }
    }
    fprintf(scope->notes,
            "runner: warning: %s:%u: --set %s replaces '%s' in [%s], whose rows still carry the "
            "section's name; use --section to leave it out\n",
            own->file, own->line, set->key, own->key, study->experiment);
}

/* Whether the command line changes what the file's parameters combine with. A value of the file
 * that then gives no case is no mistake. */
static bool is_narrowed(const struct ks_ini *ini)
{
    const struct ks_section *overrides = &ini->overrides;

    for (size_t index = 0; index < overrides->entry_count; index++) {
        const char *key = overrides->entries[index].key;

        if (ks_key_is_parameter(ini, key) || ks_word_index("workload dtype", ' ', key) >= 0) {
            return true;
        }
    }
    return false;
}

/* Whether the parameter applies on some backend of the study. */
static bool applies_anywhere(const struct ks_study *study, size_t parameter)
{
    for (size_t index = 0; index < study->variants.count; index++) {
        if (ks_parameter_applies(&study->workload->parameters[parameter],
                                 study->variants.items[index].language)) {
            return true;
        }
    }
    return false;
}

/* From here on, each of these choices must give a case. */
static void want(const struct ks_choices *choices)
{
    for (size_t index = 0; index < choices->count; index++) {
        choices->items[index].value->is_wanted = true;
    }
}

static void want_cases(const struct ks_scope *scope, const struct ks_study *study)
{
    const bool is_as_written = !is_narrowed(scope->ini);

    want(&study->extents);
    for (size_t index = 0; index < study->workload->parameter_count; index++) {
        const struct ks_entry *entry = study->parameters[index].entry;
        const struct ks_layered given = ks_scope_find(scope, entry->key);
        const bool is_own = entry == given.in[KS_LAYER_SECTION];

        if ((entry == given.in[KS_LAYER_OVERRIDES] ||
             (is_as_written && (is_own || scope->has_all_sections))) &&
            applies_anywhere(study, index)) {
            want(&study->parameters[index]);
        }
    }
}

/* The workloads that the scope's `workload` key, or else the section's `name`, gives. */
static struct ks_choices choose_workloads(const struct ks_scope *scope, struct ks_value *name)
{
    const struct ks_rule rule = {ks_accept_workload, .scope = scope};

    return ks_choose_key(rule, "workload",
                         ks_accept_workload(&rule, name) != NULL ? name->text : NULL);
}

/* Checks what the file says against the file's own workloads, whatever the command line does. */
static void check_as_written(struct ks_scope scope, struct ks_value name, bool is_left_out)
{
    scope.layers[KS_LAYER_OVERRIDES] = NULL;

    const struct ks_choices workloads = choose_workloads(&scope, &name);

    for (size_t index = 0; index < workloads.count; index++) {
        struct ks_study study = {.workload = scope.ini->workloads[workloads.items[index].number]};

        choose_lists(&scope, &study);
    }

    for (size_t layer = KS_LAYER_SECTION; is_left_out && layer < KS_LAYER_COUNT; layer++) {
        for (size_t index = 0; index < scope.layers[layer]->entry_count; index++) {
            struct ks_entry *entry = &scope.layers[layer]->entries[index];

            if (ks_key_is_option(entry->key) || strcmp(entry->key, "backend") == 0) {
                ks_entry_mark_valid(entry);
            }
        }
    }
}

static enum ks_status refuse_unknown_workloads(const struct ks_scope *scope,
                                               const struct ks_choices *workloads,
                                               const char *objection)
{
    const struct ks_section *section = scope->layers[KS_LAYER_SECTION];
    const struct ks_layered entries = ks_scope_find(scope, "workload");

    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        const struct ks_entry *entry = entries.in[layer];

        for (size_t index = 0; entry != NULL && index < entry->value_count; index++) {
            if (!entry->values[index].is_valid) {
                return ks_refuse_value(entry, &entry->values[index], scope->error);
            }
        }
    }
    if (workloads->count > 0) {
        return KS_OK;
    }

    struct ks_nearest nearest = {.typed = section->name};

    ks_nearest_offer(&nearest, "defaults");
    return ks_fail_at(
        scope->error, section, "[%s] has no key 'workload', and its name is an %s", section->name,
        nearest.best != NULL ? "unknown workload; did you mean [defaults]?" : objection);
}

/* A row identifies its workload by the name alone, so two workloads cannot share a name. */
static enum ks_status refuse_duplicate_names(const struct ks_scope *scope,
                                             const struct ks_choices *workloads)
{
    struct ks_map seen = {0};

    for (const struct ks_choice *choice = workloads->items;
         choice < workloads->items + workloads->count; choice++) {
        const char *name = scope->ini->workloads[choice->number]->name;

        if (!ks_map_add(scope->arena, &seen, ks_lower_copy(scope->arena, name))) {
            return ks_fail_at(
                scope->error, choice->value,
                "two workloads of this list are called '%s'; give each a section of its own", name);
        }
    }
    return KS_OK;
}

/* Gives each variant its language. Of the backends that `all` gave, it keeps only those that the
 * workload has a source for. */
static enum ks_status match_languages(const struct ks_scope *scope, struct ks_study *study)
{
    const struct ks_sources *sources = study->workload->sources;
    const struct ks_variants offered = study->variants;

    study->variants = (struct ks_variants){0};
    for (const struct ks_variant *variant = offered.items; variant < offered.items + offered.count;
         variant++) {
        const enum ks_language taken = variant->target->library->language;
        const enum ks_language language = sources->digests[taken] != 0 ? taken : KS_LANGUAGE_NONE;

        if (variant->is_named || language != KS_LANGUAGE_NONE) {
            struct ks_variant *kept =
                KS_APPEND(scope->arena, study->variants.items, study->variants.count);

            *kept = *variant;
            kept->language = language;
            kept->point_language = sources->point_language[language];
        } else if (scope->notes != NULL &&
                   (variant == offered.items || variant->target != variant[-1].target)) {
            fprintf(scope->notes, "passing over %s: %s has no source for it\n",
                    variant->target->title, study->workload->name);
        }
    }
    if (study->variants.count == 0 && offered.count > 0) {
        return ks_fail(
            scope->error,
            "%s has no source for any backend that opens here; 'runner list backends' shows them",
            sources->path);
    }
    return KS_OK;
}

enum ks_status ks_studies_add(struct ks_scope *scope, bool is_chosen, struct ks_studies *studies)
{
    const struct ks_ini *ini = scope->ini;
    const struct ks_section *section = scope->layers[KS_LAYER_SECTION];
    const bool sets_workload = ks_section_entry(&ini->overrides, "workload") != NULL;
    struct ks_study common = {.section = section};
    struct ks_value name = {.text = section->name};
    const struct ks_choices workloads = choose_workloads(scope, &name);

    KS_TRY(refuse_unknown_workloads(scope, &workloads, name.objection));
    KS_TRY(refuse_duplicate_names(scope, &workloads));
    KS_TRY(ks_measuring_read(ini, section, &common.measuring, scope->error));
    if (sets_workload || !is_chosen) {
        check_as_written(*scope, name, !is_chosen);
    }
    if (!is_chosen) {
        return KS_OK;
    }

    common.settings = ks_measuring_text(ini->arena, &common.measuring);
    scope->timeout = common.measuring.timeout;
    KS_TRY(ks_variants_choose(scope, &common.variants));

    for (size_t index = 0; index < workloads.count; index++) {
        struct ks_study *study = KS_APPEND(ini->arena, studies->items, studies->count);

        *study = common;
        study->workload = ini->workloads[workloads.items[index].number];
        study->has_tunables = study->workload->sources != NULL;
        study->experiment = section->name[0] != '\0' ? section->name : study->workload->name;
        choose_lists(scope, study);
        warn_of_swapped_extent(scope, studies);
        KS_TRY(study->has_tunables ? match_languages(scope, study) : KS_OK);
        KS_TRY(sets_workload ? KS_OK : check_own_values(scope, study));
        KS_TRY(ks_best_of_settle_budget(scope, study));
        want_cases(scope, study);
    }
    return KS_OK;
}

enum ks_status ks_study_check_combinations(const struct ks_study *study, struct ks_message *error)
{
    for (size_t variant = 0; variant < study->variants.count; variant++) {
        const enum ks_language language = study->variants.items[variant].language;
        uint64_t count =
            ks_times(study->dtypes.count, ks_times(study->extents.count, study->caches.count));

        for (size_t index = 0; index < study->workload->parameter_count; index++) {
            if (ks_parameter_applies(&study->workload->parameters[index], language)) {
                count = ks_times(count, study->parameters[index].count);
            }
        }
        if (count > MOST_COMBINATIONS) {
            return ks_fail_at(
                error, study->section,
                "[%s] is past the limit of 10^9 combinations before conditions; narrow the lists",
                study->experiment);
        }
    }
    return KS_OK;
}

enum ks_status ks_refuse_unused_defaults(const struct ks_studies *studies, struct ks_message *error)
{
    for (const struct ks_study *study = studies->items; study < studies->items + studies->count;
         study++) {
        const struct ks_value *extent = study->extents.items[0].value;

        if (study->has_tunables && !extent->is_used) {
            return ks_fail(error, "%s: %s = %s: %s", study->workload->name,
                           study->extents.entry->key, extent->text, extent->objection);
        }
    }
    return KS_OK;
}
