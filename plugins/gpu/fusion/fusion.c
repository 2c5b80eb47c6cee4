/* Launch logic of the dense loops of the task workloads. */
#include "plugins/gpu/families.h"

/* On a GPU this is the number of loads in flight, as in the streaming kernels. On a CPU it is the
 * number of independent additions. */
#define BATCH 4

enum ending {
    OVERWRITES, /* it writes arrays that it does not read */
    UPDATES,
    SUMS
};

/* Each kernel takes the request's buffers, the count, and then its parameters in this order. */
static void plan_loop(struct gpu_plan *plan, enum ending ending, const char *first,
                      const char *second)
{
    const struct ks_request *request = plan->request;
    const uint32_t lanes = gpu_pack_lanes(plan, request->dtype);
    const uint64_t packs = request->elements / lanes;
    struct gpu_program program = gpu_program(plan, "fusion/loops.cl", request->dtype);
    struct gpu_argument arguments[GPU_MAX_ARGUMENTS];
    size_t count = 0;

    gpu_define(&program, "PACK_LANES", lanes);
    gpu_define(&program, "BATCH", BATCH);
    gpu_need_atomics(plan, plan->dtype.bytes);
    if (ending == OVERWRITES) {
        gpu_stream_stores_if_large(&program);
    }

    for (; count < gpu_smaller(request->buffer_count, 4); count++) {
        arguments[count] = gpu_operand(plan, count);
    }
    arguments[count++] = gpu_integer((int64_t)request->elements);
    if (first != NULL) {
        arguments[count++] = gpu_integer(ks_parameter_integer(request, first));
    }
    if (second != NULL) {
        arguments[count++] = gpu_integer(ks_parameter_integer(request, second));
    }

    gpu_add_launch(&program, request->kernel,
                   (ending == SUMS ? gpu_resident_grid : gpu_span_grid)(plan, packs, BATCH),
                   arguments, count);
}

static void plan_add(struct gpu_plan *plan)
{
    plan_loop(plan, OVERWRITES, "value", NULL);
}

static void plan_add_chain(struct gpu_plan *plan)
{
    plan_loop(plan, OVERWRITES, "first", "second");
}

static void plan_increment(struct gpu_plan *plan)
{
    plan_loop(plan, UPDATES, "times", NULL);
}

static void plan_add_into(struct gpu_plan *plan)
{
    plan_loop(plan, UPDATES, NULL, NULL);
}

static void plan_sum_into(struct gpu_plan *plan)
{
    plan_loop(plan, SUMS, NULL, NULL);
}

static void plan_autodiff(struct gpu_plan *plan)
{
    plan_loop(plan, SUMS, "times", NULL);
}

const struct gpu_entry gpu_fusion_family[] = {
    {"add", GPU_COMMON_DTYPES, "value", plan_add},
    {"add_chain", GPU_COMMON_DTYPES, "first second", plan_add_chain},
    {"increment", GPU_COMMON_DTYPES, "times", plan_increment},
    {"add_into", GPU_COMMON_DTYPES, "", plan_add_into},
    {"sum_into", GPU_COMMON_DTYPES, "", plan_sum_into},
    {"autodiff", GPU_COMMON_DTYPES, "times", plan_autodiff},
    {NULL},
};
