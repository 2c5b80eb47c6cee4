#include "core/sweep/plan/variants.h"

#include "core/input/experiment/keys.h"
#include "core/sweep/plan/rules.h"
#include "workloads/recipe.h"

struct option_list {
    const char *name;
    const char *column;
    const char *default_value; /* "" if the backend is not here to say */
    struct ks_choices choices;
};

struct option_lists {
    struct option_list items[KS_MAX_OPTIONS];
    size_t count;
};

const char *ks_option_in(const char *key, const char *owner)
{
    const size_t length = strlen(owner);

    return strncmp(key, owner, length) == 0 && key[length] == '.' ? key + length + 1 : NULL;
}

/* An option is addressed by the target's label or, for all labels at once, by the declared name. */
static struct option_list choose_option(const struct ks_scope *scope,
                                        const struct ks_target *target, const char *name,
                                        const struct ks_option *declared)
{
    const struct ks_parameter_info parameter =
        declared != NULL ? ks_parameter_of_option(declared) : (struct ks_parameter_info){0};
    const struct ks_rule rule = {declared != NULL ? ks_accept_parameter : ks_accept_anything, scope,
                                 .parameter = &parameter, .owner = target->library->name};
    const char *column = ks_arena_format(scope->arena, "%s.%s", rule.owner, name);
    const struct ks_layered by_name = ks_scope_find(scope, column);
    struct ks_layered by_label =
        ks_scope_find(scope, ks_arena_format(scope->arena, "%s.%s", target->label, name));

    ks_choose_key(rule, column, NULL);
    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        by_label.in[layer] = by_label.in[layer] != NULL ? by_label.in[layer] : by_name.in[layer];
    }
    return (struct option_list){
        name, column, declared != NULL ? declared->default_value : "",
        ks_choose(rule, by_label, (struct ks_setting){name, parameter.default_value})};
}

static bool has_list(const struct option_lists *lists, const char *name)
{
    for (size_t index = 0; index < lists->count; index++) {
        if (strcmp(lists->items[index].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void object_to_unknown(struct ks_arena *arena, const struct ks_library *library,
                              struct ks_entry *entry)
{
    const char *objection = ks_arena_format(arena, "%s has no such option", library->name);

    for (size_t index = 0; index < library->description.option_count; index++) {
        objection = ks_arena_format(arena, "%s%s%s", objection, index == 0 ? "; it has " : ", ",
                                    library->options[index].name);
    }
    entry->values[0].objection = objection;
}

/* A backend that is not here gets the options that are given for it, unchecked, so that a machine
 * without it has the same rows. */
static void choose_lists(const struct ks_scope *scope, const struct ks_target *target,
                         struct option_lists *lists)
{
    const struct ks_library *library = target->library;

    for (lists->count = 0; lists->count < library->description.option_count; lists->count++) {
        const struct ks_option *option = &library->options[lists->count];

        lists->items[lists->count] = choose_option(scope, target, option->name, option);
    }

    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        for (size_t index = 0; index < scope->layers[layer]->entry_count; index++) {
            struct ks_entry *entry = &scope->layers[layer]->entries[index];
            const char *name = ks_option_in(entry->key, target->label);

            name = name != NULL ? name : ks_option_in(entry->key, library->name);
            if (name == NULL || has_list(lists, name)) {
                continue;
            }
            if (library->description.is_loaded || lists->count == KS_MAX_OPTIONS) {
                object_to_unknown(scope->arena, library, entry);
            } else {
                lists->items[lists->count++] = choose_option(scope, target, name, NULL);
            }
        }
    }
}

static enum ks_status add_variants(const struct ks_scope *scope, struct ks_target *target,
                                   bool is_named, struct ks_variants *variants)
{
    struct ks_arena *arena = scope->arena;
    struct option_lists lists;
    uint64_t count = 1;

    choose_lists(scope, target, &lists);
    for (size_t index = 0; index < lists.count; index++) {
        const struct option_list *list = &lists.items[index];

        if (list->choices.count == 0 && list->default_value[0] != '\0') {
            return ks_fail(scope->error,
                           "%s: the default of its option '%s' is not a lower-case word or "
                           "a number",
                           target->library->path, list->name);
        }
        count = ks_times(count, list->choices.count);
    }
    if (count > KS_MAX_ROWS - variants->count) {
        return ks_fail(scope->error, "the options of %s go past the limit of 1,000,000 rows a plan",
                       target->title);
    }

    for (uint64_t number = 0; number < count; number++) {
        struct ks_variant_option *options = KS_NEW(arena, struct ks_variant_option, lists.count);
        uint64_t rest = number;

        for (size_t index = lists.count; index-- > 0; rest /= lists.items[index].choices.count) {
            const struct option_list *list = &lists.items[index];
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an empty list makes `count` 0 */
            const struct ks_choice *choice = &list->choices.items[rest % list->choices.count];

            choice->value->is_used = true;
            options[index] = (struct ks_variant_option){
                list->name, list->column, choice->text,
                strcmp(choice->text, list->default_value) == 0, list->choices.count > 1};
        }
        *KS_APPEND(arena, variants->items, variants->count) =
            (struct ks_variant){target, options, lists.count, .is_named = is_named};
    }
    return KS_OK;
}

/* Whether `--set` overrides a backend that is given by path or with a label, and whose name is
 * therefore unknown. */
static bool hides_backends(const struct ks_scope *scope)
{
    const struct ks_layered entries = ks_scope_find(scope, "backend");
    bool hides = false;

    for (size_t layer = KS_LAYER_SECTION; layer < KS_LAYER_COUNT; layer++) {
        const struct ks_entry *entry = entries.in[layer];

        for (size_t index = 0; entry != NULL && index < entry->value_count; index++) {
            hides |= strpbrk(entry->values[index].text, "/ ") != NULL;
        }
    }
    return hides && entries.in[KS_LAYER_OVERRIDES] != NULL;
}

/* An option of a backend that the section does not run is checked all the same. */
static enum ks_status check_unused_backend(const struct ks_scope *scope, struct ks_entry *entry)
{
    struct ks_supervisor *supervisor = scope->supervisor;
    const char *name = ks_arena_copy_span(scope->arena, entry->key, strcspn(entry->key, "."));
    const struct ks_found *file = ks_supervisor_find(supervisor, name);
    const struct ks_library *library = NULL;
    struct option_lists lists;

    if (file == NULL) {
        entry->values[0].objection = ks_unknown_backend(supervisor, name);
        ks_entry_mark_valid(entry->file != NULL && hides_backends(scope) ? entry : NULL);
        return KS_OK;
    }
    KS_TRY(ks_supervisor_library(supervisor, file, scope->timeout, &library, scope->error));

    struct ks_target *target = ks_supervisor_target(supervisor, library, name, 0);
    const bool is_overridden =
        entry->file != NULL && ks_section_entry(scope->layers[KS_LAYER_OVERRIDES], "backend");

    choose_lists(scope, target, &lists);
    for (struct ks_value *value = entry->values; value < entry->values + entry->value_count;
         value++) {
        if (value->is_valid && target->verdict.outcome == KS_OUTCOME_OK && !is_overridden &&
            entry == ks_section_entry(scope->layers[KS_LAYER_SECTION], entry->key)) {
            value->objection = ks_arena_format(scope->arena, "this section does not run %s", name);
            value->is_wanted = true;
        }
    }
    return KS_OK;
}

static bool is_addressed(const struct ks_targets *targets, const char *key)
{
    for (size_t index = 0; index < targets->count; index++) {
        const struct ks_target *target = targets->items[index].target;

        if (ks_option_in(key, target->label) != NULL ||
            ks_option_in(key, target->library->name) != NULL) {
            return true;
        }
    }
    return false;
}

enum ks_status ks_variants_choose(const struct ks_scope *scope, struct ks_variants *variants)
{
    struct ks_targets targets;

    *variants = (struct ks_variants){0};
    KS_TRY(ks_targets_choose(scope, &targets));
    for (size_t index = 0; index < targets.count; index++) {
        KS_TRY(add_variants(scope, targets.items[index].target, targets.items[index].is_named,
                            variants));
    }

    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        for (size_t index = 0; index < scope->layers[layer]->entry_count; index++) {
            struct ks_entry *entry = &scope->layers[layer]->entries[index];

            if (ks_key_is_option(entry->key) && !is_addressed(&targets, entry->key)) {
                KS_TRY(check_unused_backend(scope, entry));
            }
        }
    }
    return KS_OK;
}
