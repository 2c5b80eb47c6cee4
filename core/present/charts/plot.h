/* Charts as a gnuplot script.
 *
 * No text from a result file enters the script, where backticks would run a command. It holds
 * `@N@` in its place, and the text goes into the finished SVG. */
#ifndef KS_CHARTS_PLOT_H
#define KS_CHARTS_PLOT_H

#include "core/present/charts/hints.h"

struct ks_plot {
    struct ks_report *report;
    FILE *script;
    const char **texts; /* by N */
    size_t text_count;
    struct ks_hints hints; /* of the latest chart */
};

/* Adds the commands that write one SVG document to gnuplot's standard output. */
void ks_plot_chart(struct ks_plot *plot, const struct ks_chart *chart);

void ks_plot_lines(struct ks_plot *plot, const struct ks_chart *chart);

/* Runs gnuplot once, and sets the `svg` of every chart, or of none. */
enum ks_status ks_report_draw(struct ks_report *report, struct ks_message *error);

#endif
