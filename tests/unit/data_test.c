#include "tests/unit/unit.h"

#include <float.h>
#include <math.h>

#include "workloads/data.h"
#include "workloads/primitives/order.h"
#include "workloads/recipe.h"

enum { COUNT = 20000 };

/* Rows of different releases are compared, so the inputs may never change. */
static void the_generator_is_splitmix64(void **state)
{
    (void)state;
    assert_int_equal(ks_draw(0, 0), 0xe220a8397b1dcdaf);
    assert_int_equal(ks_draw(0, 1), 0x6e789e6aa1b965f4);
}

static void float_addends_are_whole_bounded_and_never_zero(void **state)
{
    const struct ks_problem problem = {.seed = 1};
    const struct ks_array array = {"x", .dtype = KS_F32, .count = COUNT};
    static float values[COUNT];
    int seen[63] = {0};

    (void)state;
    ks_seed_addends(&problem, &array, values);
    for (size_t index = 0; index < COUNT; index++) {
        assert_true(fabsf(values[index]) <= 31 && values[index] == truncf(values[index]));
        seen[(int)values[index] + 31]++;
    }
    for (int value = -31; value <= 31; value++) {
        assert_in_range(seen[value + 31], value == 0 ? 0 : 240, value == 0 ? 0 : 410);
    }
}

static double key_as_real(enum ks_dtype scalar, uint64_t rank)
{
    double storage = 0;
    float narrow = 0;
    void *place = scalar == KS_F32 ? (void *)&narrow : (void *)&storage;

    ks_store_key(scalar, place, 0, rank);
    assert_int_equal(ks_load_key(scalar, place, 0), rank);
    return scalar == KS_F32 ? narrow : storage;
}

static void float_keys_are_the_normal_numbers_in_order(void **state)
{
    const uint64_t narrow = ks_last_key(KS_F32);
    const uint64_t wide = ks_last_key(KS_F64);

    (void)state;
    assert_true(key_as_real(KS_F32, 0) == -FLT_MAX && key_as_real(KS_F32, narrow) == FLT_MAX);
    assert_true(key_as_real(KS_F32, narrow / 2) == -FLT_MIN);
    assert_true(key_as_real(KS_F32, narrow / 2 + 1) == FLT_MIN);
    assert_true(key_as_real(KS_F64, 0) == -DBL_MAX && key_as_real(KS_F64, wide) == DBL_MAX);
    for (uint64_t trial = 0; trial < COUNT; trial++) {
        const uint64_t rank = ks_draw_up_to(1, trial, wide - 1);

        assert_true(key_as_real(KS_F64, rank) < key_as_real(KS_F64, rank + 1));
    }
}

static void the_reference_sort_is_stable_on_skewed_keys(void **state)
{
    static int64_t keys[COUNT];

    (void)state;
    for (uint64_t index = 0; index < COUNT; index++) {
        keys[index] = (int64_t)ks_draw(1, index) >> ks_draw_up_to(2, index, 63);
    }

    struct ks_ranked *order = ks_order(KS_I64, keys, COUNT);

    for (uint64_t place = 1; place < COUNT; place++) {
        const uint64_t before = order[place - 1].index;
        const uint64_t here = order[place].index;

        assert_true(keys[before] < keys[here] || (keys[before] == keys[here] && before < here));
    }
    free(order);
}

static void shapes_and_shares_are_exact_and_saturate(void **state)
{
    const struct ks_shape huge = {2, {UINT64_C(1) << 40, UINT64_C(1) << 40}};

    (void)state;
    assert_int_equal(ks_shape_of(2, 4095).extent[0], 32);
    assert_int_equal(ks_shape_of(2, 4095).extent[1], 127);
    assert_int_equal(ks_shape_of(2, 4096).extent[0], 64);
    assert_int_equal(ks_shape_of(3, 999).extent[2], 9);
    assert_int_equal(ks_shape_of(3, 1000).extent[2], 10);
    assert_int_equal(ks_shape_of(3, INT64_MAX).extent[0], 2097151);
    assert_int_equal(ks_shape_elements(&huge), UINT64_MAX);
    assert_int_equal(ks_percent_of(2097152, 15), 314572);
    assert_int_equal(ks_percent_of(INT64_MAX, 100), INT64_MAX);
    assert_int_equal(ks_percent_of(9, 10), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_generator_is_splitmix64),
        cmocka_unit_test(float_addends_are_whole_bounded_and_never_zero),
        cmocka_unit_test(float_keys_are_the_normal_numbers_in_order),
        cmocka_unit_test(the_reference_sort_is_stable_on_skewed_keys),
        cmocka_unit_test(shapes_and_shares_are_exact_and_saturate),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
