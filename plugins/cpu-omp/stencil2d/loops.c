/* stencil2d for one instruction set, and the geometry that all its dtypes share. */
#include "plugins/cpu-omp/grids/entries.h"
#include "plugins/cpu-omp/stencil2d/stencil2d.h"

/* How far ahead a leading stream is prefetched: about one memory latency of streaming. */
#define PREFETCH_BYTES 2048

/* A dense scatter makes its four passes over this much of a row at a time. The piece then stays in
 * the first-level cache for all four, while the prefetches for later pieces are under way. */
#define PIECE_BYTES 1024

/* A dense tile with its halo takes a little over half of a 32 KiB first cache. */
#define TILE_ROWS      8
#define TILE_ROW_BYTES 2048

enum { BLOCK = 8, LEAF_CELLS = BLOCK * BLOCK };
enum { LINE_VECTORS = CACHE_LINE_BYTES / VECTOR_BYTES };

/* Where a cache line of a dense grid lies. The code for each value also handles the values before
 * it, at more cost. */
enum place { WITHIN_ROW, ACROSS_ROWS, IN_LAST_ROW };

static inline int64_t smaller(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

static inline int64_t larger(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

/* A row-major grid of cells, tiles or blocks, and one thread's share of it. */
struct grid {
    int64_t columns;
    int64_t count;
    int64_t begin;
    int64_t end;
};

static inline struct grid share_grid(const struct ks_kernel *kernel, struct member member,
                                     uint64_t height, uint64_t width, uint64_t grain)
{
    const uint64_t rows = (kernel->shape.extent[0] + height - 1) / height;
    const uint64_t columns = (kernel->shape.extent[1] + width - 1) / width;
    const struct range share = team_share(member, rows * columns, grain);

    return (struct grid){(int64_t)columns, (int64_t)(rows * columns), (int64_t)share.begin,
                         (int64_t)share.end};
}

/* Widens a share to all the sources from which a scatter reaches it. */
static inline struct grid with_halo(struct grid grid)
{
    if (grid.begin < grid.end) {
        grid.begin = larger(grid.begin - grid.columns, 0);
        grid.end = smaller(grid.end + 1, grid.count);
    }
    return grid;
}

/* The first active block from `block` on, or `end`. */
INLINE int64_t next_active(const int64_t *table, int64_t block, int64_t end)
{
    if (block == end || table[block] >= 0) {
        return block;
    }
    for (; block + ROW <= end; block += ROW) {
        const uint64_t active = active_entries(table + block, ROW);

        if (active != 0) {
            return block + __builtin_ctzll(active);
        }
    }
    while (block < end && table[block] < 0) {
        block++;
    }
    return block;
}

/* Where in the pool a block and its neighbours start; negative for those that are absent. */
struct neighbourhood {
    int64_t own;
    int64_t left;
    int64_t right;
    int64_t below;
};

/* Blocks outside the share of `within` count as absent. */
INLINE int64_t find_leaf(const int64_t *table, struct grid within, int64_t block)
{
    return block >= within.begin && block < within.end ? table[block] * LEAF_CELLS : -1;
}

INLINE struct neighbourhood find_leaves(const int64_t *table, struct grid within, int64_t block,
                                        int64_t column)
{
    return (struct neighbourhood){
        .own = find_leaf(table, within, block),
        .left = column > 0 ? find_leaf(table, within, block - 1) : -1,
        .right = column + 1 < within.columns ? find_leaf(table, within, block + 1) : -1,
        .below = find_leaf(table, within, block + within.columns),
    };
}

#define TEMPLATE        "plugins/cpu-omp/stencil2d/stencil2d_tmpl.h"
#define TEMPLATE_DTYPES COMMON_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const stencil_table PER_ISA(stencil_tasks) = {FOR_COMMON_DTYPES(tasks)};
