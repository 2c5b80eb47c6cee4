/* A kernel file's recipes: its expressions, worked out for one problem. */
#include <inttypes.h>

#include "core/input/kernel/model.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

struct planning {
    const struct ks_kernel_file *kernel;
    const struct ks_problem *problem;
    struct ks_recipe *recipe;
};

/* Leaves `count` alone if the expression was not given. */
static enum ks_status count_from(const struct planning *planning,
                                 const struct ks_expression *expression, int64_t least,
                                 uint64_t *count)
{
    struct ks_message *fault = &planning->recipe->fault;
    struct ks_label complaint;
    int64_t value = 0;

    if (expression->text == NULL) {
        return KS_OK;
    }
    KS_TRY(ks_expression_value(expression, planning->problem, &value, fault));
    if (value < least) {
        snprintf(complaint.text, sizeof complaint.text,
                 "must be at least %" PRId64 " but is %" PRId64, least, value);
        return ks_expression_fail(expression, planning->problem, complaint.text, fault);
    }
    *count = (uint64_t)value;
    return KS_OK;
}

/* ---- Arrays -------------------------------------------------------------------------------- */

static enum ks_status check_file(const struct planning *planning,
                                 const struct ks_buffer_spec *buffer, const struct ks_npy *data,
                                 uint64_t count)
{
    struct ks_message complaint;

    if (data == NULL || data->count == count) {
        return KS_OK;
    }
    ks_say(&complaint, KS_OK, "is %" PRIu64 " but %s has %" PRIu64 " elements for %s", count,
           basename(data->path), data->count, buffer->name);
    return ks_expression_fail(&buffer->count, planning->problem, complaint.text,
                              &planning->recipe->fault);
}

static enum ks_status check_bound(const struct planning *planning,
                                  const struct ks_buffer_spec *buffer, long double bound)
{
    const enum ks_dtype dtype = ks_dtype_in(planning->problem, buffer->dtype);

    if (buffer->fill != KS_FILL_RANDOM || ks_scalar_holds(dtype, bound)) {
        return KS_OK;
    }
    return ks_fail_at(&planning->recipe->fault, &buffer->count,
                      "the random range of %s ends at %Lg, which %s cannot hold", buffer->name,
                      bound, ks_dtype_describe(dtype).name);
}

static enum ks_status add_array(const struct planning *planning,
                                const struct ks_buffer_spec *buffer)
{
    const struct ks_problem *problem = planning->problem;
    struct ks_recipe *recipe = planning->recipe;
    const enum ks_dtype dtype = ks_dtype_in(problem, buffer->dtype);
    const bool is_float = ks_dtype_describe(dtype).kind == 'f';
    uint64_t count = 0;

    KS_TRY(count_from(planning, &buffer->count, buffer->role != KS_SCRATCH, &count));
    KS_TRY(check_file(planning, buffer, buffer->data, count));
    KS_TRY(check_file(planning, buffer, buffer->expected, count));
    KS_TRY(check_bound(planning, buffer, buffer->low));
    KS_TRY(check_bound(planning, buffer, buffer->high));

    const struct ks_shape shape =
        count == problem->elements ? problem->shape : (struct ks_shape){1, {count}};
    struct ks_array *array =
        &recipe->arrays[ks_recipe_array(recipe, buffer->name, buffer->role, dtype, shape)];
    const uint64_t passes = buffer->role == KS_INOUT ? 2 : buffer->role != KS_SCRATCH;

    array->is_zeroed = buffer->fill == KS_FILL_ZEROS;
    array->carries_over = true;
    array->is_drawn = ks_is_input(buffer->role) && buffer->fill <= KS_FILL_RANDOM;
    array->has_both_signs =
        array->is_drawn &&
        (buffer->fill == KS_FILL_USUAL ? is_float : buffer->low < 0 && buffer->high > 0);
    array->may_scale = array->is_drawn && buffer->fill == KS_FILL_USUAL && is_float;
    array->may_widen = array->is_drawn && buffer->fill == KS_FILL_USUAL && !is_float;
    array->row_length = ks_expression_last_factor(&buffer->count, problem);
    if (ks_is_output(buffer->role)) {
        const double given = is_float ? buffer->tolerance : buffer->steps;

        array->tolerance = given >= 0 ? given : ks_float_traits_of(dtype).usual_tolerance;
        array->is_exact = given == 0;
    }
    recipe->bytes_moved = ks_plus(recipe->bytes_moved, ks_times(passes, ks_array_bytes(array)));
    return KS_OK;
}

/* ---- Programs ------------------------------------------------------------------------------ */

static enum ks_status add_arguments(const struct planning *planning,
                                    const struct ks_call_spec *call, enum ks_language language,
                                    struct ks_argument *arguments, uint64_t *count)
{
    for (const struct ks_argument_spec *spec = call->arguments;
         spec < call->arguments + call->argument_count; spec++) {
        if (spec->kind == KS_ARGUMENT_LOCAL && !ks_languages[language].takes_local_arguments) {
            continue;
        }

        struct ks_argument *argument = &arguments[(*count)++];

        *argument = (struct ks_argument){spec->text, spec->kind,
                                         ks_dtype_in(planning->problem, spec->dtype), 0};
        if (spec->kind == KS_ARGUMENT_BUFFER) {
            argument->dtype = planning->recipe->arrays[spec->buffer].dtype;
            argument->value = spec->buffer;
        } else if (spec->kind == KS_ARGUMENT_LOCAL) {
            KS_TRY(count_from(planning, &spec->value, 1, &argument->value));
        } else {
            KS_TRY(ks_expression_store(&spec->value, planning->problem, argument->dtype,
                                       &argument->value, &planning->recipe->fault));
        }
    }
    return KS_OK;
}

static enum ks_status add_geometry(const struct planning *planning, const struct ks_call_spec *call,
                                   struct ks_launch *launch)
{
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t group = 1;
        uint64_t items = 1;
        uint64_t groups = 1;

        KS_TRY(count_from(planning, &call->group[axis], 1, &group));
        KS_TRY(count_from(planning, &call->grid[axis], 1, &items));
        KS_TRY(count_from(planning, &call->groups[axis], 1, &groups));
        launch->group[axis] = call->group->text != NULL ? group : 0;
        launch->grid[axis] =
            ks_times(call->groups->text != NULL ? groups : ks_divide_up(items, group), group);
    }
    return KS_OK;
}

static enum ks_status add_launch(const struct planning *planning, const struct ks_call_spec *call,
                                 enum ks_language language)
{
    struct ks_program *program = &planning->recipe->program;
    struct ks_argument *arguments = program->arguments[program->launch_count];
    struct ks_launch *launch = &program->launches[program->launch_count++];

    *launch = (struct ks_launch){.function = call->function, .arguments = arguments};
    KS_TRY(add_arguments(planning, call, language, arguments, &launch->argument_count));
    if (ks_languages[language].takes_shared_and_symbols) {
        launch->symbols = call->symbols;
        launch->symbol_count = call->symbol_count;
        KS_TRY(count_from(planning, &call->shared, 0, &launch->shared_bytes));
    }
    return ks_languages[language].is_on_host ? KS_OK : add_geometry(planning, call, launch);
}

static enum ks_status add_macros(const struct planning *planning, enum ks_language language)
{
    const struct ks_problem *problem = planning->problem;
    const struct ks_kernel_file *kernel = planning->kernel;
    struct ks_program *program = &planning->recipe->program;

    ks_append(program->macros, sizeof program->macros, "#define KS_T %s\n",
              ks_dtype_describe(problem->dtype).in[language]);
    for (size_t index = 0; index < kernel->names.tunable_count; index++) {
        if (problem->parameters[index].text != NULL) {
            ks_append(program->macros, sizeof program->macros, "#define %s %s\n",
                      kernel->names.tunables[index].name, problem->parameters[index].text);
        }
    }

    for (size_t index = 0; index < kernel->defines.count; index++) {
        const struct ks_formula *define = &kernel->defines.items[index];
        int64_t value = 0;

        if (ks_has_language(define->languages, language)) {
            KS_TRY(ks_expression_value(&define->value, problem, &value, &planning->recipe->fault));
            ks_append(program->macros, sizeof program->macros,
                      value < 0 ? "#define %s (%" PRId64 ")\n" : "#define %s %" PRId64 "\n",
                      define->name, value);
        }
    }
    return KS_OK;
}

void ks_kernel_plan_macros(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    add_macros(&(struct planning){problem->workload->context, problem, recipe}, problem->language);
}

/* Plans all arrays and, if `code` has a source in the problem's language, the calls for that
 * language. */
static enum ks_status plan_calls(const struct ks_problem *problem, struct ks_recipe *recipe,
                                 const struct ks_code *code, const struct ks_call_spec *calls,
                                 size_t count)
{
    const struct planning planning = {problem->workload->context, problem, recipe};
    const enum ks_language language = problem->language;

    for (size_t index = 0; index < planning.kernel->buffer_count; index++) {
        KS_TRY(add_array(&planning, &planning.kernel->buffers[index]));
    }
    if (code[language].path == NULL) {
        return KS_OK;
    }

    recipe->program.code = &code[language];
    ks_recipe_step(recipe, NULL, problem);
    for (size_t index = 0; index < count; index++) {
        KS_TRY(ks_has_language(calls[index].languages, language)
                   ? add_launch(&planning, &calls[index], language)
                   : KS_OK);
    }
    return add_macros(&planning, language);
}

/* ---- The workload's functions -------------------------------------------------------------- */

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const struct planning planning = {kernel, problem, recipe};

    if (plan_calls(problem, recipe, kernel->code, kernel->launches, kernel->launch_count) !=
        KS_OK) {
        return;
    }

    /* The host keeps two sets of inputs and expected values. ks_memory_need adds the buffers that
     * the reference works in, whose room later holds the old data. */
    recipe->host_bytes = ks_times(2, recipe->bytes_moved);
    if (count_from(&planning, &kernel->flops, 0, &recipe->flops) == KS_OK) {
        count_from(&planning, &kernel->bytes, 1, &recipe->bytes_moved);
    }
}

/* A helper is compiled with the default configuration of its own language. */
static void plan_helper(const struct ks_problem *problem, struct ks_recipe *recipe,
                        enum ks_language language, const struct ks_code *code,
                        const struct ks_call_spec *call)
{
    struct ks_given defaults[KS_MAX_PARAMETERS];
    struct ks_problem usual = *problem;

    usual.language = language;
    ks_problem_take_defaults(&usual, defaults);
    plan_calls(&usual, recipe, code, call, 1);
    recipe->program.is_on_host = ks_languages[language].is_on_host;
}

static enum ks_status admits(const struct ks_problem *problem, size_t settled, const char **refusal,
                             struct ks_message *error)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const struct ks_formulas *conditions = &kernel->conditions[settled];

    for (size_t index = 0; index < conditions->count; index++) {
        const struct ks_formula *condition = &conditions->items[index];
        int64_t holds = 1;

        if (ks_has_language(condition->languages, problem->language)) {
            KS_TRY(ks_expression_value(&condition->value, problem, &holds, error));
        }
        if (holds == 0) {
            *refusal = condition->name;
            return KS_DECLINED;
        }
    }
    return KS_OK;
}

static void plan_default_configuration(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    struct ks_given defaults[KS_MAX_PARAMETERS];
    struct ks_problem usual = *problem;
    const char *refusal = NULL;

    ks_problem_take_defaults(&usual, defaults);

    const enum ks_status status = ks_problem_admitted(&usual, &refusal, &recipe->fault);

    if (status == KS_OK) {
        plan(&usual, recipe);
    } else if (status == KS_DECLINED) {
        ks_say(&recipe->fault, KS_FAILED, "%s; add a [reference]", refusal);
    }
}

enum ks_language ks_reference_language(const struct ks_kernel_file *kernel,
                                       enum ks_language language)
{
    return kernel->reference_code[language].path != NULL ? language
                                                         : ks_host_language(kernel->reference_code);
}

static void plan_reference(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const enum ks_language language = ks_reference_language(kernel, problem->language);

    if (!kernel->sources.has_reference) {
        plan_default_configuration(problem, recipe);
    } else if (kernel->reference_code[language].path != NULL) {
        plan_helper(problem, recipe, language, kernel->reference_code, &kernel->reference);
    } else if (!kernel->sources.has_expected_files) {
        ks_say_at(&recipe->fault, kernel->reference.file, kernel->reference.line,
                  "the reference has no source in C, nor in this backend's language");
    }
}

static void plan_setup(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_kernel_file *kernel = problem->workload->context;

    plan_helper(problem, recipe, ks_host_language(kernel->setup_code), kernel->setup_code,
                &kernel->setup);
}

/* A shape whose counts cannot be worked out is taken for too large. A shape that leaves a buffer
 * empty still fits, but clears `has_elements`. */
static bool fits_in(const struct ks_problem *problem, uint64_t bytes, bool *has_elements)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    struct ks_message ignored;
    uint64_t total = 0;

    *has_elements = true;
    for (const struct ks_buffer_spec *buffer = kernel->buffers;
         buffer < kernel->buffers + kernel->buffer_count; buffer++) {
        int64_t count = 0;

        if (buffer->role == KS_SCRATCH) {
            continue;
        }
        if (ks_expression_value(&buffer->count, problem, &count, &ignored) != KS_OK) {
            return false;
        }
        *has_elements &= count > 0;
        total =
            ks_plus(total, ks_times(count > 0 ? (uint64_t)count : 0,
                                    ks_dtype_describe(ks_dtype_in(problem, buffer->dtype)).bytes));
    }
    return total <= bytes && problem->elements <= INT64_MAX;
}

static bool admits_side(struct ks_problem problem, uint64_t side)
{
    struct ks_message ignored;

    problem.language = KS_LANGUAGE_NONE;
    problem.shape = ks_cube(problem.workload->rank, side);
    problem.elements = ks_shape_elements(&problem.shape);
    return admits(&problem, 0, &(const char *){NULL}, &ignored) == KS_OK;
}

/* Looks for a side that the conditions on the shape allow: a little less, or else a rounder number.
 * If there is none, the plan refuses `side` and names the condition. */
static uint64_t admitted_side(const struct ks_problem *problem, uint64_t side)
{
    enum { NEARBY = 1 << 16 };

    for (uint64_t lower = side; lower > 0;
         lower = side - lower < NEARBY ? lower - 1 : lower & (lower - 1)) {
        if (admits_side(*problem, lower)) {
            return lower;
        }
    }
    return side;
}

static struct ks_shape shape_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    struct ks_problem tried = *problem;
    bool is_usable = false;
    uint64_t side = 0;

    for (uint64_t bit = UINT64_C(1) << 62; bit > 0; bit /= 2) {
        bool has_elements = false;

        tried.shape = ks_cube(problem->workload->rank, side + bit);
        tried.elements = ks_shape_elements(&tried.shape);
        if (fits_in(&tried, bytes, &has_elements)) {
            side += bit;
            is_usable = has_elements;
        }
    }
    return ks_cube(problem->workload->rank, is_usable ? admitted_side(problem, side) : 0);
}

void ks_kernel_bind_recipes(struct ks_kernel_file *kernel)
{
    kernel->workload.plan = plan;
    kernel->workload.shape_for_size = shape_for_size;
    kernel->sources.admits = admits;
    kernel->sources.plan_setup = plan_setup;
    kernel->sources.plan_reference = plan_reference;
}
