#include "core/sweep/plan/best_of.h"

#include <math.h>
#include <strings.h>

#include "workloads/recipe.h"

static const char *accept_best_of(const struct ks_rule *rule, struct ks_value *value)
{
    const struct ks_scope *scope = rule->scope;
    const struct ks_workload *workload = rule->study->workload;
    const struct ks_variants *variants = &rule->study->variants;
    const char *name = ks_lower_copy(scope->arena, value->text);

    if (ks_workload_parameter(workload, name) != NULL) {
        return ks_workload_parameter(workload, name)->name;
    }

    for (const struct ks_variant *variant = variants->items;
         variant < variants->items + variants->count; variant++) {
        const char *by_label = ks_option_in(name, variant->target->label);

        for (size_t index = 0; index < variant->option_count; index++) {
            const struct ks_variant_option *option = &variant->options[index];

            if (strcmp(option->column, name) == 0 ||
                (by_label != NULL && strcmp(option->name, by_label) == 0)) {
                return option->column;
            }
        }
    }

    /* It may name an option that is given in this scope, for a backend that does not run. */
    value->is_valid |= ks_key_is_option(name) && ks_scope_find(scope, name).strongest != NULL;
    value->objection = ks_arena_format(
        scope->arena, "that is neither a parameter of %s nor a BACKEND.OPTION", workload->name);
    return NULL;
}

bool ks_best_of_has(const struct ks_study *study, const char *key)
{
    for (size_t index = 0; index < study->best_of.count; index++) {
        if (strcasecmp(study->best_of.items[index].text, key) == 0) {
            return true;
        }
    }
    return false;
}

/* A parameter that depends on a key of `best_of`, as `tile` does on `policy`, is chosen along with
 * that key. If it has only its default value, it appears in no case's text and need not be
 * named. */
static bool comes_along(const struct ks_study *study, size_t index)
{
    const struct ks_parameter_info *parameter = &study->workload->parameters[index];
    const struct ks_choices *choices = &study->parameters[index];

    return parameter->needs.name != NULL && ks_best_of_has(study, parameter->needs.name) &&
           (choices->count > 1 || strcmp(choices->items[0].text, parameter->default_value) != 0);
}

void ks_best_of_choose(const struct ks_scope *scope, struct ks_study *study)
{
    const struct ks_workload *workload = study->workload;

    study->best_of =
        ks_choose_key((struct ks_rule){accept_best_of, scope, .study = study}, "best_of", NULL);
    for (size_t index = 0; index < workload->parameter_count; index++) {
        const struct ks_parameter_info *parameter = &workload->parameters[index];

        if (!ks_best_of_has(study, parameter->name) &&
            ((scope->ini->is_tuning && parameter->languages != 0) || comes_along(study, index))) {
            KS_APPEND(scope->arena, study->best_of.items, study->best_of.count)->text =
                parameter->name;
        }
    }
}

enum ks_status ks_best_of_settle_budget(const struct ks_scope *scope, struct ks_study *study)
{
    struct ks_budget *budget = &study->measuring.budget;
    const bool has_keys = study->best_of.count > 0;
    const struct ks_layered given = ks_scope_find(scope, "budget");

    if (scope->ini->is_tuning && !has_keys && ks_scope_find(scope, "best_of").strongest == NULL) {
        return ks_fail(scope->error,
                       "%s has no tunables; name parameters or options with --set best_of=KEY, and "
                       "give each its values",
                       study->workload->name);
    }

    if (given.strongest != NULL && budget->is_set) {
        struct ks_value *value = given.strongest->values;

        value->objection = "it applies only with best_of";
        value->is_wanted |=
            given.strongest != given.in[KS_LAYER_DEFAULTS] || scope->has_all_sections;
        value->is_used |= has_keys;
    }
    budget->is_set =
        has_keys && (budget->is_set || (scope->ini->is_tuning && given.strongest == NULL));
    return KS_OK;
}

bool ks_best_of_may_sample(const struct ks_study *study)
{
    const struct ks_budget *budget = &study->measuring.budget;
    uint64_t combinations = 1;

    for (size_t index = 0; index < study->workload->parameter_count; index++) {
        if (study->parameters[index].count > 1 &&
            !ks_best_of_has(study, study->workload->parameters[index].name)) {
            return false;
        }
        combinations = ks_times(combinations, study->parameters[index].count);
    }
    return study->has_tunables && combinations > KS_MOST_SEARCHED && budget->is_set &&
           (budget->count <= KS_MOST_SEARCHED || isfinite(budget->seconds));
}
