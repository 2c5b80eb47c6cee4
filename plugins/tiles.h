/* Reading the requests of stencil3d and pipeline, for all bundled backends. */
#ifndef KS_PLUGINS_TILES_H
#define KS_PLUGINS_TILES_H

#include <assert.h>
#include <ksweep/backend.h>
#include <stdbool.h>

#define STENCIL3D_POLICIES   "auto|tiled|collapse2|collapse3"
#define STENCIL3D_PARAMETERS "layout=right|left policy=" STENCIL3D_POLICIES " tile"
#define PIPELINE_SCHEDULES   "tiled|staged|inline"
#define PIPELINE_PARAMETERS  "stages=2|3 schedule=" PIPELINE_SCHEDULES " tile producer_tile"

enum policy { POLICY_AUTO, POLICY_TILED, POLICY_COLLAPSE2, POLICY_COLLAPSE3 };
enum schedule { SCHEDULE_TILED, SCHEDULE_STAGED, SCHEDULE_INLINE };

/* Extents in the order of memory. An image is one plane. */
struct box {
    uint64_t planes;
    uint64_t rows;
    uint64_t columns;
};

static inline enum policy request_policy(const struct ks_request *request)
{
    return (enum policy)ks_word_index(STENCIL3D_POLICIES, '|', ks_parameter(request, "policy"));
}

static inline enum schedule request_schedule(const struct ks_request *request)
{
    return (enum schedule)ks_word_index(PIPELINE_SCHEDULES, '|', ks_parameter(request, "schedule"));
}

/* Converts a box from the order of the request's axes to the order of memory, or back. */
static inline struct box box_in_layout(const struct ks_request *request, struct box box)
{
    const bool is_left = strcmp(ks_parameter(request, "layout"), "left") == 0;

    return is_left ? (struct box){box.columns, box.rows, box.planes} : box;
}

static inline struct box box_of_extents(const struct ks_request *request, const uint64_t *extent)
{
    if (request->shape.rank == 2) {
        return (struct box){1, extent[0], extent[1]};
    }
    return box_in_layout(request, (struct box){extent[0], extent[1], extent[2]});
}

static inline struct box request_grid(const struct ks_request *request)
{
    return box_of_extents(request, request->shape.extent);
}

static inline struct box box_clipped(struct box box, struct box limit)
{
    return (struct box){box.planes < limit.planes ? box.planes : limit.planes,
                        box.rows < limit.rows ? box.rows : limit.rows,
                        box.columns < limit.columns ? box.columns : limit.columns};
}

/* How many pieces of `length` cover `extent`. Both are at least 1, and so is the result. */
static inline uint64_t pieces_along(uint64_t extent, uint64_t length)
{
    assert(length > 0);

    const uint64_t count = (extent - 1) / length + 1;

    assert(count > 0);
    return count;
}

/* How many tiles cover the grid, along each axis. */
static inline struct box box_count(struct box grid, struct box tile)
{
    return (struct box){pieces_along(grid.planes, tile.planes), pieces_along(grid.rows, tile.rows),
                        pieces_along(grid.columns, tile.columns)};
}

static inline uint64_t box_cells(struct box box)
{
    return box.planes * box.rows * box.columns;
}

static inline bool tile_is_auto(const struct ks_request *request, const char *name)
{
    return strcmp(ks_parameter(request, name), "auto") == 0;
}

/* Reads the parameter `name` into `tile`. For `auto`, `tile` keeps the value that the caller gave
 * it. An extent of 0 becomes the grid's extent. Any other value must have one extent for each axis,
 * or it is declined. */
static inline enum ks_status request_tile(const struct ks_request *request, const char *name,
                                          struct box *tile, struct ks_message *message)
{
    const char *text = ks_parameter(request, name);
    uint64_t extent[KS_MAX_RANK] = {0};

    if (tile_is_auto(request, name)) {
        return KS_OK;
    }

    for (uint64_t axis = 0; axis < request->shape.rank; axis++) {
        char *end = NULL;
        const uint64_t given = strtoull(text, &end, 10);

        if (end == text || given > INT32_MAX ||
            *end != (axis + 1 < request->shape.rank ? 'x' : 0)) {
            return ks_say(message, KS_DECLINED, "%s with %s = %s is not supported", request->kernel,
                          name, ks_parameter(request, name));
        }
        extent[axis] = given > 0 ? given : request->shape.extent[axis];
        text = end + 1;
    }
    *tile = box_of_extents(request, extent);
    return KS_OK;
}

struct tile_text {
    char text[64];
};

/* Formats a tile as a user would write it, such as 8x32. */
static inline struct tile_text tile_format(const struct ks_request *request, struct box tile)
{
    const struct box given = box_in_layout(request, tile);
    const unsigned long long extent[] = {given.planes, given.rows, given.columns};
    struct tile_text written;

    if (request->shape.rank == 2) {
        (void)snprintf(written.text, sizeof written.text, "%llux%llu", extent[1], extent[2]);
    } else {
        (void)snprintf(written.text, sizeof written.text, "%llux%llux%llu", extent[0], extent[1],
                       extent[2]);
    }
    return written;
}

/* For a CPU: returns the height of a band of rows. A band is low enough that the planes which
 * stencil3d is reading stay in a core's second-level cache, so each cell of b comes from memory
 * once. All bands are about equally high. */
static inline uint64_t stencil3d_band_rows(struct box grid, uint64_t cell_bytes)
{
    const uint64_t plane_bytes = UINT64_C(128) * 1024;
    const uint64_t most_rows = plane_bytes / cell_bytes / grid.columns + 1;

    return pieces_along(grid.rows, pieces_along(grid.rows, most_rows));
}

/* For a CPU: returns a tile of whole rows, one band high, with few enough planes that the threads
 * can share the tiles evenly. */
static inline struct box stencil3d_cpu_tile(struct box grid, uint64_t cell_bytes, uint64_t threads)
{
    const uint64_t tiles_per_thread = 8;
    struct box tile = {32, stencil3d_band_rows(grid, cell_bytes), grid.columns};

    while (tile.planes > 1 && box_cells(box_count(grid, tile)) < tiles_per_thread * threads) {
        tile.planes /= 2;
    }
    return box_clipped(tile, grid);
}

#endif
