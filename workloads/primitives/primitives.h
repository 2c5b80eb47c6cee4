/* What the parallel primitives share: their defaults, and how `percent` and `pattern` shape data. */
#ifndef KS_WORKLOADS_PRIMITIVES_H
#define KS_WORKLOADS_PRIMITIVES_H

#include "workloads/data.h"
#include "workloads/recipe.h"

#define KS_PRIMITIVE                                                                               \
    .dtypes = "i32 u8 u32 i64 f32 f64 i32x2 u8x4 f64x3 f32x4", .rank = 1,                          \
    .default_extent = {"elements", "2^21"},                                                        \
    .checked_shapes = "1, 2, 7, 63, 64, 65, 1023, 1025, 4097, 32769, 200003"

#define KS_PERCENT_PARAMETER                                                                       \
    {                                                                                              \
        .name = "percent", .minimum = 1, .maximum = 100, .default_value = "10",                    \
        .help = "k, as a share of the elements", .checked = "1, 37, 100"                           \
    }

/* `percent` and `pattern`. */
extern const struct ks_parameter_info ks_share_parameters[2];

/* k: `percent` of the elements, and at least 1. */
uint64_t ks_share(const struct ks_problem *problem);

/* The length at which a workload's arrays take `bytes`. The last two arguments count its arrays of
 * the dtype and of i64 in hundredths of that length: a whole array is 100, and one of k elements is
 * `percent`. */
struct ks_shape ks_line_for(const struct ks_problem *problem, uint64_t bytes,
                            uint64_t dtype_hundredths, uint64_t i64_hundredths);

/* The arrays of the primitives that work by key, in the order in which ks_add_pairs adds them. */
enum { KEYS, VALUES, OUT_KEYS, OUT_VALUES };

void ks_add_pairs(const struct ks_problem *problem, struct ks_recipe *recipe);

/* The `shape_for_size` of the primitives that work by key, and of those with an `x` and a `y`. */
struct ks_shape ks_pairs_for_size(const struct ks_problem *problem, uint64_t bytes);
struct ks_shape ks_in_and_out_for_size(const struct ks_problem *problem, uint64_t bytes);

/* Picks exactly `wanted` of `total` items, at random or evenly spaced. Ask once for each. */
struct ks_picker {
    struct ks_selection selection;
    bool is_regular;
    uint64_t credit;
};

struct ks_picker ks_picker_of(const struct ks_problem *problem, uint64_t total, uint64_t wanted);
bool ks_pick_next(struct ks_picker *picker);

#endif
