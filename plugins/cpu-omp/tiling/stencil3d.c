/* stencil3d for one instruction set. */
#include "plugins/cpu-omp/tiling/tiling.h"

/* How far ahead to prefetch in the leading plane, which is the only plane that comes from
 * memory. */
#define PREFETCH_BYTES 4096

/* How far ahead in each plane lines are prefetched into the first-level cache. The distance covers
 * a few latencies of the second-level cache. */
#define NEAR_BYTES 256

/* The first-level cache is too small to hold the prefetched lines as well as the rows in use. */
static inline void prefetch_to_second_level(const void *address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the line may lie outside any buffer */
    __builtin_prefetch((const void *)((uintptr_t)address + PREFETCH_BYTES), 0, 2);
}

#define TEMPLATE        "plugins/cpu-omp/tiling/stencil3d_tmpl.h"
#define TEMPLATE_DTYPES FLOAT_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const stencil3d_table PER_ISA(stencil3d_tasks) = {FOR_FLOAT_DTYPES(tasks)};
