#include "core/sweep/run/candidates.h"

#include "core/analysis/best/contest.h"
#include "core/sweep/plan/best_of.h"

/* Whether each key of `best_of` has its default, or else the only value that it was given. */
static bool is_default(const struct ks_case *subject)
{
    const struct ks_study *study = subject->point->study;
    const struct ks_variant *variant = subject->variant;

    for (size_t index = 0; index < study->workload->parameter_count; index++) {
        const struct ks_parameter_info *parameter = &study->workload->parameters[index];
        const char *value = subject->point->problem.parameters[index].text;

        if (value != NULL && strcmp(value, parameter->default_value) != 0 &&
            (study->parameters[index].count > 1 || parameter->search != NULL) &&
            ks_best_of_has(study, parameter->name)) {
            return false;
        }
    }
    for (const struct ks_variant_option *option = variant->options;
         option < variant->options + variant->option_count; option++) {
        if (option->varies && !option->is_default && ks_best_of_has(study, option->column)) {
            return false;
        }
    }
    return true;
}

static const char *key_of(struct ks_arena *arena, const struct ks_case *subject)
{
    const struct ks_study *study = subject->point->study;
    const char **keys = KS_NEW(arena, const char *, study->best_of.count);
    const struct ks_terms terms = ks_terms_parse(arena, ks_case_text(subject).text);

    for (size_t index = 0; index < study->best_of.count; index++) {
        keys[index] = study->best_of.items[index].text;
    }
    return ks_contest_key(arena, study->experiment, terms, keys, study->best_of.count);
}

struct ks_candidates **ks_candidates_of(struct ks_arena *arena, const struct ks_plan *plan,
                                        size_t *count)
{
    struct ks_candidates **all = NULL;
    struct ks_map by_key = {0};
    struct ks_arena scratch;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < plan->case_count; index++) {
        const struct ks_case *subject = &plan->cases[index];

        if (subject->point->study->best_of.count == 0) {
            continue;
        }

        char *start = KS_NEW(&scratch, char, 1);
        struct ks_candidates *own =
            KS_FIND_OR_APPEND(arena, &by_key, key_of(&scratch, subject), all, *count);

        if (own->count == 0) {
            *own = (struct ks_candidates){subject->point->study, .by_default = SIZE_MAX};
        }
        own->by_default = is_default(subject) ? own->count : own->by_default;
        *KS_APPEND(arena, own->cases, own->count) = index;
        ks_arena_rewind(&scratch, start);
    }
    ks_arena_free(&scratch);
    return all;
}

struct ks_case_text ks_candidate_text(const struct ks_case *subject)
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
