/* The 16-bit floats, over all their values, and the limits of the integers. */
#include "workloads/scalars.h"

#include <math.h>

#include "tests/unit/unit.h"

static uint16_t bits_of(enum ks_dtype dtype, double value)
{
    uint16_t bits = 0;

    ks_store_float(dtype, &bits, 0, value);
    return bits;
}

static double value_of(enum ks_dtype dtype, uint16_t bits)
{
    return ks_load_float(dtype, &bits, 0);
}

static void known_values_have_their_bits(void **state)
{
    (void)state;
    assert_int_equal(bits_of(KS_F16, 1), 0x3c00);
    assert_int_equal(bits_of(KS_F16, -65504), 0xfbff);
    assert_int_equal(bits_of(KS_F16, 0x1p-24), 0x0001);
    assert_int_equal(bits_of(KS_F16, 65520), 0x7c00);
    assert_int_equal(bits_of(KS_F16, INFINITY), 0x7c00);
    assert_int_equal(bits_of(KS_BF16, -2.5), 0xc020);
    assert_int_equal(bits_of(KS_BF16, 1e300), 0x7f80);
    assert_true(isnan(value_of(KS_F16, bits_of(KS_F16, NAN))));
}

static void each_value_returns_and_ties_round_to_even(void **state)
{
    (void)state;
    for (enum ks_dtype dtype = KS_F16; dtype <= KS_BF16; dtype++) {
        uint16_t bits = 0;

        for (; isfinite(value_of(dtype, bits + 1)); bits++) {
            const double between = (value_of(dtype, bits) + value_of(dtype, bits + 1)) / 2;

            assert_int_equal(bits_of(dtype, value_of(dtype, bits)), bits);
            assert_int_equal(bits_of(dtype, between), bits + bits % 2);
        }
        assert_true(value_of(dtype, bits) == ks_float_traits_of(dtype).largest);
        assert_true(isnan(value_of(dtype, (uint16_t)ks_float_traits_of(dtype).signalling_nan)));
    }
}

static void integers_fit_up_to_their_limits(void **state)
{
    (void)state;
    for (enum ks_dtype dtype = 0; dtype < KS_DTYPE_COUNT; dtype++) {
        const struct ks_dtype_info type = ks_dtype_describe(dtype);

        if (type.kind != 'f' && type.lanes == 1) {
            const ks_integer span = (ks_integer)1 << 8 * type.bytes;
            const ks_integer least = type.kind == 'i' ? -span / 2 : 0;

            assert_true(ks_integer_fits(dtype, least) && ks_integer_fits(dtype, least + span - 1));
            assert_false(ks_integer_fits(dtype, least - 1) || ks_integer_fits(dtype, least + span));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values_have_their_bits),
        cmocka_unit_test(each_value_returns_and_ties_round_to_even),
        cmocka_unit_test(integers_fit_up_to_their_limits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
