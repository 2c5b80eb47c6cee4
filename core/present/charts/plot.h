/* Charts as a gnuplot script. Lengths are in pixels of the SVG, which the page scales.
 *
 * No text from a result file enters the script, where backticks would run a command. It holds
 * `@N@` in its place, and the text goes into the finished SVG. */
#ifndef KS_CHARTS_PLOT_H
#define KS_CHARTS_PLOT_H

#include "core/present/charts/chart.h"

enum { KS_CHART_WIDTH = 420, KS_CHART_BOTTOM_MARGIN = 42 };

struct ks_legend_entry {
    const char *label;
    const char *stroke; /* gnuplot's words for the sample line */
    const char *marker; /* or NULL */
    double x;
    double y; /* from the top */
};

/* The plot of one chart, its margins and its legend. */
struct ks_frame {
    struct ks_legend_entry *entries;
    size_t entry_count;
    double width;
    double left;
    double right;
    double bottom;
    double top; /* set by ks_frame_start */
    double plot_height;
};

struct ks_plot {
    const struct ks_report *report;
    struct ks_arena *arena;
    FILE *script;
    const char **texts; /* by N */
    size_t text_count;

    /* Of the current chart. */
    struct ks_frame frame;
    FILE *hints; /* what it shows on hover, as SVG to add to gnuplot's picture */
};

/* Runs gnuplot once, and sets the `svg` of every chart. After a failure, none is to be shown. */
enum ks_status ks_report_draw(struct ks_report *report, struct ks_message *error);

/* A report's charts, which must have been planned, as one picture. */
enum ks_status ks_picture_write_svg(struct ks_report *report, FILE *stream,
                                    struct ks_message *error);
enum ks_status ks_picture_write_png(struct ks_report *report, FILE *stream,
                                    struct ks_message *error);

/* Each adds the commands that write one SVG document to gnuplot's standard output. */
void ks_plot_chart(struct ks_plot *plot, const struct ks_chart *chart);
void ks_plot_lines(struct ks_plot *plot, const struct ks_chart *chart);

/* `#rrggbb` */
const char *ks_backend_colour(size_t backend);

double ks_text_width(const char *text);

/* The quoted stand-in for `text`. */
const char *ks_plot_text(struct ks_plot *plot, const char *text);

/* Sets the titles of both axes. The lower one is moved up by `lift` lines. */
void ks_plot_titles(struct ks_plot *plot, const char *x_title, double lift, const char *y_title);

/* Begins a picture in the plot's frame, and draws its legend. */
void ks_frame_start(struct ks_plot *plot);

/* Shows `text` on hover over a box, which is given in shares of the plot's width and height. */
void ks_frame_hint(struct ks_plot *plot, double left, double top, double width, double height,
                   const char *text);

/* `12 us (11 us to 14 us), 87.4 GB/s, 41% of copy` */
const char *ks_datum_hint(const struct ks_datum *datum);

#endif
