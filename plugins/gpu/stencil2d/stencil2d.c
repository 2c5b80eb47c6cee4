/* Launch logic of stencil2d. */
#include "plugins/gpu/families.h"

#define LEAF_SIDE 8

/* On a GPU, a work-item takes four rows. That keeps five loads in flight, and reads a quarter of x
 * twice, from the cache. In large groups it takes fewer rows, to keep a staged tile near 20 KiB. */
#define STRIP_ROWS      4
#define STRIPS_PER_TILE 1024

/* Work-items side by side: a warp along one dense row, or over a row of whole leaves. */
#define DENSE_ITEMS_ACROSS  32
#define SPARSE_ITEMS_ACROSS 16

/* On a CPU every patch is as tall as a leaf. A staged patch is narrow, to stay in the first-level
 * cache. Other patches run along whole rows, for the prefetcher, as long as a few rows fit in the
 * second-level cache. */
#define NARROW_ROW_BYTES 2048
#define WIDE_ROW_BYTES   131072

struct variant {
    uint64_t rows;
    uint64_t columns;
    bool gathers;
    bool is_sparse;
    bool is_staged;
};

/* The largest power of two that divides `number`, up to `limit`. */
static uint32_t largest_power_of_two_in(uint64_t number, uint32_t limit)
{
    uint32_t power = 1;

    while (power < limit && number % (2 * power) == 0) {
        power *= 2;
    }
    return power;
}

static struct gpu_grid tile_for_gpu(struct gpu_program *program, const struct variant *variant)
{
    struct gpu_plan *plan = program->plan;
    const uint32_t widest = variant->gathers ? gpu_pack_lanes(plan, plan->request->dtype) : 1;
    const uint32_t lanes =
        variant->is_sparse ? widest : largest_power_of_two_in(variant->columns, widest);
    const uint32_t across = largest_power_of_two_in(
        plan->group_size, variant->is_sparse ? SPARSE_ITEMS_ACROSS : DENSE_ITEMS_ACROSS);

    uint32_t strip_rows = STRIP_ROWS;
    while (strip_rows > 1 && strip_rows * plan->group_size > STRIPS_PER_TILE) {
        strip_rows /= 2;
    }
    const uint64_t tile_rows = (uint64_t)plan->group_size / across * strip_rows;

    gpu_define(program, "PACK_LANES", lanes);
    gpu_define(program, "ITEMS_ACROSS", across);
    gpu_define(program, "STRIP_ROWS", strip_rows);
    if (variant->is_staged) {
        gpu_need_local_memory(plan, (tile_rows + 1) * (across + 2) * lanes * plan->dtype.bytes);
    }
    if (!variant->gathers) {
        gpu_need_atomics(plan, plan->dtype.bytes);
    }
    return gpu_grid(plan, gpu_divide_up(variant->rows, tile_rows) *
                              gpu_divide_up(variant->columns, (uint64_t)across * lanes));
}

static struct gpu_grid tile_for_cpu(struct gpu_program *program, const struct variant *variant)
{
    struct gpu_plan *plan = program->plan;
    const uint32_t row_bytes = variant->is_staged ? NARROW_ROW_BYTES : WIDE_ROW_BYTES;
    const uint32_t rows = LEAF_SIDE;
    const uint32_t columns = variant->is_sparse ? LEAF_SIDE : row_bytes / plan->dtype.bytes;
    const uint64_t lanes = gpu_smaller(gpu_pack_lanes(plan, plan->request->dtype), columns);
    const bool is_aligned = variant->is_sparse || variant->columns % lanes == 0;

    gpu_define(program, "ROWS_ARE_ALIGNED", is_aligned);
    gpu_define(program, "PACK_LANES", (int64_t)lanes);
    gpu_define(program, "PATCH_ROWS", rows);
    gpu_define(program, "PATCH_COLUMNS", columns);

    /* A staged patch streams its stores only if it is aligned. Otherwise its short rows would write
     * too many cache lines only in part. */
    if (variant->gathers && (is_aligned || !variant->is_staged)) {
        gpu_stream_stores_if_large(program);
    }
    return gpu_span_grid(
        plan, gpu_divide_up(variant->rows, rows) * gpu_divide_up(variant->columns, columns), 1);
}

static void plan_stencil(struct gpu_plan *plan)
{
    static const char *const files[][2] = {
        [GPU_TUNING_GPU] = {"stencil2d/gpu_scatter.cl", "stencil2d/gpu_gather.cl"},
        [GPU_TUNING_CPU] = {"stencil2d/cpu_scatter.cl", "stencil2d/cpu_gather.cl"},
    };
    const struct ks_request *request = plan->request;
    const struct variant variant = {
        .rows = request->shape.extent[0],
        .columns = request->shape.extent[1],
        .gathers = gpu_parameter_is(plan, "mode", "gather"),
        .is_sparse = gpu_parameter_is(plan, "layout", "sparse"),
        .is_staged = gpu_parameter_is(plan, "block_local", "yes"),
    };
    struct gpu_program program =
        gpu_program(plan, files[plan->tuning][variant.gathers], request->dtype);

    gpu_define_parameter(&program, "layout");
    gpu_define_parameter(&program, "block_local");
    gpu_define_extent(&program, "ROWS", "rows", variant.rows);
    gpu_define_extent(&program, "COLUMNS", "columns", variant.columns);
    const struct gpu_grid grid = plan->tuning == GPU_TUNING_CPU ? tile_for_cpu(&program, &variant)
                                                                : tile_for_gpu(&program, &variant);

    struct gpu_argument arguments[5] = {
        gpu_operand(plan, 0),
        gpu_operand(plan, 1),
        gpu_integer((int64_t)variant.rows),
        gpu_integer((int64_t)variant.columns),
    };
    size_t argument_count = 4;
    if (variant.is_sparse) {
        arguments[argument_count++] = gpu_operand(plan, 2);
    }
    gpu_add_launch(&program, "stencil", grid, arguments, argument_count);
}

const struct gpu_entry gpu_stencil2d_family[] = {
    {"stencil2d", GPU_COMMON_DTYPES,
     "mode=gather|scatter layout=dense|sparse block_local=no|yes container=array|field",
     plan_stencil},
    {NULL},
};
