/* The tiling family: stencil3d and pipeline. */
#ifndef KSWEEP_GPU_TILING_H
#define KSWEEP_GPU_TILING_H

#include "plugins/gpu/families.h"
#include "plugins/tiles.h"

void gpu_plan_stencil3d(struct gpu_plan *plan);
void gpu_plan_pipeline(struct gpu_plan *plan);

/* The parameter `name`. If it is `auto`, the result is `chosen`, and the row's message says so. */
struct box gpu_read_tile(struct gpu_plan *plan, const char *name, struct box chosen);

/* Under the GPU tuning a tile is a work-group, with a work-item for each cell. Sets the plan's group
 * size, or declines a tile that is past the device's limit or at odds with `work_group`. */
void gpu_make_tile_a_group(struct gpu_plan *plan, struct box tile);

/* The plan's group in rows of at most `widest` work-items, a power of two. */
struct box gpu_group_in_rows(const struct gpu_plan *plan, uint32_t widest);

#endif
