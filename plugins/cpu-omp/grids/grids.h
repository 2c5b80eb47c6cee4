/* The grids family: list generation, activation, loops over sparse grids, and fill2d. */
#ifndef KS_CPU_OMP_GRIDS_H
#define KS_CPU_OMP_GRIDS_H

#include "plugins/cpu-omp/grids/sparse.h"

/* What one thread found in its share, on a cache line of its own. */
struct tally {
    _Alignas(CACHE_LINE_BYTES) uint64_t count;
};

struct grid_state {
    struct sparse_grid grid;

    /* The request's parameters of the same names, if the kernel has them. */
    unsigned level;
    unsigned shift;
    int64_t times;
    int64_t halves;
    int64_t value;
    bool is_sparse; /* layout = sparse */

    struct allocation allocation;
    struct tally *tallies; /* one for each thread */
};

/* ---- A grid's structure -------------------------------------------------------------------- */

enum structure { STRUCTURE_LIST, STRUCTURE_MARK, STRUCTURE_ALLOCATE, STRUCTURE_COUNT };

typedef task_function *structure_table[STRUCTURE_COUNT];
extern const structure_table EVERY_ISA(structure_tasks);

/* ---- Loops over leaves --------------------------------------------------------------------- */

/* The geometries that the loops are compiled for. */
enum { STENCIL_LEAF = 1024, SAXPY_SIDE = 32, HALVE_LEAF = 16, HALVE_FANOUT_BITS = 4 };

enum grid_loop {
    GRID_LOAD,
    GRID_STENCIL,
    GRID_SUM,
    GRID_LOAD_STENCIL_SUM,
    GRID_RAMP,
    GRID_AXPY,
    GRID_RAMP_AXPYS,
    GRID_PAIRS,
    GRID_HALVE,
    GRID_HALVE_THRICE,
    GRID_LOOP_COUNT
};

struct grid_tasks {
    task_function *task[GRID_LOOP_COUNT];
};

typedef const struct grid_tasks *grid_table[DTYPE_COUNT];
extern const grid_table EVERY_ISA(grid_tasks);

/* ---- fill2d -------------------------------------------------------------------------------- */

#define ORDER_WORDS "rows|columns|blocks|list"

enum order { ORDER_ROWS, ORDER_COLUMNS, ORDER_BLOCKS, ORDER_LIST, ORDER_COUNT };

struct fill2d_tasks {
    task_function *task[ORDER_COUNT];
};

typedef const struct fill2d_tasks *fill2d_table[DTYPE_COUNT];
extern const fill2d_table EVERY_ISA(fill2d_tasks);

#endif
