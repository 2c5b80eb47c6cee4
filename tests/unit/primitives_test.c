/* The primitives of each built backend, through the ABI, on inputs that the seeded ones never reach.
 *
 * `primitives_test BACKEND 'DTYPE...' LONGEST [OPTION VALUE]...` tries one target of your choice.
 */
#include <dlfcn.h>
#include <unistd.h>

#include "primitives_model.h"
#include "unit.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MOST_OPTIONS = 16, GUARD_BYTES = 256, POISON = 0xa5 };

struct target {
    const char *title;
    const char *backend;
    const char *dtypes;
    uint64_t longest;
    struct ks_setting options[MOST_OPTIONS + 1];
};

/* The longest input of a cpu-omp team exceeds a block of 128 KiB, and is too long for one thread to sort.
 * PoCL takes seconds to compile for each dtype; tests/cli/primitives-gpu.bats covers the others. */
static const struct target default_targets[] = {
    {"cpu-omp, 1 thread", "cpu-omp", "u8 u32 i32 i64 f32 f64", 4097, {{"threads", "1"}}},
    {"cpu-omp, 3 threads, bytes", "cpu-omp", "u8", 131075, {{"threads", "3"}}},
    {"cpu-omp, 3 threads", "cpu-omp", "i32 f64 i32x2 f32x4", 49157, {{"threads", "3"}}},
    {"cpu-omp, 7 threads", "cpu-omp", "u32 i64 f32 u8x4 f64x3", 49157, {{"threads", "7"}}},
    {"opencl, tuned for CPUs", "opencl", "u8 f32 f64x3", 70001, {{"tuning", "cpu"}}},
    {"opencl, tuned for GPUs", "opencl", "i64", 70001, {{"tuning", "gpu"}}},
};

/* These run only with KS_SLOW set. They repeat the teams above on a longer input. */
static const struct target slow_targets[] = {
    {"cpu-omp, 3 threads, long", "cpu-omp", "i32 f64 i32x2 f32x4", 131075, {{"threads", "3"}}},
    {"cpu-omp, 7 threads, long", "cpu-omp", "u32 i64 f32 u8x4 f64x3", 131075, {{"threads", "7"}}},
};

/* These lie around the sizes of vectors, words of marks, tiles and pieces. A target's longest input is
 * tried after them. */
static const uint64_t lengths[] = {1,   2,    3,    25,   63,   64,   65,  255,
                                   257, 2047, 2048, 2049, 4095, 4096, 4097};

struct session {
    const struct ks_backend *backend;
    struct ks_device *device;
    struct ks_message message;
};

#define MUST(session, call)                                                                        \
    do {                                                                                           \
        (session)->message.text[0] = '\0';                                                         \
        if ((call) != KS_OK) {                                                                     \
            fail_msg("%s: %s", #call, (session)->message.text);                                    \
        }                                                                                          \
    } while (0)

/* ---- One kernel, dtype and length ---------------------------------------------------------- */

static void upload(struct session *session, const struct model *model, struct ks_buffer **buffers)
{
    for (size_t index = 0; index < model->array_count; index++) {
        const struct array *array = &model->arrays[index];
        const uint64_t bytes = array_bytes(array);
        char *image = malloc(bytes + GUARD_BYTES);

        memset(image, POISON, bytes + GUARD_BYTES);
        if (!array->is_output) {
            memcpy(image, array->data, bytes);
        }
        MUST(session, session->backend->write(session->device, buffers[index], 0,
                                              bytes + GUARD_BYTES, image, &session->message));
        free(image);
    }
}

static void verify(struct session *session, const struct model *model, struct ks_buffer **buffers,
                   const char *pattern)
{
    char guard[GUARD_BYTES];

    memset(guard, POISON, sizeof guard);
    for (size_t index = 0; index < model->array_count; index++) {
        const struct array *array = &model->arrays[index];
        const uint64_t bytes = array_bytes(array);
        char *image = malloc(bytes + GUARD_BYTES);

        MUST(session, session->backend->read(session->device, buffers[index], 0,
                                             bytes + GUARD_BYTES, image, &session->message));
        const uint64_t agreeing = array_agreement(array, image);
        const bool is_guard_whole = memcmp(image + bytes, guard, sizeof guard) == 0;
        free(image);

        if (agreeing < array->defined || !is_guard_whole) {
            fail_msg("%s of %zu %s, %s: buffer %zu is wrong at %zu%s", model->kernel,
                     (size_t)model->count, ks_dtype_describe(model->dtype).name, pattern, index,
                     (size_t)agreeing, is_guard_whole ? "" : ", and written past its end");
        }
    }
}

/* One prepared kernel meets every pattern in turn, so it may remember nothing of the last. */
static void try_every_pattern(struct session *session, struct model *model)
{
    const struct ks_backend *backend = session->backend;
    struct ks_buffer *buffers[MOST_ARRAYS];
    uint64_t bytes[MOST_ARRAYS];
    struct ks_kernel *kernel = NULL;
    const struct ks_request request = {
        .size = sizeof request,
        .kernel = model->kernel,
        .dtype = model->dtype,
        .shape = {1, {model->count}},
        .elements = model->count,
        .buffers = buffers,
        .buffer_bytes = bytes,
        .buffer_count = model->array_count,
    };

    for (size_t index = 0; index < model->array_count; index++) {
        bytes[index] = array_bytes(&model->arrays[index]);
        MUST(session, backend->allocate(session->device, bytes[index] + GUARD_BYTES,
                                        &buffers[index], &session->message));
    }
    MUST(session, backend->prepare(session->device, &request, &kernel, &session->message));

    for (size_t pattern = 0; pattern < model->pattern_count; pattern++) {
        const char *name = model_solve(model, pattern);

        upload(session, model, buffers);
        MUST(session, backend->launch(session->device, kernel, &session->message));
        if (backend->synchronize != NULL) {
            MUST(session, backend->synchronize(session->device, &session->message));
        }
        verify(session, model, buffers, name);
    }

    backend->discard(session->device, kernel);
    for (size_t index = 0; index < model->array_count; index++) {
        backend->release(session->device, buffers[index]);
    }
}

static void try_every_kernel(struct session *session, enum ks_dtype dtype, uint64_t count)
{
    struct model model;

    for (size_t kernel = 0; model_create(&model, kernel, dtype, count); kernel++) {
        try_every_pattern(session, &model);
        model_free(&model);
    }
}

/* ---- One target ---------------------------------------------------------------------------- */

/* NULL if that backend is not built, or has no device here. */
static const struct ks_backend *load(const char *name)
{
    const char *build = getenv("KS_BUILD");
    struct ks_message message = {""};
    uint32_t devices = 0;
    char path[4096];

    (void)snprintf(path, sizeof path, "%s/backends/%s.so", build != NULL ? build : ".", name);
    if (access(path, F_OK) != 0) {
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW);
    if (library == NULL) {
        fail_msg("%s", dlerror());
    }

    const struct ks_backend *backend = dlsym(library, "ksweep_backend");
    assert_non_null(backend);
    return backend->count_devices(&devices, &message) == KS_OK && devices > 0 ? backend : NULL;
}

static void configure(struct session *session, const struct target *target)
{
    const struct ks_backend *backend = session->backend;
    struct ks_setting settings[MOST_OPTIONS];
    size_t unused = 0;

    while (target->options[unused].name != NULL) {
        unused++;
    }
    const size_t given = unused;

    for (size_t index = 0; index < backend->option_count; index++) {
        const struct ks_option *option = &backend->options[index];
        const char *value = ks_setting_value(target->options, given, option->name);

        unused -= *value != '\0';
        settings[index].name = option->name;
        settings[index].value = *value != '\0' ? value : option->default_value;
    }
    assert_int_equal(unused, 0);
    MUST(session,
         backend->configure(session->device, settings, backend->option_count, &session->message));
}

static void test_target(void **state)
{
    const struct target *target = *state;
    struct session session = {.backend = load(target->backend)};
    size_t dtypes_tried = 0;

    if (session.backend == NULL) {
        skip();
        return;
    }
    MUST(&session, session.backend->open(0, &session.device, &session.message));
    configure(&session, target);

    for (enum ks_dtype dtype = KS_U8; dtype < KS_CATALOGUE_DTYPES; dtype++) {
        if (ks_word_index(target->dtypes, ' ', ks_dtype_describe(dtype).name) < 0) {
            continue;
        }
        for (size_t index = 0; index < COUNT(lengths) && lengths[index] < target->longest;
             index++) {
            try_every_kernel(&session, dtype, lengths[index]);
        }
        try_every_kernel(&session, dtype, target->longest);
        dtypes_tried++;
    }

    session.backend->close(session.device);
    assert_true(dtypes_tried > 0);
}

static void test_slow_target(void **state)
{
    const char *slow = getenv("KS_SLOW");

    if (slow == NULL || *slow == '\0') {
        skip();
        return;
    }
    test_target(state);
}

static struct CMUnitTest test_of(const struct target *target, CMUnitTestFunction function)
{
    return (struct CMUnitTest){target->title, function, NULL, NULL, (void *)target};
}

static int test_chosen_target(int count, char **words)
{
    struct target target = {words[0], words[0], words[1], strtoull(words[2], NULL, 10), {{0}}};
    const struct CMUnitTest tests[] = {test_of(&target, test_target)};

    for (int option = 0; option < MOST_OPTIONS && 4 + 2 * option < count; option++) {
        target.options[option] = (struct ks_setting){words[3 + 2 * option], words[4 + 2 * option]};
    }
    return cmocka_run_group_tests_name("primitives", tests, NULL, NULL);
}

int main(int count, char **words)
{
    struct CMUnitTest tests[COUNT(default_targets) + COUNT(slow_targets)];

    /* The teams outnumber the cores; see share_cores in tests/cli/common.bash. */
    setenv("OMP_WAIT_POLICY", "passive", 0);
    setenv("OMP_PROC_BIND", "false", 0);

    if (count > 3) {
        return test_chosen_target(count - 1, words + 1);
    }
    for (size_t index = 0; index < COUNT(default_targets); index++) {
        tests[index] = test_of(&default_targets[index], test_target);
    }
    for (size_t index = 0; index < COUNT(slow_targets); index++) {
        tests[COUNT(default_targets) + index] = test_of(&slow_targets[index], test_slow_target);
    }
    return cmocka_run_group_tests_name("primitives", tests, NULL, NULL);
}
