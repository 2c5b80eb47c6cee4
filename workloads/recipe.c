#include "workloads/recipe.h"

#include <assert.h>
#include <inttypes.h>
#include <strings.h>

uint64_t ks_plus(uint64_t left, uint64_t right)
{
    uint64_t sum = 0;

    return __builtin_add_overflow(left, right, &sum) ? UINT64_MAX : sum;
}

uint64_t ks_times(uint64_t left, uint64_t right)
{
    uint64_t product = 0;

    return __builtin_mul_overflow(left, right, &product) ? UINT64_MAX : product;
}

uint64_t ks_divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

uint64_t ks_percent_of(uint64_t count, uint64_t percent)
{
    const uint64_t share = count / 100 * percent + count % 100 * percent / 100;

    return share > 0 ? share : 1;
}

struct ks_given ks_given_of(const char *text)
{
    char *end = NULL;
    const int64_t number = strtoll(text, &end, 10);
    const uint64_t code = ks_hash(0, text, strlen(text)) | UINT64_C(1) << 63;

    return (struct ks_given){text, *end == '\0' ? number : (int64_t)code};
}

bool ks_parameter_applies(const struct ks_parameter_info *parameter, enum ks_language language)
{
    return parameter->languages == 0 || (parameter->languages >> language & 1) != 0;
}

void ks_problem_take_defaults(struct ks_problem *problem, struct ks_given given[KS_MAX_PARAMETERS])
{
    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        const struct ks_parameter_info *parameter = &problem->workload->parameters[index];

        given[index] = ks_parameter_applies(parameter, problem->language)
                           ? ks_given_of(parameter->default_value)
                           : (struct ks_given){0};
    }
    problem->parameters = given;
}

enum ks_status ks_problem_admitted(const struct ks_problem *problem, const char **refusal,
                                   struct ks_message *error)
{
    const struct ks_workload *workload = problem->workload;
    enum ks_status status = KS_OK;

    for (size_t settled = 0; status != KS_DECLINED && settled <= workload->parameter_count;
         settled++) {
        const enum ks_status verdict = workload->sources->admits(problem, settled, refusal, error);

        status = verdict != KS_OK ? verdict : status;
    }
    return status;
}

bool ks_problem_is_admitted(const struct ks_problem *problem)
{
    struct ks_message ignored;

    return ks_problem_admitted(problem, &(const char *){NULL}, &ignored) == KS_OK;
}

const struct ks_parameter_info *ks_workload_parameter(const struct ks_workload *workload,
                                                      const char *name)
{
    for (size_t index = 0; index < workload->parameter_count; index++) {
        if (strcasecmp(workload->parameters[index].name, name) == 0) {
            return &workload->parameters[index];
        }
    }
    return NULL;
}

const char *ks_problem_lookup(const struct ks_problem *problem, const char *name)
{
    /* Tunables for different languages may share a name. */
    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        if (problem->parameters[index].text != NULL &&
            strcasecmp(problem->workload->parameters[index].name, name) == 0) {
            return problem->parameters[index].text;
        }
    }
    return "";
}

const char *ks_problem_text(const struct ks_problem *problem, const char *name)
{
    assert(ks_workload_parameter(problem->workload, name) != NULL);
    return ks_problem_lookup(problem, name);
}

uint64_t ks_problem_integer(const struct ks_problem *problem, const char *name)
{
    const struct ks_given given = ks_given_of(ks_problem_text(problem, name));

    assert(given.number >= 0);
    return (uint64_t)given.number;
}

bool ks_problem_has(const struct ks_problem *problem, const char *name, const char *value)
{
    return strcmp(ks_problem_text(problem, name), value) == 0;
}

enum ks_dtype ks_dtype_named(const char *name)
{
    enum ks_dtype dtype = 0;

    while (dtype < KS_DTYPE_COUNT && strcmp(ks_dtype_describe(dtype).name, name) != 0 &&
           ks_word_index(ks_dtype_describe(dtype).aliases, '|', name) < 0) {
        dtype++;
    }
    return dtype;
}

uint64_t ks_element_bytes(const struct ks_problem *problem)
{
    return ks_dtype_describe(problem->dtype).bytes;
}

struct ks_shape ks_line(uint64_t elements)
{
    return (struct ks_shape){.rank = elements > 0, .extent = {elements}};
}

static struct ks_shape cube_within(uint64_t rank, uint64_t elements)
{
    uint64_t side = 0;

    for (uint64_t bit = UINT64_C(1) << 21; bit > 0; bit /= 2) {
        const struct ks_shape tried = ks_cube(rank, side + bit);

        side += ks_shape_elements(&tried) <= elements ? bit : 0;
    }
    return ks_cube(rank, side);
}

struct ks_shape ks_cube(uint64_t rank, uint64_t side)
{
    struct ks_shape cube = {.rank = side > 0 ? rank : 0};

    for (uint64_t axis = 0; axis < cube.rank; axis++) {
        cube.extent[axis] = side;
    }
    return cube;
}

struct ks_shape ks_shape_of(uint64_t rank, uint64_t elements)
{
    if (rank == 1 || elements == 0) {
        return ks_line(elements);
    }
    if (rank == 2) {
        const uint64_t rows = UINT64_C(1) << ((63 - __builtin_clzll(elements)) / 2);

        return (struct ks_shape){2, {rows, elements / rows}};
    }

    return cube_within(rank, elements);
}

uint64_t ks_shape_elements(const struct ks_shape *shape)
{
    uint64_t elements = 1;

    for (uint64_t axis = 0; axis < shape->rank; axis++) {
        elements = ks_times(elements, shape->extent[axis]);
    }
    return elements;
}

void ks_recipe_clear(struct ks_recipe *recipe)
{
    /* The tables are large, and each entry is set whole when it is added. */
    memset(recipe, 0, offsetof(struct ks_recipe, arrays));
    recipe->loops = 1;
    memset(&recipe->program, 0, offsetof(struct ks_program, macros) + 1);
    recipe->fault.text[0] = '\0';
}

void ks_recipe_plan(struct ks_recipe *recipe, const struct ks_problem *problem)
{
    ks_recipe_clear(recipe);
    problem->workload->plan(problem, recipe);
}

size_t ks_recipe_array(struct ks_recipe *recipe, const char *name, enum ks_role role,
                       enum ks_dtype dtype, struct ks_shape shape)
{
    assert(recipe->array_count < KS_MAX_ARRAYS);

    struct ks_array *array = &recipe->arrays[recipe->array_count];
    const uint64_t count = ks_shape_elements(&shape);

    *array = (struct ks_array){.role = role,
                               .dtype = dtype,
                               .shape = shape,
                               .count = count,
                               .compared = count,
                               .ends_in = recipe->array_count};
    snprintf(array->name, sizeof array->name, "%s", name);
    return recipe->array_count++;
}

uint64_t ks_array_bytes(const struct ks_array *array)
{
    return ks_times(array->count, ks_dtype_describe(array->dtype).bytes);
}

uint64_t ks_recipe_bytes(const struct ks_recipe *recipe)
{
    uint64_t bytes = 0;

    for (size_t index = 0; index < recipe->array_count; index++) {
        if (recipe->arrays[index].role != KS_SCRATCH) {
            bytes = ks_plus(bytes, ks_array_bytes(&recipe->arrays[index]));
        }
    }
    return bytes;
}

void ks_recipe_flops(struct ks_recipe *recipe, const struct ks_problem *problem,
                     uint64_t operations)
{
    const struct ks_dtype_info type = ks_dtype_describe(problem->dtype);

    recipe->flops = type.kind == 'f' ? ks_times(operations, type.lanes) : 0;
}

struct ks_step *ks_recipe_step(struct ks_recipe *recipe, const char *kernel,
                               const struct ks_problem *problem)
{
    assert(recipe->step_count < KS_MAX_STEPS);

    struct ks_step *step = &recipe->steps[recipe->step_count++];

    *step = (struct ks_step){
        .kernel = kernel, .count = 1, .dtype = problem->dtype, .shape = problem->shape};
    return step;
}

void ks_step_array(struct ks_step *step, size_t array)
{
    assert(step->array_count < KS_MAX_STEP_ARRAYS);
    step->arrays[step->array_count++] = array;
}

void ks_step_text(struct ks_step *step, const char *name, const char *value)
{
    assert(step->parameter_count < KS_MAX_STEP_PARAMETERS);
    step->parameters[step->parameter_count].name = name;
    snprintf(step->parameters[step->parameter_count++].value, KS_VALUE_BYTES, "%s", value);
}

void ks_step_integer(struct ks_step *step, const char *name, int64_t value)
{
    char text[KS_VALUE_BYTES];

    snprintf(text, sizeof text, "%" PRId64, value);
    ks_step_text(step, name, text);
}

struct ks_step *ks_recipe_plain_step(struct ks_recipe *recipe, const char *kernel,
                                     const struct ks_problem *problem, const char *passed)
{
    struct ks_step *step = ks_recipe_step(recipe, kernel, problem);

    for (size_t array = 0; array < recipe->array_count; array++) {
        ks_step_array(step, array);
    }
    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        const char *name = problem->workload->parameters[index].name;

        if (problem->parameters[index].text != NULL && ks_word_index(passed, ' ', name) >= 0) {
            ks_step_text(step, name, problem->parameters[index].text);
        }
    }
    return step;
}
