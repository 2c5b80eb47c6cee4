/* Launch logic of stencil3d. */
#include "plugins/gpu/tiling/tiling.h"

/* Work-items side by side on a GPU: a warp along one row. */
#define ITEMS_ACROSS 32

/* With policy = auto, a GPU's work-item marches through this many planes, and reads two more. It
 * loads four planes at a time, or two with 16-byte packs. It takes more than four planes once the
 * device is full. */
#define FEWEST_PLANES 4
#define MOST_PLANES   16

/* The work-items on each compute unit. This many leave each of them 64 registers. */
#define MARCHING_ITEMS 1024

static void launch(struct gpu_program *program, const char *function, struct gpu_grid groups,
                   struct box tile)
{
    struct gpu_plan *plan = program->plan;
    const struct box grid = request_grid(plan->request);

    GPU_LAUNCH(program, function, groups, gpu_operand(plan, 0), gpu_operand(plan, 1),
               gpu_integer((int64_t)grid.planes), gpu_integer((int64_t)grid.rows),
               gpu_integer((int64_t)grid.columns), gpu_integer((int64_t)tile.planes),
               gpu_integer((int64_t)tile.rows), gpu_integer((int64_t)tile.columns));
}

static void plan_for_cpu(struct gpu_plan *plan, struct box grid, enum policy policy)
{
    struct gpu_program program = gpu_program(plan, "tiling/stencil3d_cpu.cl", plan->request->dtype);
    const uint32_t lanes = gpu_pack_lanes(plan, plan->request->dtype);
    struct box tile = stencil3d_cpu_tile(grid, plan->dtype.bytes, plan->device->compute_units);

    gpu_define(&program, "PACK_LANES", lanes);
    gpu_stream_stores_if_large(&program);

    if (policy == POLICY_COLLAPSE3) {
        launch(&program, "collapse3", gpu_span_grid(plan, gpu_divide_up(box_cells(grid), lanes), 1),
               tile);
        return;
    }

    if (policy == POLICY_TILED) {
        tile = box_clipped(gpu_read_tile(plan, "tile", tile), grid);
    } else if (policy == POLICY_COLLAPSE2) {
        tile = (struct box){1, 1, grid.columns};
    } else {
        gpu_note(plan, "tile=%s", tile_format(plan->request, tile).text);
    }
    launch(&program, "tiled", gpu_span_grid(plan, box_cells(box_count(grid, tile)), 1), tile);
}

/* Groups of this shape over `items`. Kernels loop where the device allows too few of them. */
static struct gpu_grid groups_over(const struct gpu_plan *plan, struct box items, struct box group)
{
    const uint64_t *most = plan->device->largest_group_count;
    const struct box count =
        box_clipped(box_count(items, group), (struct box){most[2], most[1], most[0]});

    return (struct gpu_grid){
        .groups = {count.columns, count.rows, count.planes},
        .items = {(uint32_t)group.columns, (uint32_t)group.rows, (uint32_t)group.planes},
    };
}

/* A warp lies along a row, or over several if they are short. */
static struct box group_for_rows(const struct gpu_plan *plan, uint64_t items_in_row)
{
    uint32_t across = ITEMS_ACROSS;

    while (across / 2 >= items_in_row) {
        across /= 2;
    }
    return gpu_group_in_rows(plan, across);
}

static struct gpu_program program_for_gpu(struct gpu_plan *plan, uint64_t lanes)
{
    struct gpu_program program =
        gpu_program_for_any_group(plan, "tiling/stencil3d_gpu.cl", plan->request->dtype);

    gpu_define(&program, "PACK_LANES", (int64_t)lanes);
    gpu_define(&program, "BATCH_PLANES", lanes * plan->dtype.bytes > 8 ? 2 : FEWEST_PLANES);
    return program;
}

static void plan_for_gpu(struct gpu_plan *plan, struct box grid, enum policy policy)
{
    /* Rows of b are two cells longer than those of a, so no wider pack is aligned in both. */
    const uint64_t lanes = policy == POLICY_AUTO && grid.columns % 2 == 0 ? 2 : 1;
    struct gpu_program program = program_for_gpu(plan, lanes);
    struct box group = group_for_rows(plan, grid.columns / lanes);

    if (policy == POLICY_AUTO) {
        const uint64_t resident =
            (uint64_t)plan->device->compute_units * plan->device->resident_items;
        struct box strip = {FEWEST_PLANES, 1, lanes};

        while (strip.planes < MOST_PLANES && box_cells(box_count(grid, strip)) >= 4 * resident) {
            strip.planes *= 2;
        }
        gpu_define(&program, "GROUP_SIZE", plan->group_size);
        gpu_define_resident_items(&program, MARCHING_ITEMS);
        launch(&program, "march", groups_over(plan, box_count(grid, strip), group), strip);
    } else if (policy == POLICY_TILED) {
        group = gpu_read_tile(plan, "tile", group);
        gpu_make_tile_a_group(plan, group);
        launch(&program, "tiled", groups_over(plan, grid, group), group);
    } else if (policy == POLICY_COLLAPSE2) {
        struct gpu_grid groups = groups_over(plan, (struct box){1, 1, 1}, group);

        groups.groups[0] = gpu_smaller(gpu_divide_up(grid.planes * grid.rows, group.rows),
                                       plan->device->largest_group_count[0]);
        launch(&program, "collapse2", groups, group);
    } else {
        launch(&program, "collapse3", gpu_span_grid(plan, box_cells(grid), 1), group);
    }
}

void gpu_plan_stencil3d(struct gpu_plan *plan)
{
    if (plan->tuning == GPU_TUNING_CPU) {
        plan_for_cpu(plan, request_grid(plan->request), request_policy(plan->request));
    } else {
        plan_for_gpu(plan, request_grid(plan->request), request_policy(plan->request));
    }
}
