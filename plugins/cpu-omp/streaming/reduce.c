/* reduce for one instruction set. */
#include "plugins/cpu-omp/streaming/streaming.h"

/* Enough to hide the latency of a floating-point add. A multiple of 3, so that each lane meets
 * one component of an f64x3 only. */
#define ACCUMULATORS 6

#define TEMPLATE        "plugins/cpu-omp/streaming/reduce_tmpl.h"
#define TEMPLATE_DTYPES THE_TEN
#include "plugins/cpu-omp/template/each_dtype.h"

const reduce_table PER_ISA(reduce_tasks) = {FOR_THE_TEN(tasks)};
