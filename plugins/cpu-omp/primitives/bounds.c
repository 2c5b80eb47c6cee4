/* lower_bounds and upper_bounds. They wait for memory, so wider vectors would gain nothing. */
#include "plugins/cpu-omp/primitives/primitives.h"

/* Searches that advance together: enough to keep a core's cache misses all in flight. */
#define BATCH 64

/* Queries that are tested together for being in order. One of each batch costs a full search. */
#define STRETCH 1024

#define TEMPLATE        "plugins/cpu-omp/primitives/bounds_tmpl.h"
#define TEMPLATE_DTYPES THE_TEN
#include "plugins/cpu-omp/template/each_dtype.h"

const struct bounds_tasks *const bounds_tasks[DTYPE_COUNT] = {FOR_THE_TEN(tasks)};
