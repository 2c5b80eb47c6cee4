#include "plugins/cpu-omp/fusion/fusion.h"

static const struct {
    const char *name;
    enum stream_policy stream_policy;
} loops[LOOP_COUNT] = {
    [LOOP_ADD] = {"add", STREAM_PAST_CACHE},
    [LOOP_ADD_CHAIN] = {"add_chain", STREAM_PAST_CACHE},
    [LOOP_INCREMENT] = {"increment", STREAM_NEVER},
    [LOOP_ADD_INTO] = {"add_into", STREAM_NEVER},
    [LOOP_SUM_INTO] = {"sum_into", STREAM_NEVER},
    [LOOP_AUTODIFF] = {"autodiff", STREAM_PAST_CACHE},
};

static enum ks_status prepare(struct ks_kernel *kernel, const struct ks_request *request,
                              struct ks_message *message)
{
    const struct loop_tasks *tasks = FOR_ISA(loop_tasks, kernel->isa)[kernel->dtype];
    struct loop_state *state = kernel->state;
    enum loop loop = LOOP_ADD;

    (void)message;
    while (strcmp(loops[loop].name, request->kernel) != 0) {
        loop++;
    }

    state->first = ks_parameter_integer(request, loop == LOOP_ADD ? "value" : "first");
    state->second = ks_parameter_integer(request, "second");
    state->times = ks_parameter_integer(request, "times");
    kernel->task = tasks != NULL ? tasks->task[loop] : NULL;
    kernel->stream_policy = loops[loop].stream_policy;
    kernel->can_rehearse = true;

    /* Floats are incremented one step at a time, and two steps take about as long as a load and a store. */
    if (ks_dtype_describe(kernel->dtype).kind == 'f' && state->times > 1 &&
        __builtin_mul_overflow(kernel->footprint_bytes, state->times / 2, &kernel->work_bytes)) {
        kernel->work_bytes = UINT64_MAX;
    }
    return KS_OK;
}

const struct kernel_type fusion_kernels[] = {
    {"add", "value", sizeof(struct loop_state), prepare},
    {"add_chain", "first second", sizeof(struct loop_state), prepare},
    {"increment", "times", sizeof(struct loop_state), prepare},
    {"add_into", "", sizeof(struct loop_state), prepare},
    {"sum_into", "", sizeof(struct loop_state), prepare},
    {"autodiff", "times", sizeof(struct loop_state), prepare},
    {0},
};
