/* What a family's launch logic is written with. It turns a request into a list of device launches
 * and their scratch buffers, all owned by the prepared kernel.
 *
 * The first failure sticks to the plan and makes every later call do nothing, so launch logic is a
 * straight list of calls with no checks between them.
 */
#ifndef KSWEEP_GPU_PLAN_H
#define KSWEEP_GPU_PLAN_H

#include "layer.h"

/* The access pattern. Kernels see it as TUNING_CPU, 1 or 0. */
enum gpu_tuning {
    GPU_TUNING_GPU, /* many work-items; neighbours touch neighbouring memory */
    GPU_TUNING_CPU  /* a few work-items a core, each with a contiguous piece */
};

struct gpu_plan {
    const struct ks_request *request;
    struct ks_dtype_info dtype;             /* the request's */
    const struct ks_source_request *source; /* for a kernel file, in place of those two */
    const struct gpu_layer *layer;
    const struct gpu_traits *device;
    enum gpu_tuning tuning;

    /* The option `work_group`, any number from 1 up; for `auto`, 256 or a kernel's lower limit, or 1
     * under the CPU tuning. Launch logic may change it before making a program if it is auto;
     * otherwise it honours it or declines. */
    uint32_t group_size;
    bool group_size_is_auto;
    uint32_t exceeded_limit; /* of the kernel whose group was declined, or 0 */

    /* The work-items that a GPU's compute unit runs at once: the device's limit, or fewer where a
     * kernel's registers or local memory do not allow that. */
    uint32_t resident_items;
    bool overflows_wave;

    enum ks_status status;
    struct ks_message *message;
    struct ks_device *owner;
    struct ks_kernel *kernel;
};

/* A kernel file with the macros that specialise it. A plain value: there is nothing to free. */
struct gpu_program {
    struct gpu_plan *plan;
    const char *file;
    char defines[2048];
};

/* ---- Outcomes ------------------------------------------------------------------------------ */

__attribute__((format(printf, 2, 3))) void gpu_decline(struct gpu_plan *plan, const char *format,
                                                       ...);

/* Adds a word such as "stores=streaming" to the row's message. */
__attribute__((format(printf, 2, 3))) void gpu_note(struct gpu_plan *plan, const char *format, ...);

#define GPU_TRY_SMALLER_GROUP "; try a smaller work_group, tile, or a kernel file's group"

/* These decline where the device falls short. */
void gpu_need_local_memory(struct gpu_plan *plan, uint64_t bytes);
void gpu_need_atomics(struct gpu_plan *plan, uint32_t operand_bytes);

/* For a device layer: declines a group that is past its kernel's own limit. An `auto` plan is then made
 * again within that limit. */
enum ks_status gpu_admit_group(struct gpu_plan *plan, uint64_t group_size, uint64_t limit);

/* For a layer that knows how many groups of a kernel a compute unit holds: declines a grid that was
 * meant as one wave and is more. The plan is then made again for that occupancy. */
enum ks_status gpu_admit_grid(struct gpu_plan *plan, const struct gpu_grid *grid,
                              uint64_t groups_per_unit);

static inline enum ks_status gpu_out_of_host_memory(struct ks_message *message)
{
    (void)ks_say(message, KS_DECLINED, "out of host memory");
    return KS_DECLINED;
}

static inline bool gpu_parameter_is(const struct gpu_plan *plan, const char *name, const char *word)
{
    return strcmp(ks_parameter(plan->request, name), word) == 0;
}

/* ---- Programs ------------------------------------------------------------------------------ */

/* `file` is a path under plugins/gpu/. The dialect's `element` and `scalar` follow `dtype`, and
 * GROUP_SIZE is the plan's group size: no launch of this program may have larger groups. */
struct gpu_program gpu_program(struct gpu_plan *plan, const char *file, enum ks_dtype dtype);

/* The same with no GROUP_SIZE: one program for groups of any shape. */
struct gpu_program gpu_program_for_any_group(struct gpu_plan *plan, const char *file,
                                             enum ks_dtype dtype);

/* For gpu_add_launch: a copy, with GROUP_SHAPE if the device must be told of groups that large. */
struct gpu_program gpu_program_for_shape(const struct gpu_program *program,
                                         const uint32_t items[3]);

/* Each distinct set of macros costs a compilation: pass sizes as arguments where that is as fast. */
void gpu_define(struct gpu_program *program, const char *name, int64_t value);
void gpu_define_text(struct gpu_program *program, const char *name, const char *text);

/* For the parameter `op = min`, defines OP_MIN as 1. */
void gpu_define_parameter(struct gpu_program *program, const char *name);

/* For `container`: defines `name` as the constant `value` for a field, and otherwise as `argument`,
 * the name under which the kernel receives that value. */
void gpu_define_extent(struct gpu_program *program, const char *name, const char *argument,
                       uint64_t value);

/* For a program with GROUP_SIZE. Lets CUDA's compiler use as many registers as still allow `items`
 * work-items on a compute unit, rather than spill to make room for more. Returns how many groups
 * those work-items make. */
uint64_t gpu_define_resident_items(struct gpu_program *program, uint32_t items);

/* How many scalars of `dtype` make the widest access: 16 bytes on a GPU, a cache line on a CPU. */
uint32_t gpu_pack_lanes(const struct gpu_plan *plan, enum ks_dtype dtype);

/* For an output that the kernel does not read: makes pack_store bypass a CPU's caches if the
 * request's buffers do not fit in them. */
void gpu_stream_stores_if_large(struct gpu_program *program);

/* ---- Launches ------------------------------------------------------------------------------ */

/* Uninitialised device memory. NULL once the plan has failed. */
struct ks_buffer *gpu_scratch(struct gpu_plan *plan, uint64_t bytes);

/* The request's buffer at `index`. */
struct gpu_argument gpu_operand(struct gpu_plan *plan, uint64_t index);

static inline struct gpu_argument gpu_buffer(struct ks_buffer *buffer)
{
    return (struct gpu_argument){.buffer = buffer};
}

static inline struct gpu_argument gpu_integer(int64_t value)
{
    return (struct gpu_argument){.integer = value};
}

/* A row of `groups` work-groups of the plan's size. */
struct gpu_grid gpu_grid(const struct gpu_plan *plan, uint64_t groups);

/* For a kernel that covers `count` pieces with work_span. Once a GPU is full, each of its work-items
 * gets `batch` of them. */
struct gpu_grid gpu_span_grid(const struct gpu_plan *plan, uint64_t count, uint32_t batch);

/* The same, but never more groups than the device runs at once: for kernels that leave a result for
 * each group, or whose real count is known only on the device and at most `count`. */
struct gpu_grid gpu_resident_grid(const struct gpu_plan *plan, uint64_t count, uint32_t batch);

/* Turns each extent of 0 into 1, declines what is past the device's limits, and returns the size of
 * a group. */
uint32_t gpu_settle_grid(struct gpu_plan *plan, struct gpu_grid *grid);

/* Appends a launch of `function`, compiling the program unless the device has it already:
 * GPU_LAUNCH(&program, "fill", grid, gpu_operand(plan, 0), gpu_integer(count)); */
#define GPU_LAUNCH(program, function, grid, ...)                                                   \
    gpu_add_launch(program, function, grid, (const struct gpu_argument[]){__VA_ARGS__},            \
                   sizeof((const struct gpu_argument[]){__VA_ARGS__}) /                            \
                       sizeof(struct gpu_argument))

void gpu_add_launch(const struct gpu_program *program, const char *function, struct gpu_grid grid,
                    const struct gpu_argument *arguments, size_t argument_count);

/* Appends a step of the device layer's own, and owns it even if the plan has failed. */
void gpu_add_step(struct gpu_plan *plan, struct gpu_step step);

/* For messages on a kernel file: `a buffer of f32`, `a struct of 16 bytes`. */
static inline struct ks_message gpu_describe_argument(const struct ks_source_request *source,
                                                      const struct ks_argument *argument)
{
    const char *lead = ks_is_pointer(argument) ? "a pointer to " : "";
    struct ks_message words = {"local memory"};

    if (ks_is_struct(argument)) {
        (void)ks_say(&words, KS_OK, "%sa struct of %u bytes", lead,
                     (unsigned)ks_value_of(source, argument).bytes);
    } else if (argument->kind != KS_ARGUMENT_LOCAL) {
        (void)ks_say(&words, KS_OK, "%sa %s %s", lead,
                     argument->kind == KS_ARGUMENT_BUFFER ? "buffer of" : "scalar",
                     ks_dtype_describe(argument->dtype).name);
    }
    return words;
}

/* ---- Arithmetic ---------------------------------------------------------------------------- */

static inline uint64_t gpu_divide_up(uint64_t count, uint64_t divisor)
{
    return count / divisor + (count % divisor != 0);
}

static inline uint64_t gpu_smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

static inline uint64_t gpu_larger(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

#endif
