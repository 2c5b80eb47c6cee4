/* Both scans for one instruction set. */
#include "plugins/cpu-omp/primitives/rounds.h"
#include "plugins/cpu-omp/primitives/shuffles.h"
#include "plugins/cpu-omp/primitives/traffic.h"

#define TEMPLATE        "plugins/cpu-omp/primitives/scan_tmpl.h"
#define TEMPLATE_DTYPES ALL_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const scan_table PER_ISA(scan_tasks) = {FOR_ALL_DTYPES(tasks)};
