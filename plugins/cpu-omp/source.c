#include "plugins/cpu-omp/source.h"

/* Just under the most that glibc's threshold for mmap can come to. */
#define LARGEST_HEAP_BLOCK_BYTES ((32U << 20) - (256U << 10))

/* glibc takes large blocks straight from the system until the program has freed a larger one, so a
 * block's cost depends on the past. Freeing the largest that counts leads to the state in which no
 * past matters. Unlike mallopt, this leaves alone any thresholds that the user has set. */
static void settle_allocator(void)
{
    void *volatile block = malloc(LARGEST_HEAP_BLOCK_BYTES);

    free(block);
}

enum ks_status source_create(struct configuration *configuration,
                             const struct ks_source_request *request, struct ks_kernel **created,
                             struct ks_message *message)
{
    struct team *team = &configuration->team;

    if (!configuration->isa_is_auto || configuration->stores != STORES_AUTO) {
        return ks_say(
            message, KS_DECLINED,
            "isa and stores are for the built-in kernels; in a kernel file, set the key flags.c");
    }

    struct ks_kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel == NULL) {
        return ks_say(message, KS_DECLINED, "out of memory");
    }

    /* Nothing is known about the user's kernel, so `threads = auto` means the whole team. */
    (void)team_grow(team, UINT64_MAX);
    team_lend(team);
    settle_allocator();

    const enum ks_status status = guest_load(team, request, &kernel->program, message);
    if (status != KS_OK) {
        free(kernel);
        return status;
    }

    kernel->team = team;
    for (uint64_t index = 0; index < request->view_count; index++) {
        buffer_place_counting(request->views[index].buffer, team, &configuration->page_tally);
    }
    kernel->runtime = guest_admit(team, kernel->program);

    *created = kernel;
    (void)ks_say(message, KS_OK, "%d thread%s%s", team->granted, team->granted == 1 ? "" : "s",
                 team->bound_by_user ? " placed by OpenMP" : "");
    describe_pages(&configuration->page_tally, message);
    return KS_OK;
}

/* A parallel region of the team's size gets the threads that are bound already. */
void source_run(const struct ks_kernel *kernel, enum ks_when when)
{
    const struct runtime *runtime = &kernel->runtime;

    if (runtime->parallel == NULL) {
        native_run(kernel->program, when);
        return;
    }

    const int usual = runtime->max_threads();

    runtime->set_threads(kernel->team->size);
    native_run(kernel->program, when);
    runtime->set_threads(usual);
}
