/* A block's data laid out as tables, in which each datum has a cell of its own. */
#ifndef KS_WORKBOOK_PIVOT_H
#define KS_WORKBOOK_PIVOT_H

#include "core/present/charts/arrangement.h"

enum {
    KS_PIVOT_MOST_LINES = 8, /* that one chart can tell apart */
    KS_PIVOT_MOST_BARS = 48
};

struct ks_pivot_row {
    const char *label;
    const struct ks_datum **cells; /* by column; NULL where there is no such case */
    double key; /* rows are sorted by this, and then by the order in which they were made */
    size_t number;
};

struct ks_pivot {
    const char *subject; /* the workload, and what all cells have in common */
    const char *hosts;   /* where the cases ran; "" if the columns say so */
    const char *unit;
    bool is_time;          /* cells show `time`, and not `rate` */
    bool is_lower_better;  /* a time or a latency */
    bool has_unequal_work; /* the cases do different work, so the cells show time */
    bool has_figures;      /* some case is ok */
    bool has_sizes_down;   /* the rows are sizes, or else the variants of one size */
    bool is_ranked;        /* too many variants for one chart: the fastest come first */

    const char **columns;
    size_t column_count;
    struct ks_pivot_row *rows;
    size_t row_count;
};

struct ks_pivots {
    struct ks_pivot *items;
    size_t count;
};

void ks_pivots_add(struct ks_pivots *pivots, const struct ks_block *block);

#endif
