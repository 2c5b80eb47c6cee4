#include "core/sweep/plan/case.h"

#include <inttypes.h>

#include "core/util/text.h"
#include "workloads/recipe.h"

/* With `scale_repeat`, short runs are repeated more: those on a GPU, and those of a small size. */
enum { REPEAT_SCALE = 10, SMALL_BYTES = 4 << 20 };

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct ks_setting *)left)->name,
                  ((const struct ks_setting *)right)->name);
}

struct ks_case_text ks_case_text(const struct ks_case *subject)
{
    const struct ks_point *point = subject->point;
    const struct ks_workload *workload = point->study->workload;
    const struct ks_variant *variant = subject->variant;
    struct ks_setting rest[1 + KS_MAX_PARAMETERS + KS_MAX_OPTIONS] = {{"cache", "cold"}};
    size_t count = point->is_cold;
    struct ks_case_text text;

    for (size_t index = 0; index < workload->parameter_count; index++) {
        const struct ks_parameter_info *parameter = &workload->parameters[index];
        const char *given = point->problem.parameters[index].text;

        if (given != NULL && strcmp(given, parameter->default_value) != 0) {
            rest[count++] = (struct ks_setting){parameter->name, given};
        }
    }
    for (size_t index = 0; index < variant->option_count; index++) {
        const struct ks_variant_option *option = &variant->options[index];

        if (!option->is_default) {
            rest[count++] = (struct ks_setting){option->column, option->value};
        }
    }
    qsort(rest, count, sizeof *rest, by_name);

    snprintf(text.text, sizeof text.text, "workload=%s dtype=%s %s=%s backend=%s", workload->name,
             ks_dtype_describe(point->problem.dtype).name, point->study->extents.entry->key,
             point->extent->text, variant->target->title);
    for (size_t index = 0; index < count; index++) {
        ks_append(text.text, sizeof text.text, " %s=%s", rest[index].name, rest[index].value);
    }
    return text;
}

const char *ks_case_setting(const struct ks_case *subject, const char *key)
{
    const struct ks_variant *variant = subject->variant;

    for (size_t index = 0; index < variant->option_count; index++) {
        if (strcmp(variant->options[index].column, key) == 0) {
            return variant->options[index].value;
        }
    }
    return ks_problem_lookup(&subject->point->problem, key);
}

struct ks_problem ks_case_problem(const struct ks_case *subject)
{
    struct ks_problem problem = subject->point->problem;

    problem.language = ks_study_language(subject->point->study, subject->variant);
    return problem;
}

struct ks_label ks_case_source(const struct ks_case *subject)
{
    const struct ks_problem problem = ks_case_problem(subject);
    const struct ks_sources *sources = problem.workload->sources;
    struct ks_label term = {""};

    if (sources != NULL) {
        ks_append(
            term.text, sizeof term.text, " source=%016" PRIx64,
            ks_hash(sources->data_digest, &sources->digests[problem.language], sizeof(uint64_t)));
    }
    return term;
}

struct ks_case_text ks_case_settings(const struct ks_case *subject)
{
    const struct ks_study *study = subject->point->study;
    struct ks_case_text text;

    snprintf(text.text, sizeof text.text, "%s", study->settings);
    for (size_t index = 0; index < study->best_of.count; index++) {
        ks_append(text.text, sizeof text.text, "%s%s", index == 0 ? " best_of=" : "+",
                  study->best_of.items[index].text);
    }
    ks_append(text.text, sizeof text.text, "%s", ks_case_source(subject).text);
    return text;
}

static void set_value(struct ks_named_value *target, const char *name, const char *value)
{
    snprintf(target->name, sizeof target->name, "%s", name);
    snprintf(target->value, sizeof target->value, "%s", value);
}

void ks_case_job(const struct ks_case *subject, struct ks_job *job)
{
    const struct ks_point *point = subject->point;
    const struct ks_problem *problem = &point->problem;
    const struct ks_sources *sources = problem->workload->sources;
    const struct ks_measuring *measuring = &point->study->measuring;
    const struct ks_variant *variant = subject->variant;

    *job = (struct ks_job){
        .dtype = problem->dtype,
        .shape = problem->shape,
        .seed = problem->seed,
        .option_count = variant->option_count,
        .is_cold = point->is_cold,
        .effort = {measuring->repeat, measuring->precision, measuring->max_time, measuring->warmup,
                   .is_brief = measuring->budget.is_set},
        .inputs = measuring->inputs,
    };
    snprintf(job->workload, sizeof job->workload, "%s",
             sources != NULL ? sources->path : problem->workload->name);
    job->digest = sources != NULL ? sources->digests[variant->target->library->language] : 0;

    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        const char *text = problem->parameters[index].text;

        snprintf(job->parameters[index], sizeof job->parameters[index], "%s",
                 text != NULL ? text : "");
    }
    for (size_t index = 0; index < variant->option_count; index++) {
        set_value(&job->options[index], variant->options[index].name,
                  variant->options[index].value);
    }

    if (measuring->scale_repeat) {
        job->effort.runs *= variant->target->info->kind == KS_DEVICE_GPU ? REPEAT_SCALE : 1;
        job->effort.runs *= point->size_bytes <= SMALL_BYTES ? REPEAT_SCALE : 1;
    }
}
