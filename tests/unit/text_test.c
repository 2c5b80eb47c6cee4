#include "tests/unit/unit.h"

#include <math.h>

#include "core/csv/writer.h"
#include "core/util/text.h"

static void numbers_are_plain_decimals(void **state)
{
    (void)state;
    assert_string_equal(ks_format_number(1234567890.4, 6).text, "1234567890");
    assert_string_equal(ks_format_number(0.00000123456789, 6).text, "0.00000123457");
    assert_string_equal(ks_format_number(100, 6).text, "100");
    assert_string_equal(ks_format_number(0, 6).text, "0");
    assert_string_equal(ks_format_number(INFINITY, 6).text, "");
    assert_string_equal(ks_format_number(NAN, 6).text, "");
    assert_string_equal(ks_format_bytes(1536).text, "1.5 KiB");
    assert_string_equal(ks_format_bytes(UINT64_MAX).text, "16 EiB");
    assert_string_equal(ks_format_seconds(0.0123456).text, "12.3 ms");
}

static void formulas_are_guarded_and_so_is_what_looks_guarded(void **state)
{
    (void)state;
    assert_true(ks_csv_is_guarded("=1+1") && ks_csv_is_guarded("-a") && ks_csv_is_guarded("@a"));
    assert_true(ks_csv_is_guarded("'=1+1") && ks_csv_is_guarded(" +1"));
    assert_false(ks_csv_is_guarded("'tis") || ks_csv_is_guarded("a=1") || ks_csv_is_guarded(""));
}

static void only_bytes_that_are_not_utf8_are_replaced(void **state)
{
    char sound[] = "caf\xc3\xa9 \xe6\x97\xa5";
    char damaged[] = "caf\xe9 \xe6\x97\xa5 \xe6\x97";

    (void)state;
    assert_true(ks_repair_utf8(sound));
    assert_false(ks_repair_utf8(damaged));
    assert_string_equal(damaged, "caf? \xe6\x97\xa5 ??");
}

static void merged_notes_stand_once_each(void **state)
{
    struct ks_message notes = {"slow; 50% left"};

    (void)state;
    ks_merge_notes(&notes, &(struct ks_message){""});
    ks_merge_notes(&notes, &(struct ks_message){"short; slow; odd"});
    ks_merge_notes(&notes, &(struct ks_message){"50% left"});
    assert_string_equal(notes.text, "slow; 50% left; short; odd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_plain_decimals),
        cmocka_unit_test(formulas_are_guarded_and_so_is_what_looks_guarded),
        cmocka_unit_test(only_bytes_that_are_not_utf8_are_replaced),
        cmocka_unit_test(merged_notes_stand_once_each),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
