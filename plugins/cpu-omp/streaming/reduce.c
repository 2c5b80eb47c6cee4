/* reduce for one instruction set. */
#include "plugins/cpu-omp/streaming/streaming.h"

/* This many accumulators hide the latency of a floating-point add on two units. For f64x3 the
 * number is a multiple of 3, so that each lane always meets the same component. */
#define ACCUMULATORS (COMPONENTS == 3 ? 6 : 8)

#define TEMPLATE        "plugins/cpu-omp/streaming/reduce_tmpl.h"
#define TEMPLATE_DTYPES ALL_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const reduce_table PER_ISA(reduce_tasks) = {FOR_ALL_DTYPES(tasks)};
