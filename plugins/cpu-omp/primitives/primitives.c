#include "plugins/cpu-omp/primitives/primitives.h"

#include "plugins/cpu-omp/primitives/sort/sort.h"

/* A scan holds two blocks in a core's L2. Smaller ones would show the cost of their barriers. */
#define SCAN_BLOCK_BYTES (UINT64_C(128) * 1024)

/* A stage is this large, and stays in a core's L2 even when every element is kept. */
#define STAGE_BYTES (UINT64_C(384) * 1024)

/* A search takes as long as streaming this many bytes from cache. */
#define WORK_BYTES_PER_QUERY 1024

static uint64_t element_bytes(const struct ks_kernel *kernel)
{
    return ks_dtype_describe(kernel->dtype).bytes;
}

static enum ks_status prepare_rounds(struct ks_kernel *kernel, const struct ks_request *request,
                                     task_function *task, uint64_t longest_block,
                                     struct ks_message *message)
{
    struct rounds_state *state = kernel->state;

    kernel->task = task;
    kernel->stream_policy = STREAM_PAST_CACHE;
    kernel->can_rehearse = true;
    state->longest_block = smaller(longest_block, kernel->elements + GROUP) / GROUP * GROUP;
    state->reports =
        kernel_scratch(kernel, (uint64_t)kernel->most_threads, 2 * sizeof(struct report), message);

    /* For placing pages, an output that keeps only some elements is assumed to get equally many
     * from each block. */
    for (uint64_t index = 0; index < request->buffer_count; index++) {
        request->buffers[index]->block_fraction =
            (double)state->longest_block / (double)kernel->elements;
    }
    return state->reports != NULL ? KS_OK : KS_DECLINED;
}

static enum ks_status prepare_scan(struct ks_kernel *kernel, const struct ks_request *request,
                                   struct ks_message *message)
{
    const struct scan_tasks *tasks = FOR_ISA(scan_tasks, kernel->isa)[kernel->dtype];
    const bool inclusive = strcmp(request->kernel, "scan_inclusive") == 0;

    return prepare_rounds(kernel, request, inclusive ? tasks->inclusive : tasks->exclusive,
                          SCAN_BLOCK_BYTES / element_bytes(kernel), message);
}

/* A rehearsal keeps one element in so many, as the workloads do by default. */
enum { SKETCHED_RUN = 10 };

static void sketch_flags(const struct ks_kernel *kernel)
{
    int64_t *flags = kernel->buffer[1];

    for (uint64_t index = 0; index < kernel->elements; index++) {
        flags[index] = index % SKETCHED_RUN == 0;
    }
}

static void sketch_runs(const struct ks_kernel *kernel)
{
    const uint64_t bytes = kernel->buffer_bytes[0];
    const uint64_t run = bytes / kernel->elements * SKETCHED_RUN;

    for (uint64_t start = 0, value = 1; start < bytes; start += run, value ^= 3) {
        memset((char *)kernel->buffer[0] + start, (int)value, smaller(run, bytes - start));
    }
}

static enum ks_status prepare_compaction(struct ks_kernel *kernel, const struct ks_request *request,
                                         struct ks_message *message)
{
    const enum compaction compaction = ks_word_index(COMPACTION_WORDS, '|', request->kernel);
    const struct compaction_tasks *tasks = FOR_ISA(compaction_tasks, kernel->isa)[kernel->dtype];
    const uint64_t staged_bytes =
        element_bytes(kernel) + (compaction == REDUCE_BY_KEY ? sizeof(int64_t) : 0);
    struct rounds_state *state = kernel->state;
    const enum ks_status status = prepare_rounds(kernel, request, tasks->task[compaction],
                                                 STAGE_BYTES / staged_bytes, message);

    if (status != KS_OK) {
        return status;
    }

    kernel->sketch = compaction == COPY_IF ? sketch_flags : sketch_runs;
    state->stage_bytes = state->longest_block * staged_bytes;
    state->stages =
        kernel_scratch(kernel, (uint64_t)kernel->most_threads, state->stage_bytes, message);
    if (state->stages == NULL) {
        return KS_DECLINED;
    }
    memory_use_small_pages(state->stages, (uint64_t)kernel->most_threads * state->stage_bytes);
    return KS_OK;
}

static enum ks_status prepare_bounds(struct ks_kernel *kernel, const struct ks_request *request,
                                     struct ks_message *message)
{
    const struct bounds_tasks *tasks = bounds_tasks[kernel->dtype];

    (void)message;
    kernel->task = strcmp(request->kernel, "lower_bounds") == 0 ? tasks->lower : tasks->upper;
    kernel->work_bytes = kernel->buffer_bytes[2] / sizeof(int64_t) * WORK_BYTES_PER_QUERY;
    return KS_OK;
}

static enum ks_status prepare_sort(struct ks_kernel *kernel, const struct ks_request *request,
                                   struct ks_message *message)
{
    const struct codecs *codecs = FOR_ISA(sort_codecs, kernel->isa)[kernel->dtype];

    if (strcmp(request->kernel, "sort_by_key") == 0) {
        return radix_prepare(kernel, &codecs->pairs, message);
    }
    return kernel->dtype == KS_U8 ? counting_prepare(kernel, message)
                                  : radix_prepare(kernel, &codecs->elements, message);
}

const struct kernel_type primitives_kernels[] = {
    {"scan_inclusive", "", sizeof(struct rounds_state), prepare_scan},
    {"scan_exclusive", "", sizeof(struct rounds_state), prepare_scan},
    {"copy_if", "", sizeof(struct rounds_state), prepare_compaction},
    {"unique", "", sizeof(struct rounds_state), prepare_compaction},
    {"reduce_by_key", "", sizeof(struct rounds_state), prepare_compaction},
    {"lower_bounds", "", 0, prepare_bounds},
    {"upper_bounds", "", 0, prepare_bounds},
    {"sort", "", sizeof(struct radix_state), prepare_sort},
    {"sort_by_key", "", sizeof(struct radix_state), prepare_sort},
    {0},
};
