/* stencil3d for one instruction set. */
#include "plugins/cpu-omp/tiling/tiling.h"

/* How far ahead of the leading plane, the only one that comes from memory, lines are asked for. */
#define PREFETCH_BYTES 4096

/* How far ahead of each plane lines are brought to the first cache: a few latencies of the second. */
#define NEAR_BYTES 256

/* The first level is too small to hold them as well as the rows in use. */
static inline void prefetch_to_second_level(const void *address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the line may lie outside any buffer */
    __builtin_prefetch((const void *)((uintptr_t)address + PREFETCH_BYTES), 0, 2);
}

#define TEMPLATE        "plugins/cpu-omp/tiling/stencil3d_tmpl.h"
#define TEMPLATE_DTYPES THE_FLOATS
#include "plugins/cpu-omp/template/each_dtype.h"

const stencil3d_table PER_ISA(stencil3d_tasks) = {FOR_THE_FLOATS(tasks)};
