#include "plugins/cpu-omp/choice.h"

#include "plugins/cpu-omp/queue.h"

/* The size to assume where the system reports no cache, as some virtual machines do. */
#define ASSUMED_CACHE_BYTES (UINT64_C(32) << 20)

/* A *main* kernel uses at least 1 / LEAST_PART_OF_CASE of the case's memory. Timing a smaller
 * kernel says little about the case: it is a small step of a long sequence, or it takes turns with
 * many sets of inputs, or its caches are emptied between runs. */
#define LEAST_PART_OF_CASE 4

struct stage {
    struct ks_kernel *kernel;
    struct team *team;
    const struct ks_request *request;
};

static void adopt(const struct stage *stage, struct choice choice)
{
    if (choice.threads > 1) {
        team_resize(stage->team, choice.threads);
    }
    stage->kernel->team = choice.threads > 1 ? stage->team : NULL;
    stage->kernel->streaming = choice.streaming;
}

static double time_choice(const void *context, struct choice choice)
{
    const struct stage *stage = context;
    const struct ks_request *request = stage->request;

    adopt(stage, choice);

    /* The buffers must not hold zeros, which a Zen 3 streams twice as fast as other values. */
    for (uint64_t index = 0; choice.streaming && index < request->buffer_count; index++) {
        buffer_churn(request->buffers[index], request->buffer_bytes[index], stage->team);
    }
    if (stage->kernel->sketch != NULL) {
        stage->kernel->sketch(stage->kernel);
    }
    return queue_time(stage->kernel);
}

static bool is_main_kernel(const struct history *history, const struct ks_request *request)
{
    uint64_t bytes = 0;

    for (uint64_t index = 0; index < request->buffer_count; index++) {
        bytes += request->buffers[index]->bytes;
    }
    return bytes >= history->allocated_bytes / LEAST_PART_OF_CASE;
}

/* Returns the cache size that `stores = auto` compares with the footprint, or 0 if the kind of
 * store is already settled. */
static uint64_t deciding_cache(const struct ks_kernel *kernel,
                               const struct configuration *configuration)
{
    if (!HAVE_STREAMING_STORES || kernel->stream_policy != STREAM_PAST_CACHE ||
        configuration->stores != STORES_AUTO) {
        return 0;
    }

    const uint64_t cache_bytes = team_cache_bytes(&configuration->team);

    return cache_bytes > 0 ? cache_bytes : ASSUMED_CACHE_BYTES;
}

/* A case's first main kernel is rehearsed, and its other main kernels follow the result. If their
 * threads differed, the data would move between the cores' caches at each launch. */
void choose(struct ks_kernel *kernel, struct configuration *configuration,
            const struct ks_request *request)
{
    struct team *team = &configuration->team;
    struct history *history = &configuration->history;
    const struct stage stage = {kernel, team, request};
    const uint64_t footprint = kernel->footprint_bytes;
    const uint64_t work = kernel->work_bytes > 0 ? kernel->work_bytes : footprint;
    const bool is_main = kernel->can_rehearse && is_main_kernel(history, request);
    const bool follows = is_main && history->led.threads > 0;
    const bool leads =
        is_main && !follows && team->size <= 1 && team->may_spin && !history->has_data;
    const bool has_team = follows ? history->led.threads > 1 : team_grow(team, work);

    for (uint64_t index = 0; index < request->buffer_count; index++) {
        buffer_place_counting(request->buffers[index], team, &configuration->page_tally);
    }

    const uint64_t cache = deciding_cache(kernel, configuration);
    const bool must_stream =
        configuration->stores == STORES_STREAMING && kernel->stream_policy != STREAM_NEVER;
    struct choice choice = {has_team ? team->size : 1, cache > 0 ? footprint > cache : must_stream};

    if (leads) {
        const struct rehearsal rehearsal = {
            .most_threads = team->automatic ? team->limit : 0,
            .work_bytes = work,
            .is_after_others = history->has_kernels,
            .cache_bytes = cache,
            .footprint_bytes = footprint,
            .seconds = time_choice,
            .context = &stage,
        };

        choice = history->led = rehearse(&rehearsal, choice);
        history->led_footprint_bytes = cache > 0 ? footprint : 0;
        team_resize(team, choice.threads);
    } else if (follows && cache > 0 && footprint == history->led_footprint_bytes) {
        choice.streaming = history->led.streaming;
    }
    adopt(&stage, choice);
    history->has_kernels = true;
}
