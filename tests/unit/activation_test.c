/* Activation and list generation, through the ABI, in states that no workload reaches.
 *
 * Usage: activation_test [BACKEND.so [OPTION VALUE]]. Without arguments: cpu-omp with seven threads.
 * tests/cli/grids-gpu.bats runs it on the others. */
#include <dlfcn.h>

#include "tests/unit/unit.h"
#include "workloads/data.h"
#include "workloads/grids/steps.h"

enum { TABLE, WRITTEN, LIST, PARENTS, SOURCE, POOL, ARRAYS };
enum { LEAF = 1024, BLOCKS = 300, LEVELS = 3, FANOUT = 4, REQUESTS = 9000, MOST_OPTIONS = 16 };

struct bench {
    const char *path;
    struct ks_setting option;
    const struct ks_backend *backend;
    struct ks_device *device;
    struct ks_message message;

    struct ks_sparse grid;
    struct ks_recipe recipe;
    void *host[ARRAYS];
};

static void assert_ok(struct bench *bench, enum ks_status status)
{
    if (status != KS_OK) {
        fail_msg("%s", bench->message.text);
    }
    bench->message.text[0] = '\0';
}

static void open_device(struct bench *bench)
{
    void *library = dlopen(bench->path, RTLD_NOW);
    struct ks_setting options[MOST_OPTIONS];
    uint32_t devices = 0;

    assert_non_null(library);
    bench->backend = dlsym(library, "ksweep_backend");
    assert_ok(bench, bench->backend->count_devices(&devices, &bench->message));
    assert_ok(bench, bench->backend->open(0, &bench->device, &bench->message));

    for (size_t index = 0; index < bench->backend->option_count; index++) {
        const struct ks_option *option = &bench->backend->options[index];
        const bool is_chosen = strcmp(option->name, bench->option.name) == 0;

        options[index].name = option->name;
        options[index].value = is_chosen ? bench->option.value : option->default_value;
    }
    assert_ok(bench, bench->backend->configure(bench->device, options, bench->backend->option_count,
                                               &bench->message));
}

/* An empty grid with room for `leaves`, and a recipe that activates `written` and lists the result. */
static void start(struct bench *bench, uint64_t leaves)
{
    struct ks_recipe *recipe = &bench->recipe;
    const struct ks_sparse *grid = &bench->grid;

    if (bench->device == NULL) {
        open_device(bench);
    }
    bench->grid =
        ks_sparse_holding(ks_sparse_of(ks_line(BLOCKS * LEAF), LEAF, LEVELS, FANOUT), leaves);
    memset(recipe, 0, sizeof *recipe);

    ks_recipe_judged_table(recipe, "table", KS_INOUT, grid);
    ks_recipe_list(recipe, "written", KS_IN, REQUESTS);
    ks_recipe_list(recipe, "list", KS_SCRATCH, BLOCKS);
    ks_recipe_list(recipe, "parents", KS_SCRATCH, BLOCKS);
    ks_recipe_array(recipe, "src", KS_IN, KS_F32, grid->shape);
    ks_recipe_judged_pool(recipe, "a", KS_F32, grid);
    ks_recipe_activate(recipe, grid, TABLE, WRITTEN, 0);
    ks_recipe_generate_list(recipe, grid, TABLE, LIST);

    for (size_t array = 0; array < ARRAYS; array++) {
        free(bench->host[array]);
        bench->host[array] = calloc(1, ks_array_bytes(&recipe->arrays[array]));
        assert_non_null(bench->host[array]);
    }
    ks_sparse_empty(grid, bench->host[TABLE]);
}

static void run_step(struct bench *bench, const struct ks_step *step, struct ks_buffer **buffers)
{
    struct ks_setting parameters[KS_MAX_PARAMETERS];
    struct ks_buffer *operands[KS_MAX_STEP_ARRAYS];
    uint64_t bytes[KS_MAX_STEP_ARRAYS];
    const struct ks_request request = {
        sizeof request, step->kernel,          step->dtype, step->shape, step->shape.extent[0],
        parameters,     step->parameter_count, operands,    bytes,       step->array_count};
    struct ks_kernel *kernel = NULL;

    for (size_t index = 0; index < step->parameter_count; index++) {
        parameters[index].name = step->parameters[index].name;
        parameters[index].value = step->parameters[index].value;
    }
    for (size_t index = 0; index < step->array_count; index++) {
        operands[index] = buffers[step->arrays[index]];
        bytes[index] = ks_array_bytes(&bench->recipe.arrays[step->arrays[index]]);
    }

    assert_ok(bench, bench->backend->prepare(bench->device, &request, &kernel, &bench->message));
    assert_ok(bench, bench->backend->launch(bench->device, kernel, &bench->message));
    assert_ok(bench, bench->backend->synchronize(bench->device, &bench->message));
    bench->backend->discard(bench->device, kernel);
}

/* Uploads every array, runs the recipe, and reads them all back. */
static void run(struct bench *bench)
{
    const struct ks_backend *backend = bench->backend;
    struct ks_message *message = &bench->message;
    struct ks_buffer *buffers[ARRAYS];
    uint64_t bytes[ARRAYS];

    for (size_t array = 0; array < ARRAYS; array++) {
        bytes[array] = ks_array_bytes(&bench->recipe.arrays[array]);
        assert_ok(bench, backend->allocate(bench->device, bytes[array], &buffers[array], message));
        assert_ok(bench, backend->write(bench->device, buffers[array], 0, bytes[array],
                                        bench->host[array], message));
    }
    for (size_t step = 0; step < bench->recipe.step_count; step++) {
        run_step(bench, &bench->recipe.steps[step], buffers);
    }
    for (size_t array = 0; array < ARRAYS; array++) {
        assert_ok(bench, backend->read(bench->device, buffers[array], 0, bytes[array],
                                       bench->host[array], message));
        backend->release(bench->device, buffers[array]);
    }
}

/* The list has `count` blocks, each once and with a leaf of its own, as the table has them. */
static void assert_listed(const struct bench *bench, int64_t count)
{
    const struct ks_list *list = bench->host[LIST];
    bool is_taken[BLOCKS] = {false};

    assert_int_equal(list->count, count);
    for (int64_t item = 0; item < count; item++) {
        const int64_t leaf = list->items[item].place;

        assert_in_range(leaf, 0, count - 1);
        assert_int_equal(ks_sparse_find(&bench->grid, bench->host[TABLE], list->items[item].number),
                         leaf);
        assert_false(is_taken[leaf]);
        is_taken[leaf] = true;
    }
}

/* Activates `written` on the device and in `expected`, and compares the two. */
static void run_and_judge(struct bench *bench, int64_t *expected)
{
    const struct ks_list *written = bench->host[WRITTEN];

    run(bench);
    for (int64_t item = 0; item < written->count; item++) {
        ks_sparse_activate(&bench->grid, expected, (uint64_t)written->items[item].number);
    }
    if (!ks_sparse_judge(&bench->grid, &bench->recipe, TABLE, 0, (void *[]){expected}, bench->host,
                         &bench->message)) {
        fail_msg("%s", bench->message.text);
    }
    assert_listed(bench, expected[ks_sparse_entries(&bench->grid) + KS_LAST_LEAF] + 1);
}

static void blocks_that_every_thread_wants_get_one_leaf_each(void **state)
{
    struct bench *bench = *state;
    int64_t expected[2 * BLOCKS];

    /* Requests that alternate between two blocks contend on every level, even in a kernel that
     * passes over repeats of one block. */
    for (uint64_t blocks = 1; blocks <= 2; blocks++) {
        start(bench, blocks);
        ks_sparse_empty(&bench->grid, expected);
        for (uint64_t request = 0; request < REQUESTS; request++) {
            ks_list_append(bench->host[WRITTEN], request % blocks == 0 ? 170 : 299);
        }
        run_and_judge(bench, expected);
    }
}

static void a_grid_grows_from_run_to_run(void **state)
{
    struct bench *bench = *state;
    int64_t expected[2 * BLOCKS];

    start(bench, BLOCKS);
    ks_sparse_empty(&bench->grid, expected);
    for (uint64_t requests = 0; requests < 1000; requests = 8 * requests + 3) {
        ((struct ks_list *)bench->host[WRITTEN])->count = 0;
        for (uint64_t request = 0; request < requests; request++) {
            ks_list_append(bench->host[WRITTEN], ks_draw_up_to(requests, request, BLOCKS - 1));
        }
        run_and_judge(bench, expected);
    }
}

/* Asks for ten blocks that lie `distance` apart where there is room for three, and writes them. */
static void overfill(struct bench *bench, uint64_t distance)
{
    start(bench, 3);
    KS_ON(ks_recipe_grid_step(&bench->recipe, "grid_load", KS_F32, &bench->grid), WRITTEN, TABLE,
          SOURCE, POOL);
    for (uint64_t request = 0; request < 10; request++) {
        ks_list_append(bench->host[WRITTEN], request * distance);
    }
    for (uint64_t index = 0; index < BLOCKS * LEAF; index++) {
        ks_store_whole(KS_F32, bench->host[SOURCE], index, index);
    }
    run(bench);

    for (uint64_t entry = 0; entry < ks_sparse_entries(&bench->grid); entry++) {
        assert_true(((const int64_t *)bench->host[TABLE])[entry] >= KS_INACTIVE);
    }
}

static void a_full_pool_of_leaves_drops_the_other_writes(void **state)
{
    struct bench *bench = *state;

    overfill(bench, 1);
    assert_listed(bench, 3);

    const struct ks_list *list = bench->host[LIST];

    for (uint64_t cell = 0; cell < 3 * LEAF; cell++) {
        const uint64_t place = (uint64_t)list->items[cell / LEAF].place * LEAF + cell % LEAF;
        const uint64_t index = (uint64_t)list->items[cell / LEAF].number * LEAF + cell % LEAF;

        assert_int_equal(ks_load_whole(KS_F32, bench->host[POOL], place), index);
    }
}

/* The root's entries use up the six tables, so none is left for the level below. */
static void a_full_pool_of_tables_leaves_its_blocks_inactive(void **state)
{
    struct bench *bench = *state;

    overfill(bench, 32);
    assert_listed(bench, 0);
}

int main(int count, char **arguments)
{
    static struct bench bench;
    const char *build = getenv("KS_BUILD");
    char path[4096];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(blocks_that_every_thread_wants_get_one_leaf_each, &bench),
        cmocka_unit_test_prestate(a_grid_grows_from_run_to_run, &bench),
        cmocka_unit_test_prestate(a_full_pool_of_leaves_drops_the_other_writes, &bench),
        cmocka_unit_test_prestate(a_full_pool_of_tables_leaves_its_blocks_inactive, &bench),
    };

    snprintf(path, sizeof path, "%s/backends/cpu-omp.so", build != NULL ? build : ".");
    bench.path = count > 1 ? arguments[1] : path;
    bench.option = count > 3 ? (struct ks_setting){arguments[2], arguments[3]}
                             : (struct ks_setting){"threads", "7"};

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    if (bench.device != NULL) {
        bench.backend->close(bench.device);
    }
    return failures;
}
