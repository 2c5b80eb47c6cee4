/* Results arranged for a report: experiments hold blocks, one per workload, and a block holds a
 * datum for each series. Start with `{.arena = arena}`. */
#ifndef KS_CHARTS_MODEL_H
#define KS_CHARTS_MODEL_H

#include "core/analysis/best/ranking.h"
#include "core/analysis/machine/survey.h"
#include "core/analysis/results/notes.h"

/* What tells a block's data apart. The keys of their cases follow these. */
enum {
    KS_BY_BACKEND,
    KS_BY_HOST,
    KS_BY_DTYPE,
    KS_BY_EXTENT,
    KS_BY_FIRST_KEY,
    KS_MOST_DIMENSIONS = 128 /* a kernel file's 64 tunables, and every backend's options */
};

typedef unsigned __int128 ks_dimensions; /* a bit for each */
#define KS_BIT(dimension) ((ks_dimensions)1 << (dimension))

struct ks_datum {
    const struct ks_series *series;
    const char **values;                  /* by dimension; "" where one does not apply */
    size_t backend;                       /* its position in the report's list */
    size_t rank;                          /* among those it was ranked with, from 1; otherwise 0 */
    const struct ks_candidate *candidate; /* or NULL */

    /* Figures are NAN unless the series is ok. */
    double size_bytes;
    double microseconds;
    double low_microseconds; /* the spread */
    double high_microseconds;
    double rate; /* in the series' unit */
    double gb_per_s;
    double melem_per_s;
    double launches;
    double max_error;
};

struct ks_data {
    struct ks_datum **items;
    size_t count;
};

struct ks_block {
    const char *workload;
    struct ks_data data;
    const char *keys[KS_MOST_DIMENSIONS]; /* as their columns spell them */
    size_t dimension_count;
    ks_dimensions varying; /* among the data that are ok */
    ks_dimensions options; /* those that belong to a backend */
    ks_dimensions best_of; /* those that the settings of some datum name */
    bool is_by_place;      /* a table of all its data must keep their places apart */
};

struct ks_experiment {
    const char *name;
    struct ks_block **blocks;
    size_t block_count;
    struct ks_map by_workload;

    struct ks_chart **charts;
    size_t chart_count;
    size_t omitted_chart_count;
};

struct ks_report {
    struct ks_arena *arena;
    struct ks_table **tables;
    size_t table_count;
    struct ks_series_set set;
    struct ks_notes notes; /* set by the caller */

    struct ks_experiment **experiments;
    size_t experiment_count;
    struct ks_surveys surveys;
    struct ks_experiment rooflines; /* which has only charts */
    const char **backends;
    size_t backend_count;
    struct ks_map by_backend;
};

/* Arranges the rows of `report->tables`. A damaged cell is refused. */
enum ks_status ks_report_arrange(struct ks_report *report, struct ks_message *error);

/* The backend's position in the report's list, to which it is added if it is new. */
size_t ks_report_backend(struct ks_report *report, const char *name);

/* Groups of the data that agree in `dimensions`, in the order of their first data. */
struct ks_groups {
    struct ks_data **items;
    size_t count;
};

struct ks_groups ks_group_by(struct ks_arena *arena, struct ks_data data, ks_dimensions dimensions);

/* The number of data in the largest group. */
size_t ks_largest_group(struct ks_groups groups);

/* The dimensions in which these data have more than one value. */
ks_dimensions ks_varying(const struct ks_block *block, struct ks_data data);

/* The dimensions that the datum's case names, since they are not at their defaults. */
ks_dimensions ks_datum_choices(const struct ks_block *block, const struct ks_datum *datum);

/* Whether two data with one unit count different bytes, or different flops. Latencies have no rate, and so
 * always differ. */
bool ks_work_differs(const struct ks_datum *first, const struct ks_datum *second);

/* Whether any of the data differs from the first. */
typedef bool ks_difference(const struct ks_datum *first, const struct ks_datum *second);
bool ks_any_differs(struct ks_data data, ks_difference *differ);

/* The dimensions in which the two have different values, of which "does not apply" is one. */
ks_dimensions ks_differences(const struct ks_block *block, const struct ks_datum *first,
                             const struct ks_datum *second);

/* `12.3 us`, `87.4` and `16 KiB`. */
const char *ks_spell_time(struct ks_arena *arena, double microseconds);
const char *ks_spell_number(struct ks_arena *arena, double number);
const char *ks_spell_size(struct ks_arena *arena, double bytes);

/* Whether a value begins as a number or a shape does, and not as a word. */
bool ks_is_numeric(const char *value);

struct ks_data ks_ok_data(struct ks_arena *arena, struct ks_data data);

enum ks_wording {
    KS_FULL, /* `f32, 16 KiB, mode=scatter, cpu-omp.threads=2` */
    KS_BRIEF /* `f32, 16 KiB, scatter, threads=2` */
};

const char *ks_datum_label(struct ks_arena *arena, const struct ks_block *block,
                           const struct ks_datum *datum, ks_dimensions dimensions,
                           enum ks_wording wording);

#endif
