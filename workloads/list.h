/* Every workload, by the name of its descriptor, in the order of `runner list workloads`. */
KS_WORKLOAD(ks_fill)
KS_WORKLOAD(ks_copy)
KS_WORKLOAD(ks_scale)
KS_WORKLOAD(ks_saxpy)
KS_WORKLOAD(ks_reduce)
KS_WORKLOAD(ks_stencil2d)
KS_WORKLOAD(ks_scan_inclusive)
KS_WORKLOAD(ks_scan_exclusive)
KS_WORKLOAD(ks_copy_if)
KS_WORKLOAD(ks_unique)
KS_WORKLOAD(ks_reduce_by_key)
KS_WORKLOAD(ks_lower_bounds)
KS_WORKLOAD(ks_upper_bounds)
KS_WORKLOAD(ks_sort)
KS_WORKLOAD(ks_sort_by_key)
#include "workloads/tiling/list.h"
#include "workloads/grids/list.h"
#include "workloads/fusion/list.h"
