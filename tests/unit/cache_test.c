/* Which jobs share their expectations through the reference cache. */
#include "tests/unit/unit.h"

#include <sys/wait.h>
#include <unistd.h>

#include "core/measure/verify/input_sets.h"
#include "core/sweep/plan/rules.h"
#include "tests/unit/simulation.h"
#include "workloads/recipe.h"
#include "workloads/registry.h"

enum { BYTES = 5000003, ENTRY_BYTES = 4 << 20 };

static struct ks_job *const job = &simulation.order.job;
static struct ks_given parameters[KS_MAX_PARAMETERS];
static struct ks_problem problem;
static struct ks_criteria criteria;     /* of the latest visit */
static uint64_t digests[KS_PASS_COUNT]; /* of its expected values */
static uint64_t further_need;           /* of host memory */

static int file(void)
{
    return simulation.session->cache;
}

static void begin(const char *workload, uint64_t bytes)
{
    problem = (struct ks_problem){ks_workload_find(workload), KS_F32, .seed = 1};
    ks_problem_take_defaults(&problem, parameters);
    problem.shape = problem.workload->shape_for_size(&problem, bytes);
    further_need = 0;
}

static void set(const char *name, const char *value)
{
    parameters[ks_workload_parameter(problem.workload, name) - problem.workload->parameters] =
        ks_given_of(value);
}

enum visit { UNUSED, FILLED, FOUND };

static uint64_t stage(struct ks_instance *instance, enum ks_pass pass)
{
    uint64_t digest = 0;

    assert_int_equal(ks_stage(instance, &instance->set->passes[pass], &(double){0}), KS_OK);
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const void *expected = instance->set->staged->outputs[index];

        digest = ks_hash(digest, expected,
                         expected != NULL ? ks_array_bytes(&instance->recipe.arrays[index]) : 0);
    }
    return digest;
}

/* Stages the problem as a job does, unless the job ends early. */
static enum visit visit_until(bool ends_early)
{
    struct ks_instance *instances = calloc(job->inputs, sizeof *instances);
    struct ks_input_sets sets = {0};
    struct ks_arena arena;

    ks_arena_init(&arena);
    problem.elements = ks_shape_elements(&problem.shape);
    ks_job_set_problem(job, &problem);
    simulation.session->job = job;
    simulation.session->result = &simulation.reply.result;
    for (size_t index = 0; index < job->inputs; index++) {
        assert_int_equal(ks_instance_plan(&instances[index], simulation.session, &problem,
                                          problem.workload->plan),
                         KS_OK);
    }
    instances->recipe.host_bytes += further_need;
    assert_int_equal(ks_input_sets_open(&sets, &arena, instances), KS_OK);

    const enum visit visit = sets.entry.start == NULL ? UNUSED : sets.is_made ? FOUND : FILLED;

    if (!ends_early) {
        assert_int_equal(ks_buffers_open(instances), KS_OK);
        digests[KS_PASS_FIRST] = stage(instances, KS_PASS_FIRST);
        digests[KS_PASS_LAST] = stage(instances, KS_PASS_LAST);
        criteria = *sets.items->staged->criteria;
        assert_int_equal(instances->recipe.bytes_moved, criteria.bytes_moved);
    }
    ks_buffers_close(instances);
    ks_input_sets_close(&sets);
    ks_arena_free(&arena);
    free(instances);
    return visit;
}

static enum visit visit(void)
{
    return visit_until(false);
}

static void a_variant_finds_the_expectations_and_another_problem_does_not(void **state)
{
    (void)state;
    begin("stencil2d", BYTES);
    assert_int_equal(visit(), FILLED);
    set("block_local", "yes");
    assert_int_equal(visit(), FOUND);
    set("mode", "scatter");
    assert_int_equal(visit(), FILLED);
    problem.seed++;
    assert_int_equal(visit(), FILLED);
    problem.dtype = KS_I32;
    assert_int_equal(visit(), FILLED);
    problem.shape = (struct ks_shape){2, {problem.shape.extent[1], problem.shape.extent[0]}};
    assert_int_equal(visit(), FILLED);
    job->inputs = 2;
    assert_int_equal(visit(), FILLED);
    assert_int_equal(visit(), FOUND);

    begin("scan_inclusive", BYTES);
    assert_int_equal(visit(), FILLED);
    begin("scan_exclusive", BYTES);
    assert_int_equal(visit(), FILLED);
}

static void what_the_reference_adds_to_the_recipe_is_found_too(void **state)
{
    (void)state;
    begin("unique", BYTES);
    assert_int_equal(visit(), FILLED);
    assert_int_equal(visit(), FOUND);
    assert_int_equal(criteria.compared[1], problem.elements / 10);
    assert_int_equal(criteria.bytes_moved, 4 * (problem.elements + problem.elements / 10) + 8);
}

static void a_job_that_ends_before_it_has_filled_its_entry_leaves_none(void **state)
{
    (void)state;
    begin("saxpy", BYTES);
    assert_int_equal(visit(), FILLED);
    begin("copy", BYTES);
    assert_int_equal(visit_until(true), FILLED);
    assert_int_equal(visit(), FILLED);
    begin("saxpy", BYTES);
    assert_int_equal(visit(), FILLED);
}

static void other_jobs_leave_it_alone_unless_they_need_the_memory(void **state)
{
    const uint64_t most = ks_available_host_memory("") / 4 * 3;

    (void)state;
    begin("scale", BYTES);
    assert_int_equal(visit(), FILLED);
    begin("scale", 1000);
    assert_int_equal(visit(), UNUSED);

    begin("scale", BYTES);
    further_need = most;
    job->uses_cache = false;
    assert_int_equal(visit(), UNUSED);
    further_need = 0;
    job->uses_cache = true;
    assert_int_equal(visit(), FOUND);

    further_need = most;
    assert_int_equal(visit(), UNUSED);
    assert_int_equal(ks_cache_bytes(file()), 0);
    further_need = 0;
    assert_int_equal(visit(), FILLED);
}

static void data_that_are_made_again_for_each_run_are_those_of_the_cache(void **state)
{
    (void)state;
    for (const struct ks_workload *const *workload = ks_workloads; *workload != NULL; workload++) {
        begin((*workload)->name, 3 << 20);
        problem.dtype = ks_dtype_named(ks_default_dtype(*workload).text);
        problem.shape = problem.workload->shape_for_size(&problem, 3 << 20);
        visit();

        const uint64_t cached = digests[KS_PASS_FIRST];

        further_need = ks_available_host_memory("") / 4 * 3;
        assert_int_equal(visit(), UNUSED);
        assert_int_equal(digests[KS_PASS_FIRST], cached);
        assert_int_equal(digests[KS_PASS_LAST], cached);
    }
}

/* ---- Entries, and other workers ------------------------------------------------------------ */

enum { KEPT_PROBLEM = 100 };

static bool open_entry(struct ks_cache_entry *entry, uint64_t problem_key, uint64_t device)
{
    *entry = (struct ks_cache_entry){
        file(), {problem_key, device, 0}, ENTRY_BYTES, .is_kept = problem_key >= KEPT_PROBLEM};
    return ks_cache_find(entry) || ks_cache_add(entry, true);
}

/* A new entry is filled with the number of its device, and one that is found must hold that. */
static enum visit use(struct ks_cache_entry *entry, uint64_t problem_key, uint64_t device)
{
    if (!open_entry(entry, problem_key, device)) {
        return UNUSED;
    }
    if (entry->is_filled) {
        return entry->start[ENTRY_BYTES - 1] == (char)device ? FOUND : UNUSED;
    }
    memset(entry->start, (char)device, ENTRY_BYTES);
    ks_cache_publish(entry);
    return FILLED;
}

/* The other worker ends without closing its entry, as if it had crashed. */
static enum visit use_in_another_worker(uint64_t problem_key, uint64_t device)
{
    struct ks_cache_entry entry;
    const pid_t worker = fork();
    int status = 0;

    if (worker == 0) {
        _exit(use(&entry, problem_key, device));
    }
    assert_int_equal(waitpid(worker, &status, 0), worker);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void each_device_has_an_entry_until_the_problem_changes(void **state)
{
    (void)state;
    assert_int_equal(use_in_another_worker(1, 5), FILLED);
    assert_int_equal(use_in_another_worker(1, 6), FILLED);
    assert_int_equal(use_in_another_worker(1, 5), FOUND);
    assert_int_equal(use_in_another_worker(1, 6), FOUND);
    assert_int_equal(use_in_another_worker(2, 6), FILLED);
    assert_int_equal(use_in_another_worker(1, 5), FILLED);
}

static void an_entry_in_use_is_shared_but_never_replaced_nor_seen_half_filled(void **state)
{
    struct ks_cache_entry entry;

    (void)state;
    assert_true(open_entry(&entry, 1, 5));
    assert_int_equal(use_in_another_worker(1, 5), UNUSED);
    ks_cache_close(&entry);

    assert_int_equal(use(&entry, 1, 5), FILLED);
    assert_int_equal(use_in_another_worker(1, 5), FOUND);
    assert_int_equal(use_in_another_worker(2, 6), UNUSED);
    assert_int_equal(entry.start[0], 5);
    ks_cache_close(&entry);
    assert_int_equal(use_in_another_worker(2, 6), FILLED);
}

static void a_kept_problem_outlasts_others_until_memory_is_short(void **state)
{
    (void)state;
    assert_int_equal(use_in_another_worker(KEPT_PROBLEM, 5), FILLED);
    assert_int_equal(use_in_another_worker(1, 6), FILLED);
    assert_int_equal(use_in_another_worker(KEPT_PROBLEM + 1, 7), FILLED);
    assert_int_equal(use_in_another_worker(KEPT_PROBLEM, 5), FOUND);
    assert_int_equal(use_in_another_worker(1, 6), FILLED);
    assert_int_equal(use_in_another_worker(KEPT_PROBLEM + 1, 7), FOUND);

    ks_cache_stop_keeping(file(), KEPT_PROBLEM);
    assert_int_equal(use_in_another_worker(KEPT_PROBLEM, 5), FILLED);
    ks_cache_stop_keeping(file(), KEPT_PROBLEM);
    assert_int_equal(use_in_another_worker(KEPT_PROBLEM, 5), FOUND);
}

static void a_worker_adds_an_entry_while_another_reads_one_of_the_same_problem(void **state)
{
    struct ks_cache_entry entry;

    (void)state;
    assert_int_equal(use(&entry, 1, 5), FILLED);
    assert_int_equal(use_in_another_worker(1, 6), FILLED);
    assert_int_equal(use_in_another_worker(1, 6), FOUND);
    assert_int_equal(entry.start[ENTRY_BYTES - 1], 5);
    ks_cache_close(&entry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(a_variant_finds_the_expectations_and_another_problem_does_not),
        SIMULATED(what_the_reference_adds_to_the_recipe_is_found_too),
        SIMULATED(a_job_that_ends_before_it_has_filled_its_entry_leaves_none),
        SIMULATED(other_jobs_leave_it_alone_unless_they_need_the_memory),
        SIMULATED(data_that_are_made_again_for_each_run_are_those_of_the_cache),
        SIMULATED(each_device_has_an_entry_until_the_problem_changes),
        SIMULATED(an_entry_in_use_is_shared_but_never_replaced_nor_seen_half_filled),
        SIMULATED(a_kept_problem_outlasts_others_until_memory_is_short),
        SIMULATED(a_worker_adds_an_entry_while_another_reads_one_of_the_same_problem),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
