/* What a chart shows, apart from how it is drawn. */
#ifndef KS_CHARTS_CHART_H
#define KS_CHARTS_CHART_H

#include "core/present/charts/arrangement.h"

enum {
    KS_MOST_LINES = 6,  /* in a chart, references aside */
    KS_LINE_STYLES = 4, /* so many lines of one colour can be told apart */
    KS_MOST_BARS = 24,
    KS_FEW_CANDIDATES = 12,     /* a ranking of so many is shown whole */
    KS_LEAST_RATED_BYTES = 1024 /* below this a run measures latency, and its rate means nothing */
};

#define KS_NO_BACKEND SIZE_MAX

/* A reference may stretch a chart to this many times what was measured, and no further. */
#define KS_FARTHEST_REFERENCE 1.3

struct ks_vertex {
    double x;
    struct ks_value y;
    const struct ks_datum *datum; /* or NULL */
};

enum ks_line_kind {
    KS_MEASURED,
    KS_REFERENCE, /* a copy, or the ideal speedup */
    KS_SCATTERED, /* it has only markers */
    KS_CEILING
};

struct ks_line {
    enum ks_line_kind kind;
    const char *label;
    const char *name;           /* in a sentence */
    const char *variant;        /* the label without the backend */
    size_t backend;             /* gives the colour */
    size_t style;               /* below KS_LINE_STYLES */
    struct ks_vertex *vertices; /* by x */
    size_t vertex_count;
};

struct ks_bar {
    const char *label;  /* at its foot; may be "" */
    const char *figure; /* at its tip */
    size_t backend;
    struct ks_value value;
    double reference; /* or NAN */
    bool starts_group;
    bool is_pale;
    const char *name;             /* in a sentence; NULL if the chart words its own finding */
    const struct ks_datum *datum; /* or NULL */
};

/* The size of a cache, as marked on the axis. */
struct ks_cache_mark {
    const char *label;
    double x;
};

struct ks_axis {
    const char *title;
    const char **values;
    size_t count;
};

struct ks_heat_map {
    struct ks_axis across;
    struct ks_axis down;
    double *ratios; /* each time over the winner's, row by row; 0 for a blank */
    size_t backend;
};

/* Those from KS_SIZES on have lines. */
enum ks_chart_kind { KS_BARS, KS_HEAT_MAP, KS_SIZES, KS_THREADS, KS_TRIALS, KS_ROOFLINE };

struct ks_chart {
    enum ks_chart_kind kind;
    const char *experiment; /* its name; NULL for a roofline */
    const char *title;
    const char *subtitle;
    const char *finding; /* plain text, a line for each sentence; or NULL */
    bool is_lower_better;
    struct ks_chart *sequel; /* which holds what did not fit; or NULL */
    bool is_sequel;

    struct ks_line *lines;
    size_t line_count;
    const char *x_title;
    const char *y_title; /* of bars too, if they show rates */
    struct ks_cache_mark *caches;
    size_t cache_count;
    double y_least; /* of the values in the experiment's like charts, which share an axis */
    double y_most;
    bool is_logarithmic;

    struct ks_bar *bars;
    size_t bar_count;

    struct ks_heat_map heat_map;

    const char *svg; /* NULL until it is drawn */
};

/* The data of a block that charts are being made for. */
struct ks_charting {
    struct ks_arena *arena;
    struct ks_experiment *experiment;
    struct ks_block *block;
    struct ks_data data; /* all ok, and all with their rates in `unit` */
    enum ks_unit unit;
    ks_dimensions varying; /* these two are the block's, less those that a ranking settled */
    ks_dimensions options;
    bool are_winners; /* the data are the fastest of their rankings */
    bool is_by_time;  /* they move different bytes, so their rates cannot be compared */
    bool lacks_rate;  /* some have none, so they are by time too */
    size_t room;      /* for more charts of this kind */
};

/* Chooses and fills in the charts of every experiment. */
void ks_report_plan_charts(struct ks_report *report);

/* A new chart of data that agree with `datum` in `facets`: the sequel of `full`, unless that is
 * NULL. Once there is no room, it is counted as omitted and belongs to no experiment. */
struct ks_chart *ks_chart_add(struct ks_charting *charting, struct ks_chart *full,
                              const struct ks_datum *datum, ks_dimensions facets,
                              const char *subject);

/* A vertex without a spread. `datum` may be NULL. */
void ks_line_add(struct ks_arena *arena, struct ks_line *line, double x, double y,
                 const struct ks_datum *datum);

/* The returned pointer is valid until the chart gets another bar. */
struct ks_bar *ks_chart_add_bar(struct ks_chart *chart, const struct ks_datum *datum,
                                const char *label, bool is_time);
void ks_bar_add_launches(struct ks_bar *bar, const struct ks_datum *datum);

/* The kinds of chart, each of which uses up its own copy of the room. `schedules` are the dimensions
 * that the bars run over, and `threads` the options that count threads. */
void ks_chart_sizes(struct ks_charting charting);
void ks_chart_threads(struct ks_charting charting, ks_dimensions threads);
void ks_chart_rates(struct ks_charting charting);
void ks_chart_schedules(struct ks_charting charting, ks_dimensions schedules);
void ks_chart_rooflines(struct ks_report *report);

/* Numbers a chart and its sequels, and writes their findings unless they have worded their own. */
void ks_chart_finish(struct ks_arena *arena, struct ks_chart *chart);

/* Whether the two differ by more than their noise. */
bool ks_lie_apart(struct ks_value first, struct ks_value second);

#endif
