/* How far a kernel file's outputs may be from the reference's. docs/verification.md gives the
 * rules. */
#ifndef KS_VERIFY_BOUNDS_H
#define KS_VERIFY_BOUNDS_H

#include "core/measure/verify/expectation.h"
#include "core/measure/verify/survey.h"

static inline struct ks_numbers ks_expected_of(const struct ks_recipe *recipe,
                                               const struct ks_expectation *expectation,
                                               size_t index)
{
    return (struct ks_numbers){recipe->arrays[index].dtype, expectation->outputs[index], 0};
}

static inline struct ks_numbers ks_input_of(const struct ks_recipe *recipe,
                                            const struct ks_expectation *expectation, size_t index)
{
    return (struct ks_numbers){recipe->arrays[index].dtype, expectation->inputs[index], 0};
}

/* The bound of an output as its tolerance gives it. `survey` is that of its expected values. */
struct ks_bound ks_plain_bound(const struct ks_recipe *recipe,
                               const struct ks_expectation *expectation, size_t index,
                               const struct ks_survey *survey);

/* For random inputs: tightens the criteria's bound until a constant and a copy of an input would
 * fail, or else notes that as a weakness. */
void ks_tighten_bound(const struct ks_recipe *recipe, const struct ks_expectation *expectation,
                      size_t index);

/* For the other patterns, which look for missing parts and not for precision: widens the criteria's
 * bound by the rounding that such inputs can add, and notes if that hides a spike. `random` is the
 * first pass. */
void ks_widen_bound(const struct ks_recipe *recipe, const struct ks_expectation *expectation,
                    size_t index, const struct ks_expectation *random);

/* Of the arrays but scratch. No sum is longer. */
uint64_t ks_largest_count(const struct ks_recipe *recipe);

/* The most that rounding can add up to in a float output, as a share of an element's size. */
double ks_worst_rounding(const struct ks_recipe *recipe, size_t index);

#endif
