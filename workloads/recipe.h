/* What a workload uses to read its problem, and to write its shape and recipe. */
#ifndef KS_WORKLOADS_RECIPE_H
#define KS_WORKLOADS_RECIPE_H

#include "workloads/workload.h"

#define KS_PARAMETERS(table)                                                                       \
    .parameters = (table), .parameter_count = sizeof(table) / sizeof *(table)

/* Arithmetic that sticks at UINT64_MAX, which the runner then refuses as too large. */
uint64_t ks_plus(uint64_t left, uint64_t right);
uint64_t ks_times(uint64_t left, uint64_t right);

uint64_t ks_divide_up(uint64_t value, uint64_t divisor);

/* max(1, floor(count * percent / 100)), exactly. */
uint64_t ks_percent_of(uint64_t count, uint64_t percent);

struct ks_given ks_given_of(const char *text);

/* Gives each parameter its default, if it applies to the problem's language. */
void ks_problem_take_defaults(struct ks_problem *problem, struct ks_given given[KS_MAX_PARAMETERS]);

/* As the `admits` of a workload with sources, for all its conditions. */
enum ks_status ks_problem_admitted(const struct ks_problem *problem, const char **refusal,
                                   struct ks_message *error);

/* The same, where the reason does not matter. */
bool ks_problem_is_admitted(const struct ks_problem *problem);

/* The parameter with this name in any letter case, or NULL. */
const struct ks_parameter_info *ks_workload_parameter(const struct ks_workload *workload,
                                                      const char *name);

bool ks_parameter_applies(const struct ks_parameter_info *parameter, enum ks_language language);

/* The value of any key, in any letter case: "" where it does not apply or is not the workload's. */
const char *ks_problem_lookup(const struct ks_problem *problem, const char *name);

/* The value of a parameter that the workload must have: "" or 0 where it does not apply. */
const char *ks_problem_text(const struct ks_problem *problem, const char *name);
uint64_t ks_problem_integer(const struct ks_problem *problem, const char *name);
bool ks_problem_has(const struct ks_problem *problem, const char *name, const char *value);

/* The dtype with this name or alias, in lower case; KS_DTYPE_COUNT if there is none. */
enum ks_dtype ks_dtype_named(const char *name);

/* The bytes of one element. */
uint64_t ks_element_bytes(const struct ks_problem *problem);

/* A shape of at most `elements`: in 2D the rows are the largest power of two up to the square root,
 * and above that all extents are equal. Of rank 0 if `elements` is 0. */
struct ks_shape ks_shape_of(uint64_t rank, uint64_t elements);
struct ks_shape ks_line(uint64_t elements);
struct ks_shape ks_cube(uint64_t rank, uint64_t side);
uint64_t ks_shape_elements(const struct ks_shape *shape);

/* Runs the workload's `plan` on an empty recipe. */
void ks_recipe_plan(struct ks_recipe *recipe, const struct ks_problem *problem);
void ks_recipe_clear(struct ks_recipe *recipe);

/* Arrays are numbered in the order in which they are added. */
size_t ks_recipe_array(struct ks_recipe *recipe, const char *name, enum ks_role role,
                       enum ks_dtype dtype, struct ks_shape shape);

uint64_t ks_array_bytes(const struct ks_array *array);

/* The bytes of all inputs and outputs together. */
uint64_t ks_recipe_bytes(const struct ks_recipe *recipe);

/* Declares the operations of one run, on whole elements. They are flops only if the dtype is a float. */
void ks_recipe_flops(struct ks_recipe *recipe, const struct ks_problem *problem,
                     uint64_t operations);

/* Adds one launch of `kernel`, with the problem's dtype and shape and as yet no arrays. */
struct ks_step *ks_recipe_step(struct ks_recipe *recipe, const char *kernel,
                               const struct ks_problem *problem);
void ks_step_array(struct ks_step *step, size_t array);
void ks_step_text(struct ks_step *step, const char *name, const char *value);
void ks_step_integer(struct ks_step *step, const char *name, int64_t value);

/* The usual step: on every array so far, with those of the problem's parameters that `passed`
 * names (separated by spaces). */
struct ks_step *ks_recipe_plain_step(struct ks_recipe *recipe, const char *kernel,
                                     const struct ks_problem *problem, const char *passed);

#endif
