/* Launch logic of list generation, activation, the loops over sparse grids, and fill2d. The counts of
 * lists stay on the device, so grids are sized for the most that a list can hold. */
#include "plugins/gpu/families.h"
#include "plugins/sparse_grid.h"

/* A warp reads one stretch of memory, with this many 16-byte loads in flight in each work-item. */
#define WARP_ITEMS 32
#define BATCH      4

/* On a CPU: the packs of a part, which stay in registers, and the stores of a stretch of a line. */
#define CPU_PART_PACKS 8
#define CPU_LINE_STEPS 4096

/* A GPU's work-item makes this many stores for each division that finds its line. */
#define GPU_LINE_STEPS 8

/* On a CPU, waking a second thread takes as long as visiting this many entries. */
#define CPU_LONE_ENTRIES 8192

static struct gpu_argument integer_parameter(const struct gpu_plan *plan, const char *name)
{
    return gpu_integer(ks_parameter_integer(plan->request, name));
}

/* ---- A grid's structure -------------------------------------------------------------------- */

/* No count or entry is larger than the table, which has an entry for every leaf. */
static struct gpu_program structure_program(struct gpu_plan *plan, int table)
{
    if (!plan->device->has_atomics64 &&
        plan->request->buffer_bytes[table] / sizeof(int64_t) > INT32_MAX) {
        gpu_decline(plan, "a table of 2^31 entries needs 64-bit atomics; try a smaller size");
    }
    return gpu_program(plan, "grids/structure.cl", KS_I64);
}

static struct gpu_grid grid_for_entries(const struct gpu_plan *plan, uint64_t count, uint32_t batch)
{
    const bool is_small = plan->tuning == GPU_TUNING_CPU && count <= CPU_LONE_ENTRIES;

    return is_small ? gpu_grid(plan, 1) : gpu_span_grid(plan, count, batch);
}

static uint64_t most_candidates(const struct ks_request *request, const struct sparse_grid *grid,
                                unsigned level)
{
    if (level == 0) {
        return sparse_grid_nodes(grid, 0);
    }
    return sparse_grid_most_listed(request, 2, sparse_grid_nodes(grid, level - 1))
           << grid->fanout_bits;
}

static void plan_list(struct gpu_plan *plan)
{
    const struct sparse_grid grid = sparse_grid_of(plan->request);
    const unsigned level = (unsigned)ks_parameter_integer(plan->request, "level");
    const uint64_t candidates = most_candidates(plan->request, &grid, level);
    const struct gpu_program program = structure_program(plan, 1);
    const struct gpu_grid one_item = {.groups = {1}, .items = {1}};

    /* One entry for each of a GPU's work-items keeps a group's part of the list in order. */
    const struct gpu_grid groups = grid_for_entries(plan, candidates, 1);

    if (groups.groups[0] > 1) {
        GPU_LAUNCH(&program, "empty_list", one_item, gpu_operand(plan, 0));
    }
    GPU_LAUNCH(&program, "grid_list", groups, gpu_operand(plan, 0), gpu_operand(plan, 1),
               gpu_operand(plan, level == 0 ? 1 : 2),
               gpu_integer(level == 0 ? (int64_t)candidates : 0), gpu_integer(grid.fanout_bits));
}

static void plan_mark(struct gpu_plan *plan)
{
    const uint64_t most = sparse_grid_most_listed(plan->request, 0, UINT64_MAX);
    const struct gpu_program program = structure_program(plan, 1);

    GPU_LAUNCH(&program, "grid_mark", grid_for_entries(plan, most, 1), gpu_operand(plan, 0),
               gpu_operand(plan, 1), gpu_integer(sparse_grid_of(plan->request).fanout_bits),
               integer_parameter(plan, "level"), integer_parameter(plan, "shift"));
}

static void plan_allocate(struct gpu_plan *plan)
{
    const struct allocation task = allocation_of(plan->request);
    const struct gpu_program program = structure_program(plan, 0);

    GPU_LAUNCH(&program, "grid_allocate", grid_for_entries(plan, (uint64_t)task.count, 1),
               gpu_operand(plan, 0), gpu_integer(task.begin), gpu_integer(task.count),
               gpu_integer(task.counter), gpu_integer(task.first_child), gpu_integer(task.step),
               gpu_integer(task.end_child));
}

/* ---- Loops over leaves --------------------------------------------------------------------- */

struct leaf_program {
    struct gpu_program program;
    uint64_t parts_per_leaf;
};

/* A program that includes parts.cl. */
static struct leaf_program leaf_program(struct gpu_plan *plan, const char *file,
                                        const struct sparse_grid *grid, uint64_t lanes)
{
    const bool is_cpu = plan->tuning == GPU_TUNING_CPU;
    const uint64_t packs = gpu_divide_up(grid->leaf_cells, lanes);
    const uint64_t across = is_cpu ? 1 : gpu_smaller(packs, WARP_ITEMS);
    const uint64_t part_packs = gpu_smaller(packs / across, is_cpu ? CPU_PART_PACKS : BATCH);
    struct leaf_program made = {gpu_program(plan, file, plan->request->dtype), packs / part_packs};

    gpu_define(&made.program, "LEAF", (int64_t)grid->leaf);
    gpu_define(&made.program, "LEAF_CELLS", (int64_t)grid->leaf_cells);
    gpu_define(&made.program, "LEVELS", grid->levels);
    gpu_define(&made.program, "FANOUT_BITS", grid->fanout_bits);
    gpu_define(&made.program, "PACK_LANES", (int64_t)lanes);
    gpu_define(&made.program, "ITEMS_ACROSS", (int64_t)across);
    gpu_define(&made.program, "PART_PACKS", (int64_t)part_packs);
    return made;
}

enum {
    OVERWRITES = 1,    /* it writes whole leaves that it does not read */
    SUMS = 2,          /* each group ends with an atomic, so there should be few */
    TAKES_EXTENTS = 4, /* as arguments after its buffers */
};

/* Each kernel takes the request's buffers, perhaps the extents, and perhaps one parameter. */
static const struct loop {
    const char *kernel;
    const char *file;
    uint64_t rank;
    unsigned traits;
    const char *parameter;
    uint64_t items_per_leaf; /* where the kernel does not go by parts */
} loops[] = {
    {"grid_load", "grids/stencil.cl", 1, OVERWRITES | TAKES_EXTENTS, NULL, 0},
    {"grid_stencil", "grids/stencil.cl", 1, OVERWRITES | TAKES_EXTENTS, NULL, 0},
    {"grid_sum", "grids/stencil.cl", 1, SUMS, NULL, 0},
    {"grid_load_stencil_sum", "grids/stencil.cl", 1, OVERWRITES | SUMS | TAKES_EXTENTS, "times", 0},
    {"grid_ramp", "grids/saxpy.cl", 2, OVERWRITES | TAKES_EXTENTS, NULL, 0},
    {"grid_axpy", "grids/saxpy.cl", 2, 0, "halves", 0},
    {"grid_ramp_axpys", "grids/saxpy.cl", 2, OVERWRITES | TAKES_EXTENTS, NULL, 0},
    {"grid_pairs", "grids/pairs.cl", 1, 0, "times", 0},
    {"grid_halve", "grids/halve.cl", 1, 0, NULL, 2},
    {"grid_halve_thrice", "grids/halve.cl", 1, 0, NULL, 16},
};

static void launch_loop(const struct gpu_program *program, const struct loop *loop,
                        struct gpu_grid groups)
{
    struct gpu_plan *plan = program->plan;
    const struct ks_request *request = plan->request;
    struct gpu_argument arguments[GPU_MAX_ARGUMENTS];
    size_t count = 0;

    for (; count < gpu_smaller(request->buffer_count, GPU_MAX_ARGUMENTS / 2); count++) {
        arguments[count] = gpu_operand(plan, count);
    }
    for (uint64_t axis = 0; (loop->traits & TAKES_EXTENTS) != 0 && axis < loop->rank; axis++) {
        arguments[count++] = gpu_integer((int64_t)request->shape.extent[axis]);
    }
    if (loop->parameter != NULL) {
        arguments[count++] = integer_parameter(plan, loop->parameter);
    }
    gpu_add_launch(program, loop->kernel, groups, arguments, count);
}

static void plan_loop(struct gpu_plan *plan)
{
    const struct ks_request *request = plan->request;
    const struct loop *loop = loops;
    struct sparse_grid grid = sparse_grid_of(request);

    while (strcmp(loop->kernel, request->kernel) != 0) {
        loop++;
    }
    if (request->shape.rank != loop->rank) {
        gpu_decline(plan, "%s takes a grid of rank %d", loop->kernel, (int)loop->rank);
    }

    /* It has no table, so one program serves every depth. */
    if (strcmp(loop->kernel, "grid_pairs") == 0) {
        grid.levels = 1;
    }

    /* halve.cl stores runs of a quarter of a leaf. */
    const uint64_t widest = loop->items_per_leaf > 0 ? grid.leaf / 4 : grid.leaf;
    const uint64_t lanes = gpu_smaller(gpu_pack_lanes(plan, request->dtype), widest);
    struct leaf_program made = leaf_program(plan, loop->file, &grid, lanes);
    const uint64_t leaves = sparse_grid_most_listed(request, 0, grid.blocks);
    const uint64_t items =
        leaves * (loop->items_per_leaf > 0 ? loop->items_per_leaf : made.parts_per_leaf);

    gpu_need_atomics(plan, plan->dtype.bytes);
    if ((loop->traits & OVERWRITES) != 0) {
        gpu_stream_stores_if_large(&made.program);
    }
    launch_loop(&made.program, loop,
                ((loop->traits & SUMS) != 0 ? gpu_resident_grid : gpu_span_grid)(plan, items, 1));
}

/* ---- fill2d -------------------------------------------------------------------------------- */

static void plan_fill2d(struct gpu_plan *plan)
{
    const struct ks_request *request = plan->request;
    const struct sparse_grid grid = sparse_grid_of(request);
    const bool is_cpu = plan->tuning == GPU_TUNING_CPU;
    const uint64_t line_items = is_cpu ? 1 : WARP_ITEMS;
    const uint64_t line_steps = is_cpu ? CPU_LINE_STEPS : GPU_LINE_STEPS;

    /* A pack lies within a leaf's row, or is aligned in every row of the flat layout. */
    const uint64_t widest = grid.leaf > 1 ? grid.leaf : grid.columns & -grid.columns;
    const uint64_t lanes = gpu_smaller(gpu_pack_lanes(plan, request->dtype), widest);
    struct leaf_program made = leaf_program(plan, "grids/fill2d.cl", &grid, lanes);

    gpu_define(&made.program, "IS_SPARSE", gpu_parameter_is(plan, "layout", "sparse"));
    gpu_define(&made.program, "LINE_ITEMS", (int64_t)line_items);
    gpu_define(&made.program, "LINE_STEPS", (int64_t)line_steps);

    const uint64_t stretch = line_items * line_steps;
    const struct {
        const char *function;
        uint64_t items;
        bool writes_whole_lines;
    } orders[] = {
        {"fill_rows", grid.rows * gpu_divide_up(grid.columns, stretch * lanes) * line_items,
         lanes == gpu_pack_lanes(plan, request->dtype)},
        {"fill_columns", grid.columns * gpu_divide_up(grid.rows, stretch) * line_items, false},
        {"fill_blocks", grid.blocks, true},
        {"fill_list", grid.blocks * made.parts_per_leaf, true},
    };
    const int order =
        ks_word_index("rows columns blocks list", ' ', ks_parameter(request, "order"));

    if (orders[order].writes_whole_lines) {
        gpu_stream_stores_if_large(&made.program);
    }
    GPU_LAUNCH(&made.program, orders[order].function, gpu_span_grid(plan, orders[order].items, 1),
               gpu_operand(plan, 0), gpu_operand(plan, request->buffer_count - 1),
               gpu_integer((int64_t)grid.rows), gpu_integer((int64_t)grid.columns),
               integer_parameter(plan, "value"));
}

const struct gpu_entry gpu_grids_family[] = {
    {"grid_list", GPU_DTYPE(KS_I64), ANY_GRID "level", plan_list},
    {"grid_mark", GPU_DTYPE(KS_I64), ANY_GRID "level shift", plan_mark},
    {"grid_allocate", GPU_DTYPE(KS_I64), ANY_GRID "level leaves", plan_allocate},
    {"grid_load", GPU_FLOATS, STENCIL_GRID, plan_loop},
    {"grid_stencil", GPU_FLOATS, STENCIL_GRID, plan_loop},
    {"grid_sum", GPU_FLOATS, STENCIL_GRID, plan_loop},
    {"grid_load_stencil_sum", GPU_FLOATS, STENCIL_GRID "times", plan_loop},
    {"grid_ramp", GPU_FLOATS, SAXPY_GRID, plan_loop},
    {"grid_axpy", GPU_FLOATS, SAXPY_GRID "halves", plan_loop},
    {"grid_ramp_axpys", GPU_FLOATS, SAXPY_GRID, plan_loop},
    {"grid_pairs", GPU_FLOATS, ANY_GRID "times", plan_loop},
    {"grid_halve", GPU_FLOATS, HALVE_GRID, plan_loop},
    {"grid_halve_thrice", GPU_FLOATS, HALVE_GRID, plan_loop},
    {"fill2d", GPU_COMMON_DTYPES, FILL2D_GRID "value order=rows|columns|blocks|list", plan_fill2d},
    {NULL},
};
