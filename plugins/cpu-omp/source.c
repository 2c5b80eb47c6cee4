#include "plugins/cpu-omp/source.h"

#include <fenv.h>
#include <omp.h>

static unsigned char *address_of(struct ks_buffer *buffer)
{
    return buffer->data;
}

/* An earlier kernel may have changed how the team's threads round, or treat denormals. */
static void reset_arithmetic(const void *context, struct member member)
{
    (void)context, (void)member;
    (void)fesetenv(FE_DFL_ENV);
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

    /* Load the program before this thread is bound. Otherwise the compiler, and any threads that a
     * library starts, would inherit the thread's one core. */
    const enum ks_status status = native_load(request, NULL, address_of, &kernel->program, message);
    if (status != KS_OK) {
        free(kernel);
        return status;
    }

    /* Nothing is known about the user's kernel, so `threads = auto` means the whole team. */
    (void)team_grow(team, UINT64_MAX);
    (void)team_run(team, reset_arithmetic, NULL);
    kernel->team = team;
    for (uint64_t index = 0; index < request->view_count; index++) {
        buffer_place_counting(request->views[index].buffer, team, &configuration->page_tally);
    }

    *created = kernel;
    (void)ks_say(message, KS_OK, "%d thread%s%s", team->granted, team->granted == 1 ? "" : "s",
                 team->bound_by_user ? " placed by OpenMP" : "");
    describe_pages(&configuration->page_tally, message);
    return KS_OK;
}

/* A parallel region of the team's size gets the team's own threads, which are bound already. */
void source_run(const struct ks_kernel *kernel)
{
    const int usual = omp_get_max_threads();

    omp_set_num_threads(kernel->team->size);
    native_run(kernel->program);
    omp_set_num_threads(usual);
}
