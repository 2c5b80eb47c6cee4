/* fma for one instruction set. */
#include "plugins/cpu-omp/probes/probes.h"

/* The number of independent chains. They must cover a multiply-add's latency on each unit that
 * executes it: 4 cycles x 2 units on x86, and 4 x 4 on large Arm cores. They must also leave three
 * registers for the constants. */
#ifdef __aarch64__
#define CHAINS 24
#else
#define CHAINS 12
#endif

#define TEMPLATE        "plugins/cpu-omp/probes/fma_tmpl.h"
#define TEMPLATE_DTYPES FLOAT_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const fma_table PER_ISA(fma_tasks) = {FOR_FLOAT_DTYPES(fma)};
