#include "workloads/primitives/primitives.h"

const struct ks_parameter_info ks_share_parameters[2] = {
    KS_PERCENT_PARAMETER,
    {.name = "pattern",
     .words = "random regular",
     .default_value = "random",
     .help = "how the k are spread"},
};

uint64_t ks_share(const struct ks_problem *problem)
{
    return ks_percent_of(problem->elements, ks_problem_integer(problem, "percent"));
}

struct ks_shape ks_line_for(const struct ks_problem *problem, uint64_t bytes,
                            uint64_t dtype_hundredths, uint64_t i64_hundredths)
{
    const uint64_t per_hundred =
        dtype_hundredths * ks_element_bytes(problem) + i64_hundredths * sizeof(int64_t);

    return ks_line((uint64_t)((unsigned __int128)bytes * 100 / per_hundred));
}

void ks_add_pairs(const struct ks_problem *problem, struct ks_recipe *recipe)
{
    ks_recipe_array(recipe, "keys", KS_IN, KS_I64, problem->shape);
    ks_recipe_array(recipe, "values", KS_IN, problem->dtype, problem->shape);
    ks_recipe_array(recipe, "out_keys", KS_OUT, KS_I64, problem->shape);
    ks_recipe_array(recipe, "out_values", KS_OUT, problem->dtype, problem->shape);
}

struct ks_shape ks_pairs_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line_for(problem, bytes, 200, 200);
}

struct ks_shape ks_in_and_out_for_size(const struct ks_problem *problem, uint64_t bytes)
{
    return ks_line_for(problem, bytes, 200, 0);
}

struct ks_picker ks_picker_of(const struct ks_problem *problem, uint64_t total, uint64_t wanted)
{
    return (struct ks_picker){
        .selection = {ks_stream(problem, "picked"), total, wanted},
        .is_regular = ks_problem_has(problem, "pattern", "regular"),
    };
}

bool ks_pick_next(struct ks_picker *picker)
{
    if (!picker->is_regular) {
        return ks_select_next(&picker->selection);
    }

    /* Spaces the picks evenly, as a line is drawn on a grid of pixels. The last item is always
     * picked. */
    picker->credit += picker->selection.wanted;
    if (picker->credit < picker->selection.total) {
        return false;
    }
    picker->credit -= picker->selection.total;
    return true;
}
