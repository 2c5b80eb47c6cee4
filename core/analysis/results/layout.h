/* The header of a file that takes rows from other files: the fixed columns in their order, and all
 * others between `shape` and `cache`. Start with `{.arena = arena}`. */
#ifndef KS_RESULTS_LAYOUT_H
#define KS_RESULTS_LAYOUT_H

#include "core/analysis/results/table.h"

struct ks_layout {
    struct ks_arena *arena;
    const char **extras; /* the names of the other columns, in the order in which they came */
    size_t extra_count;

    const struct ks_table *table; /* the one that `positions` was worked out for */
    size_t *positions;
    const struct ks_row *row; /* the one that `values` was worked out for */
    struct ks_span *values;   /* for each of `extras`; empty where no term gives it */
};

/* Each ignores a column that the layout has, in any letter case. */
void ks_layout_add(struct ks_layout *layout, const char *name);
void ks_layout_add_table(struct ks_layout *layout, const struct ks_table *table);

size_t ks_layout_width(const struct ks_layout *layout);

/* The fixed column at `index`, or KS_COLUMN_COUNT for one of the others; and its name. */
enum ks_column ks_layout_column(const struct ks_layout *layout, size_t index);
const char *ks_layout_name(const struct ks_layout *layout, size_t index);

/* Refuses more columns than a reader takes. Call it before the output is opened. */
enum ks_status ks_layout_check_width(const struct ks_layout *layout, struct ks_message *error);

/* Whether rows in this layout and the table's style can be added to the table's file as it is. */
bool ks_layout_matches(const struct ks_layout *layout, const struct ks_table *table);

/* The cell that `row` has in column `index` of the layout, with a number in plain decimals. `text`
 * points into the row, the arena or `digits`. A value that `case` or the defaults in `settings` give is
 * taken from there, since a spreadsheet may have respelled its own cell. A damaged number is refused. */
struct ks_layout_cell {
    const char *text;
    const char *identity; /* what tells cells apart: the same in a file of either style */
    bool is_number;
    struct ks_label digits;
};

enum ks_status ks_layout_cell(struct ks_layout *layout, const struct ks_row *row, size_t index,
                              struct ks_layout_cell *cell, struct ks_message *error);

enum ks_status ks_layout_write_header(const struct ks_layout *layout, struct ks_csv_writer *writer,
                                      struct ks_message *error);

/* Writes nothing if a number in the row is damaged. */
enum ks_status ks_layout_write_row(struct ks_layout *layout, const struct ks_row *row,
                                   struct ks_csv_writer *writer, struct ks_message *error);

/* Each cell stays in its column. Those that had none follow the last one. */
enum ks_status ks_layout_write_comment(const struct ks_layout *layout, const struct ks_table *table,
                                       const struct ks_comment *comment,
                                       struct ks_csv_writer *writer, struct ks_message *error);

#endif
