/* A kernel file's expressions, held against the C compiler's own. */
#include "core/input/kernel/expression.h"

#include "tests/unit/unit.h"

static const struct ks_names names = {.axes = {"n"}, .axis_count = 1};

static enum ks_status value_of(const char *text, int64_t n, int64_t *value,
                               struct ks_message *error)
{
    const struct ks_problem problem = {.dtype = KS_F64, .shape = {1, {n}}, .elements = n};
    const struct ks_value typed = {.text = text, .file = "f", .line = 3};
    struct ks_expression expression;
    struct ks_arena arena;

    ks_arena_init(&arena);

    enum ks_status status = ks_expression_parse(&arena, &names, &typed, false, &expression, error);

    status = status == KS_OK ? ks_expression_value(&expression, &problem, value, error) : status;
    ks_arena_free(&arena);
    return status;
}

static void assert_value(const char *text, int64_t n, int64_t expected)
{
    struct ks_message error = {""};
    int64_t value = 0;

    if (value_of(text, n, &value, &error) != KS_OK || value != expected) {
        fail_msg("%s with n = %ld gives %ld, not %ld %s", text, (long)n, (long)value,
                 (long)expected, error.text);
    }
}

static void assert_refused(const char *text, const char *cause)
{
    struct ks_message error = {""};
    int64_t value = 0;

    if (value_of(text, 5, &value, &error) == KS_OK || strstr(error.text, cause) == NULL) {
        fail_msg("%s gives '%s'", text, error.text);
    }
}

#pragma GCC diagnostic ignored "-Wparentheses"
#define AS_IN_C(expression) assert_value(#expression, n, expression)

static void operators_bind_as_in_c(void **state)
{
    (void)state;
    for (int64_t n = 1; n < 40; n++) {
        AS_IN_C(100 - n - 3 * n / 2 % 7);
        AS_IN_C(n << 2 + 1 >> 1);
        AS_IN_C(-n / 4 + -n % 4 + ~n + +n);
        AS_IN_C(n | n + 4 & 12 ^ n * 3);
        AS_IN_C(n < 9 == n >= 5 != n <= 20);
        AS_IN_C(n > 30 || n > 3 && !(n % 2));
        AS_IN_C(n < 10 ? n < 5 ? 1 : 2 : n < 20 ? 3 : 0x10 + 4L);
        AS_IN_C(n != 7 && 70 / (n - 7) > 5);
        AS_IN_C(n == 7 ? 0 : 70 / (n - 7));
    }
}

static void functions_round_and_choose(void **state)
{
    (void)state;
    assert_value("ceil_div(n, 4)", 8, 2);
    assert_value("ceil_div(n, 4)", 9, 3);
    assert_value("ceil_div(-n, 4)", 9, -2);
    assert_value("ceil_div(n, 2)", INT64_MAX, INT64_C(1) << 62);
    assert_value("min(n, 7, 9) * max(n, 7)", 8, 56);
    assert_value("log2(n)", 1, 0);
    assert_value("log2(n)", 1023, 9);
    assert_value("log2(n)", 1024, 10);
    assert_value("log2(n)", INT64_MAX, 62);
    assert_value("sizeof(dtype) + sizeof(u16) + elements", 8, 18);
}

static void faults_name_their_cause(void **state)
{
    char deep[200] = "";

    (void)state;
    assert_refused("1 / (n - 5)", "f:3: '1 / (n - 5)' divides by zero, with n = 5");
    assert_refused("1 % 0", "divides by zero");
    assert_refused("9223372036854775807 + 1", "overflows");
    assert_refused("9223372036854775808", "overflows");
    assert_refused("(-9223372036854775807 - 1) / -1", "overflows");
    assert_refused("4294967296 * 4294967296", "overflows");
    assert_refused("1 << 63", "overflows");
    assert_refused("1 >> 64", "shifts by");
    assert_refused("log2(n - 5)", "log2 of less than 1");
    assert_refused("log2(n, 2)", "expected ')'");
    assert_refused("010", "not a plain whole number");
    assert_refused("1.5", "not a plain whole number");
    assert_refused("n n", "expected an operator before 'n'");
    assert_refused("n = 5", "expected an operator");
    assert_refused("(n", "expected ')'");
    assert_refused("n *", "expected a number or a name at its end");
    assert_refused("sqrt(n)", "unknown function");

    memset(deep, '(', sizeof deep - 1);
    assert_refused(deep, "limit of 64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_c),
        cmocka_unit_test(functions_round_and_choose),
        cmocka_unit_test(faults_name_their_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
