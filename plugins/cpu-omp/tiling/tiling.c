#include "plugins/cpu-omp/tiling/tiling.h"

#include <inttypes.h>

/* ---- stencil3d ----------------------------------------------------------------------------- */

/* The depth of a slab. In each slab, a band starts by loading two planes of halo, so shallow slabs
 * cost more. Deeper slabs would take a thread further from the memory that it touched first. */
#define SLAB_PLANES 64

/* Three planes of a band from stencil3d_band_rows nearly fill a second-level cache of 512 KiB. With
 * such a cache, half as many rows are 5 to 10% faster for data in memory. */
#define BAND_DIVISOR 2

static enum ks_status prepare_stencil3d(struct ks_kernel *kernel, const struct ks_request *request,
                                        struct ks_message *message)
{
    const struct stencil3d_tasks *tasks = FOR_ISA(stencil3d_tasks, kernel->isa)[kernel->dtype];
    const enum policy policy = request_policy(request);
    struct stencil3d_state *state = kernel->state;

    state->grid = request_grid(request);
    state->tile = stencil3d_cpu_tile(
        state->grid, BAND_DIVISOR * (uint64_t)ks_dtype_describe(kernel->dtype).bytes,
        (uint64_t)kernel->most_threads);

    if (policy == POLICY_AUTO) {
        state->tile.planes = SLAB_PLANES;
        (void)ks_say(message, KS_OK, "bands of %" PRIu64 " rows", state->tile.rows);
    } else if (policy == POLICY_TILED && tile_is_auto(request, "tile")) {
        (void)ks_say(message, KS_OK, "tile=%s", tile_format(request, state->tile).text);
    } else if (policy == POLICY_TILED &&
               request_tile(request, "tile", &state->tile, message) != KS_OK) {
        return KS_DECLINED;
    }

    state->tile = box_clipped(state->tile, state->grid);
    kernel->task = tasks != NULL ? tasks->task[policy] : NULL;
    kernel->stream_policy = STREAM_PAST_CACHE;
    kernel->can_rehearse = true;
    return KS_OK;
}

/* ---- pipeline ------------------------------------------------------------------------------ */

/* A page of padding keeps two threads' producers on different pages, because the hardware
 * prefetches within a page. */
#define PAGE_CELLS (4096 / sizeof(int32_t))

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static struct box with_halo(struct box box, uint64_t halo)
{
    return (struct box){1, box.rows + 2 * halo, box.columns + 2 * halo};
}

static bool make_stage(struct ks_kernel *kernel, struct box box, struct image *image,
                       struct ks_message *message)
{
    image->pitch = round_up(box.columns, LINE_CELLS);
    image->cells = kernel_scratch(kernel, box.rows, image->pitch * sizeof(int32_t), message);
    kernel->footprint_bytes += box.rows * image->pitch * sizeof(int32_t);
    return image->cells != NULL;
}

static enum ks_status prepare_staged(struct ks_kernel *kernel, struct ks_message *message)
{
    struct pipeline_state *state = kernel->state;
    const uint64_t halo = state->has_three_stages;
    const bool is_made = make_stage(kernel, with_halo(state->grid, 2 * halo), &state->f, message) &&
                         (!state->has_three_stages ||
                          make_stage(kernel, with_halo(state->grid, halo), &state->g, message));

    return is_made ? KS_OK : KS_DECLINED;
}

/* In tiles this small, the loops would cost as much as the work, so they are unrolled. */
static bool is_small_square(struct box tile)
{
    return tile.rows == tile.columns && (tile.rows == 2 || tile.rows == 4 || tile.rows == 8);
}

static enum ks_status prepare_tiled(struct ks_kernel *kernel, const struct ks_request *request,
                                    struct ks_message *message)
{
    struct pipeline_state *state = kernel->state;
    struct box tile = {1, 8, 8};
    struct box piece = {1, UINT64_MAX, UINT64_MAX};

    if (request_tile(request, "tile", &tile, message) != KS_OK ||
        request_tile(request, "producer_tile", &piece, message) != KS_OK) {
        return KS_DECLINED;
    }
    state->tile = box_clipped(tile, state->grid);

    const struct box producer = with_halo(state->tile, state->has_three_stages);
    const uint64_t tiles = box_cells(box_count(state->grid, state->tile));

    state->piece = box_clipped(piece, producer);
    if (is_small_square(state->tile) && box_cells(state->piece) == box_cells(producer)) {
        state->unrolled_side = state->tile.rows;
    }
    if (tile_is_auto(request, "tile") || tile_is_auto(request, "producer_tile")) {
        (void)ks_say(message, KS_OK, "tile=%s producer_tile=%s", tile_format(request, tile).text,
                     tile_format(request, state->piece).text);
    }

    /* The threads that get a tile are the first ones. */
    state->local.pitch = round_up(producer.columns, LINE_CELLS);
    state->local_stride = round_up(producer.rows * state->local.pitch, PAGE_CELLS) + PAGE_CELLS;

    const uint64_t users = smaller((uint64_t)kernel->most_threads, tiles);

    state->local.cells =
        kernel_scratch(kernel, users, state->local_stride * sizeof(int32_t), message);
    if (state->local.cells == NULL) {
        return KS_DECLINED;
    }
    memory_use_small_pages(state->local.cells, users * state->local_stride * sizeof(int32_t));
    kernel->work_bytes = kernel->footprint_bytes + tiles * producer.rows * CACHE_LINE_BYTES;
    if (state->tile.columns < LINE_CELLS) {
        kernel->stream_policy = STREAM_NEVER;
    }
    return KS_OK;
}

static enum ks_status prepare_pipeline(struct ks_kernel *kernel, const struct ks_request *request,
                                       struct ks_message *message)
{
    const enum schedule schedule = request_schedule(request);
    struct pipeline_state *state = kernel->state;

    if (kernel->dtype != KS_I32) {
        return KS_OK;
    }
    state->grid = request_grid(request);
    state->has_three_stages = ks_parameter_integer(request, "stages") == 3;
    kernel->task = FOR_ISA(pipeline_tasks, kernel->isa)[schedule];
    kernel->stream_policy = STREAM_PAST_CACHE;
    kernel->can_rehearse = true;

    switch (schedule) {
    case SCHEDULE_TILED:
        return prepare_tiled(kernel, request, message);
    case SCHEDULE_STAGED:
        return prepare_staged(kernel, message);
    default:
        return KS_OK;
    }
}

const struct kernel_type tiling_kernels[] = {
    {"stencil3d", STENCIL3D_PARAMETERS, sizeof(struct stencil3d_state), prepare_stencil3d},
    {"pipeline", PIPELINE_PARAMETERS, sizeof(struct pipeline_state), prepare_pipeline},
    {0},
};
