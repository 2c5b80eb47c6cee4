/* The geometry of a request's sparse grid, for the backends that have the grid_ kernels. */
#ifndef KSWEEP_PLUGINS_SPARSE_GRID_H
#define KSWEEP_PLUGINS_SPARSE_GRID_H

#include <ksweep/backend.h>

/* The geometries that the kernels are written for, as ks_accept_parameters takes them. */
#define ANY_GRID     "levels fanout=1|2|4|8|16 leaf "
#define STENCIL_GRID "levels fanout=1|2|4|8|16 leaf=1024 "
#define SAXPY_GRID   "levels fanout=1|2|4|8|16 leaf=32 "
#define HALVE_GRID   "levels=2 fanout=16 leaf=16 "
#define FILL2D_GRID  "layout=flat|blocked|sparse leaf=1|8|16 "

struct sparse_grid {
    uint64_t rows; /* 1 in one dimension */
    uint64_t columns;
    uint64_t leaf; /* cells along each axis */
    uint64_t leaf_cells;
    uint64_t blocks_across;
    uint64_t blocks;
    unsigned levels;
    unsigned fanout_bits;
};

/* Reads the grid from a request. A kernel without the parameter `levels` has a grid of one
 * level. */
static inline struct sparse_grid sparse_grid_of(const struct ks_request *request)
{
    const struct ks_shape *shape = &request->shape;
    const int64_t levels = ks_parameter_integer(request, "levels");
    const int64_t fanout = ks_parameter_integer(request, "fanout");
    const int64_t leaf = ks_parameter_integer(request, "leaf");
    struct sparse_grid grid = {
        .rows = shape->rank == 2 ? shape->extent[0] : 1,
        .columns = shape->extent[shape->rank - 1],
        .leaf = leaf > 1 ? (uint64_t)leaf : 1,
        .levels = levels > 1 ? (unsigned)levels : 1,
        .fanout_bits = fanout > 1 ? (unsigned)__builtin_ctzll((uint64_t)fanout) : 0,
    };

    grid.leaf_cells = shape->rank == 2 ? grid.leaf * grid.leaf : grid.leaf;
    grid.blocks_across = (grid.columns - 1) / grid.leaf + 1;
    grid.blocks = ((grid.rows - 1) / grid.leaf + 1) * grid.blocks_across;
    return grid;
}

/* How many nodes that level has. */
static inline uint64_t sparse_grid_nodes(const struct sparse_grid *grid, unsigned level)
{
    return ((grid->blocks - 1) >> (grid->fanout_bits * (grid->levels - 1 - level))) + 1;
}

/* The most nodes that the request's buffer number `list` can list, from a level of `nodes`
 * nodes. */
static inline uint64_t sparse_grid_most_listed(const struct ks_request *request, int list,
                                               uint64_t nodes)
{
    const uint64_t capacity = request->buffer_bytes[list] / (2 * sizeof(int64_t)) - 1;

    return capacity < nodes ? capacity : nodes;
}

/* What grid_allocate works on. `begin` and `counter` are indices into the table. */
struct allocation {
    int64_t begin; /* the entries that may be marked: the root, or else the pool of tables */
    int64_t count;
    int64_t counter;

    /* The places that can be handed out are first_child, first_child + step and so on, below
     * end_child. They are leaves on the last level, and tables above it. */
    int64_t first_child;
    int64_t step;
    int64_t end_child;
};

static inline struct allocation allocation_of(const struct ks_request *request)
{
    const struct sparse_grid grid = sparse_grid_of(request);
    const int64_t level = ks_parameter_integer(request, "level");
    const int64_t roots = (int64_t)sparse_grid_nodes(&grid, 0);
    const int64_t entries = (int64_t)(request->buffer_bytes[0] / sizeof(int64_t)) - 2;
    const int takes_leaves = level + 1 == grid.levels;

    return (struct allocation){
        .begin = level == 0 ? 0 : roots,
        .count = level == 0 ? roots : entries - roots,
        .counter = entries + takes_leaves,
        .first_child = takes_leaves ? 0 : roots,
        .step = takes_leaves ? 1 : INT64_C(1) << grid.fanout_bits,
        .end_child = takes_leaves ? ks_parameter_integer(request, "leaves") : entries,
    };
}

#endif
