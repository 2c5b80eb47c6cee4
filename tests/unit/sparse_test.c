/* The host's sparse grids: their format, the judge, and the references that are built on them. */
#include "tests/unit/unit.h"
#include "workloads/data.h"
#include "workloads/grids/steps.h"
#include "workloads/registry.h"

enum { MOST_ENTRIES = 2048, MOST_BLOCKS = 300 };

static void a_table_has_the_documented_format(void **state)
{
    /* Ten blocks under three root entries, and room for two leaves and so for two tables. */
    const struct ks_sparse grid = ks_sparse_holding(ks_sparse_of(ks_line(75), 8, 2, 4), 2);
    const int64_t expected[] = {7, -1, 3, /**/ -1, 0, -1, -1, /**/ -1, -1, 1, -1, /**/ 1, 1};
    int64_t table[sizeof expected / sizeof *expected];

    (void)state;
    assert_int_equal(ks_sparse_entries(&grid) + KS_COUNTERS, sizeof table / sizeof *table);
    ks_sparse_empty(&grid, table);
    ks_sparse_activate(&grid, table, 9);
    ks_sparse_activate(&grid, table, 2);
    ks_sparse_activate(&grid, table, 9);
    assert_memory_equal(table, expected, sizeof table);
}

static void a_grid_agrees_with_an_array_of_flags(void **state)
{
    (void)state;
    for (uint64_t trial = 0; trial < 300; trial++) {
        const uint64_t blocks = 1 + ks_draw_up_to(trial, 0, MOST_BLOCKS - 1);
        const uint64_t wanted = 1 + ks_draw_up_to(trial, 1, blocks - 1);
        const struct ks_sparse full = ks_sparse_of(ks_line(8 * blocks), 8, 1 + trial % 5, 4);
        const struct ks_sparse grid = ks_sparse_holding(full, wanted);
        bool is_active[MOST_BLOCKS] = {false};
        int64_t table[MOST_ENTRIES];
        uint64_t next = blocks;

        ks_sparse_empty(&grid, table);
        for (uint64_t draw = 0; draw < wanted; draw++) {
            const uint64_t block = ks_draw_up_to(trial, 2 + draw, blocks - 1);

            assert_in_range(ks_sparse_activate(&grid, table, block), 0, draw);
            is_active[block] = true;
        }
        assert_true(table[ks_sparse_entries(&grid) + KS_LAST_TABLE] < (int64_t)grid.tables);

        for (uint64_t block = blocks; block-- > 0;) {
            next = is_active[block] ? block : next;
            assert_int_equal(ks_sparse_find(&grid, table, block) != KS_INACTIVE, is_active[block]);
            assert_int_equal(ks_sparse_next(&grid, table, block), next);
        }
    }
}

/* ---- The judge ----------------------------------------------------------------------------- */

enum { SMALL_ENTRIES = 13, SMALL_CELLS = 16 };

struct side {
    int64_t table[SMALL_ENTRIES];
    float pool[SMALL_CELLS];
};

/* Blocks 2 and 9 of 75 cells, as above, in each order. Block 9 has three cells inside the grid. */
static const struct side reference = {{3, -1, 7, -1, -1, 0, -1, -1, 1, -1, -1, 1, 1},
                                      {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}};
static const struct side reordered = {{7, -1, 3, -1, 0, -1, -1, -1, -1, 1, -1, 1, 1},
                                      {9, 10, 11, 99, 99, 99, 99, 99, 1, 2, 3, 4, 5, 6, 7, 8}};

static void assert_verdict(struct side got, const char *complaint)
{
    const struct ks_sparse grid = ks_sparse_holding(ks_sparse_of(ks_line(75), 8, 2, 4), 2);
    struct ks_recipe *recipe = test_calloc(1, sizeof *recipe);
    struct side expected = reference;
    struct ks_message message = {""};

    ks_recipe_judged_table(recipe, "table", KS_INOUT, &grid);
    ks_recipe_judged_pool(recipe, "x", KS_F32, &grid);
    assert_int_equal(ks_sparse_judge(&grid, recipe, 0, 1, (void *[]){expected.table, expected.pool},
                                     (void *[]){got.table, got.pool}, &message),
                     complaint[0] == '\0');
    assert_string_equal(message.text, complaint);
    test_free(recipe);
}

static void the_judge_ignores_pool_order_and_cells_beyond_the_grid(void **state)
{
    (void)state;
    assert_verdict(reordered, "");
}

static void the_judge_names_a_wrong_cell_by_its_logical_index(void **state)
{
    struct side got = reordered;

    (void)state;
    got.pool[2] = 0;
    assert_verdict(got, "x[74]: expected 11, got 0");
}

static void the_judge_follows_no_bad_entry(void **state)
{
    static const struct {
        size_t entry;
        int64_t value;
        const char *complaint;
    } faults[] = {
        {0, -1, "table[0] (level 0, block 0): expected a table of the pool, got -1"},
        {0, 8, "table[0] (level 0, block 0): expected a table of the pool, got 8"},
        {0, 11, "table[0] (level 0, block 0): expected a table of the pool, got 11"},
        {1, 3, "table[1] (level 0, block 4): expected -1 (inactive), got 3"},
        {3, -2, "table[3] (level 1, block 8): expected -1 (inactive), got -2"},
        {4, 2, "table[4] (level 1, block 9): expected a leaf of the pool, got 2"},
        {4, -2, "table[4] (level 1, block 9): expected a leaf of the pool, got -2"},
        {4, 1, "table[4] (level 1, block 9): expected a leaf of its own, got 1"},
        {12, 2, "table[12] (a counter): expected 1, got 2"},
    };

    (void)state;
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) {
        struct side got = reordered;

        got.table[faults[index].entry] = faults[index].value;
        assert_verdict(got, faults[index].complaint);
    }
}

/* ---- References, against closed forms on dense indices ------------------------------------- */

struct solution {
    struct ks_recipe recipe;
    void *data[KS_MAX_ARRAYS];
};

static struct solution *solve(const char *name, struct ks_shape shape, const char *active)
{
    const struct ks_workload *workload = ks_workload_find(name);
    const struct ks_parameter_info *share = ks_workload_parameter(workload, "active");
    struct ks_problem problem = {workload, KS_F32, shape, ks_shape_elements(&shape), .seed = 1};
    struct ks_given given[KS_MAX_PARAMETERS];
    struct solution *solution = test_calloc(1, sizeof *solution);

    ks_problem_take_defaults(&problem, given);
    if (share != NULL) {
        given[share - workload->parameters] = ks_given_of(active);
    }
    ks_recipe_plan(&solution->recipe, &problem);
    for (size_t array = 0; array < solution->recipe.array_count; array++) {
        solution->data[array] = test_calloc(1, ks_array_bytes(&solution->recipe.arrays[array]));
    }
    assert_true(workload->seed(&problem, &solution->recipe, solution->data));
    assert_true(workload->reference(&problem, &solution->recipe, solution->data));
    return solution;
}

static void forget(struct solution *solution)
{
    for (size_t array = 0; array < solution->recipe.array_count; array++) {
        test_free(solution->data[array]);
    }
    test_free(solution);
}

static void *array_named(const struct solution *solution, const char *name)
{
    for (size_t array = 0; array < solution->recipe.array_count; array++) {
        if (strcmp(solution->recipe.arrays[array].name, name) == 0) {
            return solution->data[array];
        }
    }
    fail_msg("there is no array %s", name);
    return NULL;
}

static float cell_of(const struct solution *solution, const struct ks_sparse *grid,
                     const char *table, const char *pool, uint64_t row, uint64_t column)
{
    const uint64_t block = row / grid->leaf * grid->blocks_across + column / grid->leaf;
    const uint64_t cell = row % grid->leaf * grid->leaf + column % grid->leaf;
    const int64_t leaf = ks_sparse_find(grid, array_named(solution, table), block);
    const float *cells = array_named(solution, pool);

    return leaf == KS_INACTIVE ? 0 : cells[(uint64_t)leaf * grid->leaf_cells + cell];
}

static void sparse_saxpy_leaves_multiples_of_the_ramp_on_every_fourth_diagonal(void **state)
{
    const struct ks_sparse grid = ks_sparse_of((struct ks_shape){2, {70, 4200}}, 32, 1, 1);
    struct solution *solution = solve("sparse_saxpy", grid.shape, "");

    (void)state;
    for (uint64_t row = 0; row < 70; row += 3) {
        for (uint64_t column = 0; column < 4200; column++) {
            const float ramp =
                (row / 32 + column / 32) % 4 == 0 ? (float)((row + column) % 4096) : 0;

            assert_true(cell_of(solution, &grid, "table", "a", row, column) == 7 * ramp);
            assert_true(cell_of(solution, &grid, "table", "b", row, column) == 33.5F * ramp);
        }
    }
    forget(solution);
}

static void sparse_stencil_reduce_counts_each_inner_value_six_times(void **state)
{
    struct solution *solution = solve("sparse_stencil_reduce", ks_line(5000), "");
    const float *source = array_named(solution, "src");
    float total = -2 * (source[1024] + source[4095]);

    (void)state;
    for (size_t index = 1024; index < 4096; index++) {
        total += 6 * source[index];
    }
    assert_true(*(const float *)array_named(solution, "total") == total);
    forget(solution);
}

static void multires_keeps_every_eighth_cell_in_its_coarsest_grid(void **state)
{
    const struct ks_sparse finest = ks_sparse_of(ks_line(9001), 16, 2, 16);
    const struct ks_sparse coarsest = ks_sparse_of(ks_line(1126), 16, 2, 16);
    struct solution *solution = solve("multires", finest.shape, "10");
    uint64_t active = 0;

    (void)state;
    for (uint64_t index = 0; index < 1126; index++) {
        const float sample = cell_of(solution, &finest, "table0", "x0", 0, 8 * index);

        assert_true(cell_of(solution, &coarsest, "table3", "x3", 0, index) == sample);
        active += sample != 0;
    }
    assert_int_equal(active, 2 * 56);
    forget(solution);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_has_the_documented_format),
        cmocka_unit_test(a_grid_agrees_with_an_array_of_flags),
        cmocka_unit_test(the_judge_ignores_pool_order_and_cells_beyond_the_grid),
        cmocka_unit_test(the_judge_names_a_wrong_cell_by_its_logical_index),
        cmocka_unit_test(the_judge_follows_no_bad_entry),
        cmocka_unit_test(sparse_saxpy_leaves_multiples_of_the_ramp_on_every_fourth_diagonal),
        cmocka_unit_test(sparse_stencil_reduce_counts_each_inner_value_six_times),
        cmocka_unit_test(multires_keeps_every_eighth_cell_in_its_coarsest_grid),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
