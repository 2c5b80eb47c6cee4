#include "core/analysis/results/rates.h"

#include <math.h>
#include <strings.h>

const char *const ks_unit_names[KS_UNIT_COUNT] = {
    [KS_GB_PER_S] = "GB/s",
    [KS_GFLOP_PER_S] = "GFLOP/s",
    [KS_NANOSECONDS] = "ns",
};

/* Bytes or flops in a microsecond, at a rate of 1 in either unit. */
static const double work_per_microsecond = 1e3;

double ks_row_amount(const struct ks_row *row, enum ks_column column)
{
    struct ks_message ignored;
    double value = NAN;

    return ks_row_number(row, column, &value, &ignored) == KS_OK && value > 0 ? value : NAN;
}

void ks_series_read_work(struct ks_series *series, const struct ks_row *row)
{
    const double scale = ks_row_amount(row, KS_COLUMN_MEDIAN_US) * work_per_microsecond;

    series->bytes = ks_row_amount(row, KS_COLUMN_GB_PER_S) * scale;
    series->flops = ks_row_amount(row, KS_COLUMN_FLOPS);
    if (isnan(series->flops)) {
        series->flops = ks_row_amount(row, KS_COLUMN_GFLOP_PER_S) * scale;
    }
    series->delays = scale / ks_row_amount(row, KS_COLUMN_LATENCY_NS);

    /* Built-in workloads other than the peak's are about memory, so they are shown in GB/s, beside
     * their copy. */
    const bool is_built_in =
        *series->source == '\0' && *ks_row_text(row, KS_COLUMN_MACHINE) != '\0';

    series->is_in_flops =
        !isnan(series->flops) &&
        (!is_built_in || strcasecmp(ks_row_text(row, KS_COLUMN_WORKLOAD), KS_PEAK_WORKLOAD) == 0);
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
