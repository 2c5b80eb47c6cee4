/* What the workloads with an eager and a fused schedule share. */
#ifndef KS_WORKLOADS_FUSION_SCHEDULE_H
#define KS_WORKLOADS_FUSION_SCHEDULE_H

#include "workloads/recipe.h"

#define KS_SCHEDULE_OPTION                                                                         \
    .name = "schedule", .words = "eager fused", .default_value = "eager",                          \
    .help = "launch every step, or fuse by hand"

static inline bool ks_is_fused(const struct ks_problem *problem)
{
    return ks_problem_has(problem, "schedule", "fused");
}

/* Hands the step these arrays, in order, and returns it. */
#define KS_ON(step, ...)                                                                           \
    ks_step_on(step, (const size_t[]){__VA_ARGS__},                                                \
               sizeof((const size_t[]){__VA_ARGS__}) / sizeof(size_t))

static inline struct ks_step *ks_step_on(struct ks_step *step, const size_t *arrays, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        ks_step_array(step, arrays[index]);
    }
    return step;
}

/* Adds a launch of the plain `fill` kernel on a whole array, of any shape. */
static inline struct ks_step *ks_recipe_fill(struct ks_recipe *recipe, size_t array, int64_t value)
{
    const struct ks_problem whole = {.dtype = recipe->arrays[array].dtype,
                                     .shape = ks_line(recipe->arrays[array].count)};
    struct ks_step *step = KS_ON(ks_recipe_step(recipe, "fill", &whole), array);

    ks_step_integer(step, "value", value);
    ks_step_text(step, "container", "array");
    return step;
}

#endif
