/* Which of cpu-omp's threads touches each page first, on a made-up machine with two NUMA nodes.
 * Pages are protected, and each fault notes its thread. */
#include "tests/unit/unit.h"

#include <dlfcn.h>
#include <limits.h>
#include <omp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugins/cpu-omp/primitives/primitives.h"

enum { THREADS = 4, PAGE = 4096, HUGE_PAGE = 512 * PAGE, BYTES = 4 * HUGE_PAGE };

/* The first thread on each page from `start` on, or -1. */
struct touches {
    unsigned char *start;
    size_t page;
    signed char thread[BYTES / PAGE + 1];
};

static const struct ks_backend *backend;
static struct ks_device *device;
static struct ks_message message;
static struct ks_buffer *buffers[3];
static struct ks_kernel *kernels[2];
static struct touches *watched;

static void note_fault(int number, siginfo_t *fault, void *context)
{
    const size_t index = ((uintptr_t)fault->si_addr - (uintptr_t)watched->start) / watched->page;
    const signed char own = (signed char)omp_get_thread_num();
    signed char none = -1;

    (void)context;
    if (index >= sizeof watched->thread) {
        (void)signal(number, SIG_DFL);
        return;
    }
    (void)__atomic_compare_exchange_n(&watched->thread[index], &none, own, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED);
    (void)mprotect(watched->start + index * watched->page, watched->page, PROT_READ | PROT_WRITE);
}

static void watch(const struct ks_buffer *buffer, size_t page, struct touches *touches)
{
    const struct sigaction action = {.sa_sigaction = note_fault, .sa_flags = SA_SIGINFO};
    const size_t lead = (uintptr_t)buffer->data % page;

    watched = touches;
    touches->start = buffer->data - lead;
    touches->page = page;
    memset(touches->thread, -1, sizeof touches->thread);
    assert_int_equal(sigaction(SIGSEGV, &action, NULL), 0);
    assert_int_equal(mprotect(touches->start, lead + buffer->bytes, PROT_NONE), 0);
}

static void start_case(const char *threads, const char *pages)
{
    const struct ks_setting settings[] = {
        {"threads", threads}, {"pages", pages},    {"bind", "none"},      {"isa", "auto"},
        {"stores", "cached"}, {"cpu_node", "any"}, {"memory_node", "any"}};

    if (sysconf(_SC_PAGESIZE) != PAGE || omp_get_thread_limit() < THREADS || omp_get_dynamic()) {
        skip();
    }
    assert_int_equal(backend->open(0, &device, &message), KS_OK);
    assert_int_equal(backend->configure(device, settings, 7, &message), KS_OK);
    for (int index = 0; index < 3; index++) {
        assert_int_equal(backend->allocate(device, BYTES, &buffers[index], &message), KS_OK);
    }
}

static int end_case(void **state)
{
    (void)state;
    for (int index = 0; index < 2 && kernels[index] != NULL; index++) {
        backend->discard(device, kernels[index]);
        kernels[index] = NULL;
    }
    for (int index = 0; index < 3 && device != NULL; index++) {
        backend->release(device, buffers[index]);
    }
    if (device != NULL) {
        backend->close(device);
    }
    device = NULL;
    return 0;
}

static void prepare(int slot, const char *name, uint64_t bytes)
{
    const struct ks_request request = {.size = sizeof request,
                                       .kernel = name,
                                       .dtype = KS_I32,
                                       .elements = bytes / sizeof(int32_t),
                                       .buffers = buffers,
                                       .buffer_bytes = (uint64_t[]){bytes, bytes, bytes},
                                       .buffer_count = 3};

    assert_int_equal(backend->prepare(device, &request, &kernels[slot], &message), KS_OK);
}

static void run(int slot)
{
    assert_int_equal(backend->launch(device, kernels[slot], &message), KS_OK);
    assert_int_equal(backend->synchronize(device, &message), KS_OK);
}

/* A few pages may stray: two threads use the page at a block's end, and the shortest blocks have 32
 * pages. */
static void assert_used_as_placed(int slot, const struct touches *placed)
{
    struct touches used;
    size_t strays = 0;

    watch(buffers[0], PAGE, &used);
    run(slot);
    for (size_t page = 0; page < sizeof used.thread; page++) {
        assert_in_range(placed->thread[page], 0, THREADS - 1);
        strays += placed->thread[page] != used.thread[page];
    }
    assert_in_range(strays, 0, sizeof used.thread / 32);
}

static void pages_are_first_touched_by_their_users(void **state)
{
    static const char *const names[] = {"copy", "scan_inclusive", "unique"};
    struct touches placed;

    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        start_case("4", "small");
        watch(buffers[0], PAGE, &placed);
        prepare(0, names[index], BYTES);
        assert_used_as_placed(0, &placed);
        (void)end_case(state);
    }
}

/* The third buffer starts 139 KiB into a huge page, so each huge page has two users. */
static void a_huge_page_goes_to_the_thread_that_uses_most_of_it(void **state)
{
    struct touches placed;

    (void)state;
    start_case("4", "huge");
    watch(buffers[2], HUGE_PAGE, &placed);
    prepare(0, "copy", BYTES);
    assert_memory_equal(placed.thread, ((signed char[]){0, 1, 2, 3, 3}), 5);
}

static void a_team_that_grows_moves_empty_buffers_and_keeps_data(void **state)
{
    struct touches placed;

    (void)state;
    (void)setenv("OMP_NUM_THREADS", "4", 1);
    omp_set_num_threads(THREADS);
    start_case("auto", "small");
    prepare(0, "copy", 64);
    buffers[2]->data[BYTES - 1] = 7;
    prepare(1, "copy", BYTES);

    /* The caller reads the buffer to see that it is empty, so only writes are watched. */
    watch(buffers[0], PAGE, &placed);
    assert_int_equal(mprotect(placed.start, BYTES + PAGE, PROT_READ), 0);
    for (int index = 0; index < 3; index++) {
        assert_int_equal(backend->write(device, buffers[index], 0, 1, "x", &message), KS_OK);
    }
    assert_used_as_placed(1, &placed);
    assert_int_equal(buffers[2]->data[BYTES - 1], 7);
}

static void each_stage_is_first_touched_by_its_thread(void **state)
{
    struct touches touches;

    (void)state;
    start_case("4", "auto");
    prepare(0, "unique", BYTES);
    for (int32_t index = 0; index < BYTES / 4; index++) {
        memcpy(buffers[0]->data + sizeof index * (size_t)index, &index, sizeof index);
    }
    watch(kernels[0]->scratch, PAGE, &touches);
    run(0);

    const size_t pages = ((struct rounds_state *)kernels[0]->state)->stage_bytes / PAGE;

    for (size_t page = 0; page < THREADS * pages; page++) {
        assert_true(page % pages == 0 || touches.thread[page] == (int)(page / pages));
    }
}

/* This can fail only where the system grants huge pages. */
static void stages_take_memory_only_for_what_they_keep(void **state)
{
    unsigned char resident[BYTES / PAGE];
    size_t pages = 0;

    (void)state;
    start_case("4", "huge");
    prepare(0, "unique", BYTES);
    run(0);

    const struct ks_buffer *stages = kernels[0]->scratch;

    assert_in_range(stages->mapping_bytes, 1, BYTES);
    assert_int_equal(mincore(stages->mapping, stages->mapping_bytes, resident), 0);
    for (size_t page = 0; page < stages->mapping_bytes / PAGE; page++) {
        pages += resident[page] & 1U;
    }
    assert_in_range(pages, 1, 2 * THREADS);
}

static int load_backend(void **state)
{
    const char *build = getenv("KS_BUILD");
    char path[PATH_MAX];

    (void)state;
    (void)snprintf(path, sizeof path, "%s/backends/cpu-omp.so", build != NULL ? build : ".");
    void *library = dlopen(path, RTLD_NOW);

    backend = library != NULL ? dlsym(library, "ksweep_backend") : NULL;

    /* The real machine may have too few cores for a team that spins. */
    (void)setenv("OMP_WAIT_POLICY", "passive", 1);
    (void)setenv("HWLOC_SYNTHETIC", "pack:2 numa:1 core:2 pu:1", 1);
    return backend != NULL ? 0 : -1;
}

#define TEST(name) cmocka_unit_test_teardown(name, end_case)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pages_are_first_touched_by_their_users),
        TEST(a_huge_page_goes_to_the_thread_that_uses_most_of_it),
        TEST(a_team_that_grows_moves_empty_buffers_and_keeps_data),
        TEST(each_stage_is_first_touched_by_its_thread),
        TEST(stages_take_memory_only_for_what_they_keep),
    };

    return cmocka_run_group_tests(tests, load_backend, NULL);
}
