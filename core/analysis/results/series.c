#include "core/analysis/results/series.h"

#include <math.h>
#include <strings.h>

#include "core/util/statistics.h"

const enum ks_column ks_condition_columns[KS_ON_COUNT] = {
    [KS_ON_HOST] = KS_COLUMN_HOST,           [KS_ON_DEVICE] = KS_COLUMN_DEVICE,
    [KS_ON_TOOLCHAIN] = KS_COLUMN_TOOLCHAIN, [KS_ON_MACHINE] = KS_COLUMN_MACHINE,
    [KS_ON_SETTINGS] = KS_COLUMN_SETTINGS,
};

const char *const ks_unit_names[KS_UNIT_COUNT] = {
    [KS_GB_PER_S] = "GB/s",
    [KS_GFLOP_PER_S] = "GFLOP/s",
    [KS_NANOSECONDS] = "ns",
};

/* Bytes or flops in a microsecond, at a rate of 1 in either unit. */
static const double work_per_microsecond = 1e3;

/* ---- The rounds ---------------------------------------------------------------------------- */

/* The median of the number at `offset` in each observation, over those in which it is not NAN. */
static double median_at(const struct ks_series *series, size_t offset)
{
    double *values = reallocarray(NULL, series->count + 1, sizeof *values);
    size_t count = 0;

    if (values == NULL) {
        ks_out_of_memory();
    }
    for (size_t index = 0; index < series->count; index++) {
        memcpy(&values[count], (const char *)&series->observations[index] + offset, sizeof *values);
        count += !isnan(values[count]);
    }

    const double median = count > 0 ? ks_median(values, count) : NAN;

    free(values);
    return median;
}

double ks_series_median(const struct ks_series *series, enum ks_figure figure)
{
    return median_at(series, offsetof(struct ks_observation, figures) + figure * sizeof(double));
}

void ks_series_sum_up(struct ks_series *series)
{
    series->median = median_at(series, offsetof(struct ks_observation, microseconds));
    series->copy_rate = ks_series_median(series, KS_FIGURE_COPY_GB_PER_S);
    series->peak_rate = ks_series_median(series, KS_FIGURE_PEAK_GFLOP_PER_S);
    for (size_t index = 0; index < series->count; index++) {
        const struct ks_observation *observation = &series->observations[index];

        series->warnings |= observation->warnings;
        if (index == 0 || observation->cores.used == 0) {
            series->cores = observation->cores;
        }
    }
}

void ks_series_count_warnings(const struct ks_series *series, struct ks_warning_tally *tally)
{
    for (size_t index = 0; index < series->count; index++) {
        ks_warnings_count(tally, series->observations[index].warnings);
    }
}

const char *ks_series_value(const struct ks_series *series, const char *key)
{
    const char *value = ks_terms_find(series->terms, key);

    value = value != NULL ? value : ks_terms_find(series->defaults, key);
    return value != NULL ? value : ks_row_cell(series->row, ks_table_find(series->row->table, key));
}

/* ---- Rates --------------------------------------------------------------------------------- */

/* No verdict rests on a rate, so one that makes no sense is left out, and not refused. */
static double positive(double value)
{
    return value > 0 ? value : NAN;
}

bool ks_prefers_flops(const char *workload, bool is_built_in)
{
    return !is_built_in || strcasecmp(workload, KS_PEAK_WORKLOAD) == 0;
}

void ks_series_read_work(struct ks_series *series, const struct ks_observation *observation)
{
    const struct ks_row *row = observation->row;
    const double scale = observation->microseconds * work_per_microsecond;
    const bool is_built_in =
        *series->source == '\0' && *ks_row_text(row, KS_COLUMN_MACHINE) != '\0';

    series->bytes = positive(observation->figures[KS_FIGURE_GB_PER_S]) * scale;
    series->flops = positive(ks_row_figure(row, KS_COLUMN_FLOPS));
    if (isnan(series->flops)) {
        series->flops = positive(observation->figures[KS_FIGURE_GFLOP_PER_S]) * scale;
    }
    series->delays = scale / positive(observation->figures[KS_FIGURE_LATENCY_NS]);
    series->is_in_flops = !isnan(series->flops) &&
                          ks_prefers_flops(ks_row_text(row, KS_COLUMN_WORKLOAD), is_built_in);
}

enum ks_unit ks_series_unit(const struct ks_series *series)
{
    return series->delays > 0 ? KS_NANOSECONDS : series->is_in_flops ? KS_GFLOP_PER_S : KS_GB_PER_S;
}

double ks_series_rate(const struct ks_series *series, enum ks_unit unit)
{
    if (series == NULL) {
        return NAN;
    }
    if (unit == KS_NANOSECONDS) {
        return 1e3 * series->median / series->delays;
    }
    return (unit == KS_GFLOP_PER_S ? series->flops : series->bytes) / series->median /
           work_per_microsecond;
}

/* The memory roof is the kernel's flops a byte times the rate of copy. So the kernel's share of
 * that roof equals its share of copy. */
struct ks_roof ks_roof_of(double share_of_peak, double share_of_copy)
{
    return (struct ks_roof){
        isnan(share_of_peak + share_of_copy) ? NAN : fmax(share_of_peak, share_of_copy),
        share_of_peak > share_of_copy};
}

struct ks_roof ks_series_roof(const struct ks_series *series)
{
    return ks_roof_of(ks_series_rate(series, KS_GFLOP_PER_S) / series->peak_rate,
                      ks_series_rate(series, KS_GB_PER_S) / series->copy_rate);
}
