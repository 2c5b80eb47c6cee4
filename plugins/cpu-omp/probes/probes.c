#include "plugins/cpu-omp/probes/probes.h"

static enum ks_status prepare_fma(struct ks_kernel *kernel, const struct ks_request *request,
                                  struct ks_message *message)
{
    struct fma_state *state = kernel->state;

    (void)message;
    *state = (struct fma_state){
        .times = ks_parameter_integer(request, "times"),
        .alpha = ks_parameter_integer(request, "alpha"),
        .first = ks_parameter_integer(request, "first"),
        .second = ks_parameter_integer(request, "second"),
    };
    kernel->task = FOR_ISA(fma_tasks, kernel->isa)[kernel->dtype];

    /* A pair of multiply-adds takes about as long as a load and a store. */
    if (__builtin_mul_overflow(kernel->footprint_bytes, state->times, &kernel->work_bytes)) {
        kernel->work_bytes = UINT64_MAX;
    }
    return KS_OK;
}

/* Only one thread follows the chain, whatever the size of the team. */
static void chase(const struct ks_kernel *kernel, struct member member)
{
    const uint64_t *next = kernel->buffer[0];
    uint64_t *kept_at = kernel->buffer[1];
    uint64_t *kept_sum = kernel->buffer[2];

    if (member.index == 0) {
        uint64_t at = *kept_at;
        uint64_t sum = 0;

        for (int64_t left = *(const int64_t *)kernel->state; left > 0; left--) {
            at = next[at];
            sum += at;
        }
        *kept_at = at;
        *kept_sum = sum;
    }
}

static enum ks_status prepare_chase(struct ks_kernel *kernel, const struct ks_request *request,
                                    struct ks_message *message)
{
    (void)message;
    *(int64_t *)kernel->state = ks_parameter_integer(request, "loads");
    kernel->task = kernel->dtype == KS_I64 ? chase : NULL;
    kernel->work_bytes = 1;
    return KS_OK;
}

static void count_launch(const struct ks_kernel *kernel, struct member member)
{
    if (member.index == member.count - 1) {
        ++*(uint64_t *)kernel->buffer[0];
    }
}

static enum ks_status prepare_launch(struct ks_kernel *kernel, const struct ks_request *request,
                                     struct ks_message *message)
{
    (void)request;
    (void)message;
    kernel->task = kernel->dtype == KS_I64 ? count_launch : NULL;
    kernel->work_bytes = UINT64_MAX;
    return KS_OK;
}

const struct kernel_type probes_kernels[] = {
    {"fma", "times alpha first second", sizeof(struct fma_state), prepare_fma},
    {"chase", "loads", sizeof(int64_t), prepare_chase},
    {"launch", "", 0, prepare_launch},
    {0},
};
