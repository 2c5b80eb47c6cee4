#include "plugins/cpu-omp/streaming/streaming.h"

/* An uncontended atomic update takes as long as streaming this many bytes from cache. */
#define BYTES_PER_ATOMIC 256

static enum ks_status prepare_map(struct ks_kernel *kernel, enum ks_dtype dtype, enum map map,
                                  int64_t constant)
{
    const struct map_tasks *tasks = FOR_ISA(map_tasks, kernel->isa)[dtype];
    struct map_state *state = kernel->state;

    state->constant = constant;
    kernel->task = tasks != NULL ? tasks->task[map] : NULL;
    kernel->stream_policy = map == MAP_SCALE ? STREAM_ON_REQUEST : STREAM_PAST_CACHE;
    kernel->can_rehearse = true;
    return KS_OK;
}

static enum ks_status prepare_fill(struct ks_kernel *kernel, const struct ks_request *request,
                                   struct ks_message *message)
{
    (void)message;
    return prepare_map(kernel, kernel->dtype, MAP_FILL, ks_parameter_integer(request, "value"));
}

/* Every dtype is copied as its bytes. */
static enum ks_status prepare_copy(struct ks_kernel *kernel, const struct ks_request *request,
                                   struct ks_message *message)
{
    (void)message;
    kernel->elements *= ks_dtype_describe(request->dtype).bytes;
    return prepare_map(kernel, KS_U8, MAP_COPY, 0);
}

static enum ks_status prepare_scale(struct ks_kernel *kernel, const struct ks_request *request,
                                    struct ks_message *message)
{
    (void)message;
    return prepare_map(kernel, kernel->dtype, MAP_SCALE, ks_parameter_integer(request, "alpha"));
}

static enum ks_status prepare_saxpy(struct ks_kernel *kernel, const struct ks_request *request,
                                    struct ks_message *message)
{
    (void)message;
    return prepare_map(kernel, kernel->dtype, MAP_SAXPY, ks_parameter_integer(request, "alpha"));
}

static enum ks_status prepare_reduce(struct ks_kernel *kernel, const struct ks_request *request,
                                     struct ks_message *message)
{
    const struct reduce_tasks *tasks = FOR_ISA(reduce_tasks, kernel->isa)[kernel->dtype];
    const char *operation = ks_parameter(request, "op");
    const char *method = ks_parameter(request, "method");
    const bool atomic = strcmp(method, "atomic") == 0;
    struct reduce_state *state = kernel->state;

    state->operation = ks_word_index(OPERATOR_WORDS, '|', operation);
    if (state->operation > tasks->last_operation || (atomic && tasks->atomic == NULL)) {
        return ks_say(message, KS_DECLINED,
                      "reduce with op = %s and method = %s is not supported on %s", operation,
                      method, ks_dtype_describe(kernel->dtype).name);
    }

    state->passes = (uint64_t)ks_parameter_integer(request, "passes");
    if (state->passes > 1 && (atomic || state->operation != OP_ADD)) {
        return ks_say(message, KS_DECLINED, "several passes take op = add and method = tree");
    }
    if (state->passes <= 1) {
        state->passes = 1;
    } else if (__builtin_mul_overflow(kernel->footprint_bytes, state->passes,
                                      &kernel->work_bytes)) {
        kernel->work_bytes = UINT64_MAX;
    }

    /* One thread would be faster at every size, but the contention is what this method measures. */
    if (atomic) {
        kernel->task = tasks->atomic;
        kernel->work_bytes = kernel->elements * BYTES_PER_ATOMIC;
        return KS_OK;
    }

    kernel->task = tasks->tree;
    kernel->finish = tasks->finish_tree;
    kernel->can_rehearse = true;
    state->partials =
        kernel_scratch(kernel, (uint64_t)kernel->most_threads, CACHE_LINE_BYTES, message);
    return state->partials != NULL ? KS_OK : KS_DECLINED;
}

const struct kernel_type streaming_kernels[] = {
    {"fill", "value container=array", sizeof(struct map_state), prepare_fill},
    {"copy", "container=array", sizeof(struct map_state), prepare_copy},
    {"scale", "alpha container=array", sizeof(struct map_state), prepare_scale},
    {"saxpy", "alpha container=array", sizeof(struct map_state), prepare_saxpy},
    {"reduce", "op=" OPERATOR_WORDS " method=tree|atomic container=array passes",
     sizeof(struct reduce_state), prepare_reduce},
    {0},
};
