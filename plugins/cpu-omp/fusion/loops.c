/* The dense loops for one instruction set. */
#include "plugins/cpu-omp/fusion/fusion.h"

#define TEMPLATE        "plugins/cpu-omp/fusion/loops_tmpl.h"
#define TEMPLATE_DTYPES COMMON_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const loop_table PER_ISA(loop_tasks) = {FOR_COMMON_DTYPES(tasks)};
