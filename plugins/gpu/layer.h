/* The thin device layer beneath plugins/gpu/: what OpenCL and CUDA each implement.
 *
 * A plugin defines a `struct gpu_layer`, the structs declared here, `struct ks_buffer`, and a
 * `ksweep_backend` made of GPU_ABI_FUNCTIONS (abi.h). Statuses and messages are those of the ABI.
 */
#ifndef KSWEEP_GPU_LAYER_H
#define KSWEEP_GPU_LAYER_H

#include <ksweep/backend.h>
#include <stdbool.h>

struct gpu_context; /* an open device and its in-order queue */
struct gpu_module;  /* a compiled program */
struct gpu_plan;

/* What launch logic may know of a device. */
struct gpu_traits {
    enum ks_device_kind kind;
    uint32_t compute_units;
    uint32_t resident_items; /* work-items that one compute unit of a GPU keeps in flight */
    uint32_t vector_bytes;   /* of a CPU's registers; 0 on a GPU */
    uint32_t largest_group;
    uint32_t largest_plain_group; /* larger groups are compiled in as GROUP_SHAPE; 0: never */
    uint64_t local_memory_bytes;  /* that one work-group may declare */
    uint64_t cache_bytes;
    uint64_t largest_group_count[3];
    bool has_f64;
    bool has_atomics64;
    bool has_float_atomics; /* an atomic addition that is not a loop of exchanges */
};

/* Work-groups along x, y and z, and the work-items of each. An extent left at 0 counts as 1. */
struct gpu_grid {
    uint64_t groups[3];
    uint32_t items[3];
    bool is_one_wave; /* it is sized so that all its groups run at once */
};

#define GPU_MAX_ARGUMENTS 16

/* A kernel's argument: a pointer to global memory, or an i64 where `buffer` is NULL. */
struct gpu_argument {
    struct ks_buffer *buffer;
    int64_t integer;
};

/* One device launch. No extent of its grid is 0. */
struct gpu_call {
    const char *function;
    struct gpu_grid grid;
    const struct gpu_argument *arguments;
    size_t argument_count;
};

/* What a kernel file's kernel gets for an argument: the memory from `offset` on, if there is a
 * buffer, and otherwise these bytes. Local memory has only their number. */
struct gpu_value {
    struct ks_buffer *buffer;
    uint64_t offset;
    const void *data;
    uint64_t bytes;
};

/* One call of a kernel file. */
struct gpu_source_call {
    const struct ks_source_request *source;
    const struct ks_launch *launch;
    struct gpu_grid grid;
    bool driver_chooses_group; /* then the grid has groups of one work-item */
    bool grid_varies;          /* among the calls of its launch */
    void *first;               /* the state of the step that the first of those made, or NULL */
    struct gpu_value values[KS_MAX_ARGUMENTS];
};

/* One step of a prepared kernel, which owns `state`. `enqueue` need not wait for the work. */
struct gpu_step {
    enum ks_status (*enqueue)(struct gpu_context *context, void *state, struct ks_message *message);
    void (*discard)(void *state);
    void *state;
};

struct gpu_layer {
    const char *dialect; /* this layer's half of the dialect: a file under plugins/gpu/ */

    enum ks_status (*open)(uint32_t index, struct gpu_context **context, struct gpu_traits *traits,
                           struct ks_message *message);
    void (*close)(struct gpu_context *context);

    enum ks_status (*allocate)(struct gpu_context *context, uint64_t bytes,
                               struct ks_buffer **buffer, struct ks_message *message);
    enum ks_status (*write)(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                            uint64_t bytes, const void *source, struct ks_message *message);
    enum ks_status (*read)(struct gpu_context *context, struct ks_buffer *buffer, uint64_t offset,
                           uint64_t bytes, void *destination, struct ks_message *message);
    enum ks_status (*allocate_pinned)(struct gpu_context *context, uint64_t bytes,
                                      struct ks_buffer **buffer, void **address,
                                      struct ks_message *message);
    void (*release)(struct gpu_context *context, struct ks_buffer *buffer);

    enum ks_status (*compile)(struct gpu_context *context, const char *source,
                              struct gpu_module **module, struct ks_message *message);
    void (*unload)(struct gpu_context *context, struct gpu_module *module);

    /* Makes a step of a call, copying what it needs. Declines what is past the function's limits,
     * with the plan's message, and a group through gpu_admit_group and gpu_admit_grid (plan.h). */
    enum ks_status (*bind)(struct gpu_context *context, struct gpu_module *module,
                           const struct gpu_call *call, struct gpu_step *step,
                           struct gpu_plan *plan);

    /* The same two for a kernel file. The second adds its steps, or its failure, to the plan; the
     * launch itself is the last of them. */
    enum ks_status (*compile_source)(struct gpu_context *context,
                                     const struct ks_source_request *source,
                                     struct gpu_module **module, struct ks_message *message);
    void (*add_source_call)(struct gpu_context *context, struct gpu_plan *plan,
                            struct gpu_module *module, const struct gpu_source_call *call);
    bool can_choose_groups;

    enum ks_status (*synchronize)(struct gpu_context *context, struct ks_message *message);
    enum ks_status (*start_timer)(struct gpu_context *context, struct ks_message *message);
    enum ks_status (*stop_timer)(struct gpu_context *context, double *seconds,
                                 struct ks_message *message);

    /* Both may be NULL. The first is called before each step is enqueued. */
    enum ks_status (*before_step)(struct gpu_context *context, struct ks_message *message);
    void (*read_sensors)(struct gpu_context *context, struct ks_sensors *sensors);

    /* May be NULL. Sees all options of a case, to pick out those that are the layer's own. */
    void (*configure)(struct gpu_context *context, const struct ks_setting *options,
                      uint64_t option_count);

    /* May be NULL. Is offered each request whose dtype and parameters a family has accepted. To take
     * it over, add steps to the plan (gpu_add_step in plan.h) and return true. */
    bool (*take_over)(struct gpu_context *context, struct gpu_plan *plan);
};

#endif
