/* A kernel file as it was read: the context of its workload. */
#ifndef KS_KERNEL_MODEL_H
#define KS_KERNEL_MODEL_H

#include "core/input/kernel/expression.h"
#include "core/input/kernel/languages.h"
#include "core/input/kernel/npy.h"
#include "core/util/map.h"

/* Stands in place of a dtype, and means the dtype of the case. */
#define KS_CASE_DTYPE ((enum ks_dtype)KS_DTYPE_COUNT)

static inline enum ks_dtype ks_dtype_in(const struct ks_problem *problem, enum ks_dtype declared)
{
    return declared == KS_CASE_DTYPE ? problem->dtype : declared;
}

struct ks_buffer_spec {
    const char *name;
    enum ks_role role;
    enum ks_dtype dtype;
    struct ks_expression count;

    enum { KS_FILL_USUAL, KS_FILL_RANDOM, KS_FILL_ZEROS, KS_FILL_FILE } fill;
    long double low; /* for KS_FILL_RANDOM */
    long double high;
    const struct ks_npy *data;
    const struct ks_npy *expected; /* or NULL */

    /* Each is below 0 if it was not given. `dtype` may be a float in one case and an integer in
     * another. */
    double tolerance;
    double steps;
};

struct ks_argument_spec {
    const char *text;
    enum ks_argument_kind kind;
    enum ks_dtype dtype; /* of a scalar */
    size_t buffer;
    struct ks_expression value;
    struct ks_argument_spec *members; /* of a struct */
    size_t member_count;
};

enum { KS_MAX_MEMBERS = 64 };

/* A [launch], or the function of a helper. */
struct ks_call_spec {
    const char *function; /* NULL if the file has no such section */
    const char *title;    /* of a launch: its name, and any label */
    const char *file;
    uint32_t line;
    unsigned languages;
    enum ks_when when;
    unsigned counters; /* a bit for each that its expressions read */
    struct ks_argument_spec arguments[KS_MAX_ARGUMENTS];
    size_t argument_count;
    struct ks_expression group[3];
    struct ks_expression grid[3];
    struct ks_expression groups[3];
    struct ks_expression shared;
    uint64_t symbols[KS_MAX_ARRAYS];
    size_t symbol_count;
};

/* One of the two is NULL. */
struct ks_loop_item {
    const struct ks_call_spec *launch;
    const struct ks_loop_spec *loop;
};

/* A [loop]. A whole program is one too, which has only the items of its own language. */
struct ks_loop_spec {
    const char *title;
    const char *file;
    uint32_t line;
    unsigned languages;
    size_t counter;
    struct ks_expression count;
    struct ks_loop_item *items; /* of all its languages */
    size_t item_count;

    /* After a turn, the name of the buffer `to` gets what that of `from` stood for. */
    struct {
        size_t to;
        size_t from;
    } moves[KS_MAX_ARRAYS];
    size_t move_count;
};

static inline bool ks_is_item_for(const struct ks_loop_item *item, enum ks_language language)
{
    return ks_has_language(item->launch != NULL ? item->launch->languages : item->loop->languages,
                           language);
}

/* The [setup], the [reference] or the [check]. */
struct ks_helper_spec {
    struct ks_code code[KS_LANGUAGE_COUNT];
    struct ks_call_spec call;
};

struct ks_kernel_file {
    struct ks_workload workload;
    struct ks_sources sources;

    struct ks_names names;
    struct ks_expression flops;
    struct ks_expression bytes;

    struct ks_buffer_spec buffers[KS_MAX_ARRAYS];
    size_t buffer_count;
    /* conditions[n] can be decided once the first n tunables have values. */
    struct ks_formulas conditions[KS_MAX_PARAMETERS + 1];

    struct ks_code code[KS_LANGUAGE_COUNT];
    struct ks_call_spec *launches;
    size_t launch_count;
    struct ks_loop_spec loops[KS_MAX_LOOPS];
    size_t loop_count;
    struct ks_loop_spec programs[KS_LANGUAGE_COUNT];

    struct ks_helper_spec helpers[KS_HELPER_COUNT];
    uint32_t checked;               /* a bit for each buffer that the check is given */
    size_t expected[KS_MAX_ARRAYS]; /* the outputs whose expected values it is given */
    size_t expected_count;

    struct ks_arena *arena;
    struct ks_map lists; /* of the files that its cases depend on, for dependencies.c */
};

/* The language of a helper for a backend of this language: the same language for a reference that
 * has a source in it, or else one on the host. That source's path is NULL if there is none. */
enum ks_language ks_helper_language(const struct ks_kernel_file *kernel, enum ks_helper_kind kind,
                                    enum ks_language language);

/* The value of an expression, which must be at least `least`. Leaves `count` alone if the
 * expression was not given. */
enum ks_status ks_plan_count(const struct ks_problem *problem, struct ks_recipe *recipe,
                             const struct ks_expression *expression, int64_t least,
                             uint64_t *count);

/* Gives a recipe, which has its arrays, the launches and macros of the problem's language.
 * `launches` are all that `whole` may name. */
enum ks_status ks_plan_program(const struct ks_problem *problem, struct ks_recipe *recipe,
                               const struct ks_loop_spec *whole,
                               const struct ks_call_spec *launches, size_t count);

/* Gives the recipe's program the macros of the problem, and nothing else. */
enum ks_status ks_plan_macros(const struct ks_problem *problem, struct ks_recipe *recipe);

/* These functions, in recipes.c and inputs.c, give the workload its callbacks. */
void ks_kernel_bind_recipes(struct ks_kernel_file *kernel);
void ks_kernel_bind_inputs(struct ks_kernel_file *kernel);

#endif
