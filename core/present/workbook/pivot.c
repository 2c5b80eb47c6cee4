#include "core/present/workbook/pivot.h"

#include <math.h>

enum {
    READABLE_VARIANTS = 6, /* in one table and its chart */
    MOST_VARIANTS = 64     /* with more, a table for each size is shorter than splitting by a key */
};

static const ks_dimensions places = KS_BIT(KS_BY_BACKEND) | KS_BIT(KS_BY_HOST);
static const ks_dimensions keys = ~(KS_BIT(KS_BY_FIRST_KEY) - 1);

struct plan {
    struct ks_arena *arena;
    const struct ks_block *block;
    struct ks_pivots *pivots;
    ks_dimensions used;    /* the dimensions that can tell data apart */
    struct ks_pivot model; /* what the tables of one dtype share: the figure that they show */
};

/* Unlike ks_varying, this function counts a key that only some data have as a difference. */
static ks_dimensions differing(const struct plan *plan, struct ks_data data)
{
    ks_dimensions found = 0;

    for (size_t index = 1; index < data.count; index++) {
        found |= ks_differences(data.items[index], data.items[0]);
    }
    return found & plan->used;
}

/* Rates can be held against each other only where they count the same work. */
static void choose_figure(struct plan *plan, struct ks_data data)
{
    const struct ks_data good = ks_ok_data(plan->arena, data);
    const enum ks_unit unit = ks_series_unit((good.count > 0 ? good : data).items[0]->series);
    const bool differs =
        unit != KS_NANOSECONDS && ks_any_group_differs(good, KS_BIT(KS_BY_EXTENT), ks_work_differs);
    bool lacks_rate = false;

    for (size_t index = 0; index < good.count; index++) {
        lacks_rate |=
            ks_series_unit(good.items[index]->series) != unit || !isfinite(good.items[index]->rate);
    }
    plan->model = (struct ks_pivot){
        .unit = lacks_rate || differs ? "µs" : ks_unit_names[unit],
        .is_time = lacks_rate || differs,
        .is_lower_better = lacks_rate || differs || unit == KS_NANOSECONDS,
        .has_unequal_work = differs,
    };
}

/* ---- One table ----------------------------------------------------------------------------- */

struct line {
    struct ks_data data;
    double key;
    size_t position;
};

static int by_key(const void *left, const void *right)
{
    const struct line *first = left;
    const struct line *second = right;

    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    return (first->position > second->position) - (first->position < second->position);
}

/* The sort key of a line: its size, its best time, or INFINITY. The size is read from the CSV's
 * row, since a failed case has it nowhere else. */
static double key_of(const struct ks_pivot *pivot, struct ks_data data)
{
    double least = INFINITY;
    struct ks_message unused;

    for (size_t index = 0; index < data.count; index++) {
        double value = pivot->is_ranked ? data.items[index]->microseconds : NAN;

        if (pivot->has_sizes_down &&
            ks_row_number(data.items[index]->series->row, KS_COLUMN_SIZE_BYTES, &value, &unused) !=
                KS_OK) {
            value = NAN;
        }
        least = fmin(least, value);
    }
    return least;
}

/* Two data that no dimension tells apart get a row each. */
static void add_rows(struct ks_arena *arena, struct ks_pivot *pivot, struct ks_data data,
                     const char *label, const struct ks_map *columns, ks_dimensions across)
{
    const size_t first = pivot->row_count;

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
            const struct ks_pivot_row added = {
                row == first ? label : ks_arena_format(arena, "%s (%zu)", label, row - first + 1),
                KS_NEW(arena, const struct ks_datum *, pivot->column_count)};

            *KS_APPEND(arena, pivot->rows, pivot->row_count) = added;
        }
        pivot->rows[row].cells[column] = datum;
    }
}

static const char *place_of(struct ks_arena *arena, struct ks_data data)
{
    const struct ks_groups hosts = ks_group_by(arena, data, KS_BIT(KS_BY_HOST));

    return hosts.count == 1
               ? data.items[0]->values[KS_BY_HOST]
               : ks_arena_format(arena, "%zu hosts, each case on one of them", hosts.count);
}

static void add_table(const struct plan *plan, struct ks_data data, ks_dimensions varying)
{
    struct ks_arena *arena = plan->arena;
    const struct ks_block *block = plan->block;
    struct ks_pivot pivot = plan->model;
    struct ks_map columns = {0};

    pivot.has_sizes_down = (varying & KS_BIT(KS_BY_EXTENT)) != 0;

    const bool has_keys_down = !pivot.has_sizes_down && (varying & keys) != 0;
    const ks_dimensions down = has_keys_down ? varying & keys : KS_BIT(KS_BY_EXTENT);
    const ks_dimensions across = (varying & ~down) | KS_BIT(KS_BY_BACKEND);
    const char *common =
        ks_datum_label(data.items[0], plan->used & ~(down | across | places), KS_FULL);

    pivot.subject =
        ks_arena_format(arena, "%s%s%s", block->workload,
                        *block->workload != '\0' && *common != '\0' ? ", " : "", common);
    pivot.place = (across & KS_BIT(KS_BY_HOST)) != 0 ? "" : place_of(arena, data);

    const struct ks_groups heads = ks_group_by(arena, data, across);

    for (size_t index = 0; index < heads.count; index++) {
        const struct ks_datum *head = heads.items[index]->items[0];
        char *name = ks_datum_label(head, across, KS_FULL);
        size_t *position = KS_NEW(arena, size_t, 1);
        const char *label = ks_datum_label(head, across, KS_BRIEF);

        *position = index;
        *ks_map_slot(arena, &columns, ks_lower(name)) = position;
        *KS_APPEND(arena, pivot.columns, pivot.column_count) = label;
    }

    const struct ks_groups groups = ks_group_by(arena, data, down);
    struct line *lines = KS_NEW(arena, struct line, groups.count);

    pivot.is_ranked = has_keys_down && groups.count * heads.count > KS_PIVOT_MOST_BARS;
    for (size_t index = 0; index < groups.count; index++) {
        lines[index] =
            (struct line){*groups.items[index], key_of(&pivot, *groups.items[index]), index};
    }
    qsort(lines, groups.count, sizeof *lines, by_key);
    for (size_t index = 0; index < groups.count; index++) {
        const char *label = ks_datum_label(lines[index].data.items[0], down, KS_BRIEF);

        add_rows(arena, &pivot, lines[index].data, *label != '\0' ? label : "default", &columns,
                 across);
    }
    *KS_APPEND(arena, plan->pivots->items, plan->pivots->count) = pivot;
}

/* ---- Tables of a readable width ------------------------------------------------------------ */

/* Chooses the dimension that splits too many variants into tables: a parameter, or else an option,
 * or nothing. A built-in workload's first key in the block varies fastest in the plan, so its outer
 * keys, such as `mode`, stay side by side. */
static ks_dimensions divider(const struct plan *plan, struct ks_data data, ks_dimensions varying)
{
    const size_t variants = ks_group_by(plan->arena, data, varying & ~KS_BIT(KS_BY_EXTENT)).count;
    const ks_dimensions parameters = varying & keys & ~plan->block->options;
    const ks_dimensions choice = parameters != 0 ? parameters : varying & keys;

    if ((varying & KS_BIT(KS_BY_EXTENT)) == 0 || variants <= READABLE_VARIANTS || choice == 0) {
        return 0;
    }
    return variants > MOST_VARIANTS ? KS_BIT(KS_BY_EXTENT) : choice & -choice;
}

static void add_tables(const struct plan *plan, struct ks_data data)
{
    const ks_dimensions varying = differing(plan, data);
    const ks_dimensions apart = divider(plan, data, varying);

    if (apart == 0) {
        add_table(plan, data, varying);
        return;
    }

    const struct ks_groups parts = ks_group_by(plan->arena, data, apart);

    for (size_t index = 0; index < parts.count; index++) {
        add_tables(plan, *parts.items[index]);
    }
}

void ks_pivots_add(struct ks_arena *arena, struct ks_pivots *pivots, const struct ks_block *block)
{
    struct plan plan = {arena, block, pivots, ~(block->is_by_place ? 0 : KS_BIT(KS_BY_HOST)), {0}};
    const struct ks_groups dtypes = ks_group_by(arena, block->data, KS_BIT(KS_BY_DTYPE));

    for (size_t index = 0; index < dtypes.count; index++) {
        choose_figure(&plan, *dtypes.items[index]);
        add_tables(&plan, *dtypes.items[index]);
    }
}
