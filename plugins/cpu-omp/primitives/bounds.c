/* lower_bounds and upper_bounds. They wait for memory, so wider vectors would gain nothing. */
#include "plugins/cpu-omp/primitives/primitives.h"

/* Searches that advance together: enough to keep a core's cache misses all in flight. */
#define BATCH 64

/* This many queries are tested together for being in order. If they are, only the first of each
 * batch needs a full search. */
#define STRETCH 1024

#define TEMPLATE        "plugins/cpu-omp/primitives/bounds_tmpl.h"
#define TEMPLATE_DTYPES ALL_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const struct bounds_tasks *const bounds_tasks[DTYPE_COUNT] = {FOR_ALL_DTYPES(tasks)};
