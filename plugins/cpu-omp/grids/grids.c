#include "plugins/cpu-omp/grids/grids.h"

#include <inttypes.h>

/* Visiting a list's item or a table's entry takes as long as streaming this many bytes from cache.
 * BYTES_PER_ITEM also stands for a lone store to a cache line, which costs as much as streaming the
 * line. */
#define BYTES_PER_ITEM  64
#define BYTES_PER_ENTRY 16

static void read_parameters(struct grid_state *state, const struct ks_request *request)
{
    state->grid = sparse_grid_of(request);
    state->level = (unsigned)ks_parameter_integer(request, "level");
    state->shift = (unsigned)ks_parameter_integer(request, "shift");
    state->times = ks_parameter_integer(request, "times");
    state->halves = ks_parameter_integer(request, "halves");
    state->value = ks_parameter_integer(request, "value");
    state->is_sparse = strcmp(ks_parameter(request, "layout"), "sparse") == 0;
}

/* ---- A grid's structure -------------------------------------------------------------------- */

/* Estimates a launch's work_bytes. A launch often touches only a small part of its buffers, so
 * their size would be a poor estimate. */
static uint64_t work_of(const struct grid_state *state, const struct ks_request *request,
                        enum structure structure)
{
    const struct sparse_grid *grid = &state->grid;

    if (structure == STRUCTURE_MARK) {
        return sparse_grid_most_listed(request, 0, UINT64_MAX) * BYTES_PER_ITEM;
    }
    if (structure == STRUCTURE_ALLOCATE) {
        return (uint64_t)state->allocation.count * BYTES_PER_ENTRY;
    }
    if (state->level == 0) {
        return sparse_grid_nodes(grid, 0) * BYTES_PER_ENTRY;
    }
    return sparse_grid_most_listed(request, 2, sparse_grid_nodes(grid, state->level - 1)) *
           (BYTES_PER_ITEM + (BYTES_PER_ENTRY << grid->fanout_bits));
}

static enum ks_status prepare_structure(struct ks_kernel *kernel, const struct ks_request *request,
                                        struct ks_message *message)
{
    const enum structure structure =
        ks_word_index("grid_list grid_mark grid_allocate", ' ', request->kernel);
    struct grid_state *state = kernel->state;

    read_parameters(state, request);
    if (structure == STRUCTURE_ALLOCATE) {
        state->allocation = allocation_of(request);
    }

    kernel->task =
        kernel->dtype == KS_I64 ? FOR_ISA(structure_tasks, kernel->isa)[structure] : NULL;
    kernel->work_bytes = work_of(state, request, structure);
    state->tallies =
        kernel_scratch(kernel, (uint64_t)kernel->most_threads, sizeof *state->tallies, message);
    return state->tallies != NULL ? KS_OK : KS_DECLINED;
}

/* ---- Loops over leaves --------------------------------------------------------------------- */

static const struct {
    const char *name;
    uint64_t rank;
    enum stream_policy stream_policy;
} loops[GRID_LOOP_COUNT] = {
    [GRID_LOAD] = {"grid_load", 1, STREAM_PAST_CACHE},
    [GRID_STENCIL] = {"grid_stencil", 1, STREAM_PAST_CACHE},
    [GRID_SUM] = {"grid_sum", 1, STREAM_NEVER},
    [GRID_LOAD_STENCIL_SUM] = {"grid_load_stencil_sum", 1, STREAM_PAST_CACHE},
    [GRID_RAMP] = {"grid_ramp", 2, STREAM_PAST_CACHE},
    [GRID_AXPY] = {"grid_axpy", 2, STREAM_NEVER},
    [GRID_RAMP_AXPYS] = {"grid_ramp_axpys", 2, STREAM_PAST_CACHE},
    [GRID_PAIRS] = {"grid_pairs", 1, STREAM_NEVER},
    [GRID_HALVE] = {"grid_halve", 1, STREAM_NEVER},
    [GRID_HALVE_THRICE] = {"grid_halve_thrice", 1, STREAM_PAST_CACHE},
};

static enum ks_status prepare_loop(struct ks_kernel *kernel, const struct ks_request *request,
                                   struct ks_message *message)
{
    const struct grid_tasks *tasks = FOR_ISA(grid_tasks, kernel->isa)[kernel->dtype];
    enum grid_loop loop = GRID_LOAD;

    while (strcmp(loops[loop].name, request->kernel) != 0) {
        loop++;
    }
    if (kernel->shape.rank != loops[loop].rank) {
        return ks_say(message, KS_DECLINED, "%s takes a grid of rank %" PRIu64, request->kernel,
                      loops[loop].rank);
    }

    kernel->task = tasks != NULL ? tasks->task[loop] : NULL;
    kernel->stream_policy = loops[loop].stream_policy;

    /* grid_sum touches one pool, but should get the same threads as grid_stencil, which wrote that
     * pool and touches two. */
    kernel->work_bytes = loop == GRID_SUM ? 2 * kernel->footprint_bytes : 0;
    read_parameters(kernel->state, request);
    return KS_OK;
}

/* ---- fill2d -------------------------------------------------------------------------------- */

static enum ks_status prepare_fill2d(struct ks_kernel *kernel, const struct ks_request *request,
                                     struct ks_message *message)
{
    const struct fill2d_tasks *tasks = FOR_ISA(fill2d_tasks, kernel->isa)[kernel->dtype];
    const enum order order = ks_word_index(ORDER_WORDS, '|', ks_parameter(request, "order"));
    const uint64_t leaf = (uint64_t)ks_parameter_integer(request, "leaf");
    const uint64_t leaf_row_bytes = leaf * ks_dtype_describe(kernel->dtype).bytes;

    (void)message;
    read_parameters(kernel->state, request);
    kernel->task = tasks != NULL ? tasks->task[order] : NULL;
    kernel->can_rehearse = request->buffer_count == 1; /* it has no table or list */

    /* Only an order that writes whole cache lines can stream them. */
    if (order == ORDER_COLUMNS) {
        kernel->work_bytes = kernel->elements * BYTES_PER_ITEM;
    } else if (order != ORDER_ROWS || leaf == 1 || leaf_row_bytes >= CACHE_LINE_BYTES) {
        kernel->stream_policy = STREAM_PAST_CACHE;
    }
    return KS_OK;
}

const struct kernel_type grids_kernels[] = {
    {"grid_list", ANY_GRID "level", sizeof(struct grid_state), prepare_structure},
    {"grid_mark", ANY_GRID "level shift", sizeof(struct grid_state), prepare_structure},
    {"grid_allocate", ANY_GRID "level leaves", sizeof(struct grid_state), prepare_structure},
    {"grid_load", STENCIL_GRID, sizeof(struct grid_state), prepare_loop},
    {"grid_stencil", STENCIL_GRID, sizeof(struct grid_state), prepare_loop},
    {"grid_sum", STENCIL_GRID, sizeof(struct grid_state), prepare_loop},
    {"grid_load_stencil_sum", STENCIL_GRID "times", sizeof(struct grid_state), prepare_loop},
    {"grid_ramp", SAXPY_GRID, sizeof(struct grid_state), prepare_loop},
    {"grid_axpy", SAXPY_GRID "halves", sizeof(struct grid_state), prepare_loop},
    {"grid_ramp_axpys", SAXPY_GRID, sizeof(struct grid_state), prepare_loop},
    {"grid_pairs", ANY_GRID "times", sizeof(struct grid_state), prepare_loop},
    {"grid_halve", HALVE_GRID, sizeof(struct grid_state), prepare_loop},
    {"grid_halve_thrice", HALVE_GRID, sizeof(struct grid_state), prepare_loop},
    {"fill2d", FILL2D_GRID "value order=" ORDER_WORDS, sizeof(struct grid_state), prepare_fill2d},
    {0},
};
