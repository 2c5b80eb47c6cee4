/* What charts and tables are made from. A datum is a series with its figures, and a block has the
 * data of one workload in one experiment. */
#ifndef KS_CHARTS_DATA_H
#define KS_CHARTS_DATA_H

#include "core/analysis/best/ranking.h"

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

static inline bool ks_has(ks_dimensions dimensions, size_t dimension)
{
    return (dimensions & KS_BIT(dimension)) != 0;
}

/* A figure with its spread. */
struct ks_value {
    double middle;
    double low;
    double high;
};

struct ks_datum {
    const struct ks_series *series;
    const struct ks_block *block;
    const char **values;                  /* by dimension; "" where one does not apply */
    size_t backend;                       /* its position in the report's list */
    size_t rank;                          /* among those it was ranked with, from 1; otherwise 0 */
    const struct ks_candidate *candidate; /* or NULL */

    /* Figures are NAN unless the series is ok. */
    double size_bytes;
    struct ks_value time; /* in microseconds */
    struct ks_value rate; /* in the series' unit */
    double melem_per_s;
    double launches;
    double max_error;
};

struct ks_data {
    struct ks_datum **items;
    size_t count;
};

struct ks_block {
    struct ks_arena *arena; /* which owns its data, and the texts about them */
    const char *workload;
    struct ks_data data;
    const char *keys[KS_MOST_DIMENSIONS]; /* as their columns spell them */
    size_t dimension_count;
    ks_dimensions varying; /* among the data that are ok */
    ks_dimensions options; /* those that belong to a backend */
    ks_dimensions best_of; /* those that the settings of some datum name */
    bool is_by_host;       /* a table of all its data must keep their hosts and devices apart */
};

/* Groups of the data that agree in `dimensions`, in the order of their first members. */
struct ks_groups {
    struct ks_data **items;
    size_t count;
};

struct ks_groups ks_group_by(struct ks_arena *arena, struct ks_data data, ks_dimensions dimensions);

/* The size of the largest group. */
size_t ks_largest_group(struct ks_groups groups);

struct ks_data ks_ok_data(struct ks_arena *arena, struct ks_data data);

/* The dimensions in which these data have more than one value, where they have one at all. */
ks_dimensions ks_varying(const struct ks_block *block, struct ks_data data);

/* The dimensions in which the two differ. Here, having no value is a difference. */
ks_dimensions ks_differences(const struct ks_datum *first, const struct ks_datum *second);

/* The dimensions that the datum's case names, since they are not at their defaults. */
ks_dimensions ks_datum_choices(const struct ks_datum *datum);

typedef bool ks_difference(const struct ks_datum *first, const struct ks_datum *second);

/* Whether two data with one unit count different bytes, or different flops. Latencies have no rate,
 * and so always differ. */
ks_difference ks_work_differs;

/* Whether some datum differs from the first: of all, or of its group by `dimensions`. */
bool ks_any_differs(struct ks_data data, ks_difference *differ);
bool ks_any_group_differs(struct ks_data data, ks_dimensions dimensions, ks_difference *differ);

/* Whether a value begins as a number or a shape does, and not as a word. */
bool ks_is_numeric(const char *value);

enum ks_wording {
    KS_FULL, /* `f32, 16 KiB, mode=scatter, cpu-omp.threads=2` */
    KS_BRIEF /* `f32, 16 KiB, scatter, threads=2` */
};

char *ks_datum_label(const struct ks_datum *datum, ks_dimensions dimensions,
                     enum ks_wording wording);

/* `cpu-omp (scatter, threads=2)`: the backend, and the datum's values in `dimensions`. */
const char *ks_datum_name(const struct ks_datum *datum, ks_dimensions dimensions);

/* `12.3 us`, `87.4` and `16 KiB`. */
const char *ks_spell_time(struct ks_arena *arena, double microseconds);
const char *ks_spell_number(struct ks_arena *arena, double number);
const char *ks_spell_size(struct ks_arena *arena, double bytes);

#endif
