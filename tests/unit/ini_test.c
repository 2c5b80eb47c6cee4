#include "tests/unit/unit.h"

#include "core/input/experiment/parser.h"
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
        {"[a]\nx = \1", "f:2: the line holds a control character"},
    };

    (void)state;
    for (size_t index = 0; index < KS_COUNT(cases); index++) {
        assert_string_equal(read_back(cases[index][0]).text, cases[index][1]);
    }
}

/* inih gets a value in pieces, and a cut may fall on any character. */
static void a_value_survives_wherever_it_is_cut(void **state)
{
    (void)state;
    for (int length = 1; length < 420; length++) {
        char filler[420] = "";
        char text[512];
        char expected[512];

        memset(filler, 'v', (size_t)length);
        snprintf(text, sizeof text, "[a]\nx = \"%s ; [b] = #c\"\ny = 1", filler);
        snprintf(expected, sizeof expected, "a: x=%s ; [b] = #c@2 y=1@3", filler);
        assert_string_equal(read_back(text).text, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_read_as_people_mean_them),
        cmocka_unit_test(a_value_survives_wherever_it_is_cut),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
