/* Kernel families. Each is a folder with its kernel files, launch logic, table and build.am. */
#ifndef KSWEEP_GPU_FAMILIES_H
#define KSWEEP_GPU_FAMILIES_H

#include "plan.h"

#define GPU_DTYPE(dtype)  (1U << (dtype))
#define GPU_FLOATS        (GPU_DTYPE(KS_F32) | GPU_DTYPE(KS_F64))
#define GPU_COMMON_DTYPES (GPU_FLOATS | GPU_DTYPE(KS_I32) | GPU_DTYPE(KS_I64))
#define GPU_ALL_DTYPES    (GPU_DTYPE(KS_CATALOGUE_DTYPES) - 1)

/* One kernel of the ABI's catalogue. A family's table ends with an entry whose `kernel` is NULL. */
struct gpu_entry {
    const char *kernel;
    unsigned dtypes;
    const char *parameters; /* as for ks_accept_parameters */
    void (*plan)(struct gpu_plan *plan);
};

/* The registry: FAMILY(name) stands for the table `gpu_name_family`. */
#define FAMILY(name) extern const struct gpu_entry gpu_##name##_family[];
#include "families.def"
#undef FAMILY

/* NULL if no family has that kernel. */
const struct gpu_entry *gpu_find_entry(const char *kernel);

#endif
