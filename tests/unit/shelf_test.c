/* What cases share, and that sharing and threads change no answer. */
#include "tests/unit/unit.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/measure/verify/shelf.h"
#include "core/measure/worker/memory.h"
#include "workloads/parts.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

/* Large enough to split every loop into several parts, and not a round number. */
enum { BYTES = 5000003 };

static struct ks_session session;
static struct ks_job job;
static struct ks_trial trial;

static void set(const char *name, const char *value)
{
    const struct ks_workload *workload = trial.problem.workload;
    const size_t index = (size_t)(ks_workload_parameter(workload, name) - workload->parameters);

    snprintf(job.parameters[index], sizeof job.parameters[index], "%s", value);
    trial.parameters[index] = ks_given_of(job.parameters[index]);
}

static void begin(const struct ks_workload *workload)
{
    job = (struct ks_job){.seed = 1, .inputs = 1};
    while (ks_word_index(workload->dtypes, ' ', ks_dtype_describe(job.dtype).name) != 0) {
        job.dtype++;
    }
    trial = (struct ks_trial){.session = &session, .job = &job};
    trial.problem = (struct ks_problem){.workload = workload, .dtype = job.dtype};
    ks_problem_take_defaults(&trial.problem, trial.parameters);
    for (size_t index = 0; index < workload->parameter_count; index++) {
        set(workload->parameters[index].name, workload->parameters[index].default_value);
    }
    job.shape = workload->shape_for_size(&trial.problem, BYTES);
}

static void plan(void)
{
    trial.problem.dtype = job.dtype;
    trial.problem.seed = job.seed;
    trial.problem.shape = job.shape;
    trial.problem.elements = ks_shape_elements(&job.shape);
    ks_recipe_plan(&trial.recipe, &trial.problem);
}

static void work_out(void *const *data)
{
    const struct ks_workload *workload = trial.problem.workload;

    assert_true(workload->seed == NULL || workload->seed(&trial.problem, &trial.recipe, data));
    assert_true(workload->reference(&trial.problem, &trial.recipe, data));
}

/* ---- The workloads ------------------------------------------------------------------------- */

/* A hash of all that the shelf would keep. */
static uint64_t answer_with(unsigned threads)
{
    void *data[KS_MAX_ARRAYS] = {0};
    cpu_set_t cpus;

    assert_int_equal(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    ks_parts_allow(&cpus, threads);
    plan();
    for (size_t index = 0; index < trial.recipe.array_count; index++) {
        data[index] = calloc(1, ks_array_bytes(&trial.recipe.arrays[index]));
    }
    work_out(data);

    uint64_t hash = ks_hash(trial.recipe.bytes_moved, &trial.recipe.flops, sizeof(uint64_t));

    for (size_t index = 0; index < trial.recipe.array_count; index++) {
        const struct ks_array *array = &trial.recipe.arrays[index];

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
            (trial.problem.workload->undefined == NULL ||
             trial.problem.workload->undefined(&trial.problem) == NULL)) {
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

/* ---- The shelf ----------------------------------------------------------------------------- */

enum visit { UNUSED, FILLED, FOUND };

/* Uses the shelf in the same way as a case does. */
static enum visit visit(uint64_t host_bytes)
{
    trial.shelf = (struct ks_mapping){0};
    trial.is_shelved = false;
    plan();
    ks_shelf_open(&trial, host_bytes);
    if (trial.shelf.start == NULL) {
        return UNUSED;
    }

    const bool was_shelved = trial.is_shelved;

    if (!was_shelved) {
        ks_shelf_clear(&trial);
        work_out(trial.host);
        ks_shelf_publish(&trial);
    }
    ks_shelf_close(&trial);
    return was_shelved ? FOUND : FILLED;
}

static off_t held(void)
{
    return lseek(session.shelf, 0, SEEK_END);
}

static void a_variant_finds_the_answer_and_another_problem_does_not(void **state)
{
    (void)state;
    begin(ks_workload_find("stencil2d"));
    assert_int_equal(visit(BYTES), FILLED);
    set("block_local", "yes");
    assert_int_equal(visit(BYTES), FOUND);
    set("mode", "scatter");
    assert_int_equal(visit(BYTES), FILLED);
    job.seed++;
    assert_int_equal(visit(BYTES), FILLED);
    job.dtype = KS_I32;
    assert_int_equal(visit(BYTES), FILLED);
    job.shape = (struct ks_shape){2, {job.shape.extent[1], job.shape.extent[0]}};
    assert_int_equal(visit(BYTES), FILLED);
    assert_int_equal(visit(BYTES), FOUND);

    begin(ks_workload_find("scan_inclusive"));
    assert_int_equal(visit(BYTES), FILLED);
    begin(ks_workload_find("scan_exclusive"));
    assert_int_equal(visit(BYTES), FILLED);
}

static void what_the_reference_adds_to_the_recipe_is_found_too(void **state)
{
    (void)state;
    begin(ks_workload_find("unique"));
    assert_int_equal(visit(BYTES), FILLED);
    assert_int_equal(visit(BYTES), FOUND);
    assert_int_equal(trial.recipe.arrays[1].compared, trial.problem.elements / 10);
    assert_int_equal(trial.recipe.bytes_moved,
                     4 * (trial.problem.elements + trial.problem.elements / 10) + 8);
}

static void a_case_that_ends_before_it_has_filled_the_shelf_leaves_no_answer(void **state)
{
    (void)state;
    begin(ks_workload_find("saxpy"));
    assert_int_equal(visit(BYTES), FILLED);

    begin(ks_workload_find("copy"));
    plan();
    ks_shelf_open(&trial, BYTES);
    ks_shelf_close(&trial);

    begin(ks_workload_find("saxpy"));
    assert_int_equal(visit(BYTES), FILLED);
}

static void other_jobs_leave_it_alone_unless_they_need_the_memory(void **state)
{
    const uint64_t most = ks_available_host_memory("") / 4 * 3;

    (void)state;
    begin(ks_workload_find("scale"));
    assert_int_equal(visit(BYTES), FILLED);
    job.is_yardstick = true;
    assert_int_equal(visit(most), UNUSED);
    job.is_yardstick = false;
    job.is_ahead = true;
    assert_int_equal(visit(BYTES), UNUSED);
    job.is_ahead = false;
    job.inputs = 2;
    assert_int_equal(visit(BYTES), UNUSED);
    job.inputs = 1;
    assert_int_equal(visit(BYTES), FOUND);

    assert_int_equal(visit(most), UNUSED);
    assert_int_equal(held(), 0);
    assert_int_equal(visit(BYTES), FILLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_parameters_that_keep_the_answer_change_nothing),
        cmocka_unit_test(a_variant_finds_the_answer_and_another_problem_does_not),
        cmocka_unit_test(what_the_reference_adds_to_the_recipe_is_found_too),
        cmocka_unit_test(a_case_that_ends_before_it_has_filled_the_shelf_leaves_no_answer),
        cmocka_unit_test(other_jobs_leave_it_alone_unless_they_need_the_memory),
    };

    session.shelf = memfd_create("shelf", 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
