#include "tests/unit/unit.h"

#include "core/input/experiment/quantity.h"
#include "core/util/error.h"
#include "workloads/data.h"

static void amounts_follow_their_units(void **state)
{
    static const struct {
        const char *text;
        uint64_t bytes;
        uint64_t count; /* 0: refused */
    } cases[] = {
        {"4096", 4096, 4096},
        {"4K", 4096, 4000},
        {"4 ki", 4096, 4096},
        {"4KiB", 4096, 0},
        {"4kB", 4000, 0},
        {"100M", 104857600, 100000000},
        {"1.5GiB", 1610612736, 0},
        {"0.1k", 102, 100},
        {"2^21", 2097152, 2097152},
        {"3 ^ 4", 81, 81},
        {"1E+6", 1000000, 1000000},
        {"15e-1", 2, 0},
        {"9007199254740993", 9007199254740993, 9007199254740993},
        {"2^63", 0, 0},
        {"1e9999", 0, 0},
        {"-1", 0, 0},
        {"0x10", 0, 0},
        {"inf", 0, 0},
        {"1 2", 0, 0},
        {"1.000", 0, 0},
        {"007", 0, 0},
        {".", 0, 0},
        {"", 0, 0},
    };

    (void)state;
    for (size_t index = 0; index < KS_COUNT(cases); index++) {
        uint64_t bytes = 0;
        uint64_t count = 0;

        assert_int_equal(ks_parse_amount(cases[index].text, KS_BYTES, &bytes) == NULL,
                         cases[index].bytes > 0);
        assert_int_equal(ks_parse_amount(cases[index].text, KS_COUNTS, &count) == NULL,
                         cases[index].count > 0);
        assert_int_equal(bytes, cases[index].bytes);
        assert_int_equal(count, cases[index].count);
    }
}

static void times_percentages_and_shapes(void **state)
{
    struct ks_shape shape;
    double value = 0;

    (void)state;
    assert_true(ks_parse_seconds("250 MS", &value) == NULL && value == 0.25);
    assert_true(ks_parse_seconds("2min", &value) == NULL && value == 120);
    assert_true(ks_parse_seconds("3", &value) == NULL && value == 3);
    assert_non_null(ks_parse_seconds("0s", &value));
    assert_non_null(ks_parse_seconds("5m", &value));
    assert_true(ks_parse_percent("50 %", &value) == NULL && value == 0.5);
    assert_non_null(ks_parse_percent("101%", &value));

    assert_null(ks_parse_shape("0 X 2^3x1Ki", &shape));
    assert_memory_equal(&shape, &((struct ks_shape){3, {0, 8, 1024}}), sizeof shape);
    assert_non_null(ks_parse_shape("4x", &shape));
    assert_non_null(ks_parse_shape("1x1x1x1x1", &shape));
}

/* A range that ends on one of its values keeps it, and one that ends just short does not. */
static void ranges_end_where_they_should(void **state)
{
    (void)state;
    for (uint64_t trial = 0; trial < 2000; trial++) {
        const uint64_t first = 1 + ks_draw_up_to(1, trial, 5000);
        const uint64_t factor = 2 + ks_draw_up_to(2, trial, 14);
        const uint64_t steps = 1 + ks_draw_up_to(3, trial, 9);
        const uint64_t short_by = trial % 2;
        struct ks_range range;
        uint64_t last = first;
        char text[96];

        for (uint64_t step = 0; step < steps; step++) {
            last *= factor;
        }
        snprintf(text, sizeof text, "%ju..%ju *%ju", (uintmax_t)first, (uintmax_t)(last - short_by),
                 (uintmax_t)factor);
        assert_null(ks_parse_range(text, KS_COUNTS, &range));
        assert_int_equal(range.count, steps + 1 - short_by);
        assert_int_equal(ks_range_at(&range, steps), last);
    }
}

static void an_exponent_is_not_a_step(void **state)
{
    struct ks_range range;

    (void)state;
    assert_null(ks_parse_range("1e+3..1e+4+1e+3", KS_COUNTS, &range));
    assert_int_equal(range.count, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amounts_follow_their_units),
        cmocka_unit_test(times_percentages_and_shapes),
        cmocka_unit_test(ranges_end_where_they_should),
        cmocka_unit_test(an_exponent_is_not_a_step),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
