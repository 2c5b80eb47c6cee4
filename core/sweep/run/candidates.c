#include "core/sweep/run/candidates.h"

#include "core/analysis/best/contest.h"
#include "core/sweep/plan/best_of.h"
#include "core/util/buckets.h"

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

static void add_case(struct ks_buckets *buckets, struct ks_arena *scratch,
                     const struct ks_plan *plan, size_t case_index)
{
    const struct ks_case *subject = &plan->cases[case_index];
    const struct ks_study *study = subject->point->study;
    const char **keys = KS_NEW(scratch, const char *, study->best_of.count);
    const struct ks_terms terms = ks_terms_parse(scratch, ks_case_text(subject).text);

    for (size_t index = 0; index < study->best_of.count; index++) {
        keys[index] = study->best_of.items[index].text;
    }
    ks_buckets_add(buckets,
                   ks_contest_key(scratch, study->experiment, terms, keys, study->best_of.count),
                   case_index);
    ks_arena_rewind(scratch, keys);
}

struct ks_candidates *ks_candidates_of(struct ks_arena *arena, const struct ks_plan *plan,
                                       size_t *count)
{
    struct ks_buckets buckets = {.arena = arena};
    struct ks_arena scratch;

    ks_arena_init(&scratch);
    for (size_t index = 0; index < plan->case_count; index++) {
        if (plan->cases[index].point->study->best_of.count > 0) {
            add_case(&buckets, &scratch, plan, index);
        }
    }
    ks_arena_free(&scratch);

    struct ks_candidates *all = KS_NEW(arena, struct ks_candidates, buckets.count);

    for (size_t index = 0; index < buckets.count; index++) {
        const struct ks_bucket *bucket = buckets.items[index];

        all[index] = (struct ks_candidates){plan->cases[bucket->members[0]].point->study,
                                            bucket->members, bucket->count, SIZE_MAX};
        for (size_t member = 0; member < bucket->count; member++) {
            if (is_default(&plan->cases[bucket->members[member]])) {
                all[index].by_default = member;
            }
        }
    }
    *count = buckets.count;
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
