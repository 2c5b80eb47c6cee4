/* stencil3d for one instruction set. */
#include "plugins/cpu-omp/tiling/tiling.h"

/* How far ahead of the leading plane, the only one that comes from memory, lines are asked for. */
#define PREFETCH_BYTES 2048

#define TEMPLATE        "plugins/cpu-omp/tiling/stencil3d_tmpl.h"
#define TEMPLATE_DTYPES THE_FLOATS
#include "plugins/cpu-omp/template/each_dtype.h"

const stencil3d_table PER_ISA(stencil3d_tasks) = {FOR_THE_FLOATS(tasks)};
