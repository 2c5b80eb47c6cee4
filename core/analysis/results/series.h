/* A series: the rounds of one case on one device of one host, from one version of its source and
 * one build of its backend. */
#ifndef KS_RESULTS_SERIES_H
#define KS_RESULTS_SERIES_H

#include "core/analysis/results/observation.h"
#include "core/util/map.h"

/* What must be alike for times to be comparable. */
enum ks_condition {
    KS_ON_HOST,
    KS_ON_DEVICE,
    KS_ON_TOOLCHAIN,
    KS_ON_MACHINE,
    KS_ON_SETTINGS,
    KS_ON_COUNT
};

extern const enum ks_column ks_condition_columns[KS_ON_COUNT];

struct ks_series {
    const char *identity; /* the experiment and the case, in lower case */
    const char *experiment;
    const char *case_text;
    struct ks_terms terms;        /* of the case */
    struct ks_terms defaults;     /* a kernel file's tunables; none in a file of 0.2 */
    const char *on[KS_ON_COUNT];  /* the settings are those of measuring alone */
    const char *best_of;          /* `KEY+KEY`, or "" */
    const char *place;            /* `HOST`, or `HOST (DEVICE)` if `shares_index` */
    const char *build;            /* of the backend; "" if the rows do not say */
    const char *tags;             /* `KEY=VALUE KEY=VALUE`, or "" */
    struct ks_series *other_host; /* the next series with this identity */

    /* Of a case that ran from several sources or builds, only the latest is kept. */
    const char *source;         /* a kernel file's digest; "" for a built-in workload */
    const struct ks_row **rows; /* those that count, of any outcome, while the table lives */
    size_t row_count;
    size_t superseded_count;    /* the rows of the other versions */
    const char *other_settings; /* of a row that counts, if unlike on[KS_ON_SETTINGS]; or NULL */

    struct ks_observation *observations; /* the `ok` rows, by round */
    size_t count;
    double median;    /* of their times; NAN if there are none */
    double copy_rate; /* the median, or NAN */
    double bytes;     /* the work of one run; each is NAN unless the rows give it */
    double flops;
    double delays;
    double peak_rate;      /* the median, or NAN */
    double search_seconds; /* how long a search had run when it tried this case; or NAN */
    unsigned warnings;     /* of any round */
    struct ks_cores cores; /* of the first round, unless another used all the roof's */
    bool is_in_flops;      /* its rate is shown in GFLOP/s, and not in GB/s */
    bool is_first_host;
    bool shares_index;     /* another device ran under its host, backend and device index */
    bool has_other_source; /* some superseded rows differ in their source, not just their build */
    bool is_undated;       /* some row has no readable date, so the version given last is kept */

    /* KS_OUTCOME_OK if there are observations and no round failed. Otherwise the first failure,
     * or else `skipped`, with that row's message. */
    enum ks_outcome outcome;
    const char *reason;

    /* The first `ok` row, or else the first. It lives no longer than the table. */
    const struct ks_row *row;
};

/* Start with `{.arena = arena}`. In one set, equal conditions, sources and builds have equal
 * addresses. */
struct ks_series_set {
    struct ks_arena *arena;
    struct ks_series **series; /* in the order of their first rows */
    size_t count;
    struct ks_map by_identity; /* gives the first host's series */
    struct ks_map by_host;     /* the other hosts' and devices', while rows are added */
    struct ks_map texts;
    struct ks_map settings;
    const char *last_cell; /* of settings */
    struct ks_settings *last_settings;
};

/* Adds a table's rows. A damaged cell is refused. The table must last until the set is finished. */
enum ks_status ks_series_collect(struct ks_series_set *set, const struct ks_table *table,
                                 struct ks_message *error);

/* After the last table, and before a series is read: counts a repeated measurement once, keeps each
 * case's latest source and build, orders the rounds, and names the places. */
void ks_series_finish(struct ks_series_set *set);

/* Sets the medians and the warnings of a series that has its observations. */
void ks_series_sum_up(struct ks_series *series);

/* The median of a figure over the rounds that have it, or NAN. */
double ks_series_median(const struct ks_series *series, enum ks_figure figure);

/* Adds its rows' warnings to the tally. */
void ks_series_count_warnings(const struct ks_series *series, struct ks_warning_tally *tally);

enum ks_unit { KS_GB_PER_S, KS_GFLOP_PER_S, KS_NANOSECONDS, KS_UNIT_COUNT };

extern const char *const ks_unit_names[KS_UNIT_COUNT];

/* Whether a workload that has flops is shown in GFLOP/s. Built-in workloads other than the peak's
 * are about memory, so they are shown in GB/s, beside their copy. */
bool ks_prefers_flops(const char *workload, bool is_built_in);

/* Nanoseconds for a latency, GFLOP/s if the series `is_in_flops`, and otherwise GB/s. */
enum ks_unit ks_series_unit(const struct ks_series *series);

/* Reads the work of one run from one of the series' `ok` rows. */
void ks_series_read_work(struct ks_series *series, const struct ks_observation *observation);

/* At the median time. NAN for NULL, and where the time or the work is not known. */
double ks_series_rate(const struct ks_series *series, enum ks_unit unit);

/* How near a kernel is to the lesser of its two limits. */
struct ks_roof {
    double share; /* NAN unless both limits are known */
    bool is_arithmetic;
};

struct ks_roof ks_roof_of(double share_of_peak, double share_of_copy);
struct ks_roof ks_series_roof(const struct ks_series *series);

static inline const char *ks_bound_name(bool is_arithmetic)
{
    return is_arithmetic ? "arithmetic" : "memory";
}

/* The value that a series has for a key: from its case, or else its defaults, or else the column,
 * which a spreadsheet may have respelled. "" where the key does not apply. Needs the table. */
const char *ks_series_value(const struct ks_series *series, const char *key);

#endif
