/* Launch logic of fill, copy, scale, saxpy and reduce. */
#include "plugins/gpu/families.h"

/* 16-byte loads in flight in each work-item: 64 KiB for 1024 threads, above the 20 to 30 KiB a
 * multiprocessor that cover the latency of an H100's memory. On a CPU, a reduction's four
 * accumulators cover the latency of an addition. */
#define BATCH 4

/* Work-items of a reduction on each compute unit of a GPU. They fit at up to 64 registers each, so
 * all groups run at once and none is left for a second, nearly empty wave. */
#define REDUCING_ITEMS 1024

/* The same for scale, whose f64 would otherwise spill on an A100. */
#define SCALING_ITEMS 1536

/* ---- Elementwise kernels ------------------------------------------------------------------- */

struct elementwise {
    struct gpu_program program;
    struct gpu_grid grid;
    struct gpu_argument count;
};

/* The kernel gets `count` as its argument. Its grid is sized to cover `scalars` scalars of
 * `dtype`. */
static struct elementwise elementwise_over(struct gpu_plan *plan, const char *formula,
                                           enum ks_dtype dtype, uint64_t scalars, uint64_t count)
{
    const uint32_t lanes = gpu_pack_lanes(plan, dtype);
    const uint32_t batch = plan->tuning == GPU_TUNING_CPU ? 1 : BATCH;
    struct elementwise kernel = {
        .program = gpu_program(plan, "streaming/elementwise.cl", dtype),
        .grid = gpu_span_grid(plan, scalars / lanes, batch),
        .count = gpu_integer((int64_t)count),
    };

    gpu_define(&kernel.program, formula, 1);
    gpu_define(&kernel.program, "PACK_LANES", lanes);
    gpu_define(&kernel.program, "BATCH", batch);
    gpu_define_extent(&kernel.program, "COUNT", "count", count);
    return kernel;
}

static struct elementwise elementwise(struct gpu_plan *plan, const char *formula)
{
    const struct ks_request *request = plan->request;

    return elementwise_over(plan, formula, request->dtype, request->elements, request->elements);
}

static struct gpu_argument integer_parameter(const struct gpu_plan *plan, const char *name)
{
    return gpu_integer(ks_parameter_integer(plan->request, name));
}

static void plan_fill(struct gpu_plan *plan)
{
    struct elementwise fill = elementwise(plan, "FILL");

    gpu_stream_stores_if_large(&fill.program);
    GPU_LAUNCH(&fill.program, "fill", fill.grid, gpu_operand(plan, 0), fill.count,
               integer_parameter(plan, "value"));
}

static void plan_copy(struct gpu_plan *plan)
{
    const uint64_t bytes = plan->request->elements * plan->dtype.bytes;
    struct elementwise copy =
        elementwise_over(plan, "COPY", KS_U32, bytes / sizeof(uint32_t), bytes);

    gpu_stream_stores_if_large(&copy.program);
    GPU_LAUNCH(&copy.program, "copy", copy.grid, gpu_operand(plan, 0), gpu_operand(plan, 1),
               copy.count);
}

static void plan_scale(struct gpu_plan *plan)
{
    struct elementwise scale = elementwise(plan, "SCALE");

    (void)gpu_define_resident_items(&scale.program, SCALING_ITEMS);
    GPU_LAUNCH(&scale.program, "scale", scale.grid, gpu_operand(plan, 0), scale.count,
               integer_parameter(plan, "alpha"));
}

static void plan_saxpy(struct gpu_plan *plan)
{
    struct elementwise saxpy = elementwise(plan, "SAXPY");

    gpu_stream_stores_if_large(&saxpy.program);
    GPU_LAUNCH(&saxpy.program, "saxpy", saxpy.grid, gpu_operand(plan, 0), gpu_operand(plan, 1),
               gpu_operand(plan, 2), saxpy.count, integer_parameter(plan, "alpha"));
}

/* ---- Reductions ---------------------------------------------------------------------------- */

/* A GPU that drives a display is reset after a launch of a second or two. These limits keep a
 * launch to about a tenth of a second, at 2 ns for an atomic on one address and 2 us for a
 * contended loop of exchanges. */
#define ATOMICS_PER_LAUNCH   (UINT64_C(1) << 26)
#define EXCHANGES_PER_LAUNCH (UINT64_C(1) << 16)

static bool is_float(const struct gpu_plan *plan)
{
    return plan->dtype.scalar == KS_F32 || plan->dtype.scalar == KS_F64;
}

static struct gpu_program reduction(struct gpu_plan *plan, const char *file)
{
    struct gpu_program program = gpu_program(plan, file, plan->request->dtype);

    gpu_define_parameter(&program, "op");
    gpu_define_extent(&program, "COUNT", "count", plan->request->elements);
    return program;
}

static void plan_atomic_reduction(struct gpu_plan *plan)
{
    const uint64_t count = plan->request->elements;
    const struct gpu_program program = reduction(plan, "streaming/reduce_atomic.cl");
    const struct gpu_grid one_item = {.groups = {1}, .items = {1}};
    struct gpu_grid grid = gpu_resident_grid(plan, count, 1);
    uint64_t portion = plan->tuning == GPU_TUNING_GPU ? ATOMICS_PER_LAUNCH : count;

    /* Of all the exchanges in flight on one address only one succeeds, and it queues behind the rest:
     * more work-items only make it slower. */
    if (plan->tuning == GPU_TUNING_GPU && is_float(plan) && gpu_parameter_is(plan, "op", "add") &&
        !plan->device->has_float_atomics) {
        grid.groups[0] = gpu_smaller(grid.groups[0], 2);
        portion = EXCHANGES_PER_LAUNCH;
    }

    if (plan->dtype.lanes > 1 || plan->dtype.bytes < 4) {
        gpu_decline(plan, "there are no atomics on %s", plan->dtype.name);
    }
    gpu_need_atomics(plan, plan->dtype.bytes);

    GPU_LAUNCH(&program, "start_total", one_item, gpu_operand(plan, 1));
    for (uint64_t first = 0; first < count && plan->status == KS_OK; first += portion) {
        GPU_LAUNCH(&program, "update_total", grid, gpu_operand(plan, 0), gpu_operand(plan, 1),
                   gpu_integer((int64_t)count), gpu_integer((int64_t)first),
                   gpu_integer((int64_t)portion));
    }
}

/* Returns the loads that a work-item has in flight. */
static uint32_t specialise_tree(struct gpu_program *program)
{
    const struct gpu_plan *plan = program->plan;
    const uint32_t batch = plan->dtype.lanes == 3 ? 3 : BATCH;

    gpu_define(program, "PACK_LANES", gpu_pack_lanes(plan, plan->request->dtype));
    gpu_define(program, "BATCH", batch);
    gpu_define_parameter(program, "container");
    return batch;
}

static void reduce_totals(const struct gpu_program *tree, struct ks_buffer *totals, uint64_t count)
{
    struct gpu_plan *plan = tree->plan;

    GPU_LAUNCH(tree, gpu_parameter_is(plan, "container", "field") ? "reduce_any_count" : "reduce",
               gpu_grid(plan, 1), gpu_buffer(totals), gpu_operand(plan, 1),
               gpu_integer((int64_t)count));
}

static void plan_tree_reduction(struct gpu_plan *plan)
{
    const uint64_t count = plan->request->elements;
    const uint32_t lanes = gpu_pack_lanes(plan, plan->request->dtype);
    struct gpu_program program = reduction(plan, "streaming/reduce_tree.cl");
    const uint32_t batch = specialise_tree(&program);
    struct gpu_grid grid = gpu_resident_grid(plan, count * plan->dtype.lanes / lanes, batch);

    if (plan->tuning == GPU_TUNING_GPU) {
        const uint64_t per_unit = gpu_define_resident_items(&program, REDUCING_ITEMS);

        grid.groups[0] = gpu_smaller(grid.groups[0], per_unit * plan->device->compute_units);
    }

    if (grid.groups[0] == 1) {
        GPU_LAUNCH(&program, "reduce", grid, gpu_operand(plan, 0), gpu_operand(plan, 1),
                   gpu_integer((int64_t)count));
        return;
    }

    struct ks_buffer *totals = gpu_scratch(plan, grid.groups[0] * plan->dtype.bytes);

    GPU_LAUNCH(&program, "reduce", grid, gpu_operand(plan, 0), gpu_buffer(totals),
               gpu_integer((int64_t)count));
    reduce_totals(&program, totals, grid.groups[0]);
}

/* On a CPU each core has one share, which stays in its own caches from pass to pass. */
static void plan_passes(struct gpu_plan *plan, int64_t passes)
{
    const uint64_t count = plan->request->elements;
    const uint32_t lanes = gpu_pack_lanes(plan, plan->request->dtype);
    const bool is_cpu = plan->tuning == GPU_TUNING_CPU;
    struct gpu_program program =
        gpu_program(plan, "streaming/reduce_passes.cl", plan->request->dtype);
    struct gpu_program last = reduction(plan, "streaming/reduce_tree.cl");
    struct gpu_grid grid = gpu_resident_grid(plan, count / lanes, BATCH);

    if (is_cpu) {
        grid.groups[0] = gpu_smaller(grid.groups[0], plan->device->compute_units);
    }

    struct ks_buffer *totals = gpu_scratch(plan, grid.groups[0] * plan->dtype.bytes);

    gpu_define_parameter(&program, "op");
    gpu_define(&program, "PACK_LANES", lanes);
    gpu_define(&program, "BATCH", BATCH);
    GPU_LAUNCH(&program, "reduce_passes", grid, gpu_operand(plan, 0), gpu_buffer(totals),
               gpu_integer((int64_t)count), gpu_integer(passes),
               gpu_integer(is_cpu ? 0 : plan->group_size));

    (void)specialise_tree(&last);
    if (!is_cpu) {
        (void)gpu_define_resident_items(&last, REDUCING_ITEMS);
    }
    reduce_totals(&last, totals, grid.groups[0]);
}

static void plan_reduce(struct gpu_plan *plan)
{
    const char *op = ks_parameter(plan->request, "op");
    const bool is_bitwise = ks_word_index("and or xor", ' ', op) >= 0;
    const int64_t passes = ks_parameter_integer(plan->request, "passes");

    if ((is_float(plan) && is_bitwise) || (plan->dtype.lanes > 1 && strcmp(op, "add") != 0)) {
        gpu_decline(plan, "reduce with op = %s on %s is not supported", op, plan->dtype.name);
    } else if (passes > 1 && (strcmp(op, "add") != 0 || plan->dtype.lanes > 1 ||
                              gpu_parameter_is(plan, "method", "atomic"))) {
        gpu_decline(plan, "several passes take op = add and method = tree, on scalars");
    } else if (passes > 1) {
        plan_passes(plan, passes);
    } else if (gpu_parameter_is(plan, "method", "atomic")) {
        plan_atomic_reduction(plan);
    } else {
        plan_tree_reduction(plan);
    }
}

const struct gpu_entry gpu_streaming_family[] = {
    {"fill", GPU_COMMON_DTYPES, "value container=array|field", plan_fill},
    {"copy", GPU_ALL_DTYPES, "container=array|field", plan_copy},
    {"scale", GPU_COMMON_DTYPES, "alpha container=array|field", plan_scale},
    {"saxpy", GPU_COMMON_DTYPES, "alpha container=array|field", plan_saxpy},
    {"reduce", GPU_ALL_DTYPES,
     "op=add|min|max|and|or|xor method=tree|atomic container=array|field passes", plan_reduce},
    {NULL},
};
