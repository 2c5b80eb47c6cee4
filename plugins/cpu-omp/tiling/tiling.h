/* The tiling family: stencil3d and pipeline. */
#ifndef KS_CPU_OMP_TILING_H
#define KS_CPU_OMP_TILING_H

#include "plugins/cpu-omp/kernel.h"
#include "plugins/tiles.h"

static inline uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* ---- stencil3d ----------------------------------------------------------------------------- */

#define STENCIL3D_HALO 2

struct stencil3d_state {
    struct box grid; /* of a */
    struct box tile; /* no larger than the grid; with policy = auto, a band of a slab */
};

struct stencil3d_tasks {
    task_function *task[POLICY_COLLAPSE3 + 1];
};

typedef const struct stencil3d_tasks *stencil3d_table[DTYPE_COUNT];
extern const stencil3d_table EVERY_ISA(stencil3d_tasks);

/* ---- pipeline ------------------------------------------------------------------------------ */

#define LINE_CELLS (CACHE_LINE_BYTES / sizeof(int32_t))

/* Stored values of a stage. Rows of a producer start on a cache line. */
struct image {
    int32_t *cells;
    uint64_t pitch;
};

struct pipeline_state {
    struct box grid;
    bool has_three_stages;

    struct image f; /* staged: each stage with its halo */
    struct image g;

    struct box tile;       /* tiled: no larger than the grid */
    struct box piece;      /* no larger than the tile and its halo */
    struct image local;    /* thread 0's producer */
    uint64_t local_stride; /* from one thread's producer to the next thread's, in cells */
    /* The tile's side if the tile is a square of 2, 4 or 8 whose producer is one piece; otherwise
     * 0. */
    uint64_t unrolled_side;
};

typedef task_function *pipeline_table[SCHEDULE_INLINE + 1];
extern const pipeline_table EVERY_ISA(pipeline_tasks);

#endif
