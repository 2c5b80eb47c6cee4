#include "core/sweep/plan/choices.h"

#include "workloads/recipe.h"

struct ks_layered ks_scope_find(const struct ks_scope *scope, const char *key)
{
    struct ks_layered entries = {0};

    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        const struct ks_section *section = scope->layers[layer];

        entries.in[layer] = section != NULL ? ks_section_entry(section, key) : NULL;
        entries.strongest = entries.strongest != NULL ? entries.strongest : entries.in[layer];
    }
    return entries;
}

static struct ks_choices choose_from(const struct ks_rule *rule, const struct ks_entry *entry)
{
    struct ks_arena *arena = rule->scope->arena;
    struct ks_choices choices = {.entry = entry};
    struct ks_map seen = {0};

    for (struct ks_value *value = entry->values; value < entry->values + entry->value_count;
         value++) {
        const char *accepted = rule->accept(rule, value);

        value->is_valid |= accepted != NULL;
        for (char *rest = accepted != NULL ? ks_arena_copy(arena, accepted) : NULL; rest != NULL;) {
            const char *text = strsep(&rest, " ");

            if (ks_map_add(arena, &seen, text)) {
                *KS_APPEND(arena, choices.items, choices.count) =
                    (struct ks_choice){text, value, ks_given_of(text).number};
            }
        }
    }
    return choices;
}

/* Only checks an overridden list, and skips values that are known to be valid: section after
 * section may override one long list in [defaults]. */
static void validate(const struct ks_rule *rule, const struct ks_entry *entry)
{
    for (struct ks_value *value = entry->values; value < entry->values + entry->value_count;
         value++) {
        if (!value->is_valid && rule->accept(rule, value) != NULL) {
            value->is_valid = true;
        }
    }
}

struct ks_choices ks_choose(struct ks_rule rule, struct ks_layered entries,
                            struct ks_setting otherwise)
{
    struct ks_choices chosen = {0};

    for (size_t layer = 0; layer < KS_LAYER_COUNT; layer++) {
        const struct ks_entry *entry = entries.in[layer];

        rule.key = entry != NULL ? entry->key : NULL;
        if (entry != NULL && chosen.count > 0) {
            validate(&rule, entry);
        } else if (entry != NULL) {
            chosen = choose_from(&rule, entry);
        }
    }
    if (chosen.count > 0 || otherwise.value == NULL) {
        return chosen;
    }

    /* The default gets an entry that belongs to no layer, so that later code need not treat it
     * specially. */
    struct ks_entry *entry = KS_NEW(rule.scope->arena, struct ks_entry, 1);

    rule.key = entry->key = entry->spelling = otherwise.name;
    ks_entry_add_list(rule.scope->arena, entry, otherwise.value, 0);
    return choose_from(&rule, entry);
}

struct ks_choices ks_choose_key(struct ks_rule rule, const char *key, const char *otherwise)
{
    return ks_choose(rule, ks_scope_find(rule.scope, key), (struct ks_setting){key, otherwise});
}

void ks_entry_mark_valid(struct ks_entry *entry)
{
    for (size_t index = 0; entry != NULL && index < entry->value_count; index++) {
        entry->values[index].is_valid = true;
    }
}

enum ks_status ks_refuse_value(const struct ks_entry *entry, const struct ks_value *value,
                               struct ks_message *error)
{
    return ks_fail_at(error, value, "%s = %s: %s", entry->spelling, value->text,
                      value->objection != NULL ? value->objection : "it applies to no case");
}

static enum ks_status refuse_in_section(const struct ks_section *section, struct ks_message *error)
{
    for (size_t index = 0; index < section->entry_count; index++) {
        const struct ks_entry *entry = &section->entries[index];

        for (const struct ks_value *value = entry->values;
             value < entry->values + entry->value_count; value++) {
            if (!value->is_valid || (value->is_wanted && !value->is_used)) {
                return ks_refuse_value(entry, value, error);
            }
        }
    }
    return KS_OK;
}

enum ks_status ks_refuse_unused_values(struct ks_ini *ini, struct ks_message *error)
{
    for (size_t index = 0; ks_ini_section(ini, index) != NULL; index++) {
        KS_TRY(refuse_in_section(ks_ini_section(ini, index), error));
    }
    return KS_OK;
}
