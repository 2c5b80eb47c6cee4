/* The ABI's device and kernel, as plugins/gpu/ defines them. Families need only plan.h. */
#ifndef KSWEEP_GPU_DEVICE_H
#define KSWEEP_GPU_DEVICE_H

#include "plan.h"
#include "programs.h"

struct ks_device {
    const struct gpu_layer *layer;
    struct gpu_context *context;
    struct gpu_traits traits;
    struct gpu_programs programs;

    /* The options of the case in hand. */
    enum gpu_tuning tuning;
    bool tuning_is_auto;
    uint32_t work_group; /* 0: auto */

    /* The kernel behind evict_caches, kept for as long as its buffer. */
    struct ks_kernel *eviction;
    struct ks_buffer *eviction_buffer;
    uint64_t eviction_bytes;
};

struct ks_kernel {
    struct gpu_step *steps;
    size_t step_count;
    size_t starts[KS_WHEN_TIMED + 1]; /* the first step of each `when` */
    struct ks_buffer **scratch;
    size_t scratch_count;
    uint32_t largest_group; /* of its launches; 0 if it has none of its own */
};

/* Lets `planner` build a kernel, from a plan that has only its message and its request or source. On
 * failure nothing is left to free. */
enum ks_status gpu_kernel_build(struct ks_device *device, struct gpu_plan plan,
                                void (*planner)(struct gpu_plan *plan), struct ks_kernel **kernel);
void gpu_kernel_free(struct ks_device *device, struct ks_kernel *kernel);

#endif
