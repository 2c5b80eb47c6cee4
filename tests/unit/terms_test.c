#include "tests/unit/unit.h"

#include "core/analysis/best/contest.h"
#include "core/util/error.h"

static void terms_are_found_in_any_case_and_written_as_they_were(void **state)
{
    struct ks_arena arena;

    (void)state;
    ks_arena_init(&arena);

    const struct ks_terms terms = ks_terms_parse(&arena, " bare  Tile=8x8 flags=-DA=1 empty= ");

    assert_int_equal(terms.count, 4);
    assert_null(ks_terms_find(terms, "bare"));
    assert_null(ks_terms_find(terms, "til"));
    assert_string_equal(ks_terms_find(terms, "tile"), "8x8");
    assert_string_equal(ks_terms_find(terms, "flags"), "-DA=1");
    assert_string_equal(ks_terms_find(terms, "empty"), "");
    assert_string_equal(ks_terms_text(&arena, terms, (const char *[]){"FLAGS"}, 1),
                        " bare Tile=8x8 empty=");
    assert_int_equal(ks_terms_parse(&arena, "").count, 0);
    ks_arena_free(&arena);
}

static void settings_have_three_parts(void **state)
{
    struct ks_arena arena;

    (void)state;
    ks_arena_init(&arena);

    const struct ks_settings all =
        ks_settings_parse(&arena, "seed=1 best_of=A+B defaults=A=1.0,B=1e+3 source=ab warmup=0");
    const struct ks_settings plain = ks_settings_parse(&arena, "seed=1");

    assert_string_equal(all.measuring, "seed=1 warmup=0");
    assert_string_equal(all.best_of, "A+B");
    assert_string_equal(all.source, "ab");
    assert_int_equal(all.defaults.count, 2);
    assert_string_equal(ks_terms_find(all.defaults, "B"), "1e+3");
    assert_int_equal(plain.defaults.count, 0);
    assert_string_equal(plain.measuring, "seed=1");
    assert_string_equal(plain.best_of, "");
    assert_string_equal(plain.source, "");
    ks_arena_free(&arena);
}

/* A case leaves out a key that has its default, and competes all the same. */
static void cases_compete_if_they_differ_only_in_the_keys(void **state)
{
    static const char *const keys[] = {"tile"};
    static const struct {
        const char *scope;
        const char *text;
    } cases[] = {
        {"a", "size=1"}, {"a", "size=2 tile=4"}, {"b", "size=1 tile=4"}, {"A", "SIZE=1 tile=4"}};
    struct ks_arena arena;
    const char *found[KS_COUNT(cases)];

    (void)state;
    ks_arena_init(&arena);
    for (size_t index = 0; index < KS_COUNT(cases); index++) {
        const struct ks_terms terms = ks_terms_parse(&arena, cases[index].text);

        found[index] = ks_contest_key(&arena, cases[index].scope, terms, keys, 1);
    }
    assert_string_equal(found[0], found[3]);
    assert_string_not_equal(found[0], found[1]);
    assert_string_not_equal(found[0], found[2]);
    assert_string_not_equal(found[1], found[2]);
    ks_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_are_found_in_any_case_and_written_as_they_were),
        cmocka_unit_test(settings_have_three_parts),
        cmocka_unit_test(cases_compete_if_they_differ_only_in_the_keys),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
