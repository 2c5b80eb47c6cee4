/* Launch logic of the kernels that measure the device itself: fma, chase and launch. */
#include "plugins/gpu/families.h"

/* The independent chains of multiply-adds in a work-item. A CPU needs enough to cover the latency
 * on all its units, within its sixteen registers. A GPU needs few, because its other warps cover
 * most of the latency. */
#define CPU_CHAINS 12
#define GPU_CHAINS 4

/* The kernels count in 32 bits. */
static struct gpu_argument count_parameter(struct gpu_plan *plan, const char *name)
{
    const int64_t count = ks_parameter_integer(plan->request, name);

    if (count > INT32_MAX) {
        gpu_decline(plan, "%s must be below 2^31", name);
    }
    return gpu_integer(count);
}

static void plan_fma(struct gpu_plan *plan)
{
    const struct ks_request *request = plan->request;
    const bool is_cpu = plan->tuning == GPU_TUNING_CPU && plan->device->vector_bytes > 0;
    const uint64_t lanes =
        is_cpu ? gpu_larger(plan->device->vector_bytes / plan->dtype.bytes, 1) : 1;
    const uint64_t chains = is_cpu ? CPU_CHAINS : GPU_CHAINS;
    struct gpu_program program = gpu_program(plan, "probes/fma.cl", request->dtype);

    gpu_define(&program, "PACK_LANES", (int64_t)lanes);
    gpu_define(&program, "CHAINS", (int64_t)chains);
    GPU_LAUNCH(&program, "multiply_add",
               gpu_span_grid(plan, gpu_divide_up(request->elements, chains * lanes), 1),
               gpu_operand(plan, 0), gpu_operand(plan, 1), gpu_integer((int64_t)request->elements),
               count_parameter(plan, "times"), gpu_integer(ks_parameter_integer(request, "alpha")),
               gpu_integer(ks_parameter_integer(request, "first")),
               gpu_integer(ks_parameter_integer(request, "second")));
}

static void plan_chase(struct gpu_plan *plan)
{
    const struct gpu_program program = gpu_program(plan, "probes/latency.cl", KS_I64);
    const struct gpu_grid one_item = {.groups = {1}, .items = {1}};

    GPU_LAUNCH(&program, "chase", one_item, gpu_operand(plan, 0), gpu_operand(plan, 1),
               gpu_operand(plan, 2), count_parameter(plan, "loads"));
}

static void plan_launch(struct gpu_plan *plan)
{
    const struct gpu_program program = gpu_program(plan, "probes/latency.cl", KS_I64);

    GPU_LAUNCH(&program, "count_launch", gpu_grid(plan, plan->device->compute_units),
               gpu_operand(plan, 0));
}

const struct gpu_entry gpu_probes_family[] = {
    {"fma", GPU_FLOATS, "times alpha first second", plan_fma},
    {"chase", GPU_DTYPE(KS_I64), "loads", plan_chase},
    {"launch", GPU_DTYPE(KS_I64), "", plan_launch},
    {NULL},
};
