/* fill, copy, scale and saxpy for one instruction set. */
#include "plugins/cpu-omp/streaming/streaming.h"

/* An iteration of the main loop writes this much, which is enough to hide the loop's overhead. */
#define STEP_BYTES 256

#define TEMPLATE        "plugins/cpu-omp/streaming/map_tmpl.h"
#define TEMPLATE_DTYPES (COMMON_DTYPES | DTYPE_U8)
#include "plugins/cpu-omp/template/each_dtype.h"

const map_table PER_ISA(map_tasks) = {FOR_COMMON_DTYPES(tasks), [KS_U8] = &tasks_u8};
