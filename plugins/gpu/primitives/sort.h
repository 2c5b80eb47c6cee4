/* Launch logic of the two sorts. */
#ifndef KSWEEP_GPU_SORT_H
#define KSWEEP_GPU_SORT_H

#include "plugins/gpu/plan.h"

void gpu_plan_sort(struct gpu_plan *plan);
void gpu_plan_sort_by_key(struct gpu_plan *plan);

#endif
