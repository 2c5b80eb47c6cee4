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
};

/* A [launch], the [setup] or the [reference]. */
struct ks_call_spec {
    const char *function; /* NULL if the file has no such section */
    const char *file;
    uint32_t line;
    unsigned languages;
    struct ks_argument_spec arguments[KS_MAX_ARGUMENTS];
    size_t argument_count;
    struct ks_expression group[3];
    struct ks_expression grid[3];
    struct ks_expression groups[3];
    struct ks_expression shared;
    uint64_t symbols[KS_MAX_ARRAYS];
    size_t symbol_count;
};

/* A condition, or a macro of [defines]. */
struct ks_formula {
    const char *name; /* the macro's; for a condition, a phrase that says that it does not hold */
    unsigned languages;
    struct ks_expression value;
};

struct ks_formulas {
    struct ks_formula *items;
    size_t count;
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
    struct ks_formulas defines;

    struct ks_code code[KS_LANGUAGE_COUNT];
    struct ks_call_spec *launches;
    size_t launch_count;

    struct ks_code setup_code[KS_LANGUAGE_COUNT];
    struct ks_call_spec setup;
    struct ks_code reference_code[KS_LANGUAGE_COUNT];
    struct ks_call_spec reference;

    struct ks_arena *arena;
    struct ks_map lists; /* of the files that its cases depend on, for dependencies.c */
};

/* The language of the reference for a backend of this language: the same language, or else one on
 * the host. That reference's path is NULL if neither exists. */
enum ks_language ks_reference_language(const struct ks_kernel_file *kernel,
                                       enum ks_language language);

/* Gives the recipe's program the macros of the problem, and nothing else. */
void ks_kernel_plan_macros(const struct ks_problem *problem, struct ks_recipe *recipe);

/* These functions, in recipes.c and inputs.c, give the workload its callbacks. */
void ks_kernel_bind_recipes(struct ks_kernel_file *kernel);
void ks_kernel_bind_inputs(struct ks_kernel_file *kernel);

#endif
