/* Compares the sparse grid that a backend built with the reference's. The backend's entries may be
 * anything, so each is checked before it is followed. */
#include <inttypes.h>

#include "workloads/data.h"
#include "workloads/grids/sparse.h"
#include "workloads/recipe.h"

struct comparison {
    const struct ks_sparse *grid;
    const struct ks_recipe *recipe;
    size_t table;
    size_t pools;
    void *const *expected;
    void *const *got;
    bool *is_taken; /* by leaf of `got` */
    struct ks_message *message;
};

/* A table or a leaf, and where each side has it. */
struct node {
    uint64_t first_block;
    int64_t expected;
    int64_t got;
};

static double value_at(enum ks_dtype dtype, const void *pool, uint64_t index)
{
    return ks_is_float(dtype) ? ks_load_real(dtype, pool, index)
                              : (double)(int64_t)ks_load_whole(dtype, pool, index);
}

static bool are_equal(enum ks_dtype dtype, const void *left, uint64_t left_index, const void *right,
                      uint64_t right_index)
{
    if (ks_is_float(dtype)) {
        return ks_load_real(dtype, left, left_index) == ks_load_real(dtype, right, right_index);
    }
    return ks_load_whole(dtype, left, left_index) == ks_load_whole(dtype, right, right_index);
}

static bool compare_cells(const struct comparison *both, size_t pool, struct node leaf)
{
    const struct ks_sparse *grid = both->grid;
    const struct ks_array *array = &both->recipe->arrays[pool];
    const struct ks_block inside = ks_sparse_block(grid, leaf.first_block);

    for (uint64_t row = 0; row < inside.rows; row++) {
        for (uint64_t column = 0; column < inside.columns; column++) {
            const uint64_t cell = row * grid->leaf + column;
            const uint64_t expected = (uint64_t)leaf.expected * grid->leaf_cells + cell;
            const uint64_t got = (uint64_t)leaf.got * grid->leaf_cells + cell;

            if (are_equal(array->dtype, both->expected[pool], expected, both->got[pool], got)) {
                continue;
            }

            char row_text[32] = "";

            if (grid->shape.rank == 2) {
                snprintf(row_text, sizeof row_text, "%" PRIu64 ", ", inside.row + row);
            }
            ks_say(both->message, KS_FAILED, "%s[%s%" PRIu64 "]: expected %.17g, got %.17g",
                   array->name, row_text, inside.column + column,
                   value_at(array->dtype, both->expected[pool], expected),
                   value_at(array->dtype, both->got[pool], got));
            return false;
        }
    }
    return true;
}

static bool compare_leaf(const struct comparison *both, struct node leaf)
{
    for (size_t pool = both->table + 1; pool <= both->table + both->pools; pool++) {
        if (!compare_cells(both, pool, leaf)) {
            return false;
        }
    }
    return true;
}

/* What the backend's entry should have been, or NULL if it may be followed. */
static const char *fault_of(const struct comparison *both, struct node child, bool is_leaf)
{
    const struct ks_sparse *grid = both->grid;
    const uint64_t got = (uint64_t)child.got;

    if (child.expected == KS_INACTIVE) {
        return child.got == KS_INACTIVE ? NULL : "-1 (inactive)";
    }
    if (!is_leaf) {
        const bool is_in_pool = got >= grid->roots && got < ks_sparse_entries(grid);

        return is_in_pool && (got - grid->roots) % grid->fanout == 0 ? NULL : "a table of the pool";
    }
    if (got >= grid->leaves) {
        return "a leaf of the pool";
    }
    if (both->is_taken[got]) {
        return "a leaf of its own";
    }
    both->is_taken[got] = true;
    return NULL;
}

static bool compare_table(const struct comparison *both, uint64_t level, struct node parent)
{
    const struct ks_sparse *grid = both->grid;
    const int64_t *expected = (const int64_t *)both->expected[both->table] + parent.expected;
    const int64_t *got = (const int64_t *)both->got[both->table] + parent.got;
    const bool holds_leaves = level + 1 == grid->levels;

    for (uint64_t entry = 0; entry < (level == 0 ? grid->roots : grid->fanout); entry++) {
        const struct node child = {parent.first_block + (entry << ks_sparse_reach(grid, level)),
                                   expected[entry], got[entry]};
        const char *fault = fault_of(both, child, holds_leaves);

        if (fault != NULL) {
            ks_say(both->message, KS_FAILED,
                   "%s[%" PRIu64 "] (level %" PRIu64 ", block %" PRIu64 "): expected %s, "
                   "got %" PRId64,
                   both->recipe->arrays[both->table].name, (uint64_t)parent.got + entry, level,
                   child.first_block, fault, child.got);
            return false;
        }
        if (child.expected != KS_INACTIVE &&
            !(holds_leaves ? compare_leaf(both, child) : compare_table(both, level + 1, child))) {
            return false;
        }
    }
    return true;
}

static bool compare_counters(const struct comparison *both)
{
    const int64_t *expected = both->expected[both->table];
    const int64_t *got = both->got[both->table];
    const uint64_t first = ks_sparse_entries(both->grid);

    for (uint64_t index = first; index < first + KS_COUNTERS; index++) {
        if (got[index] != expected[index]) {
            ks_say(both->message, KS_FAILED,
                   "%s[%" PRIu64 "] (a counter): expected %" PRId64 ", got %" PRId64,
                   both->recipe->arrays[both->table].name, index, expected[index], got[index]);
            return false;
        }
    }
    return true;
}

bool ks_sparse_judge(const struct ks_sparse *grid, const struct ks_recipe *recipe, size_t table,
                     size_t pools, void *const *expected, void *const *got,
                     struct ks_message *message)
{
    bool *is_taken = calloc(grid->leaves, sizeof *is_taken);
    const struct comparison both = {grid, recipe, table, pools, expected, got, is_taken, message};

    if (is_taken == NULL) {
        ks_say(message, KS_FAILED, "out of host memory for comparing %s",
               recipe->arrays[table].name);
        return false;
    }

    const bool is_right =
        compare_table(&both, 0, (struct node){0, 0, 0}) && compare_counters(&both);

    free(is_taken);
    return is_right;
}
