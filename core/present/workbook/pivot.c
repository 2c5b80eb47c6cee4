#include "core/present/workbook/pivot.h"

#include <math.h>

enum {
    READABLE_VARIANTS = 6, /* in one table and its chart */
    MOST_VARIANTS = 64     /* with more, a table for each size is shorter than splitting by a key */
};

static const ks_dimensions keys = ~(KS_BIT(KS_BY_FIRST_KEY) - 1);

/* What the tables of one dtype share: the figure that they show. Rates can be held against each
 * other only where they count the same work. */
static struct ks_pivot choose_figure(struct ks_arena *arena, struct ks_data data)
{
    const struct ks_data good = ks_ok_data(arena, data);
    const enum ks_unit unit = ks_series_unit((good.count > 0 ? good : data).items[0]->series);
    const bool differs =
        unit != KS_NANOSECONDS && ks_any_group_differs(good, KS_BIT(KS_BY_EXTENT), ks_work_differs);
    bool lacks_rate = false;

    for (size_t index = 0; index < good.count; index++) {
        lacks_rate |= ks_series_unit(good.items[index]->series) != unit ||
                      !isfinite(good.items[index]->rate.middle);
    }
    return (struct ks_pivot){
        .unit = lacks_rate || differs ? "µs" : ks_unit_names[unit],
        .is_time = lacks_rate || differs,
        .is_lower_better = lacks_rate || differs || unit == KS_NANOSECONDS,
        .has_unequal_work = differs,
    };
}

/* ---- One table ----------------------------------------------------------------------------- */

static int by_key(const void *left, const void *right)
{
    const struct ks_pivot_row *first = left;
    const struct ks_pivot_row *second = right;

    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    return (first->number > second->number) - (first->number < second->number);
}

/* The sort key of a row: its size, its best time, or INFINITY. The size is read from the CSV's
 * row, since a failed case has it nowhere else. */
static double key_of(const struct ks_pivot *pivot, struct ks_data data)
{
    double least = INFINITY;

    for (size_t index = 0; index < data.count; index++) {
        if (pivot->has_sizes_down) {
            least =
                fmin(least, ks_row_figure(data.items[index]->series->row, KS_COLUMN_SIZE_BYTES));
        } else if (pivot->is_ranked) {
            least = fmin(least, data.items[index]->time.middle);
        }
    }
    return least;
}

/* Two data that no dimension tells apart get a row each. */
static void add_rows(struct ks_arena *arena, struct ks_pivot *pivot, struct ks_data data,
                     const char *label, const struct ks_map *columns, ks_dimensions across)
{
    const size_t first = pivot->row_count;
    const double key = key_of(pivot, data);

    for (size_t index = 0; index < data.count; index++) {
        const struct ks_datum *datum = data.items[index];
        char *name = ks_datum_label(datum, across, KS_FULL);
        const size_t column = *(const size_t *)ks_map_get(columns, ks_lower(name));
        size_t row = first;

        ks_arena_rewind(arena, name);
        while (row < pivot->row_count && pivot->rows[row].cells[column] != NULL) {
            row++;
        }
        if (row == pivot->row_count) {
            *KS_APPEND(arena, pivot->rows, pivot->row_count) = (struct ks_pivot_row){
                row == first ? label : ks_arena_format(arena, "%s (%zu)", label, row - first + 1),
                KS_NEW(arena, const struct ks_datum *, pivot->column_count), key, row};
        }
        pivot->has_figures |= datum->series->outcome == KS_OUTCOME_OK;
        pivot->rows[row].cells[column] = datum;
    }
}

static const char *hosts_of(struct ks_arena *arena, struct ks_data data)
{
    const struct ks_groups hosts = ks_group_by(arena, data, KS_BIT(KS_BY_HOST));

    return hosts.count == 1
               ? data.items[0]->values[KS_BY_HOST]
               : ks_arena_format(arena, "%zu hosts, each case on one of them", hosts.count);
}

static void fill_table(struct ks_pivot *pivot, struct ks_data data, ks_dimensions varying)
{
    const struct ks_block *block = data.items[0]->block;
    struct ks_arena *arena = block->arena;
    const bool has_keys_down = !ks_has(varying, KS_BY_EXTENT) && (varying & keys) != 0;
    const ks_dimensions down = has_keys_down ? varying & keys : KS_BIT(KS_BY_EXTENT);
    const ks_dimensions across = (varying & ~down) | KS_BIT(KS_BY_BACKEND);
    const char *common =
        ks_datum_label(data.items[0], ~(down | across | KS_BIT(KS_BY_HOST)), KS_FULL);
    const struct ks_groups heads = ks_group_by(arena, data, across);
    const struct ks_groups rows = ks_group_by(arena, data, down);
    struct ks_map columns = {0};

    pivot->subject =
        ks_arena_format(arena, "%s%s%s", block->workload,
                        *block->workload != '\0' && *common != '\0' ? ", " : "", common);
    pivot->hosts = ks_has(across, KS_BY_HOST) ? "" : hosts_of(arena, data);
    pivot->has_sizes_down = ks_has(varying, KS_BY_EXTENT);
    pivot->is_ranked = has_keys_down && rows.count * heads.count > KS_PIVOT_MOST_BARS;

    for (size_t index = 0; index < heads.count; index++) {
        const struct ks_datum *head = heads.items[index]->items[0];

        *KS_MAP_ITEM(arena, &columns, ks_lower(ks_datum_label(head, across, KS_FULL)), size_t) =
            index;
        *KS_APPEND(arena, pivot->columns, pivot->column_count) =
            ks_datum_label(head, across, KS_BRIEF);
    }
    for (size_t index = 0; index < rows.count; index++) {
        const char *label = ks_datum_label(rows.items[index]->items[0], down, KS_BRIEF);

        add_rows(arena, pivot, *rows.items[index], *label != '\0' ? label : "default", &columns,
                 across);
    }
    qsort(pivot->rows, pivot->row_count, sizeof *pivot->rows, by_key);
}

/* ---- Tables of a readable width ------------------------------------------------------------ */

/* Chooses the dimension that splits too many variants into tables: a parameter, or else an option,
 * or nothing. A built-in workload's first key in the block varies fastest in the plan, so its outer
 * keys, such as `mode`, stay side by side. */
static ks_dimensions divider(const struct ks_block *block, struct ks_data data,
                             ks_dimensions varying)
{
    const size_t variants = ks_group_by(block->arena, data, varying & ~KS_BIT(KS_BY_EXTENT)).count;
    const ks_dimensions parameters = varying & keys & ~block->options;
    const ks_dimensions choice = parameters != 0 ? parameters : varying & keys;

    if (!ks_has(varying, KS_BY_EXTENT) || variants <= READABLE_VARIANTS || choice == 0) {
        return 0;
    }
    return variants > MOST_VARIANTS ? KS_BIT(KS_BY_EXTENT) : choice & -choice;
}

static void add_tables(struct ks_pivots *pivots, struct ks_pivot pivot, struct ks_data data)
{
    const struct ks_block *block = data.items[0]->block;
    ks_dimensions varying = 0;

    /* Unlike in ks_varying, a key that only some data have counts as a difference. */
    for (size_t index = 1; index < data.count; index++) {
        varying |= ks_differences(data.items[index], data.items[0]);
    }
    varying &= ~(block->is_by_host ? 0 : KS_BIT(KS_BY_HOST));

    const ks_dimensions apart = divider(block, data, varying);

    if (apart == 0) {
        fill_table(&pivot, data, varying);
        *KS_APPEND(block->arena, pivots->items, pivots->count) = pivot;
        return;
    }

    const struct ks_groups parts = ks_group_by(block->arena, data, apart);

    for (size_t index = 0; index < parts.count; index++) {
        add_tables(pivots, pivot, *parts.items[index]);
    }
}

void ks_pivots_add(struct ks_pivots *pivots, const struct ks_block *block)
{
    const struct ks_groups dtypes = ks_group_by(block->arena, block->data, KS_BIT(KS_BY_DTYPE));

    for (size_t index = 0; index < dtypes.count; index++) {
        add_tables(pivots, choose_figure(block->arena, *dtypes.items[index]), *dtypes.items[index]);
    }
}
