/* fill2d for one instruction set. */
#include "plugins/cpu-omp/grids/grids.h"

/* The leaf of a block, or INACTIVE. Without a table, block b has leaf b. */
static inline int64_t leaf_of(const int64_t *table, uint64_t block)
{
    return table != NULL ? table[block] : (int64_t)block;
}

#define TEMPLATE        "plugins/cpu-omp/grids/fill2d_tmpl.h"
#define TEMPLATE_DTYPES COMMON_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const fill2d_table PER_ISA(fill2d_tasks) = {FOR_COMMON_DTYPES(tasks)};
