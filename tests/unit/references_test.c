/* Neither threads nor the parameters that say how the work is done change a reference's answer. */
#include "tests/unit/unit.h"

#include "workloads/parts.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

/* Large enough to split every loop into several parts, and not a round number. */
enum { BYTES = 5000003 };

static struct ks_given parameters[KS_MAX_PARAMETERS];
static struct ks_problem problem;
static struct ks_recipe recipe;

static void set(const char *name, const char *value)
{
    parameters[ks_workload_parameter(problem.workload, name) - problem.workload->parameters] =
        ks_given_of(value);
}

static void begin(const struct ks_workload *workload)
{
    problem = (struct ks_problem){.workload = workload, .seed = 1};
    while (ks_word_index(workload->dtypes, ' ', ks_dtype_describe(problem.dtype).name) != 0) {
        problem.dtype++;
    }
    ks_problem_take_defaults(&problem, parameters);
    problem.shape = workload->shape_for_size(&problem, BYTES);
    problem.elements = ks_shape_elements(&problem.shape);
}

static void work_out(void *const *data)
{
    const struct ks_workload *workload = problem.workload;

    assert_true(workload->seed == NULL || workload->seed(&problem, &recipe, data));
    assert_true(workload->reference(&problem, &recipe, data));
}

/* A hash of all that the reference cache would keep. */
static uint64_t answer_with(unsigned threads)
{
    void *data[KS_MAX_ARRAYS] = {0};
    cpu_set_t cpus;

    assert_int_equal(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    ks_parts_allow(&cpus, threads);
    ks_recipe_plan(&recipe, &problem);
    for (size_t index = 0; index < recipe.array_count; index++) {
        data[index] = calloc(1, ks_array_bytes(&recipe.arrays[index]));
    }
    work_out(data);

    uint64_t hash = ks_hash(recipe.bytes_moved, &recipe.flops, sizeof(uint64_t));

    for (size_t index = 0; index < recipe.array_count; index++) {
        const struct ks_array *array = &recipe.arrays[index];

        hash = ks_hash(hash + array->compared + array->role, data[index], ks_array_bytes(array));
        free(data[index]);
    }
    return hash;
}

static void try_each_word(const struct ks_parameter_info *parameter, uint64_t usual)
{
    char words[KS_VALUE_BYTES];
    char *rest = words;

    snprintf(words, sizeof words, "%s", parameter->words != NULL ? parameter->words : "");
    for (const char *word = NULL; (word = strtok_r(rest, " ", &rest)) != NULL;) {
        set(parameter->name, word);
        if (strcmp(word, parameter->default_value) != 0 &&
            (problem.workload->undefined == NULL ||
             problem.workload->undefined(&problem) == NULL)) {
            assert_int_equal(answer_with(7), parameter->keeps_answer ? usual : answer_with(1));
        }
    }
    set(parameter->name, parameter->default_value);
}

static void threads_and_parameters_that_keep_the_answer_change_nothing(void **state)
{
    (void)state;
    for (const struct ks_workload *const *each = ks_workloads; *each != NULL; each++) {
        begin(*each);

        const uint64_t usual = answer_with(1);

        assert_int_equal(answer_with(7), usual);
        for (size_t index = 0; index < (*each)->parameter_count; index++) {
            try_each_word(&(*each)->parameters[index], usual);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_parameters_that_keep_the_answer_change_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
