/* How wrong elements are counted and placed. */
#include "tests/unit/unit.h"

#include "core/measure/verify/mismatch.h"

/* The picture has a character for each element, and `x` is wrong. */
static void expect(const char *picture, uint64_t row_length, const char *text)
{
    struct ks_mismatches found = {strlen(picture), .row_length = row_length};

    for (uint64_t element = 0; picture[element] != '\0'; element++) {
        if (picture[element] == 'x') {
            ks_mismatches_add(&found, element);
        }
    }
    assert_string_equal(ks_mismatches_text(&found).text, text);
}

static void a_line_has_ends_stretches_and_strides(void **state)
{
    (void)state;
    expect("x", 0, "");
    expect("xxx", 0, "all 3 elements are wrong");
    expect("x...", 0, "1 of 4 elements is wrong: the first");
    expect("..x.", 0, "1 of 4 elements is wrong");
    expect("...xx", 0, "2 of 5 elements are wrong: the last 2");
    expect(".xxx.", 0, "3 of 5 elements are wrong: all from 1 to 3");
    expect(".x..x..x..", 0, "3 of 10 elements are wrong: every 3rd, from 1 to 7");
    expect("x.x.x...x.x.x.x.x", 0, "8 of 17 elements are wrong: some of every 2nd, from 0 to 16");
    expect(".xxx.xxx.xxx.xxx", 0, "12 of 16 elements are wrong: all but every 4th, from 1 to 15");
    expect(".xxx.xx.xxxx.xxx", 0, "12 of 16 elements are wrong: some from 1 to 15");
    expect("x...x", 0, "2 of 5 elements are wrong: some from 0 to 4");
}

static void a_grid_has_rows_columns_and_a_border(void **state)
{
    (void)state;
    expect("........xxxx", 4, "4 of 12 elements are wrong: in row 2, the last");
    expect("....x.xx....", 4, "3 of 12 elements are wrong: in row 1");
    expect("xxxxxxxx....", 4, "8 of 12 elements are wrong: in rows 0 to 1 of 3");
    expect(".x...x...x..", 4, "3 of 12 elements are wrong: in column 1");
    expect("..xx..xx..xx", 4, "6 of 12 elements are wrong: in columns 2 to 3 of 4");
    expect("xxxxx..xxxxx", 4, "10 of 12 elements are wrong: on the border");
    expect("..........xx", 4, "2 of 12 elements are wrong: the last 2");
    expect(".x..x..x..x.", 5, "4 of 12 elements are wrong: every 3rd, from 1 to 10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_has_ends_stretches_and_strides),
        cmocka_unit_test(a_grid_has_rows_columns_and_a_border),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
