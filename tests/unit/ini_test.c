#include "tests/unit/unit.h"

#include "core/input/experiment/ini.h"
#include "core/util/text.h"

/* The first section as `NAME: key=value@line ...`, or the error. */
static struct ks_message read_back(const char *text)
{
    struct ks_message result = {""};
    struct ks_arena arena;
    struct ks_ini ini = {.arena = &arena, .file = "f"};

    ks_arena_init(&arena);
    if (ks_ini_parse(&ini, text, strlen(text), &result) == KS_OK) {
        const struct ks_section *section = ini.sections;

        ks_append(result.text, sizeof result.text, "%s:", section->name);
        for (const struct ks_entry *entry = section->entries;
             entry < section->entries + section->entry_count; entry++) {
            for (size_t index = 0; index < entry->value_count; index++) {
                ks_append(result.text, sizeof result.text, " %s=%s@%u", entry->key,
                          entry->values[index].text, entry->values[index].line);
            }
        }
    }
    ks_arena_free(&arena);
    return result;
}

static void lines_are_read_as_people_mean_them(void **state)
{
    static const char *const cases[][2] = {
        {"[a]\nx = 1\n  y = 2\n  z: 3", "a: x=1@2 y=2@3 z=3@4"},
        {"[a]\nx = 1,\n\n  ; gap\n  opencl:1\n", "a: x=1@2 x=opencl:1@5"},
        {"[a]\nx = 1\n  [b]\ny = 2", "a: x=1@2"},
        {"[a]\nx = 1;c\ny = 2 # it's\nz = 3#c", "a: x=1@2 y=2@3 z=3@4"},
        {"[a]\nx = \"./a ;b#.so\" ; c", "a: x=./a ;b#.so@2"},
        {"[a]\nx = ./it's.so ; isn't", "a: x=./it's.so@2"},
        {"[a]\nX:a=b", "a: x=a=b@2"},
        {"[a] ; see [c]\r\rx = 1\r\ny = 2", "a: x=1@3 y=2@4"},
        {"[C# [1]]\nx = 1", "C# [1]: x=1@2"},
        {"[a]\n= 1", "f:2: expected KEY = VALUE, not '= 1'"},
        {"[a]\n  1, 2", "f:2: expected KEY = VALUE, not '1, 2'"},
        {"[a]\nx = 1\n2\ny",
         "f:3: expected KEY = VALUE, not '2'; indent a line that continues a list"},
        {"[a]\n'x ;y'", "f:2: expected KEY = VALUE, not ''x ;y''"},
        {"[a]\nx = 1\nX = 2", "f:3: the key 'X' is given twice, first on line 2"},
        {"[a]\nx =\n  '1 ;2', ...", "a: x=1 ;2@3 x=...@3"},
        {"[a]\nx, ' ;' = 1", "a: x, ' ;'=1@2"},
        {"x = 1\n[a]", "f:1: 'x' stands before any section; put it under [defaults]"},
        {"[ a ]", "a:"},
        {"[a ;b] # c\n  x = 1", "a ;b: x=1@2"},
        {"[a]\n[b]\n[A]", "f:3: the section 'A' is given twice, first on line 1"},
        {"[a]\nx = 1\n[b]\n  2", "f:4: expected KEY = VALUE, not '2'"},
        {"[a] b", "f:1: a section's header is [NAME], alone on its line"},
        {"[a]\n[]", "f:2: the section has no name"},
        {"\uFEFF[a\u00D7]\nx\u00A0= \u201C2\u00D72\u201D", "a\u00D7: x=2x2@2"},
        {"[a]\nx = \1", "f:2: the line holds a control character"},
    };

    (void)state;
    for (size_t index = 0; index < KS_COUNT(cases); index++) {
        assert_string_equal(read_back(cases[index][0]).text, cases[index][1]);
    }
}

/* inih takes 49 bytes of a section's name, and under 200 of a line. */
static void no_length_makes_a_difference(void **state)
{
    (void)state;
    for (int length = 1; length < 420; length++) {
        char filler[420] = "";
        char text[4096];
        char expected[1024];

        memset(filler, 'v', (size_t)length);
        snprintf(text, sizeof text, "[a]\nx = \"%s ; [b] = #c\"\ny = 1", filler);
        snprintf(expected, sizeof expected, "a: x=%s ; [b] = #c@2 y=1@3", filler);
        assert_string_equal(read_back(text).text, expected);

        snprintf(text, sizeof text, "[%s]\n%*sx%*s= 1 ; %s\n%*s2", filler, length, "", length, "",
                 filler, length, "");
        snprintf(expected, sizeof expected, "%s: x=1@2 x=2@3", filler);
        assert_string_equal(read_back(text).text, expected);

        snprintf(text, sizeof text, "[a]\nx = %s\n %s", filler, filler);
        snprintf(expected, sizeof expected, "a: x=%s@2 x=%s@3", filler, filler);
        assert_string_equal(read_back(text).text, expected);

        snprintf(text, sizeof text, "[a]\n%s = 1", filler);
        snprintf(expected, sizeof expected,
                 length <= 128 ? "a: %s=1@2" : "f:2: expected KEY = VALUE, not '%.80s'", filler);
        assert_string_equal(read_back(text).text, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_read_as_people_mean_them),
        cmocka_unit_test(no_length_makes_a_difference),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
