#include "core/sweep/plan/targets.h"

/* `NAME_OR_PATH[:INDEX] [as LABEL]` */
struct value_parts {
    char *file;
    const char *label;
    uint32_t index;
};

static const char *split_value(struct ks_arena *arena, const char *text, struct value_parts *parts)
{
    char *file = ks_arena_copy(arena, text);
    char *last = strrchr(file, '/') != NULL ? strrchr(file, '/') : file;
    char *as = strcasestr(last, " as ");

    *parts = (struct value_parts){.file = file};
    if (as != NULL) {
        *as = '\0';
        parts->label = ks_lower(ks_trim(as + strlen(" as ")));
        if (strpbrk(parts->label, " \t=:.") != NULL || !ks_repair_utf8(as + 1)) {
            return "a label is one word, without = : or a dot";
        }
    }

    char *colon = strrchr(last, ':');

    if (colon != NULL) {
        const char *digits = ks_trim(colon + 1);
        const size_t length = strspn(digits, KS_DIGITS);

        if (length == 0 || length > 6 || digits[length] != '\0') {
            return "a device is named as BACKEND:INDEX, counting from 0";
        }
        *colon = '\0';
        parts->index = (uint32_t)strtoul(digits, NULL, 10);
    }

    /* Removes the closing quote of `"PATH" as LABEL`. */
    const size_t length = strlen(ks_trim(file));

    if (length > 0 && strchr("\"'", file[length - 1]) != NULL) {
        file[length - 1] = '\0';
    }
    return NULL;
}

const char *ks_unknown_backend(struct ks_supervisor *supervisor, const char *name)
{
    struct ks_arena *arena = supervisor->arena;
    struct ks_nearest nearest = {.typed = name};
    const char *names = "";

    if (strstr(name, ".so") != NULL) {
        return ks_arena_format(arena, "a path needs a slash, as in ./%s", name);
    }

    ks_supervisor_discover(supervisor);
    for (size_t index = 0; index < supervisor->found_count; index++) {
        ks_nearest_offer(&nearest, supervisor->found[index].name);
        names = ks_arena_format(arena, "%s%s, ", names, supervisor->found[index].name);
    }
    if (nearest.best != NULL) {
        return ks_arena_format(arena, "unknown backend '%s'; did you mean '%s'?", name,
                               nearest.best);
    }
    return ks_arena_format(arena, "unknown backend '%s'; there are %sand any given by path", name,
                           names);
}

/* Adds the target unless it is there. Returns false if another target has its title. */
static bool add(struct ks_arena *arena, struct ks_targets *targets, struct ks_chosen_target added)
{
    for (size_t index = 0; index < targets->count; index++) {
        struct ks_chosen_target *known = &targets->items[index];

        if (strcmp(known->target->title, added.target->title) == 0) {
            known->is_named |= added.is_named;
            return known->target == added.target;
        }
    }
    *KS_APPEND(arena, targets->items, targets->count) = added;
    return true;
}

enum ks_status ks_target_named(const struct ks_scope *scope, struct ks_value *value,
                               struct ks_target **target)
{
    struct ks_supervisor *supervisor = scope->supervisor;
    const struct ks_library *library = NULL;
    struct value_parts parts;
    struct ks_found by_path = {0};
    const struct ks_found *file = &by_path;

    value->objection = split_value(supervisor->arena, value->text, &parts);
    if (value->objection != NULL) {
        return KS_OK;
    }

    if (strchr(parts.file, '/') != NULL) {
        by_path.path = ks_locate(supervisor->arena, value->file, parts.file);
        by_path.name = ks_name_of_file(supervisor->arena, by_path.path);
    } else {
        file = ks_supervisor_find(supervisor, ks_lower(parts.file));
    }
    if (file == NULL) {
        value->objection = ks_unknown_backend(supervisor, parts.file);
        return KS_OK;
    }
    KS_TRY(ks_supervisor_library(supervisor, file, scope->timeout, &library, scope->error));

    /* A file that is no backend is the user's mistake. A backend that crashes or hangs is not, nor
     * is a bundled backend that cannot load here: these get rows. */
    const enum ks_outcome outcome = library->verdict.outcome;

    if (!library->description.is_loaded &&
        (outcome == KS_OUTCOME_ERROR || (outcome == KS_OUTCOME_SKIPPED && !file->is_bundled))) {
        value->objection = library->verdict.message.text;
        return KS_OK;
    }
    *target = ks_supervisor_target(supervisor, library, parts.label, parts.index);
    return KS_OK;
}

static enum ks_status add_if_it_opens(const struct ks_scope *scope, struct ks_target *target)
{
    KS_TRY(ks_supervisor_try(scope->supervisor, target, scope->timeout, scope->error));

    const enum ks_outcome outcome = target->verdict.outcome;
    const char *reason = target->verdict.message.text;

    if (outcome != KS_OUTCOME_SKIPPED && outcome != KS_OUTCOME_ERROR) {
        if (add(scope->arena, scope->all, (struct ks_chosen_target){.target = target})) {
            return KS_OK;
        }
        reason = ks_arena_format(scope->arena, "%s has the name of an earlier backend",
                                 target->library->path);
    }
    if (scope->notes != NULL && target->library->path != NULL) {
        fprintf(scope->notes, "passing over %s: %s\n", target->title, reason);
    }
    return KS_OK;
}

static enum ks_status find_all(const struct ks_scope *scope)
{
    struct ks_supervisor *supervisor = scope->supervisor;

    if (scope->all->count > 0) {
        return KS_OK;
    }
    ks_supervisor_discover(supervisor);
    for (size_t index = 0; index < supervisor->found_count; index++) {
        const struct ks_library *library = NULL;
        uint32_t device = 0;

        KS_TRY(ks_supervisor_library(supervisor, &supervisor->found[index], scope->timeout,
                                     &library, scope->error));
        do {
            KS_TRY(add_if_it_opens(scope, ks_supervisor_target(supervisor, library, NULL, device)));
        } while (++device < library->description.device_count);
    }

    if (scope->all->count == 0) {
        return ks_fail(scope->error,
                       "no backend has a device that opens; 'runner list backends' says why");
    }
    return KS_OK;
}

static enum ks_status add_value(const struct ks_scope *scope, const struct ks_entry *entry,
                                struct ks_value *value, struct ks_targets *targets)
{
    struct ks_chosen_target named = {.is_named = true};
    struct ks_targets found = {.items = &named, .count = 1};

    if (strcasecmp(value->text, "all") == 0) {
        KS_TRY(find_all(scope));
        found = *scope->all;
    } else {
        KS_TRY(ks_target_named(scope, value, &named.target));
        if (named.target == NULL) {
            return ks_refuse_value(entry, value, scope->error);
        }
    }

    for (size_t index = 0; index < found.count; index++) {
        if (!add(scope->arena, targets, found.items[index])) {
            return ks_fail_at(scope->error, value,
                              "two backends are called '%s'; name one with "
                              "'PATH as LABEL'",
                              found.items[index].target->title);
        }
    }
    return KS_OK;
}

enum ks_status ks_targets_choose(const struct ks_scope *scope, struct ks_targets *targets)
{
    const struct ks_layered entries = ks_scope_find(scope, "backend");
    const struct ks_entry *entry = entries.strongest;

    /* Only the backends in force are loaded: a backend that is overridden may not even exist
     * here. */
    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        ks_entry_mark_valid(entries.in[layer]);
    }

    *targets = (struct ks_targets){0};
    if (entry == NULL) {
        KS_TRY(find_all(scope));
        *targets = *scope->all;
        return KS_OK;
    }
    KS_TRY(ks_entry_need_value(entry, scope->error));
    if (entry->value_count > KS_MAX_BACKENDS) {
        return ks_fail_at(scope->error, entry,
                          "the list is past the limit of 256 backends a section");
    }
    for (size_t index = 0; index < entry->value_count; index++) {
        KS_TRY(add_value(scope, entry, &entry->values[index], targets));
    }
    return KS_OK;
}
