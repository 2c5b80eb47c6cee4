/* Launch logic of pipeline. */
#include "plugins/gpu/tiling/tiling.h"

/* A GPU's work-item takes this many packs, to spread the cost of finding the first one's row. */
#define PACKS_PER_ITEM 4

/* A CPU's work-item gets local memory for at least this many cells. Most tiles fit in that, and so
 * share one program. */
#define FEWEST_ITEM_CELLS 512

/* A stage in global memory, with `halo` cells around the output's. */
struct image {
    struct gpu_argument cells;
    uint64_t halo;
    uint64_t pitch;
};

static uint64_t halo_of_last_producer(const struct gpu_plan *plan)
{
    return (uint64_t)ks_parameter_integer(plan->request, "stages") - 2;
}

static struct gpu_program make_program(struct gpu_plan *plan, const char *file, uint64_t lanes)
{
    struct gpu_program program = gpu_program(plan, file, KS_I32);

    gpu_define(&program, "STAGES", ks_parameter_integer(plan->request, "stages"));
    gpu_define(&program, "PACK_LANES", (int64_t)lanes);
    return program;
}

/* ---- schedule = staged and inline ---------------------------------------------------------- */

/* A consumer computes whole packs, and reads a pack beyond them. */
static struct image make_producer(struct gpu_plan *plan, const struct image *consumer,
                                  uint64_t halo)
{
    const uint64_t lanes = gpu_pack_lanes(plan, KS_I32);
    const uint64_t rows = request_grid(plan->request).rows + 2 * halo;
    const uint64_t pitch = (gpu_divide_up(consumer->pitch, lanes) + (halo > 0)) * lanes;

    return (struct image){gpu_buffer(gpu_scratch(plan, rows * pitch * sizeof(int32_t))), halo,
                          pitch};
}

static void store_stage(struct gpu_plan *plan, const char *stage, const struct image *target,
                        const struct image *source)
{
    const uint64_t lanes = gpu_pack_lanes(plan, KS_I32);
    const uint64_t rows = request_grid(plan->request).rows + 2 * target->halo;
    const bool is_ragged = target->pitch % lanes != 0;
    struct gpu_program program = make_program(plan, "tiling/pipeline_whole.cl", lanes);

    gpu_define(&program, stage, 1);
    gpu_define(&program, "RAGGED_ROWS", is_ragged);
    if (!is_ragged) {
        gpu_stream_stores_if_large(&program);
    }
    GPU_LAUNCH(&program, "whole_stage",
               gpu_span_grid(plan, rows * gpu_divide_up(target->pitch, lanes), PACKS_PER_ITEM),
               target->cells, gpu_integer((int64_t)rows), gpu_integer((int64_t)target->pitch),
               gpu_integer((int64_t)target->halo), source->cells,
               gpu_integer((int64_t)source->pitch));
}

static void plan_staged(struct gpu_plan *plan, const struct image *out)
{
    const struct image last = make_producer(plan, out, halo_of_last_producer(plan));

    if (last.halo > 0) {
        const struct image f = make_producer(plan, &last, 2 * last.halo);

        store_stage(plan, "STAGE_F", &f, &f);
        store_stage(plan, "STAGE_G", &last, &f);
    } else {
        store_stage(plan, "STAGE_F", &last, &last);
    }
    store_stage(plan, "STAGE_OUT", out, &last);
}

/* ---- schedule = tiled ---------------------------------------------------------------------- */

static struct box producer_of(const struct gpu_plan *plan, struct box tile)
{
    const uint64_t halo = halo_of_last_producer(plan);

    return (struct box){1, tile.rows + 2 * halo, tile.columns + 2 * halo};
}

static void plan_tiles_for_gpu(struct gpu_plan *plan, struct box grid)
{
    const struct box usual =
        plan->group_size_is_auto ? (struct box){1, 4, 4} : gpu_group_in_rows(plan, 32);
    const struct box tile = gpu_read_tile(plan, "tile", usual);
    const struct box producer = producer_of(plan, tile);
    const struct box piece =
        box_clipped(gpu_read_tile(plan, "producer_tile", (struct box){1, 1, 1}), producer);
    const struct box count = box_count(grid, tile);
    const uint64_t layers = gpu_divide_up(count.rows, plan->device->largest_group_count[1]);

    gpu_make_tile_a_group(plan, tile);
    gpu_need_local_memory(plan, box_cells(producer) * sizeof(int32_t));

    struct gpu_program program = make_program(plan, "tiling/pipeline_gpu_tiled.cl", 1);
    const struct gpu_grid groups = {
        .groups = {count.columns, gpu_divide_up(count.rows, layers), layers},
        .items = {plan->group_size}};

    gpu_define(&program, "TILE_ROWS", (int64_t)tile.rows);
    gpu_define(&program, "TILE_COLUMNS", (int64_t)tile.columns);
    gpu_define(&program, "PIECE_ROWS", (int64_t)piece.rows);
    gpu_define(&program, "PIECE_COLUMNS", (int64_t)piece.columns);
    GPU_LAUNCH(&program, "tiled", groups, gpu_operand(plan, 0), gpu_integer((int64_t)grid.rows),
               gpu_integer((int64_t)grid.columns));
}

static void plan_tiles_for_cpu(struct gpu_plan *plan, struct box grid)
{
    const struct box asked = gpu_read_tile(plan, "tile", (struct box){1, 8, 8});
    const struct box tile = box_clipped(asked, grid);
    const struct box producer = producer_of(plan, tile);
    const struct box piece = gpu_read_tile(plan, "producer_tile", producer);
    uint64_t lanes = gpu_pack_lanes(plan, KS_I32);

    while (lanes > asked.columns) {
        lanes /= 2;
    }

    const uint64_t pitch = gpu_divide_up(producer.columns, lanes) * lanes;
    const uint64_t item_cells = gpu_larger(FEWEST_ITEM_CELLS, producer.rows * pitch);
    struct gpu_program program = make_program(plan, "tiling/pipeline_cpu_tiled.cl", lanes);

    gpu_need_local_memory(plan, plan->group_size * item_cells * sizeof(int32_t));
    gpu_define(&program, "ITEM_CELLS", (int64_t)item_cells);
    GPU_LAUNCH(&program, "tiled", gpu_span_grid(plan, box_cells(box_count(grid, tile)), 1),
               gpu_operand(plan, 0), gpu_integer((int64_t)grid.rows),
               gpu_integer((int64_t)grid.columns), gpu_integer((int64_t)tile.rows),
               gpu_integer((int64_t)tile.columns), gpu_integer((int64_t)piece.rows),
               gpu_integer((int64_t)piece.columns), gpu_integer((int64_t)pitch));
}

void gpu_plan_pipeline(struct gpu_plan *plan)
{
    const struct box grid = request_grid(plan->request);
    const struct image out = {gpu_operand(plan, 0), 0, grid.columns};
    const enum schedule schedule = request_schedule(plan->request);

    if (schedule == SCHEDULE_INLINE) {
        store_stage(plan, "STAGE_INLINE", &out, &out);
    } else if (schedule == SCHEDULE_STAGED) {
        plan_staged(plan, &out);
    } else if (plan->tuning == GPU_TUNING_CPU) {
        plan_tiles_for_cpu(plan, grid);
    } else {
        plan_tiles_for_gpu(plan, grid);
    }
}
