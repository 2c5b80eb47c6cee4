/* Which sets of inputs count as the same. */
#include "tests/unit/unit.h"

#include "core/measure/instance.h"
#include "workloads/recipe.h"

static void an_input_that_recurs_is_noticed_unless_it_is_zeros(void **state)
{
    static struct ks_instance instance;
    struct ks_recipe *recipe = &instance.recipe;
    struct ks_stock stock = {0};
    unsigned char keys[] = {1, 2, 3};
    unsigned char counts[] = {0, 0, 0};
    void *const first[KS_MAX_ARRAYS] = {NULL, keys, counts};
    void *made[KS_MAX_ARRAYS];

    (void)state;
    ks_recipe_clear(recipe);
    ks_recipe_array(recipe, "y", KS_OUT, KS_U8, ks_line(3));
    ks_recipe_array(recipe, "keys", KS_IN, KS_U8, ks_line(3));
    ks_recipe_array(recipe, "counts", KS_INOUT, KS_U8, ks_line(3));
    assert_int_equal(ks_stock_open(&stock, &instance, true, 2), KS_OK);
    ks_stock_add(&stock, recipe, made);
    assert_null(made[0]);

    memcpy(made[1], keys, sizeof keys);
    assert_true(ks_stock_repeats_input(&stock, recipe, first));
    keys[2]++;
    assert_false(ks_stock_repeats_input(&stock, recipe, first));
    ks_stock_close(&stock);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_input_that_recurs_is_noticed_unless_it_is_zeros),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
