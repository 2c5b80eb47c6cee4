#include "core/sweep/run/rivals.h"

#include "core/sweep/plan/best_of.h"
#include "core/sweep/run/summary.h"

/* Returns what a case shares with its rivals, as a key. `is_standard` says whether all its other
 * values are defaults. A key with only one value counts as shared, even if `best_of` names it. */
static struct ks_case_text common_ground(const struct ks_case *subject, bool *is_standard)
{
    const struct ks_point *point = subject->point;
    const struct ks_study *study = point->study;
    const struct ks_variant *variant = subject->variant;
    struct ks_case_text key;

    *is_standard = true;
    snprintf(key.text, sizeof key.text, "%p %p %p %d %d", (const void *)study,
             (void *)variant->target, (const void *)point->extent, (int)point->problem.dtype,
             point->is_cold);
    for (size_t index = 0; index < study->workload->parameter_count; index++) {
        const struct ks_parameter_info *parameter = &study->workload->parameters[index];
        const char *value = point->problem.parameters[index].text;

        if (value == NULL || strcmp(value, parameter->default_value) == 0) {
            continue;
        }
        if (!ks_best_of_has(study, parameter->name)) {
            ks_append(key.text, sizeof key.text, " %zu=%s", index, value);
        } else if (study->parameters[index].count > 1 || parameter->search != NULL) {
            *is_standard = false;
        }
    }
    for (const struct ks_variant_option *option = variant->options;
         option < variant->options + variant->option_count; option++) {
        if (!ks_best_of_has(study, option->column)) {
            ks_append(key.text, sizeof key.text, " %s", option->value);
        } else if (option->varies && !option->is_default) {
            *is_standard = false;
        }
    }
    return key;
}

static struct ks_rivals *new_rivals(struct ks_arena *arena, const struct ks_case *subject)
{
    const struct ks_point *point = subject->point;
    struct ks_rivals *rivals = KS_NEW(arena, struct ks_rivals, 1);

    rivals->study = point->study;
    rivals->standard = SIZE_MAX;
    rivals->label = ks_arena_format(arena, "[%s] %s %s on %s", point->study->experiment,
                                    ks_dtype_describe(point->problem.dtype).name,
                                    ks_extent_label(arena, point), subject->variant->target->title);
    return rivals;
}

struct ks_rivalries ks_rivalries_of(struct ks_arena *arena, const struct ks_plan *plan)
{
    struct ks_rivalries all = {0};
    struct ks_map by_ground = {0};

    for (size_t index = 0; index < plan->case_count; index++) {
        const struct ks_case *subject = &plan->cases[index];
        bool is_standard = false;

        if (subject->point->study->best_of.count == 0) {
            continue;
        }

        void **slot = ks_map_slot(arena, &by_ground, common_ground(subject, &is_standard).text);
        struct ks_rivals *rivals = *slot;

        if (rivals == NULL) {
            *slot = rivals = new_rivals(arena, subject);
            *KS_APPEND(arena, all.items, all.count) = rivals;
        }
        rivals->standard = is_standard ? rivals->count : rivals->standard;
        *KS_APPEND(arena, rivals->cases, rivals->count) = index;
    }
    return all;
}

struct ks_case_text ks_rival_text(const struct ks_case *subject)
{
    const struct ks_choices *keys = &subject->point->study->best_of;
    struct ks_case_text text = {""};

    for (size_t index = 0; index < keys->count; index++) {
        const char *value = ks_case_setting(subject, keys->items[index].text);

        if (*value != '\0') {
            ks_append(text.text, sizeof text.text, "%s%s=%s", text.text[0] != '\0' ? " " : "",
                      keys->items[index].text, value);
        }
    }
    return text;
}
