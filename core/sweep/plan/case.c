#include "core/sweep/plan/case.h"

#include <inttypes.h>

#include "core/analysis/results/terms.h"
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

    problem.language = subject->variant->language;
    return problem;
}

struct ks_label ks_case_source(const struct ks_case *subject, bool was_compiled)
{
    const struct ks_problem problem = ks_case_problem(subject);

    return problem.workload->sources != NULL ? ks_source_digest(&problem, was_compiled)
                                             : (struct ks_label){""};
}

/* A case's text leaves out a tunable that has its default, and in the tunable's own column a
 * spreadsheet would turn `1.0` into `1`. */
static void add_defaults(const struct ks_case *subject, struct ks_case_text *text)
{
    const struct ks_problem *problem = &subject->point->problem;
    const char *joint = " " KS_DEFAULTS_KEY "=";

    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        const struct ks_parameter_info *tunable = &problem->workload->parameters[index];

        if (tunable->languages != 0 && problem->parameters[index].text != NULL) {
            ks_append(text->text, sizeof text->text, "%s%s=%s", joint, tunable->name,
                      tunable->default_value);
            joint = ",";
        }
    }
}

struct ks_case_text ks_case_settings(const struct ks_case *subject, bool was_compiled)
{
    const struct ks_study *study = subject->point->study;
    struct ks_case_text text;

    snprintf(text.text, sizeof text.text, "%s", study->settings);
    add_defaults(subject, &text);
    for (size_t index = 0; index < study->best_of.count; index++) {
        ks_append(text.text, sizeof text.text, "%s%s", index == 0 ? " best_of=" : "+",
                  study->best_of.items[index].text);
    }
    if (study->workload->sources != NULL) {
        ks_append(text.text, sizeof text.text, " source=%s",
                  ks_case_source(subject, was_compiled).text);
    }
    return text;
}

/* A search has many cases, so `max_time` may cut their samples shorter. */
struct ks_effort ks_case_effort(const struct ks_case *subject, uint64_t size_bytes)
{
    const struct ks_measuring *measuring = &subject->point->study->measuring;
    struct ks_effort effort = {
        .runs = measuring->repeat,
        .precision = measuring->precision,
        .max_seconds = measuring->max_time,
        .warm_up_seconds = measuring->warmup,
        .least_samples = measuring->budget.is_set ? KS_FEWEST_SAMPLES : KS_USUAL_SAMPLES,
    };

    if (measuring->scale_repeat) {
        effort.runs *= subject->variant->target->info->kind == KS_DEVICE_GPU ? REPEAT_SCALE : 1;
        effort.runs *= size_bytes <= SMALL_BYTES ? REPEAT_SCALE : 1;
    }
    return effort;
}

void ks_case_order(const struct ks_case *subject, struct ks_order *order)
{
    const struct ks_point *point = subject->point;
    const struct ks_variant *variant = subject->variant;
    const struct ks_problem problem = ks_case_problem(subject);
    const struct ks_sources *sources = problem.workload->sources;
    const struct ks_measuring *measuring = &point->study->measuring;
    struct ks_job *job = &order->job;

    *order = (struct ks_order){
        .tasks = KS_MEASURE,
        .job = {.option_count = variant->option_count,
                .inputs = measuring->inputs,
                .may_renew_inputs = measuring->are_inputs_auto,
                .is_cold = point->is_cold,
                .uses_cache = true,
                .will_recur = sources != NULL && !measuring->budget.is_set &&
                              (measuring->rounds > 1 || point->study->best_of.count > 0),
                .is_quick = sources != NULL && (measuring->verify == KS_AS_THE_FILE_SAYS
                                                    ? sources->is_quick
                                                    : measuring->verify == KS_QUICK)},
        .effort = ks_case_effort(subject, point->size_bytes),
    };
    ks_job_set_problem(job, &problem);
    for (size_t index = 0; index < variant->option_count; index++) {
        snprintf(job->options[index].name, sizeof job->options[index].name, "%s",
                 variant->options[index].name);
        snprintf(job->options[index].value, sizeof job->options[index].value, "%s",
                 variant->options[index].value);
    }
}
