/* What every kind of chart is drawn with: colours, text, a frame and its legend. Lengths are in
 * pixels of the SVG, which the page scales. */
#ifndef KS_CHARTS_FRAME_H
#define KS_CHARTS_FRAME_H

#include "core/present/charts/plot.h"

enum { KS_CHART_WIDTH = 420, KS_CHART_BOTTOM_MARGIN = 42 };

struct ks_legend_entry {
    const char *label;
    const char *stroke; /* gnuplot's words for the sample line */
    const char *marker; /* or NULL */
    double x;
    double y; /* from the top */
};

struct ks_frame {
    struct ks_legend_entry *entries;
    size_t entry_count;
    double width;
    double left;
    double right;
    double bottom;
    double plot_height;
};

/* `#rrggbb` */
const char *ks_backend_colour(size_t backend);

double ks_text_width(const char *text);

/* Writes the quoted stand-in for `text`, alone or at the start of a `set label`. */
void ks_plot_text(struct ks_plot *plot, const char *text);
void ks_plot_label(struct ks_plot *plot, const char *text);

void ks_frame_add(const struct ks_plot *plot, struct ks_frame *frame, struct ks_legend_entry entry);

/* Begins a picture, and draws its legend. */
void ks_frame_start(struct ks_plot *plot, const struct ks_frame *frame);

/* Shows `text` on hover over `box`, which is in shares of the plot's width and height. */
void ks_frame_hint(struct ks_plot *plot, const struct ks_frame *frame, struct ks_box box,
                   const char *text);

#endif
