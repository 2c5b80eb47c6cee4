/* The ksweep kernel ABI: the only project header that a backend needs.
 *
 * A backend is a shared object that exports one constant, `ksweep_backend`, and calls no symbol of
 * the runner. The runner loads it in a worker process, calls it from one thread, and never unloads
 * it. The order of calls is
 *
 *     count_devices, describe_device
 *     open
 *         configure                                         } once per case
 *         allocate ...  prepare[_source] ...  write ...     }
 *         launch[_untimed] ...  synchronize  read ...       }
 *         discard ...  release ...                          }
 *     close
 *
 * A *case* is one combination of workload, backend, dtype, size and parameters. A *run* is one
 * execution of a case's kernels. A *sample* is one timed batch of runs, or several runs that are
 * timed singly, with a `write` before each.
 *
 * Every pointer that the runner passes is valid during that call only: copy what you keep.
 *
 * Compatibility: a backend built against this header loads in every later runner. Structs that
 * hold their own size grow only at the end; the other structs never change. A parameter that is
 * added to a kernel later is passed only when it differs from its default.
 */
#ifndef KSWEEP_BACKEND_H
#define KSWEEP_BACKEND_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KS_ABI_MAGIC   UINT64_C(0x6b73776565704245) /* "ksweepBE" */
#define KS_ABI_VERSION 1

/* ---- Results of calls ---------------------------------------------------------------------- */

enum ks_status {
    KS_OK = 0,
    KS_DECLINED = 1,    /* unknown, unsupported, past a limit or out of memory: a `skipped` row */
    KS_FAILED = 2,      /* it should have worked: an `error` row */
    KS_DEVICE_LOST = 3, /* the device is unusable in this process: a `crashed` row, a new worker */
    KS_CANNOT_WRITE = 4 /* from `prepare_source`: a disk is full or read-only; the sweep ends */
};

/* The text for the `message` column of the case's row in the CSV. It is empty when a call starts. A
 * backend must set it with any status but KS_OK. */
struct ks_message {
    char text[1024];
};

/* ---- Data ---------------------------------------------------------------------------------- */

/* The vector dtypes are packed (f64x3 is 24 bytes), added by component and ordered
 * lexicographically. Integer arithmetic wraps. Decline a dtype that you do not know: the list may
 * grow. */
enum ks_dtype {
    KS_U8 = 0,
    KS_U32 = 1,
    KS_I32 = 2,
    KS_I64 = 3,
    KS_F32 = 4,
    KS_F64 = 5,
    KS_I32X2 = 6,
    KS_U8X4 = 7,
    KS_F64X3 = 8,
    KS_F32X4 = 9,
    /* The dtypes below occur only in kernel files, never in the catalogue. */
    KS_I8 = 10,
    KS_I16 = 11,
    KS_U16 = 12,
    KS_U64 = 13,
    KS_F16 = 14,
    KS_BF16 = 15
};

#define KS_CATALOGUE_DTYPES 10
#define KS_DTYPE_COUNT      16

#define KS_MAX_RANK 4

/* Each extent is at least 1, and their product fits an int64_t. The slowest axis comes first,
 * except in stencil3d, where the parameter `layout` decides which axis is slowest. */
struct ks_shape {
    uint64_t rank;
    uint64_t extent[KS_MAX_RANK];
};

/* A kernel's parameter or a backend's option, with its value: a lower-case word, a decimal integer
 * or extents such as `8x8`. */
struct ks_setting {
    const char *name;
    const char *value;
};

/* An option that a backend declares. Users set it with `BACKEND.NAME = ...` in an experiment file.
 * The runner refuses any value that is not one of `words` or an integer from `minimum` to
 * `maximum`. */
struct ks_option {
    const char *name;
    const char *words; /* separated by spaces; may be NULL */
    int64_t minimum;
    int64_t maximum; /* 0 if the option takes no integers */
    const char *default_value;
    const char *help;
};

/* ---- Devices and kernels ------------------------------------------------------------------- */

enum ks_device_kind { KS_DEVICE_CPU = 0, KS_DEVICE_GPU = 1, KS_DEVICE_OTHER = 2 };

/* The runner zeroes this struct, and `describe_device` fills it in. Leave a number of bytes at 0 if
 * it is unknown. */
struct ks_device_info {
    uint64_t size; /* of this struct, set by the runner */
    char name[256];
    char driver[128];   /* with its version */
    char compiler[128]; /* with its version */
    enum ks_device_kind kind;
    int32_t uses_host_memory; /* buffers count against the host's memory; implied for a CPU */
    uint64_t memory_bytes;
    uint64_t largest_buffer_bytes;
    uint64_t cache_bytes; /* the last-level caches, all instances together */
};

/* Each backend defines these types as it likes. The runner only passes their pointers back, and
 * ends the life of each object with `close`, `release` or `discard`. */
struct ks_device;
struct ks_buffer;
struct ks_kernel;

/* A request to prepare one kernel of the catalogue below, for the given buffers. */
struct ks_request {
    uint64_t size; /* of this struct */
    const char *kernel;
    enum ks_dtype dtype;
    struct ks_shape shape;
    uint64_t elements; /* the product of the extents */
    const struct ks_setting *parameters;
    uint64_t parameter_count;
    struct ks_buffer *const *buffers; /* in the catalogue's order */
    /* How many bytes of each buffer the kernel may touch. They are followed by a guard zone, which
     * the runner checks for stray writes. */
    const uint64_t *buffer_bytes;
    uint64_t buffer_count;
};

/* ---- A user's own source, from a kernel file ------------------------------------------------ */

/* KS_LANGUAGE_C stands for C, C++ and Fortran. */
enum ks_language {
    KS_LANGUAGE_NONE = 0,
    KS_LANGUAGE_OPENCL = 1,
    KS_LANGUAGE_CUDA = 2,
    KS_LANGUAGE_C = 3
};

/* The part of a buffer that the user's kernel sees. Guard zones lie on both sides of that part. */
struct ks_view {
    const char *name;
    struct ks_buffer *buffer;
    uint64_t offset; /* a multiple of 4096 */
    uint64_t bytes;
    int32_t is_input; /* the kernel only reads it, so only the host changes it */
};

enum ks_argument_kind {
    KS_ARGUMENT_BUFFER = 0,
    KS_ARGUMENT_SCALAR = 1,
    KS_ARGUMENT_LOCAL = 2, /* OpenCL's __local memory */

    /* Only a backend that has `launch_untimed` gets the kinds below. */
    KS_ARGUMENT_STRUCT = 3,         /* by value */
    KS_ARGUMENT_SCALAR_POINTER = 4, /* the address of a copy of a scalar */
    KS_ARGUMENT_STRUCT_POINTER = 5, /* the same for a struct */
    KS_ARGUMENT_RESULT =
        6 /* no parameter, but a buffer for what a C function returns; it is last */
};

struct ks_argument {
    const char *text; /* as the kernel file has it, for messages */
    enum ks_argument_kind kind;
    enum ks_dtype dtype; /* of a scalar, or of a buffer's elements */
    /* For a buffer, its index in `views`, and for a struct, its index in `structs`. For local
     * memory, the number of bytes. A scalar is stored in the first bytes of this field: read it from
     * `&value`, as a `dtype`. */
    uint64_t value;
};

/* A struct of scalars, and its bytes as C lays them out. */
struct ks_struct {
    const struct ks_argument *members;
    uint64_t member_count;
    const void *data;
    uint64_t bytes;
};

/* One call of one function. A C function is called once, so `group` and `grid` do not apply. */
struct ks_launch {
    const char *function; /* may have template arguments, which may use the macros */
    const struct ks_argument *arguments;
    uint64_t argument_count;
    uint64_t group[3];     /* work-items per group, x first; all 0 to let the backend choose */
    uint64_t grid[3];      /* work-items in total: a whole number of groups */
    uint64_t shared_bytes; /* CUDA's dynamic shared memory */
    /* Indices in `views`. For CUDA, each of these views is copied into the __constant__ array that
     * has the view's name. */
    const uint64_t *symbols;
    uint64_t symbol_count;
};

enum ks_when {
    KS_WHEN_ONCE = 0,   /* untimed, before the first run */
    KS_WHEN_BEFORE = 1, /* untimed, before each run */
    KS_WHEN_TIMED = 2   /* in the run itself */
};

/* One launch, with the values that it has in one turn of its loops. */
struct ks_call {
    uint64_t origin; /* the index in `launches` of the one with this function and these types */
    enum ks_when when;
    struct ks_launch launch;
};

/* The limits of a request's `launches`, of the arguments of each, of its timed `calls` and of its
 * `paths`. */
enum { KS_MAX_LAUNCHES = 16, KS_MAX_ARGUMENTS = 32, KS_MAX_CALLS = 100000, KS_MAX_SOURCES = 64 };

/* A request to prepare a user's source. For a backend without `launch_untimed`, its `launches` are
 * those of one run, in order, and the members after `log` do not matter. */
struct ks_source_request {
    uint64_t size;    /* of this struct */
    const char *path; /* of the user's file */
    /* The text to compile: macro definitions, then an #include of `path`. The text changes whenever
     * that file or a file that it includes changes, so it can serve as the key of a cache. */
    const char *text;
    const char *const *flags; /* for the compiler, each one word */
    uint64_t flag_count;
    const struct ks_view *views;
    uint64_t view_count;
    const struct ks_launch *launches;
    uint64_t launch_count;
    FILE *log; /* if the source does not compile, write all the compiler's output here */

    /* A backend with `launch_untimed` compiles for the functions and types in `launches`, and makes
     * these calls in order. They are sorted by `when`. */
    const struct ks_call *calls;
    uint64_t call_count;
    const struct ks_struct *structs;

    /* For KS_LANGUAGE_C: all the sources to link, and the part of `text` that goes before each. The
     * first is `path`. That is Fortran only if all are, and then `text` has no #include. */
    const char *const *paths;
    uint64_t path_count;
    const char *macros;
};

/* A device's state at one moment. Each figure is NaN when `read_sensors` is called: leave it so if
 * you cannot read it. */
struct ks_sensors {
    uint64_t size; /* of this struct */
    double core_mhz;
    double memory_mhz;
    double celsius;
    double watts;
    const char *throttled_by; /* NULL, or a constant string that says what holds the clocks down */
};

struct ks_backend {
    uint64_t magic;       /* KS_ABI_MAGIC */
    uint32_t abi_version; /* KS_ABI_VERSION */
    uint32_t size;        /* sizeof(struct ks_backend) */

    const char *name; /* for the CSV: lower-case letters, digits, `-` and `_` */
    const char *description;
    const struct ks_option *options; /* at most 16; NULL if there are none */
    uint64_t option_count;

    /* If there is no driver or no device, decline and say why in plain words. */
    enum ks_status (*count_devices)(uint32_t *count, struct ks_message *message);
    enum ks_status (*describe_device)(uint32_t index, struct ks_device_info *info,
                                      struct ks_message *message);

    /* A device stays open for many cases, so it is the place to keep compiled programs. */
    enum ks_status (*open)(uint32_t index, struct ks_device **device, struct ks_message *message);
    void (*close)(struct ks_device *device);

    /* Starts a case. No buffer or kernel exists at that point, and `options` has a value for every
     * option that the backend declares. May be NULL. */
    enum ks_status (*configure)(struct ks_device *device, const struct ks_setting *options,
                                uint64_t option_count, struct ks_message *message);

    /* `bytes` is never 0. Decline an allocation when memory runs out. The runner calls `write` and
     * `read` only when the device is synchronised, and they must not return before the transfer is
     * complete. */
    enum ks_status (*allocate)(struct ks_device *device, uint64_t bytes, struct ks_buffer **buffer,
                               struct ks_message *message);
    enum ks_status (*write)(struct ks_device *device, struct ks_buffer *buffer, uint64_t offset,
                            uint64_t bytes, const void *source, struct ks_message *message);
    enum ks_status (*read)(struct ks_device *device, struct ks_buffer *buffer, uint64_t offset,
                           uint64_t bytes, void *destination, struct ks_message *message);
    void (*release)(struct ks_device *device, struct ks_buffer *buffer);

    /* Compiles the kernel and allocates its scratch memory. It must not look at the buffers' data,
     * which are not there yet. Decline a kernel, dtype, parameter or value that you do not know;
     * never ignore one. With KS_OK, any text in `message` goes into the case's row: use it to say
     * what an `auto` setting chose. */
    enum ks_status (*prepare)(struct ks_device *device, const struct ks_request *request,
                              struct ks_kernel **kernel, struct ks_message *message);

    /* Does the kernel's full work on every call, after all earlier launches. It may return before
     * the work is done. */
    enum ks_status (*launch)(struct ks_device *device, struct ks_kernel *kernel,
                             struct ks_message *message);
    void (*discard)(struct ks_device *device, struct ks_kernel *kernel);

    /* Waits for all launches. May be NULL if `launch` itself waits. */
    enum ks_status (*synchronize)(struct ks_device *device, struct ks_message *message);

    /* These two read the device's own clock; both may be NULL. The runner makes at least one launch
     * between the two calls. `stop_timer` waits for those launches, and gives the time from the
     * start of the first to the end of the last. */
    enum ks_status (*start_timer)(struct ks_device *device, struct ks_message *message);
    enum ks_status (*stop_timer)(struct ks_device *device, double *seconds,
                                 struct ks_message *message);

    /* For `cache = cold`: overwrites `bytes` bytes (a multiple of 4096) of `buffer` with any values,
     * through the caches of every core that kernels use. It keeps its order among the launches, as a
     * launch would. If this member is NULL, the runner overwrites the buffer with `write`. */
    enum ks_status (*evict_caches)(struct ks_device *device, struct ks_buffer *buffer,
                                   uint64_t bytes, struct ks_message *message);

    /* Does for a kernel file's source, written in `language`, what `prepare` does for the
     * catalogue; may be NULL. Each `launch` of the resulting kernel makes all the request's timed
     * launches. Fail on a compile error or on an argument that does not fit the function. Decline a
     * request that exceeds the device's limits. */
    enum ks_status (*prepare_source)(struct ks_device *device,
                                     const struct ks_source_request *request,
                                     struct ks_kernel **kernel, struct ks_message *message);
    enum ks_language language;

    /* Set this to 1 if the backend may hold timed launches back until several are queued. The
     * runner then accepts a timer that leaves out the time that the host spends in `launch`. */
    uint32_t holds_launches;

    /* The runner calls this before and after a case's samples, while the device is synchronised.
     * May be NULL. */
    void (*read_sensors)(struct ks_device *device, struct ks_sensors *sensors);

    /* For the workload `transfer`; may be NULL. Allocates pinned (page-locked) host memory, which
     * `write` and `read` move at their fastest, and stores its address in `address`. The runner
     * passes `buffer` only to `release`, which frees the memory. */
    enum ks_status (*allocate_pinned)(struct ks_device *device, uint64_t bytes,
                                      struct ks_buffer **buffer, void **address,
                                      struct ks_message *message);

    /* For a device that works in the host's memory; may be NULL, and may decline. Calls `use` once
     * with the buffer's address. Any thread may read and write the buffer through that address
     * until `use` returns. The runner calls `map` in place of a large `write` or `read`, and under
     * the same rules. */
    enum ks_status (*map)(struct ks_device *device, struct ks_buffer *buffer,
                          void (*use)(void *address, void *context), void *context,
                          struct ks_message *message);

    /* Set this to 1 if a device that has just been opened still works in a child of `fork`, as it
     * does if `open` starts no thread and uses no driver. Each case of a kernel file then runs in a
     * new child, so that nothing which its code does to the process reaches another case. */
    uint32_t may_fork;

    /* The address at which kernels see the buffer; may be NULL. With it, `runner check` can name
     * the buffer that a sanitizer's report is about. */
    uint64_t (*address_of)(struct ks_device *device, const struct ks_buffer *buffer);

    /* As `launch`, for those calls of a kernel file that are not timed; there may be none. A backend
     * that has this member takes all of a ks_source_request. If it is NULL, the runner skips the
     * cases that need more than the members up to `log`. */
    enum ks_status (*launch_untimed)(struct ks_device *device, struct ks_kernel *kernel,
                                     enum ks_when when, struct ks_message *message);
};

/* The one symbol that a backend defines. */
extern __attribute__((visibility("default"))) const struct ks_backend ksweep_backend;

/* ---- The kernel catalogue ------------------------------------------------------------------
 *
 * An entry reads `kernel(buffers, in order; parameters)`. Every buffer and parameter is always
 * passed, unless it is marked `?`. A parameter is an integer, which may be negative, unless its
 * entry lists words for it.
 *
 * A buffer holds n = `elements` values of the request's dtype, unless a type or a length is given.
 * No two buffers of a request overlap. Shapes are 1D unless an entry says otherwise, and any n
 * from 1 up is valid.
 *
 *     in      The kernel must not change the buffer.
 *     out     The buffer starts with arbitrary bytes. The kernel writes all of it, except for any
 *             part that its entry exempts.
 *     inout   The buffer's contents carry over from one launch to the next.
 *
 * container = array | field. With `field` the extents are compile-time constants of the kernel;
 * a backend that compiles nothing at run time declines it.
 *
 * fill(out y; value, container)                    y[i] = value
 * copy(in x, out y; container)                     y[i] = x[i]
 * scale(inout x; alpha, container)                 x[i] = alpha * x[i]
 * saxpy(in x, in y, out z; alpha, container)       z[i] = alpha * x[i] + y[i]
 * reduce(in x, out total[1]; op, method, container, passes?)
 *     total = x[0] op ... op x[n-1], in any order; op = add | min | max | and | or | xor.
 *     method = tree (any way) | atomic (total is set to the op's identity, then updated by one
 *     atomic operation per element).
 *     passes is at least 2, and comes only with op = add and method = tree on integers. x is then
 *     read and added that many times over.
 *
 * fma(in x, out y; times, alpha, first, second)
 *     v = x[i]; then `times` times, v = alpha * v + first and v = alpha * v + second; y[i] = v.
 * chase(in i64 next, inout i64 at[1], out i64 sum[1]; loads)
 *     sum = 0; then `loads` times, at = next[at] and sum += at.
 * launch(inout i64 count[1])
 *     Starts every thread or compute unit, and does nothing but count += 1.
 *
 * stencil2d(in x, out|inout y, in i64 table?; mode, layout, block_local, container)
 *     Shape: rows x columns, row-major. Offsets o, as (row, column): (0,0) (0,-1) (0,1) (1,0).
 *     Outside the grid or in an inactive block, a read gives 0 and a write is dropped.
 *     mode = gather: y is out, y[p] = the sum of x[p+o].
 *     mode = scatter: y is inout, y[p+o] += x[p]. Settle conflicting writes by atomics or by giving
 *         each cell of y one owner. Never rewrite the scatter as a gather.
 *     block_local = no | yes. With yes, a tile and its halo are staged in local memory: a tile of
 *         x when gathering, and a tile of y when scattering.
 *     layout = dense | sparse. Only sparse has `table`, with ceil(rows/8) x ceil(columns/8)
 *         entries, row-major. Each is -1 for an inactive block, or the index of the block's leaf.
 *         x and y are then pools of leaves, in any order. A leaf has 8x8 cells, row-major. Its
 *         cells that lie beyond the grid are 0 in x, and may be left with any value in y.
 *
 * stencil3d(in b, out a; layout, policy, tile?)
 *     Shape: the extents of a along i, j and k, in either layout. b has two more cells along each
 *     axis.
 *     a(i,j,k) = 0.25 * (b(i,j,k) + b(i+1,j,k) + b(i+2,j,k) + b(i,j+1,k) + b(i,j+2,k)
 *                                 + b(i,j,k+1) + b(i,j,k+2)), summed in any order.
 *     layout = right (k is contiguous and i slowest) | left (the reverse), for both arrays.
 *     policy = auto (any way) | tiled | collapse2 (the two slow axes form one loop, which is
 *         divided among the threads) | collapse3 (all three axes form that loop).
 *     tile is passed only with policy = tiled. It is auto, or AxBxC along i, j and k, where 0
 *         means the whole extent. Work is divided by tiles, which need not divide the grid evenly
 *         and may be larger than the grid.
 *
 * pipeline(out out; stages, schedule, tile?, producer_tile?)
 *     Shape: rows y by columns x, row-major. The producers f and g are also defined outside the
 *     shape.
 *     stages = 3: f(x,y) = x + y; g(x,y) = f(x-1,y+1) + f(x+1,y-1) + x;
 *                 out(x,y) = g(x+1,y-1) + g(x-1,y+1) + y.
 *     stages = 2: f(x,y) = x + y; out(x,y) = f(x,y) + x.
 *     schedule = tiled (for each tile of out, the last producer is stored in local memory, halo
 *         included, and read back) | staged (each producer is stored whole, in memory that the
 *         backend allocates) | inline (no producer is stored).
 *     tile and producer_tile are passed only with schedule = tiled. Each is auto or RxC (rows by
 *         columns, of any size from 1 up). tile is the size of a tile of out. producer_tile is the
 *         size of the pieces in which loops or work-items cover that tile's producer.
 *
 * The primitives take every dtype and no parameter. In `y`, `out_keys` and `out_values`, elements
 * beyond the first `count` may be left with any value. Float keys are finite, and never -0.
 *
 * scan_inclusive(in x, out y)                      y[i] = x[0] + ... + x[i]
 * scan_exclusive(in x, out y)                      y[i] = x[0] + ... + x[i-1]; y[0] = 0
 * copy_if(in x, in i64 flags, out y, out i64 count[1])
 *     y gets each x[i] with flags[i] != 0, in order, and count gets their number.
 * unique(in x, out y, out i64 count[1])
 *     y gets the first element of each run of equal neighbours, and count gets their number.
 * reduce_by_key(in i64 keys, in values, out i64 out_keys, out out_values, out i64 count[1])
 *     For each run of equal neighbouring keys, out_keys gets the key and out_values gets the sum of
 *     the run's values. count gets the number of runs.
 * lower_bounds(in x, in queries[k], out i64 index[k])
 * upper_bounds(in x, in queries[k], out i64 index[k])
 *     k is buffer_bytes[2] / 8. x ascends; index[j] is the first i with x[i] >= queries[j] (lower)
 *     or x[i] > queries[j] (upper), or n if there is none.
 * sort(in x, out y)                                y = x, ascending
 * sort_by_key(in i64 keys, in values, out i64 out_keys, out out_values)
 *     The pairs are sorted by ascending key, and the sort is stable. Keys may have any value.
 *
 * The next kernels are the dense loops of the task workloads. A sum may be taken in any order.
 *
 * add(in x, out y; value)                          y[i] = x[i] + value
 * add_into(in x, inout y)                          y[i] += x[i]
 * sum_into(in x, inout total[1])                   total += x[0] + ... + x[n-1]
 * increment(inout x; times)                        x[i] += 1, `times` times, in one pass
 * add_chain(in x, out y, out z; first, second)     y[i] = x[i] + first; z[i] = y[i] + second
 * autodiff(in a, out grad, inout b, inout loss[1]; times)
 *     In one pass: loss += a[i]; grad[i] = 1; then `times` times, b[i] += grad[i].
 *
 * Sparse grids. GRID stands for the parameters `leaf`, `levels` and `fanout`. The shape is the
 * grid's: 1D, or rows x columns. Buffers of the request's dtype are pools, unless a length is given.
 *     Blocks. The grid is cut into B blocks, numbered row-major, with `leaf` cells along each axis
 *         (a power of two, from 8 up). A *pool* holds one leaf for each active block, in any order,
 *         with its cells row-major; several pools may share a table. An inactive block reads as 0,
 *         and writes to it are dropped. Cells of a leaf beyond the grid hold 0, and loops must keep
 *         them at 0. In an `out` pool a loop writes those zeros itself, but it need not write the
 *         leaves that belong to no block.
 *     Nodes. Level L, from 0 to levels - 1, has ceil(B / fanout^(levels-1-L)) nodes, so the last
 *         level's nodes are the blocks. Node k has the children k * fanout + d, for d < fanout.
 *         `fanout` is a power of two, and 1 where there is one level.
 *     table (i64). It starts with the root, which has an entry for each of the R nodes of level 0.
 *         A pool of tables follows, in any order, with `fanout` entries each. A node's entry is -1
 *         if the node is inactive, and otherwise its *place*. On the last level, the place is the
 *         index of the node's leaf. On the levels above, it is the index in `table` at which the
 *         entries of the node's children begin. Unused tables hold -1.
 *         If the kernels below activate the grid, `table` ends with two counters: the number of
 *         tables requested so far minus 1, and the number of leaves requested so far minus 1. So a
 *         `fill` with -1 empties a grid.
 *         The sparse stencil2d's table has this format, with leaf = 8 and levels = 1.
 *     list (i64). list[0] is a count of nodes, and list[1] is unused. A pair (number, place)
 *         follows for each node, in any order; the rest of the buffer is unused. `parents` and
 *         `written` are lists too. The places in `written` are not used: the kernel finds them in
 *         the table.
 *
 * The next three kernels have the dtype i64. They list or activate a grid one level at a time.
 *
 * grid_list(out list, in table, in parents?; GRID, level)
 *     `list` gets the active nodes of `level`, and has room for them all. From level 1 on,
 *     `parents` lists the active nodes of the level above.
 * grid_mark(in written, inout table; GRID, level, shift)
 *     For each number m in `written`, the entry of node m >> shift of `level` becomes -2 if it is
 *     -1. Many m may name the same node. A node whose parent is inactive is skipped.
 * grid_allocate(inout table; GRID, level, leaves)
 *     Every entry that is -2 belongs to `level`. For each, in any order, 1 is added to the counter
 *     of leaves (on the last level) or of tables. If c is the counter's new value, the entry
 *     becomes c for a leaf and R + c * fanout for a table, or -1 if the pool is full. There is room
 *     for `leaves` leaves, and for as many tables as fit in the buffer. No leaf is cleared.
 *
 * The loops below take f32 or f64, and visit every cell i of the blocks that their first buffer
 * lists. `written` may list blocks for which activation found no room, and which are thus inactive.
 *
 * 1D, leaf = 1024:
 * grid_load(in written, in table, in src[n], out a; GRID)      a[i] = src[i]
 * grid_stencil(in list, in table, in a, out b; GRID)           b[i] = a[i-1] + a[i] + a[i+1]
 * grid_sum(in list, in x, inout total[1]; GRID)                total += x[i]
 * grid_load_stencil_sum(in written, in table, in src[n], out a, out b, inout total[1]; GRID, times)
 *     Does grid_load, grid_stencil and grid_sum of b in one pass, and adds the sum to total `times`
 *     times. `written` lists every active block.
 *
 * 2D, leaf = 32:
 * grid_ramp(in written, in table, out a, out b; GRID)          a[i,j] = (i + j) mod 4096; b[i,j] = 0
 * grid_axpy(in list, in x, inout y; GRID, halves)              y[i,j] += halves / 2.0 * x[i,j]
 * grid_ramp_axpys(in written, in table, out a, out b; GRID)
 *     In one pass: grid_ramp; b += 2 a; twice a += 1.5 b; three times b += 1.5 a.
 *
 * 1D, any leaf:
 * grid_pairs(in list, inout x; GRID, times)                    x[i] += x[i+1], even i, `times` times
 *
 * 1D, leaf = 16, levels = 2, fanout = 16. The shape is that of x0, and each further grid has half
 * the cells of the one before, rounded up:
 * grid_halve(in list, in x0, in table1, inout x1; GRID)
 *     `list` lists the blocks of x0. x1[i/2] = x0[i] for even i.
 * grid_halve_thrice(in list, in table0, in x0, in table1, out x1, in table2, out x2, out x3; GRID)
 *     `list` lists the blocks of x3. x1[i] = x0[2i], x2[i] = x0[4i] and x3[i] = x0[8i], in every
 *     cell of their active leaves. Each active block of x1 and x2 lies over a listed block of x3.
 *
 * fill2d(out y, in table|list?; value, layout, leaf, order)    y[i,j] = value
 *     Shape: rows x columns. layout = flat (row-major; leaf = 1) | blocked (a pool in which block b
 *     has leaf b) | sparse (a pool under a `table` of one level). blocked and sparse have
 *     leaf = 8 | 16. Cells of a leaf beyond the grid may be left with any value.
 *     order = rows | columns (the loop, or neighbouring work-items, follow the logical rows or
 *     columns) | blocks (one work-item fills each block) | list (the blocks of `list` are filled,
 *     and `list` is passed in place of a table). blocks and list never come with layout = flat.
 */

/* ---- Conveniences: these are inline, and no part of the binary interface -------------------- */

/* Sets the message and returns `status`: `return ks_say(message, KS_DECLINED, "no %s", name);` */
__attribute__((format(printf, 3, 4))) static inline enum ks_status
ks_say(struct ks_message *message, enum ks_status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    return status;
}

struct ks_dtype_info {
    const char *name;
    uint32_t bytes;       /* of one element; 0 for a dtype that this header does not know */
    uint32_t lanes;       /* components of one element */
    enum ks_dtype scalar; /* the type of a component */
    char kind;            /* of a component: 'i' signed, 'u' unsigned, 'f' floating */
    const char *aliases;  /* a scalar's type name, by enum ks_language */
    const char *in[KS_LANGUAGE_C + 1]; /* a scalar's type, by language */
};

static inline struct ks_dtype_info ks_dtype_describe(enum ks_dtype dtype)
{
    /* clang-format off */
    static const struct ks_dtype_info known[KS_DTYPE_COUNT] = {
        {"u8",    1,  1, KS_U8,   'u', "uchar|byte|uint8|uint8_t",      {"", "uchar", "unsigned char", "unsigned char"}},
        {"u32",   4,  1, KS_U32,  'u', "uint|unsigned|uint32|uint32_t", {"", "uint", "unsigned", "unsigned"}},
        {"i32",   4,  1, KS_I32,  'i', "int|int32|int32_t",             {"", "int", "int", "int"}},
        {"i64",   8,  1, KS_I64,  'i', "long|long long|int64|int64_t",  {"", "long", "long long", "long"}},
        {"f32",   4,  1, KS_F32,  'f', "float|float32|single|fp32",     {"", "float", "float", "float"}},
        {"f64",   8,  1, KS_F64,  'f', "double|float64|fp64",           {"", "double", "double", "double"}},
        {"i32x2", 8,  2, KS_I32,  'i', "int2",                          {""}},
        {"u8x4",  4,  4, KS_U8,   'u', "uchar4",                        {""}},
        {"f64x3", 24, 3, KS_F64,  'f', "double3",                       {""}},
        {"f32x4", 16, 4, KS_F32,  'f', "float4",                        {""}},
        {"i8",    1,  1, KS_I8,   'i', "char|int8|int8_t",              {"", "char", "signed char", "signed char"}},
        {"i16",   2,  1, KS_I16,  'i', "short|int16|int16_t",           {"", "short", "short", "short"}},
        {"u16",   2,  1, KS_U16,  'u', "ushort|uint16|uint16_t",        {"", "ushort", "unsigned short", "unsigned short"}},
        {"u64",   8,  1, KS_U64,  'u', "ulong|size_t|uint64|uint64_t",  {"", "ulong", "unsigned long long", "unsigned long"}},
        {"f16",   2,  1, KS_F16,  'f', "half|float16|fp16",             {"", "half", "__half", "_Float16"}},
        {"bf16",  2,  1, KS_BF16, 'f', "bfloat16",                      {"", "ushort", "__nv_bfloat16", "unsigned short"}},
    };
    /* clang-format on */
    const struct ks_dtype_info unknown = {"unknown", 0, 0, dtype, 0, "", {""}};

    return (size_t)dtype < KS_DTYPE_COUNT ? known[dtype] : unknown;
}

static inline int ks_is_struct(const struct ks_argument *argument)
{
    return argument->kind == KS_ARGUMENT_STRUCT || argument->kind == KS_ARGUMENT_STRUCT_POINTER;
}

/* Whether the argument is the address of a copy. */
static inline int ks_is_pointer(const struct ks_argument *argument)
{
    return argument->kind == KS_ARGUMENT_SCALAR_POINTER ||
           argument->kind == KS_ARGUMENT_STRUCT_POINTER;
}

/* The bytes of a scalar or a struct, or of a pointer's copy of one. */
static inline struct ks_struct ks_value_of(const struct ks_source_request *request,
                                           const struct ks_argument *argument)
{
    const struct ks_struct scalar = {argument, 1, &argument->value,
                                     ks_dtype_describe(argument->dtype).bytes};

    return ks_is_struct(argument) ? request->structs[argument->value] : scalar;
}

/* Computes FNV-1a, for cache keys. Pass 0 as `hash` at first, and the previous result to add more
 * data. */
static inline uint64_t ks_hash(uint64_t hash, const void *data, size_t bytes)
{
    hash ^= UINT64_C(0xcbf29ce484222325);
    for (size_t index = 0; index < bytes; index++) {
        hash = (hash ^ ((const unsigned char *)data)[index]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

/* The value of the setting called `name`, or "" if there is none. */
static inline const char *ks_setting_value(const struct ks_setting *settings, uint64_t count,
                                           const char *name)
{
    for (uint64_t index = 0; index < count; index++) {
        if (strcmp(settings[index].name, name) == 0) {
            return settings[index].value;
        }
    }
    return "";
}

static inline const char *ks_parameter(const struct ks_request *request, const char *name)
{
    return ks_setting_value(request->parameters, request->parameter_count, name);
}

static inline int64_t ks_parameter_integer(const struct ks_request *request, const char *name)
{
    return strtoll(ks_parameter(request, name), NULL, 10);
}

/* Returns the position of `word` in the list `words`, or -1 if it is absent. `separator` separates
 * the words of the list. */
static inline int ks_word_index(const char *words, char separator, const char *word)
{
    const size_t length = strlen(word);

    for (int index = 0; words != NULL; index++) {
        const char *end = strchr(words, separator);
        const size_t span = end != NULL ? (size_t)(end - words) : strlen(words);

        if (span == length && strncmp(words, word, length) == 0) {
            return index;
        }
        words = end != NULL ? end + 1 : NULL;
    }
    return -1;
}

/* Declines the request unless each of its parameters is in `known`, which is a list such as "alpha
 * container=array op=min|max". A name without `=` accepts any value. */
static inline enum ks_status ks_accept_parameters(const struct ks_request *request,
                                                  const char *known, struct ks_message *message)
{
    for (uint64_t index = 0; index < request->parameter_count; index++) {
        const struct ks_setting *given = &request->parameters[index];
        const char *rest = known;
        char entry[256];
        int length = 0;
        int accepted = 0;

        while (!accepted && sscanf(rest, "%255s%n", entry, &length) == 1) {
            char *values = strchr(entry, '=');

            if (values != NULL) {
                *values++ = '\0';
            }
            accepted = strcmp(entry, given->name) == 0 &&
                       (values == NULL || ks_word_index(values, '|', given->value) >= 0);
            rest += length;
        }
        if (!accepted) {
            return ks_say(message, KS_DECLINED, "%s with %s = %s is not supported", request->kernel,
                          given->name, given->value);
        }
    }
    return KS_OK;
}

#ifdef __cplusplus
}
#endif

#endif
