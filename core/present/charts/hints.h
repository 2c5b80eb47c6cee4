/* The values that a chart shows on hover. Each is the title of an unseen rectangle, which needs no
 * script, and is added to gnuplot's picture. */
#ifndef KS_CHARTS_HINTS_H
#define KS_CHARTS_HINTS_H

#include "core/present/charts/chart.h"

struct ks_box {
    double left;
    double top;
    double width;
    double height;
};

struct ks_hint {
    struct ks_box box; /* in pixels */
    const char *text;
};

struct ks_hints {
    struct ks_hint *items;
    size_t count;
};

/* `12 us (11 us to 14 us), 87.4 GB/s, 41% of copy` */
const char *ks_datum_hint(struct ks_arena *arena, const struct ks_datum *datum);

/* The values of all lines that have a vertex at `x`, a line of text each. */
const char *ks_lines_hint(struct ks_arena *arena, const struct ks_chart *chart, double x);

void ks_hints_write(struct ks_hints hints, FILE *svg);

#endif
