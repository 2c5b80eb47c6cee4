/* Every workload, by the name of its descriptor, in the order of `runner list workloads`. */
KS_WORKLOAD(ks_fill)
KS_WORKLOAD(ks_copy)
KS_WORKLOAD(ks_scale)
KS_WORKLOAD(ks_saxpy)
KS_WORKLOAD(ks_reduce)
KS_WORKLOAD(ks_stencil2d)
#include "workloads/tiling/list.h"
#include "workloads/grids/list.h"
#include "workloads/fusion/list.h"
