/* A kernel file's recipes, for the kernel and its helpers: their arrays, and the shapes that they
 * take. */
#include <inttypes.h>

#include "core/input/kernel/model.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

struct planning {
    const struct ks_kernel_file *kernel;
    const struct ks_problem *problem;
    struct ks_recipe *recipe;
};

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

    KS_TRY(ks_plan_count(problem, recipe, &buffer->count, buffer->role != KS_SCRATCH, &count));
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

static enum ks_status add_arrays(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct planning planning = {problem->workload->context, problem, recipe};

    for (size_t index = 0; index < planning.kernel->buffer_count; index++) {
        KS_TRY(add_array(&planning, &planning.kernel->buffers[index]));
        recipe->arrays[index].is_checked = (planning.kernel->checked >> index & 1) != 0 &&
                                           ks_is_output(recipe->arrays[index].role);
    }
    return KS_OK;
}

/* The check works on copies, which it may change. */
static void add_checkers_arrays(const struct ks_kernel_file *kernel, struct ks_recipe *recipe)
{
    for (size_t index = 0; index < kernel->expected_count; index++) {
        recipe->arrays[recipe->array_count++] = recipe->arrays[kernel->expected[index]];
    }
    for (size_t index = 0; index < kernel->buffer_count; index++) {
        recipe->arrays[index].count *= kernel->checked >> index & 1;
    }
    ks_recipe_array(recipe, "verdict", KS_OUT, KS_I32, (struct ks_shape){1, {1}});
}

/* ---- The workload's functions -------------------------------------------------------------- */

static void plan(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const struct ks_code *code = &kernel->code[problem->language];

    if (add_arrays(problem, recipe) != KS_OK) {
        return;
    }

    /* The host keeps two sets of inputs and expected values, and the check has copies. ks_memory_need
     * adds the buffers that the reference works in, whose room later holds the old data. */
    recipe->host_bytes = ks_times(kernel->checked != 0 ? 4 : 2, recipe->bytes_moved);
    recipe->program.code = code->path != NULL ? code : NULL;
    if ((code->path == NULL ||
         ks_plan_program(problem, recipe, &kernel->programs[problem->language], kernel->launches,
                         kernel->launch_count) == KS_OK) &&
        ks_plan_count(problem, recipe, &kernel->flops, 0, &recipe->flops) == KS_OK) {
        ks_plan_count(problem, recipe, &kernel->bytes, 1, &recipe->bytes_moved);
    }
}

enum ks_language ks_helper_language(const struct ks_kernel_file *kernel, enum ks_helper_kind kind,
                                    enum ks_language language)
{
    const struct ks_code *code = kernel->helpers[kind].code;

    return kind == KS_REFERENCE && code[language].path != NULL ? language : ks_host_language(code);
}

/* A helper is compiled with the default configuration of its own language. */
static void plan_helper(const struct ks_problem *problem, struct ks_recipe *recipe,
                        enum ks_helper_kind kind)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const struct ks_helper_spec *helper = &kernel->helpers[kind];
    struct ks_loop_item item = {.launch = &helper->call};
    struct ks_given defaults[KS_MAX_PARAMETERS];
    struct ks_problem usual = *problem;

    usual.language = ks_helper_language(kernel, kind, problem->language);
    ks_problem_take_defaults(&usual, defaults);
    recipe->program.is_on_host = ks_languages[usual.language].is_on_host;
    if (add_arrays(&usual, recipe) != KS_OK || helper->code[usual.language].path == NULL) {
        return;
    }
    if (kind == KS_CHECKER) {
        add_checkers_arrays(kernel, recipe);
    }
    recipe->program.code = &helper->code[usual.language];
    ks_plan_program(&usual, recipe, &(struct ks_loop_spec){.items = &item, .item_count = 1},
                    &helper->call, 1);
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

static void plan_reference(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    const struct ks_kernel_file *kernel = problem->workload->context;
    const struct ks_helper_spec *reference = &kernel->helpers[KS_REFERENCE];

    if (!kernel->sources.has_reference) {
        plan_default_configuration(problem, recipe);
    } else if (reference->code[ks_helper_language(kernel, KS_REFERENCE, problem->language)].path !=
               NULL) {
        plan_helper(problem, recipe, KS_REFERENCE);
    } else if (reference->call.function != NULL) {
        ks_say_at(&recipe->fault, reference->call.file, reference->call.line,
                  "the reference has no source for the host, nor in this backend's language");
    }
}

static void plan_setup(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    plan_helper(problem, recipe, KS_SETUP);
}

static void plan_checker(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    plan_helper(problem, recipe, KS_CHECKER);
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
    kernel->sources.plan_helper[KS_SETUP] = plan_setup;
    kernel->sources.plan_helper[KS_REFERENCE] = plan_reference;
    kernel->sources.plan_helper[KS_CHECKER] = plan_checker;
}
