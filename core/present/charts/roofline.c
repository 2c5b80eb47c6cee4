/* A roofline for each device and precision that has rows with flops. */
#include <math.h>

#include "core/present/charts/chart.h"

enum { MOST_ROOFLINES = 24, MOST_WORKLOADS = 14 };

/* The axis goes this far past the outermost markers and ridges. */
static const double margin = 2;

struct ceiling {
    const char *name;
    double gb_per_s;
};

static double intensity_of(const struct ks_series *series)
{
    return series->flops / series->bytes;
}

static const char *precision_of(const struct ks_datum *datum)
{
    return strncmp(datum->values[KS_BY_DTYPE], "f64", 3) == 0 ? "f64" : "f32";
}

static struct ceiling copy_ceiling(struct ks_arena *arena, const struct ks_datum *datum)
{
    return (struct ceiling){ks_join(arena, "copy of", " ", ks_spell_size(arena, datum->size_bytes)),
                            datum->series->copy_rate};
}

/* The ceilings are the rates of the levels of memory, where the file has them. Otherwise they are
 * the copies that the rows were held against: the one of the largest size, and the fastest. */
static size_t find_ceilings(struct ks_report *report, struct ks_data data,
                            struct ceiling ceilings[KS_MOST_LEVELS])
{
    const struct ks_survey *survey =
        ks_survey_for(report->arena, &report->surveys, data.items[0]->series);
    const struct ks_datum *largest = data.items[0];
    const struct ks_datum *fastest = data.items[0];
    size_t count = 0;

    for (size_t level = 0; survey != NULL && level < survey->levels.count; level++) {
        const double rate =
            ks_series_rate(ks_survey_level(survey, level, KS_ALL_CORES), KS_GB_PER_S);

        if (rate > 0) {
            ceilings[count++] = (struct ceiling){survey->levels.items[level].name, rate};
        }
    }
    if (count > 0) {
        return count;
    }

    for (size_t index = 0; index < data.count; index++) {
        const struct ks_datum *datum = data.items[index];

        largest = datum->size_bytes > largest->size_bytes ? datum : largest;
        fastest = datum->series->copy_rate > fastest->series->copy_rate ? datum : fastest;
    }
    ceilings[0] = copy_ceiling(report->arena, fastest);
    ceilings[1] = copy_ceiling(report->arena, largest);
    return ceilings[0].gb_per_s < 1.2 * ceilings[1].gb_per_s ? 1 : 2;
}

static const char *tell_shares(struct ks_arena *arena, struct ks_data data)
{
    double least = INFINITY;
    double most = 0;
    size_t arithmetic = 0;

    for (size_t index = 0; index < data.count; index++) {
        const struct ks_roof roof = ks_series_roof(data.items[index]->series);

        least = fmin(least, 100 * roof.share);
        most = fmax(most, 100 * roof.share);
        arithmetic += roof.is_arithmetic;
    }
    if (data.count == 1) {
        const struct ks_label cores = ks_cores_text(data.items[0]->series->cores);

        return ks_arena_format(
            arena, "The case reaches %.0f%% of its roof, and is bound by %s%s%s.", most,
            ks_bound_name(arithmetic > 0), cores.text[0] != '\0' ? ". It " : "", cores.text);
    }
    return ks_arena_format(
        arena,
        "The cases reach %.0f%% to %.0f%% of their roofs. Memory limits %zu of them, and "
        "arithmetic limits %zu.",
        least, most, data.count - arithmetic, arithmetic);
}

static void add_kernels(struct ks_arena *arena, struct ks_chart *chart, struct ks_data data)
{
    size_t left_out = 0;

    for (size_t index = 0; index < data.count; index++) {
        const struct ks_series *series = data.items[index]->series;
        const char *workload = data.items[index]->block->workload;
        size_t position = 0;

        while (position < chart->line_count &&
               strcmp(chart->lines[position].label, workload) != 0) {
            position++;
        }
        if (position == MOST_WORKLOADS) {
            left_out++;
            continue;
        }
        if (position == chart->line_count) {
            *KS_APPEND(arena, chart->lines, chart->line_count) =
                (struct ks_line){.label = workload, .backend = position, .kind = KS_SCATTERED};
        }
        ks_line_add(arena, &chart->lines[position], intensity_of(series),
                    ks_series_rate(series, KS_GFLOP_PER_S), data.items[index]);
    }
    chart->finding = tell_shares(arena, data);
    if (left_out > 0) {
        chart->finding = ks_arena_format(arena, "%s %zu cases of further workloads are not drawn.",
                                         chart->finding, left_out);
    }
}

static struct ks_chart *make_chart(struct ks_report *report, struct ks_data data)
{
    struct ks_arena *arena = report->arena;
    struct ks_chart *chart = KS_NEW(arena, struct ks_chart, 1);
    struct ceiling ceilings[KS_MOST_LEVELS];
    const size_t ceiling_count = find_ceilings(report, data, ceilings);
    double peak = 0;
    double left = INFINITY;
    double right = 0;

    *chart = (struct ks_chart){
        .title = ks_arena_format(arena, "%s, %s", report->backends[data.items[0]->backend],
                                 precision_of(data.items[0])),
        .x_title = "flops a byte",
        .y_title = ks_unit_names[KS_GFLOP_PER_S],
        .kind = KS_ROOFLINE,
        .is_logarithmic = true,
        .y_least = INFINITY,
    };
    for (size_t index = 0; index < data.count; index++) {
        const struct ks_series *series = data.items[index]->series;

        peak = fmax(peak, series->peak_rate);
        left = fmin(left, intensity_of(series));
        right = fmax(right, intensity_of(series));
        chart->y_least = fmin(chart->y_least, ks_series_rate(series, KS_GFLOP_PER_S));
        chart->y_most = fmax(chart->y_most, fmax(peak, ks_series_rate(series, KS_GFLOP_PER_S)));
    }
    for (size_t index = 0; index < ceiling_count; index++) {
        left = fmin(left, peak / ceilings[index].gb_per_s / (margin * margin));
        right = fmax(right, peak / ceilings[index].gb_per_s * margin * margin);
    }
    left /= margin;
    right *= margin;

    add_kernels(arena, chart, data);
    for (size_t index = 0; index < ceiling_count; index++) {
        const double rate = ceilings[index].gb_per_s;
        struct ks_line *line = KS_APPEND(arena, chart->lines, chart->line_count);

        *line =
            (struct ks_line){.label = ks_arena_format(arena, "%s: %s GB/s", ceilings[index].name,
                                                      ks_format_number(rate, 3).text),
                             .backend = KS_NO_BACKEND,
                             .style = ceiling_count - 1 - index,
                             .kind = KS_CEILING};
        ks_line_add(arena, line, left, left * rate, NULL);
        ks_line_add(arena, line, peak / rate, peak, NULL);
        ks_line_add(arena, line, right, peak, NULL);
        chart->y_least = fmin(chart->y_least, left * rate);
    }
    chart->subtitle = ks_arena_format(arena, "on %s; the peak is %s GFLOP/s",
                                      data.items[0]->series->place, ks_format_number(peak, 3).text);
    return chart;
}

static void gather(const struct ks_block *block, struct ks_map *by_device, struct ks_groups *groups)
{
    for (size_t index = 0; index < block->data.count; index++) {
        struct ks_datum *datum = block->data.items[index];
        const struct ks_series *series = datum->series;

        if (series->outcome == KS_OUTCOME_OK && isfinite(ks_series_roof(series).share)) {
            const char *key = ks_arena_format(block->arena, "%s\n%zu %s", series->place,
                                              datum->backend, precision_of(datum));
            struct ks_data *group =
                KS_FIND_OR_APPEND(block->arena, by_device, key, groups->items, groups->count);

            *KS_APPEND(block->arena, group->items, group->count) = datum;
        }
    }
}

void ks_chart_rooflines(struct ks_report *report)
{
    struct ks_experiment *rooflines = &report->rooflines;
    struct ks_map by_device = {0};
    struct ks_groups groups = {0};

    for (size_t index = 0; index < report->block_count; index++) {
        gather(report->blocks[index], &by_device, &groups);
    }
    for (size_t index = 0; index < groups.count && index < MOST_ROOFLINES; index++) {
        *KS_APPEND(report->arena, rooflines->charts, rooflines->chart_count) =
            make_chart(report, *groups.items[index]);
    }
    rooflines->omitted_chart_count = groups.count - rooflines->chart_count;
}
