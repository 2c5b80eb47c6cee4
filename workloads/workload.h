/* A workload says what is measured: its parameters, buffers, inputs, serial reference and bytes.
 * It is a plain table and a few pure functions, and knows neither the runner nor any backend. */
#ifndef KS_WORKLOADS_WORKLOAD_H
#define KS_WORKLOADS_WORKLOAD_H

#include <stdbool.h>

#include <ksweep/backend.h>

enum {
    KS_MAX_PARAMETERS = 8, /* of a workload, and of a step */
    KS_MAX_ARRAYS = 32,
    KS_MAX_STEPS = 128,
    KS_MAX_STEP_ARRAYS = 16,
    KS_MAX_TILES = 4096, /* that one search may try */
    KS_VALUE_BYTES = 96
};

#define KS_THE_FOUR "f32 f64 i32 i64"
#define KS_ALL_TEN  KS_THE_FOUR " u8 u32 i32x2 u8x4 f64x3 f32x4"

/* One point of a sweep. A parameter that does not apply to it is absent. */
struct ks_problem {
    enum ks_dtype dtype;
    struct ks_shape shape;
    uint64_t elements; /* the product of the extents */
    uint64_t seed;
    const struct ks_setting *parameters;
    size_t parameter_count;
};

enum ks_role { KS_IN, KS_OUT, KS_INOUT, KS_SCRATCH };

/* A buffer on the device. All but scratch have a twin on the host, for inputs and expected values. */
struct ks_array {
    char name[32];
    enum ks_role role;
    enum ks_dtype dtype;
    struct ks_shape shape; /* as it lies in memory, slowest axis first */
    uint64_t count;        /* elements */
    uint64_t compared;     /* how many of them must match; `reference` may lower it */
    bool is_judged;        /* compared by the workload's `judge` instead */
};

/* A kernel of the ABI's catalogue, launched `count` times in a row. */
struct ks_step {
    const char *kernel;
    uint64_t count;
    enum ks_dtype dtype;
    struct ks_shape shape;
    size_t arrays[KS_MAX_STEP_ARRAYS];
    size_t array_count;
    struct {
        const char *name;
        char value[KS_VALUE_BYTES];
    } parameters[KS_MAX_PARAMETERS];
    size_t parameter_count;
};

/* How a problem is run. One run is all the steps in order, `loops` times over. */
struct ks_recipe {
    uint64_t bytes_moved;   /* the least traffic of one run; `reference` may refine it */
    uint64_t host_bytes;    /* what `seed`, `reference` and `judge` allocate for themselves */
    uint64_t scratch_bytes; /* what a backend is expected to take in `prepare` */
    uint64_t loops;
    size_t array_count;
    size_t step_count;
    struct ks_array arrays[KS_MAX_ARRAYS];
    struct ks_step steps[KS_MAX_STEPS];
};

struct ks_parameter_info {
    struct ks_option option;
    /* Applies only where an earlier parameter has one of these values: "layout=blocked|sparse". */
    const char *needs;
    /* Above 0: also takes that many extents, such as 8x8, each at least `smallest_tile`. */
    uint64_t tile_rank;
    uint64_t smallest_tile;
    /* What the word `search` stands for, besides `auto`. Fills `tiles` and returns their number. */
    size_t (*search)(const struct ks_problem *problem, enum ks_device_kind kind,
                     struct ks_shape tiles[KS_MAX_TILES]);
    /* The list that `runner check` tries, as in an experiment file. NULL: every word. */
    const char *checked;
};

struct ks_workload {
    const char *name;
    const char *summary;
    const char *dtypes; /* separated by spaces, the default first */
    uint64_t rank;
    struct ks_setting default_extent; /* as in an experiment file: {"size", "256MiB"} */
    const char *checked_shapes;       /* for `runner check`; NULL: awkward ones for the rank */
    const struct ks_parameter_info *parameters;
    size_t parameter_count;

    /* Why this dtype and these parameters do not go together, or NULL if they do. It may not look
     * at the shape. Optional. */
    const char *(*undefined)(const struct ks_problem *problem);

    /* The shape whose inputs and outputs take `bytes`, of rank 0 if not one element fits. It may
     * not look at the problem's own shape. */
    struct ks_shape (*shape_for_size)(const struct ks_problem *problem, uint64_t bytes);

    /* Adds the arrays and steps, in constant time. Sizes saturate (recipe.h), never wrap. */
    void (*plan)(const struct ks_problem *problem, struct ks_recipe *recipe);

    /* `data[i]` is the host twin of array i, all zero at first. `seed` fills the `in` and `inout`
     * ones (optional if there are none); `reference` then leaves in them all what one run should.
     * Both return false only when out of memory. */
    bool (*seed)(const struct ks_problem *problem, const struct ks_recipe *recipe,
                 void *const *data);
    bool (*reference)(const struct ks_problem *problem, struct ks_recipe *recipe,
                      void *const *data);

    /* Asked about an element of an output that differs: is its value unspecified? Optional. */
    bool (*is_unspecified)(const struct ks_problem *problem, void *const *data, size_t array,
                           uint64_t element);

    /* Compares the arrays marked `is_judged`, which `got` holds whole; it must not trust them.
     * On a mismatch it names the place, expected and got, and returns false. */
    bool (*judge)(const struct ks_problem *problem, const struct ks_recipe *recipe,
                  void *const *expected, void *const *got, struct ks_message *message);
};

#endif
