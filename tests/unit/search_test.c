#include "tests/unit/unit.h"

#include <math.h>

#include "core/sweep/search/random.h"
#include "core/sweep/search/search.h"
#include "core/util/error.h"

/* The grid has four keys of eight values each, and a configuration's number spells them in octal. */
enum { KEYS = 4, VALUES = 8, GRID = 4096, SEEDS = 5 };

typedef double timer(size_t configuration);

static const char *const NUMBERS[VALUES] = {"-3", "0", "1", "2", "5", "8", "24", "100"};

static int open_arena(void **state)
{
    static struct ks_arena arena;

    ks_arena_init(&arena);
    *state = &arena;
    return 0;
}

static int close_arena(void **state)
{
    ks_arena_free(*state);
    return 0;
}

static int digit(size_t configuration, size_t key)
{
    return (int)(configuration >> (3 * key)) % VALUES;
}

/* The first `count` configurations of the grid. */
static struct ks_space grid(struct ks_arena *arena, size_t count, const char *const *texts)
{
    const char **values = KS_NEW(arena, const char *, count *KEYS);

    for (size_t index = 0; index < count * KEYS; index++) {
        values[index] = texts[digit(index / KEYS, index % KEYS)];
    }
    return (struct ks_space){count, KEYS, values};
}

/* Only one configuration has a time of 1, and eight more have times below 1.2. */
static double bowl(size_t configuration)
{
    static const int best[KEYS] = {2, 6, 3, 5};
    double time = 1;

    for (size_t key = 0; key < KEYS; key++) {
        time += 0.1 * pow(digit(configuration, key) - best[key], 2);
    }
    return time;
}

static double noisy_bowl(size_t configuration)
{
    uint64_t state = configuration;

    return bowl(configuration) * (1 + (double)ks_random_below(&state, 50) / 1000);
}

/* Half of the grid fails, right up to the best configuration. */
static double cliff(size_t configuration)
{
    return digit(configuration, 2) > 3 ? NAN : bowl(configuration);
}

static double always_fails(size_t configuration)
{
    (void)configuration;
    return NAN;
}

static double always_zero(size_t configuration)
{
    (void)configuration;
    return 0;
}

/* Tries `budget` configurations. Whenever the search is told a time, `ahead` others are pending. */
static const size_t *drive(struct ks_arena *arena, struct ks_search *search, timer *time_of,
                           size_t budget, size_t ahead)
{
    size_t *tried = KS_NEW(arena, size_t, budget);
    size_t given = 0;

    for (size_t told = 0; told < budget; told++) {
        for (; given < budget && given <= told + ahead; given++) {
            tried[given] = ks_search_next(search);
        }
        ks_search_tell(search, tried[told], time_of(tried[told]));
    }
    return tried;
}

/* The mean, over some seeds, of the best noiseless time found. */
static double best_found(struct ks_arena *arena, const struct ks_space *space, timer *time_of,
                         size_t budget, size_t ahead)
{
    double sum = 0;

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const size_t *tried =
            drive(arena, ks_search_start(arena, space, seed), time_of, budget, ahead);
        double best = INFINITY;

        for (size_t index = 0; index < budget; index++) {
            best = isnan(time_of(tried[index])) ? best : fmin(best, bowl(tried[index]));
        }
        sum += best;
    }
    return sum / SEEDS;
}

/* Before it starts, the search is told the times of the configurations below `known`. */
static void assert_exhausts(struct ks_arena *arena, const struct ks_space *space, timer *time_of,
                            size_t known, size_t ahead)
{
    struct ks_search *search = ks_search_start(arena, space, 1);
    int *visits = KS_NEW(arena, int, space->count);

    for (size_t configuration = 0; configuration < known; configuration++) {
        ks_search_tell(search, configuration, time_of(configuration));
    }

    const size_t *tried = drive(arena, search, time_of, space->count - known, ahead);

    for (size_t index = 0; index < space->count - known; index++) {
        assert_in_range(tried[index], known, space->count - 1);
        assert_int_equal(visits[tried[index]]++, 0);
    }
    assert_int_equal(ks_search_next(search), space->count);
    assert_int_equal(ks_search_next(search), space->count);
}

static void it_beats_ten_times_as_many_random_draws(void **state)
{
    const struct ks_space space = grid(*state, GRID, NUMBERS);
    uint64_t random = 1;
    double sum = 0;

    for (size_t seed = 0; seed < SEEDS; seed++) {
        double best = INFINITY;

        for (size_t draw = 0; draw < 500; draw++) {
            best = fmin(best, bowl(ks_random_below(&random, GRID)));
        }
        sum += best;
    }

    const double found = best_found(*state, &space, noisy_bowl, 50, 0);

    assert_true(found < 1.05);
    assert_true(found < sum / SEEDS);
}

static void each_extent_acts_as_a_number(void **state)
{
    const char **values = KS_NEW(*state, const char *, GRID);
    const struct ks_space space = {GRID, 1, values};

    for (size_t row = 0; row < GRID; row++) {
        values[row] = ks_arena_format(*state, "%dx%dx%dx%d", digit(row, 0), digit(row, 1),
                                      digit(row, 2), digit(row, 3));
    }
    assert_true(best_found(*state, &space, bowl, 60, 0) < 1.05);
}

static void it_learns_from_words_and_mixtures(void **state)
{
    static const char *const words[VALUES] = {"a", "b", "x", "8x", "-", "1.5", "", "h"};
    static const char *const mixture[VALUES] = {"", "1", "2", "4", "8", "16", "auto", "2x2"};
    const struct ks_space of_words = grid(*state, GRID, words);
    const struct ks_space mixed = grid(*state, GRID, mixture);

    assert_true(best_found(*state, &of_words, bowl, 70, 0) < 1.1);
    assert_true(best_found(*state, &mixed, bowl, 70, 0) < 1.1);
}

static void it_avoids_a_region_that_fails(void **state)
{
    const struct ks_space space = grid(*state, GRID, NUMBERS);
    size_t failures = 0;

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const size_t *tried = drive(*state, ks_search_start(*state, &space, seed), cliff, 60, 0);

        for (size_t index = 10; index < 60; index++) {
            failures += isnan(cliff(tried[index])) != 0;
        }
    }
    assert_in_range(failures, 0, SEEDS * 50 / 5);
    assert_true(best_found(*state, &space, cliff, 60, 0) < 1.05);
}

static void a_seed_fixes_the_choices(void **state)
{
    const struct ks_space space = grid(*state, GRID, NUMBERS);
    const size_t *first = drive(*state, ks_search_start(*state, &space, 7), cliff, 40, 2);
    const size_t *again = drive(*state, ks_search_start(*state, &space, 7), cliff, 40, 2);
    const size_t *other = drive(*state, ks_search_start(*state, &space, 8), cliff, 40, 2);

    assert_memory_equal(first, again, 40 * sizeof *first);
    assert_memory_not_equal(first, other, 40 * sizeof *first);
}

static void it_does_well_with_results_pending(void **state)
{
    const struct ks_space space = grid(*state, GRID, NUMBERS);

    assert_true(best_found(*state, &space, noisy_bowl, 60, 2) < 1.05);
    assert_true(best_found(*state, &space, noisy_bowl, 70, 7) < 1.05);
}

/* One key has two valleys. The many neighbours of its most promising value are nearly as promising. */
static void pending_configurations_spread_out(void **state)
{
    enum { COUNT = 1000, PENDING = 16 };
    const char **values = KS_NEW(*state, const char *, COUNT);
    const struct ks_space space = {COUNT, 1, values};
    size_t beyond_the_ridge = 0;

    for (size_t row = 0; row < COUNT; row++) {
        values[row] = ks_arena_format(*state, "%zu", 2001 + 2 * row);
    }

    struct ks_search *search = ks_search_start(*state, &space, 1);

    for (size_t row = 0; row < COUNT; row += 90) {
        ks_search_tell(search, row, 2 + sin((double)row / 70));
    }
    for (size_t given = 0; given < PENDING; given++) {
        beyond_the_ridge += ks_search_next(search) > 550;
    }
    assert_in_range(beyond_the_ridge, 1, PENDING - 1);
}

static void it_goes_on_from_thousands_of_results(void **state)
{
    const struct ks_space space = grid(*state, GRID, NUMBERS);
    struct ks_search *search = ks_search_start(*state, &space, 1);
    double best = INFINITY;

    for (size_t configuration = 0; configuration < GRID; configuration++) {
        if (configuration % 3 != 0 && bowl(configuration) > 1) {
            ks_search_tell(search, configuration, bowl(configuration));
        }
    }

    const size_t *tried = drive(*state, search, bowl, 10, 2);

    for (size_t index = 0; index < 10; index++) {
        best = fmin(best, bowl(tried[index]));
    }
    assert_true(best == 1);
}

static void it_gives_every_configuration_once(void **state)
{
    const struct ks_space small = grid(*state, 100, NUMBERS);
    const struct ks_space large = grid(*state, GRID, NUMBERS);

    assert_exhausts(*state, &small, bowl, 0, 0);
    assert_exhausts(*state, &small, bowl, 1, 7);
    assert_exhausts(*state, &small, bowl, 20, 60);
    assert_exhausts(*state, &small, bowl, 0, 100);
    assert_exhausts(*state, &large, cliff, 3000, 2);
}

static void times_that_say_nothing_do_no_harm(void **state)
{
    const struct ks_space space = grid(*state, 60, NUMBERS);

    assert_exhausts(*state, &space, always_fails, 0, 2);
    assert_exhausts(*state, &space, always_zero, 0, 2);
}

static void degenerate_spaces_are_exhausted(void **state)
{
    static const char *const same[VALUES] = {"4", "4", "4", "4", "4", "4", "4", "4"};
    static const char *const odd[VALUES] = {
        "1", "01", "-0", "0x0", "1x2x3x4x5", "99999999999999999999", "-99999999999999999999", ""};
    const struct ks_space spaces[] = {
        {0, 0, NULL},          {1, 0, NULL},
        {30, 0, NULL},         grid(*state, 0, NUMBERS),
        grid(*state, 1, same), grid(*state, 30, same),
        grid(*state, 70, odd),
    };

    for (size_t index = 0; index < KS_COUNT(spaces); index++) {
        assert_exhausts(*state, &spaces[index], bowl, 0, 1);
    }
}

static void more_features_than_the_model_takes_do_no_harm(void **state)
{
    enum { COUNT = 40, MANY_KEYS = 80 };
    const char **values = KS_NEW(*state, const char *, COUNT *MANY_KEYS);
    const struct ks_space space = {COUNT, MANY_KEYS, values};
    uint64_t random = 1;

    for (size_t index = 0; index < COUNT * MANY_KEYS; index++) {
        values[index] = ks_arena_format(*state, "%zux%zu", 1 + ks_random_below(&random, 9),
                                        1 + ks_random_below(&random, 9));
    }
    assert_exhausts(*state, &space, bowl, 0, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_beats_ten_times_as_many_random_draws),
        cmocka_unit_test(each_extent_acts_as_a_number),
        cmocka_unit_test(it_learns_from_words_and_mixtures),
        cmocka_unit_test(it_avoids_a_region_that_fails),
        cmocka_unit_test(a_seed_fixes_the_choices),
        cmocka_unit_test(it_does_well_with_results_pending),
        cmocka_unit_test(pending_configurations_spread_out),
        cmocka_unit_test(it_goes_on_from_thousands_of_results),
        cmocka_unit_test(it_gives_every_configuration_once),
        cmocka_unit_test(times_that_say_nothing_do_no_harm),
        cmocka_unit_test(degenerate_spaces_are_exhausted),
        cmocka_unit_test(more_features_than_the_model_takes_do_no_harm),
    };

    return cmocka_run_group_tests(tests, open_arena, close_arena);
}
