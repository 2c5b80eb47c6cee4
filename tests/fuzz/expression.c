/* Expressions: each is refused with a reason, or has the same outcome with parentheses around it. */
#include "core/input/kernel/expression.h"

#include <math.h>

#include "tests/fuzz/fuzz.h"
#include "workloads/recipe.h"

static const struct ks_names names = {
    .axes = {"rows", "n"},
    .axis_count = 2,
    .tunables = {{.name = "BX", .words = "32 0", .default_value = "32"},
                 {.name = "MODE", .words = "fast 3", .default_value = "fast"}},
    .tunable_count = 2,
};

static enum ks_status value_of(struct ks_arena *arena, const char *text, int64_t *value,
                               struct ks_message *error)
{
    const struct ks_given given[] = {ks_given_of("0"), {NULL, 0}};
    const struct ks_problem problem = {
        .dtype = KS_F64, .shape = {2, {7, INT64_MAX}}, .elements = 21, .parameters = given};
    const struct ks_value typed = {.text = text, .file = "fuzz.kernel", .line = 1};
    struct ks_expression expression;

    float scalar = 0;

    if (ks_expression_parse(arena, &names, &typed, true, &expression, error) == KS_OK &&
        ks_expression_store(&expression, &problem, KS_F32, &scalar, error) == KS_OK) {
        EXPECT(isfinite(scalar));
    }
    KS_TRY(ks_expression_parse(arena, &names, &typed, false, &expression, error));
    return ks_expression_value(&expression, &problem, value, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct ks_arena arena;
    struct ks_message error = {""};
    int64_t value = 0;
    int64_t again = 0;

    ks_arena_init(&arena);

    const char *text = ks_arena_copy_span(&arena, (const char *)data, bytes);

    if (value_of(&arena, text, &value, &error) != KS_OK) {
        EXPECT(strncmp(error.text, "fuzz.kernel:1: ", strlen("fuzz.kernel:1: ")) == 0);
    } else if (value_of(&arena, ks_arena_format(&arena, "(%s)", text), &again, &error) == KS_OK) {
        EXPECT(again == value);
    } else {
        EXPECT(strstr(error.text, "nested past the limit") != NULL);
    }
    ks_arena_free(&arena);
    return 0;
}
