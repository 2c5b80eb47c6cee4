/* Says what changed between the sides of a comparison besides the kernels. */
#include <math.h>
#include <strings.h>

#include "core/compare/comparison.h"
#include "core/util/grid.h"
#include "core/util/statistics.h"

enum { MOST_CHANGES = 3 }; /* of each kind */

/* A copy's rate that moves by more than this factor is worth a warning. */
static const double copy_tolerance = 1.05;

struct change {
    const char *before;
    const char *after;
    size_t count;
};

static bool is_matched(const struct ks_pair *pair)
{
    return pair->before != NULL && pair->after != NULL;
}

static void print_changes(const struct ks_comparison *comparison, enum ks_circumstance kind,
                          struct ks_grid *grid)
{
    const char *name = ks_columns[ks_circumstance_columns[kind]].name;
    struct change changes[MOST_CHANGES + 1] = {{0}};

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];
        const char *before = is_matched(pair) ? pair->before->on[kind] : "";
        const char *after = is_matched(pair) ? pair->after->on[kind] : "";
        struct change *change = changes;

        if (*before == '\0' || *after == '\0' || strcasecmp(before, after) == 0) {
            continue;
        }
        while (change < changes + MOST_CHANGES && change->count > 0 &&
               (change->before != before || change->after != after)) {
            change++;
        }
        *change = (struct change){before, after, change->count + 1};
    }

    for (size_t index = 0; index <= MOST_CHANGES && changes[index].count > 0; index++) {
        const struct change *change = &changes[index];
        const char *cases = ks_arena_format(grid->arena, "%zu %s", change->count,
                                            change->count == 1 ? "case" : "cases");

        ks_grid_add(grid, KS_LEFT,
                    index < MOST_CHANGES
                        ? ks_arena_format(grid->arena, "Note: %s changed from '%s' to '%s' (%s).",
                                          name, change->before, change->after, cases)
                        : ks_arena_format(grid->arena, "Note: %s changed in other ways too (%s).",
                                          name, cases));
        ks_grid_end_row(grid);
    }
}

/* ---- The rate of a copy -------------------------------------------------------------------- */

struct copy_shifts {
    const char *backend;
    double *ratios;
    size_t count;
};

static void print_copy_shift(struct copy_shifts *shifts, struct ks_grid *grid)
{
    const double ratio = ks_median(shifts->ratios, shifts->count);

    if (ratio > copy_tolerance || ratio < 1 / copy_tolerance) {
        ks_grid_add(grid, KS_LEFT,
                    ks_arena_format(grid->arena,
                                    "Note: copy_gb_per_s of %s %s by %.0f%%: the machine itself "
                                    "may have become %s.",
                                    shifts->backend, ratio > 1 ? "rose" : "fell",
                                    100 * fabs(ratio - 1), ratio > 1 ? "faster" : "slower"));
        ks_grid_end_row(grid);
    }
}

static void print_copy_shifts(const struct ks_comparison *comparison, struct ks_grid *grid)
{
    struct ks_arena *arena = grid->arena;
    struct ks_map by_backend = {0};
    struct copy_shifts **backends = NULL;
    size_t backend_count = 0;

    for (size_t index = 0; index < comparison->pair_count; index++) {
        const struct ks_pair *pair = &comparison->pairs[index];
        const double ratio =
            is_matched(pair) ? pair->after->copy_rate / pair->before->copy_rate : NAN;
        const char *backend =
            isnan(ratio) ? NULL : ks_case_value(arena, pair->after->case_text, "backend");

        if (backend == NULL) {
            continue;
        }

        void **slot = ks_map_slot(arena, &by_backend, backend);
        struct copy_shifts *shifts = *slot;

        if (shifts == NULL) {
            *slot = shifts = KS_NEW(arena, struct copy_shifts, 1);
            shifts->backend = backend;
            *KS_APPEND(arena, backends, backend_count) = shifts;
        }
        *KS_APPEND(arena, shifts->ratios, shifts->count) = ratio;
    }

    for (size_t index = 0; index < backend_count; index++) {
        print_copy_shift(backends[index], grid);
    }
}

void ks_print_circumstances(const struct ks_comparison *comparison, FILE *stream)
{
    struct ks_grid grid = {.arena = comparison->arena};
    const bool is_by_host =
        comparison->key != NULL && ks_column_named(comparison->key) == KS_COLUMN_HOST;

    /* What --by varies is expected to differ, and with a backend its device and toolchain. */
    if (comparison->key == NULL) {
        print_changes(comparison, KS_ON_HOST, &grid);
    }
    if (comparison->key == NULL || is_by_host) {
        print_changes(comparison, KS_ON_DEVICE, &grid);
        print_changes(comparison, KS_ON_TOOLCHAIN, &grid);
    }
    print_changes(comparison, KS_ON_SETTINGS, &grid);
    if (comparison->key == NULL) {
        print_copy_shifts(comparison, &grid);
    }

    ks_grid_print(&grid, "", stream);
    if (grid.cell_count > 0) {
        fputc('\n', stream);
    }
}
