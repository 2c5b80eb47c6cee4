/* A workload says what is measured: its parameters, buffers, inputs, plain reference and bytes.
 * It is an object with a few pure functions, and knows neither the runner nor any backend. The
 * built-in ones are constant tables; core/input/kernel/ makes one of each kernel file. */
#ifndef KS_WORKLOADS_WORKLOAD_H
#define KS_WORKLOADS_WORKLOAD_H

#include <stdbool.h>

#include <ksweep/backend.h>

enum {
    KS_MAX_PARAMETERS = 64,
    KS_MAX_STEP_PARAMETERS = 8,
    KS_MAX_ARRAYS = 32,
    KS_MAX_STEPS = 128,
    KS_MAX_STEP_ARRAYS = 16,
    KS_MAX_TILES = 4096, /* that one search may try */
    KS_MAX_LOOPS = 16,
    KS_MAX_DEFINES = 64,
    KS_MAX_FLAGS = 256,  /* for a compiler */
    KS_MAX_INPUTS = 256, /* sets of them, which the timed runs of a case take in turn */
    KS_VALUE_BYTES = 96,
    KS_LANGUAGE_COUNT = KS_LANGUAGE_C + 1 /* the rows of core/input/kernel/languages.c */
};

#define KS_COMMON_DTYPES "f32 f64 i32 i64"
#define KS_ALL_DTYPES    KS_COMMON_DTYPES " u8 u32 i32x2 u8x4 f64x3 f32x4"

/* A parameter's value. */
struct ks_given {
    const char *text; /* NULL where the parameter does not apply */
    int64_t number;   /* of an integer; for a word, a negative code of its own */
};

/* One point of a sweep. */
struct ks_problem {
    const struct ks_workload *workload;
    enum ks_dtype dtype;
    struct ks_shape shape;
    uint64_t elements; /* the product of the extents */
    uint64_t seed;
    enum ks_language language;         /* whose source runs, if the workload has sources */
    const struct ks_given *parameters; /* one for each of the workload's */
    const int64_t *counters;           /* of a kernel file's loops, while those are planned */
};

enum ks_role { KS_IN, KS_OUT, KS_INOUT, KS_SCRATCH };

static inline bool ks_is_input(enum ks_role role)
{
    return role == KS_IN || role == KS_INOUT;
}

static inline bool ks_is_output(enum ks_role role)
{
    return role == KS_OUT || role == KS_INOUT;
}

enum ks_residence { KS_ON_THE_DEVICE, KS_IN_PAGEABLE_MEMORY, KS_IN_PINNED_MEMORY };

/* A buffer on the device. All but scratch have a copy on the host, for inputs and expected values. */
struct ks_array {
    char name[32];
    enum ks_role role;
    enum ks_residence place; /* the device, but for a transfer's side or a program on the host */
    enum ks_dtype dtype;
    struct ks_shape shape; /* as it lies in memory, slowest axis first */
    uint64_t count;        /* elements */
    uint64_t compared;     /* how many of them must match; `reference` may lower it */
    bool is_judged;        /* compared by the workload's `judge` instead */
    bool is_zeroed;        /* scratch that starts as zeros, and not as poison */
    bool carries_over;     /* what one run leaves in it may change what the next one does */
    size_t ends_in; /* the array whose buffer has its name after a run: itself, but for swaps */

    /* These concern the arrays of a workload with sources. */
    bool is_kept;        /* scratch that keeps what a launch made in it once */
    bool is_checked;     /* an output that the user's check judges */
    double tolerance;    /* of an output: a share for floats, and a number of steps for integers */
    bool is_exact;       /* its tolerance was given as 0, so no error of the reference excuses it */
    bool is_drawn;       /* its fill is random, so it takes the patterns */
    bool has_both_signs; /* in that fill */
    bool may_scale;      /* floats with no declared range */
    bool may_widen;      /* integers with no declared range */
    uint64_t row_length; /* the last factor of its count, or 0 */
};

static inline bool ks_holds_floats(const struct ks_array *array)
{
    return ks_dtype_describe(array->dtype).kind == 'f';
}

static inline bool ks_is_hosted(const struct ks_array *array)
{
    return array->place != KS_ON_THE_DEVICE;
}

/* A carried array has a defined start, which a run destroys. The built-in workloads have none: their
 * work is the same on whatever their runs leave. */
static inline bool ks_is_carried(const struct ks_array *array)
{
    return array->carries_over &&
           (array->role == KS_INOUT || (array->role == KS_SCRATCH && array->is_zeroed));
}

/* A kernel, launched `count` times in a row. */
struct ks_step {
    const char *kernel; /* of the ABI's catalogue; NULL for the recipe's program */
    uint64_t count;
    enum ks_dtype dtype;
    struct ks_shape shape;
    size_t arrays[KS_MAX_STEP_ARRAYS];
    size_t array_count;
    struct {
        const char *name;
        char value[KS_VALUE_BYTES];
    } parameters[KS_MAX_STEP_PARAMETERS];
    size_t parameter_count;
};

/* Digests of what a source is built from on this machine, in its default configuration. */
struct ks_stamp {
    uint64_t tools;   /* the compiler and the libraries */
    uint64_t headers; /* the source and all that it includes; 0 if the compiler gave no list */
};

/* A user's source files, and how they are compiled. */
struct ks_code {
    const char *path;   /* the first of `paths`; NULL if there is none */
    const char **paths; /* absolute, and with Fortran last */
    size_t path_count;
    bool is_python; /* so nothing is compiled */
    const char *const *flags;
    size_t flag_count;
    struct ks_stamp stamp;
};

/* A program's calls, in all turns of its loops. The arena owns them. */
struct ks_unrolled {
    struct ks_arena *arena;
    struct ks_call *calls;
    size_t call_count;
    struct ks_struct *structs;
    size_t struct_count;
};

/* Launches of a user's functions, each with the values of its first call. A buffer's index is that
 * of its array. */
struct ks_program {
    const struct ks_code *code; /* NULL if there is no program */
    bool is_on_host;            /* the worker runs it itself, and not its backend */
    uint64_t call_counts[KS_WHEN_TIMED + 1];
    bool once_reads_inputs;       /* so those calls are made again for other inputs */
    struct ks_unrolled *unrolled; /* if it is set before the planning, that fills it */
    size_t launch_count;
    char macros[(KS_MAX_PARAMETERS + KS_MAX_DEFINES + 2) * KS_VALUE_BYTES];
    struct ks_launch launches[KS_MAX_LAUNCHES];
    struct ks_argument arguments[KS_MAX_LAUNCHES][KS_MAX_ARGUMENTS];
};

/* How a problem is run. One run is all the steps in order, `loops` times over. */
struct ks_recipe {
    uint64_t bytes_moved;   /* the least traffic of one run; `reference` may refine it */
    uint64_t host_bytes;    /* what `seed`, `reference` and `judge` allocate for themselves */
    uint64_t scratch_bytes; /* what a backend is expected to take in `prepare` */
    uint64_t flops;         /* of one run; 0 if the workload does not say */
    uint64_t delays;        /* in one run, one after the other, which gives `latency_ns`; or 0 */
    bool is_unlike_copy;    /* a copy of its size says nothing of it, so it has no `pct_of_copy` */
    bool is_awaited;  /* each run ends before the next begins, and is timed by the wall clock */
    bool is_bare;     /* its buffers have no guard zones, which would blind a tool */
    bool is_transfer; /* a run copies the first array to the second, and has no steps */
    uint64_t loops;

    size_t array_count;
    size_t step_count;
    struct ks_array arrays[KS_MAX_ARRAYS];
    struct ks_step steps[KS_MAX_STEPS];
    struct ks_program program;
    struct ks_message fault; /* why the problem cannot be planned, or empty */
};

/* A parameter. Its value may be one of its words, an integer in its range, or a tile. */
struct ks_parameter_info {
    const char *name;
    const char *help;
    const char *default_value;
    const char *words; /* separated by spaces; may be NULL */
    int64_t minimum;
    int64_t maximum; /* 0: no integers */

    /* Applies only where an earlier parameter has one of these values: {"layout", "blocked|sparse"}. */
    struct ks_setting needs;

    /* It says only how the work is done: `seed` and `reference` give the same for all its values. */
    bool keeps_answer;

    /* A tunable applies to these languages, a bit for each, and takes `all`. 0 for any other parameter. */
    unsigned languages;

    /* Above 0: also takes that many extents, such as 8x8, each at least `smallest_tile`. */
    uint64_t tile_rank;
    uint64_t smallest_tile;
    /* What the word `search` stands for, besides `auto`. Fills `tiles` and returns their number. */
    size_t (*search)(const struct ks_problem *problem, enum ks_device_kind kind,
                     struct ks_shape tiles[KS_MAX_TILES]);
    /* The list that `runner check` tries, as in an experiment file. NULL: every word. */
    const char *checked;
};

/* The inputs on which a workload with sources is verified. Only the first is timed. */
enum ks_pattern {
    KS_RANDOM,
    KS_OTHER_RANDOM,
    KS_RAMP,
    KS_SPIKE_FIRST,
    KS_SPIKE_LAST,
    KS_SPIKE_INSIDE,
    KS_WIDE, /* integers beyond their usual fill */

    /* These *extreme* ones are for `runner check`. */
    KS_ONE_SIGNED, /* each array keeps to one sign */
    KS_LARGE,
    KS_LARGER,
    KS_LARGE_NEGATIVE,
    KS_TINY,
    KS_TINIER,
    KS_PATTERN_COUNT,

    KS_SWEPT_PATTERNS = KS_ONE_SIGNED
};

static inline bool ks_has_spikes(enum ks_pattern pattern)
{
    return pattern >= KS_SPIKE_FIRST && pattern <= KS_SPIKE_INSIDE;
}

struct ks_filling {
    enum ks_pattern pattern;

    /* For KS_WIDE: a bit for each array that widens, and the eighths of its type's bits that it
     * gives up. The other arrays are random. */
    uint32_t wide_arrays;
    uint32_t narrowing;

    uint32_t negative_arrays; /* for KS_ONE_SIGNED, and among the wide arrays */
};

/* The programs of a kernel file besides its kernel. */
enum ks_helper_kind { KS_SETUP, KS_REFERENCE, KS_CHECKER, KS_HELPER_COUNT };

/* What a workload with sources of its own has in place of `seed` and `reference`. Its reference is a
 * program too, which the worker runs. */
struct ks_sources {
    const char *path;   /* of the kernel file, absolute */
    const char **files; /* itself, those that it names, and their headers once those are listed */
    size_t file_count;
    const char *const *axes; /* their names */

    /* For each language, the digest of the kernel file; 0 if the language has no source. */
    uint64_t digests[KS_LANGUAGE_COUNT];

    /* For each language, the first language that has the same tunables and conditions, and so
     * shares its points. */
    enum ks_language point_language[KS_LANGUAGE_COUNT];

    bool has_reference;      /* or needs none; otherwise the kernel itself is planned as that */
    bool has_expected;       /* false if a check alone judges all outputs */
    bool has_expected_files; /* which fit only one set of inputs */
    bool is_quick;           /* the file's own `verify = quick` */
    const char *remark;      /* for each row, on a key that has no effect; or NULL */

    /* Tries the conditions that become decidable once the first `settled` parameters are known, and
     * not before. If one does not hold, it declines and puts that condition's name in `refusal`.
     * It fails if one cannot be evaluated, which is no error if a later call declines. */
    enum ks_status (*admits)(const struct ks_problem *problem, size_t settled, const char **refusal,
                             struct ks_message *error);

    /* Like `plan`. Each leaves the recipe without a program if there is nothing to run. The
     * checker's arrays are the kernel's, of which those that it is not given are empty; then the
     * expected values that it is given, each of which `ends_in` its output; and then its result. */
    void (*plan_helper[KS_HELPER_COUNT])(const struct ks_problem *problem,
                                         struct ks_recipe *recipe);

    enum ks_status (*fill_input)(const struct ks_problem *problem, const struct ks_recipe *recipe,
                                 size_t array, struct ks_filling filling, void *data,
                                 struct ks_message *error);

    /* Fills the outputs from files, where the reference has no program. */
    enum ks_status (*read_expected)(const struct ks_problem *problem, void *const *data,
                                    struct ks_message *error);
};

struct ks_workload {
    const void *context;              /* for the code that made this workload */
    const struct ks_sources *sources; /* NULL for a built-in one */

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

    /* `data[i]` is the host's copy of array i, all zero at first. `seed` fills the `in` and `inout`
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
