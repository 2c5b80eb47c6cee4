/* fma for one instruction set. */
#include "plugins/cpu-omp/probes/probes.h"

/* Independent chains. They must cover a multiply-add's latency on each of its units, which is 4 x 2 on
 * x86 and 4 x 4 on large Arm cores, and leave three registers for the constants. */
#ifdef __aarch64__
#define CHAINS 24
#else
#define CHAINS 12
#endif

#define TEMPLATE        "plugins/cpu-omp/probes/fma_tmpl.h"
#define TEMPLATE_DTYPES THE_FLOATS
#include "plugins/cpu-omp/template/each_dtype.h"

const fma_table PER_ISA(fma_tasks) = {FOR_THE_FLOATS(fma)};
