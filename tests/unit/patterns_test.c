/* A kernel file's patterns keep to the declared ranges, and a survey tells ordinary values from the
 * rest. */
#include "tests/unit/unit.h"

#include <math.h>
#include <unistd.h>

#include "core/input/kernel/file.h"
#include "core/measure/verify/survey.h"
#include "workloads/data.h"
#include "workloads/recipe.h"

enum { MOST = 300, TRIALS = 400, INPUT = 1 };

static struct ks_recipe recipe;

/* Checks each pattern of `x = in DTYPE[count] random LOW..HIGH`. */
static void check_range(const char *dtype, uint64_t count, double low, double high, uint64_t seed)
{
    char path[] = "/tmp/patternsXXXXXX.kernel";
    FILE *file = fdopen(mkstemps(path, (int)strlen(".kernel")), "w");
    struct ks_problem problem = {.dtype = KS_F32, ks_line(count), count, seed, KS_LANGUAGE_C};
    struct ks_message error = {""};
    struct ks_arena arena;
    char source[sizeof path + 2];

    snprintf(source, sizeof source, "%s.c", path);
    fclose(fopen(source, "w"));
    fprintf(file,
            "[kernel]\nsource = %s\n[buffers]\ny = out f32[1]\nx = in %s[n] random %.17g..%.17g\n"
            "[launch k]\narguments = y, x\n",
            source, dtype, low, high);
    fclose(file);
    ks_arena_init(&arena);
    assert_int_equal(ks_kernel_file_read(&arena, path, &problem.workload, &error), KS_OK);
    unlink(path);
    unlink(source);
    ks_recipe_plan(&recipe, &problem);
    assert_string_equal(recipe.fault.text, "");

    for (enum ks_pattern pattern = 0; pattern < KS_WIDE; pattern++) {
        uint64_t data[MOST];
        double values[MOST];

        assert_int_equal(
            problem.workload->sources->fill_input(
                &problem, &recipe, INPUT, (struct ks_filling){.pattern = pattern}, data, &error),
            KS_OK);
        ks_load_numbers(recipe.arrays[INPUT].dtype, data, 0, count, values);
        for (uint64_t index = 0; index < count; index++) {
            assert_true(values[index] >= low && values[index] <= high);
            assert_true(pattern != KS_RAMP || index == 0 ||
                        (high > 0 ? values[index] >= values[index - 1]
                                  : values[index] <= values[index - 1]));
        }
    }
    ks_arena_free(&arena);
}

static void every_pattern_keeps_to_the_range_and_a_ramp_to_one_direction(void **state)
{
    static const char *const dtypes[] = {"f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64"};

    (void)state;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        const double first = (double)ks_draw_up_to(trial, 0, 40) - 20;
        const double second = trial % 5 == 0 ? 0 : (double)ks_draw_up_to(trial, 1, 254) - 127;

        check_range(dtypes[trial % KS_COUNT(dtypes)],
                    1 + ks_draw_up_to(trial, 2, trial % 3 == 0 ? 4 : MOST - 1), fmin(first, second),
                    fmax(first, second), trial);
    }
    check_range("f64", MOST, -1.7e308, 1.7e308, 1);
    check_range("u64", MOST, 0, 0x1p63, 1);
    check_range("i64", MOST, -0x1p63, 0x1p62, 1);
}

static double ordinary_rms(const double *values, uint64_t count)
{
    struct ks_survey survey;

    ks_survey(&(struct ks_subject){count, .values = {KS_F64, values, 0}}, &survey);
    return ks_survey_rms(&survey, ks_survey_ceiling(&survey));
}

static void a_mask_of_any_share_stays_out_of_the_scale(void **state)
{
    static const double masks[] = {-1e4, -1e9, 1e300};
    double values[MOST];

    (void)state;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        const uint64_t ordinary = 4 + ks_draw_up_to(trial, MOST, MOST - 4);
        double squares = 0;

        for (uint64_t index = 0; index < MOST; index++) {
            values[index] = index < ordinary ? 1 + (double)ks_draw_up_to(trial, index, 1000) / 100
                                             : masks[trial % KS_COUNT(masks)];
            squares += index < ordinary ? values[index] * values[index] : 0;
        }
        assert_true(fabs(ordinary_rms(values, MOST) / sqrt(squares / (double)ordinary) - 1) <
                    1e-12);
    }
    assert_true(fabs(ordinary_rms((double[]){3e200, 0, -4e200, 0}, 4) / 2.5e200 - 1) < 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pattern_keeps_to_the_range_and_a_ramp_to_one_direction),
        cmocka_unit_test(a_mask_of_any_share_stays_out_of_the_scale),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
