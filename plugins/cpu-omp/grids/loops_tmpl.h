/* All loops over sparse grids for one dtype, and the shuffle that they share. */
#include "plugins/cpu-omp/fusion/batch_tmpl.h"

/* Takes `low` and `high` as one array, and returns its lanes `first`, `first + stride` and so on.
 * `first` and `stride` must be constants. */
INLINE vector TYPED(lanes_from)(vector low, vector high, int first, int stride)
{
#ifdef __clang__
    vector picked;

    for (int lane = 0; lane < VECTOR_LANES; lane++) {
        const int source = first + lane * stride;

        picked[lane] = source < VECTOR_LANES ? low[source] : high[source - VECTOR_LANES];
    }
    return picked;
#else
    typedef __typeof__((low < high)[0]) lane_number;
    lane_number sources __attribute__((vector_size(VECTOR_BYTES))) = {0};

#pragma GCC unroll 16
    for (int lane = 0; lane < VECTOR_LANES; lane++) {
        sources[lane] = first + lane * stride;
    }
    return __builtin_shuffle(low, high, sources);
#endif
}

#include "plugins/cpu-omp/grids/halve_tmpl.h"
#include "plugins/cpu-omp/grids/pairs_tmpl.h"
#include "plugins/cpu-omp/grids/saxpy_tmpl.h"
#include "plugins/cpu-omp/grids/stencil_tmpl.h"

static const struct grid_tasks TYPED(tasks) = {{
    [GRID_LOAD] = TYPED(load),
    [GRID_STENCIL] = TYPED(stencil),
    [GRID_SUM] = TYPED(sum),
    [GRID_LOAD_STENCIL_SUM] = TYPED(load_stencil_sum),
    [GRID_RAMP] = TYPED(ramp),
    [GRID_AXPY] = TYPED(axpy),
    [GRID_RAMP_AXPYS] = TYPED(ramp_axpys),
    [GRID_PAIRS] = TYPED(pairs),
    [GRID_HALVE] = TYPED(halve),
    [GRID_HALVE_THRICE] = TYPED(halve_thrice),
}};
