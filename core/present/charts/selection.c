/* Which charts suit a block. They are chosen by what its keys do (roles.c), never by the name of
 * a workload or a parameter. */
#include <math.h>

#include "core/present/charts/rankings.h"

enum {
    MOST_CHARTS_OF_A_KIND = 48, /* for one block */
    MOST_CHARTS = 200           /* some 3 MB */
};

/* An axis is linear up to these ratios of its largest value to its least. The limit for times is
 * lower, because there the lowest lines are the ones that matter. */
static const double widest_linear_rates = 40;
static const double widest_linear_times = 8;

/* Charts every datum against whatever varies. */
static void chart_data(const struct ks_charting *charting, const struct ks_roles *roles)
{
    const ks_dimensions schedules = roles->schedules & charting->varying;

    if (schedules != 0) {
        ks_chart_schedules(*charting, schedules);
    }
    if (ks_has(charting->varying, KS_BY_EXTENT)) {
        ks_chart_sizes(*charting);
    } else if (schedules == 0) {
        ks_chart_rates(*charting);
    }
    ks_chart_threads(*charting, roles->threads & charting->varying);
}

/* Sets the rankings' winners beside each other, where all their candidates would be too many. */
static void chart_winners(const struct ks_charting *charting, const struct ks_roles *roles,
                          struct ks_groups rankings)
{
    struct ks_charting winners = *charting;

    winners.data = (struct ks_data){0};
    for (size_t index = 0; index < rankings.count; index++) {
        *KS_APPEND(winners.arena, winners.data.items, winners.data.count) =
            rankings.items[index]->items[0];
    }
    winners.varying &= ~roles->ranked;
    winners.options &= ~roles->ranked;
    winners.are_winners = true;
    winners.is_by_time |= (roles->schedules & roles->ranked) != 0;
    chart_data(&winners, roles);
}

static void chart_block(const struct ks_charting *charting)
{
    const struct ks_roles roles = ks_find_roles(charting->block, charting->data);

    if (roles.ranked == 0) {
        chart_data(charting, &roles);
        return;
    }

    const struct ks_groups rankings = ks_rank(charting, roles.ranked);
    const bool fit_in_charts =
        ks_largest_group(rankings) <= KS_FEW_CANDIDATES || (roles.ranked & ~roles.threads) == 0;

    /* A single ranking that is shown whole says all that bars of rates would. */
    if (fit_in_charts && (rankings.count > 1 || (roles.schedules | roles.threads) != 0 ||
                          rankings.items[0]->count == 1)) {
        chart_data(charting, &roles);
    } else if (rankings.count > 1) {
        chart_winners(charting, &roles, rankings);
    }
    ks_chart_rankings(charting, &roles, rankings);
}

/* Two units never meet in a chart. */
static void chart_each_unit(struct ks_charting charting)
{
    const struct ks_data data = ks_ok_data(charting.arena, charting.block->data);

    for (charting.unit = 0; charting.unit < KS_UNIT_COUNT; charting.unit++) {
        charting.lacks_rate = false;
        charting.data = (struct ks_data){0};
        for (size_t index = 0; index < data.count; index++) {
            if (ks_series_unit(data.items[index]->series) == charting.unit) {
                *KS_APPEND(charting.arena, charting.data.items, charting.data.count) =
                    data.items[index];
                charting.lacks_rate |= isnan(data.items[index]->rate.middle);
            }
        }
        if (charting.data.count > 0) {
            /* Of variants that move different bytes, the one with the higher rate may be the slower. */
            charting.is_by_time =
                charting.lacks_rate ||
                (charting.unit == KS_GB_PER_S &&
                 ks_any_group_differs(charting.data, KS_BIT(KS_BY_DTYPE) | KS_BIT(KS_BY_EXTENT),
                                      ks_work_differs));
            chart_block(&charting);
        }
    }
}

/* ---- The vertical axis --------------------------------------------------------------------- */

/* The range of a chart's lines of copy, or else of its other lines. */
static struct ks_value range_of(const struct ks_chart *chart, bool of_copy)
{
    struct ks_value range = {.low = INFINITY};

    for (const struct ks_line *line = chart->lines; line < chart->lines + chart->line_count;
         line++) {
        const bool is_copy = line->kind == KS_REFERENCE && chart->kind == KS_SIZES;

        for (size_t index = 0; index < line->vertex_count && is_copy == of_copy; index++) {
            range.low = fmin(range.low, line->vertices[index].y.middle);
            range.high = fmax(range.high, line->vertices[index].y.middle);
        }
    }
    return range;
}

/* Widens the range to cover the chart's lines. The line of copy counts only up to
 * KS_FARTHEST_REFERENCE times what was measured, so that it cannot squash the others. */
static void widen(const struct ks_chart *chart, double *least, double *most)
{
    const struct ks_value measured = range_of(chart, false);
    const double copy = fmin(range_of(chart, true).high, KS_FARTHEST_REFERENCE * measured.high);

    *least = fmin(*least, measured.low);
    *most = fmax(*most, fmax(measured.high, copy));
}

/* Charts of one kind in an experiment share a range, except a chart that would fill less than half
 * of it. */
static void choose_range(struct ks_arena *arena, const struct ks_experiment *experiment,
                         struct ks_chart *chart)
{
    const double copy = range_of(chart, true).high;
    double least = INFINITY;
    double most = 0;

    for (size_t index = 0; index < experiment->chart_count; index++) {
        const struct ks_chart *other = experiment->charts[index];

        if (other->kind == chart->kind &&
            (chart->kind == KS_THREADS || strcmp(other->y_title, chart->y_title) == 0)) {
            widen(other, &least, &most);
        }
    }

    /* Against threads, two logarithmic axes keep the ideal straight. */
    chart->is_logarithmic =
        chart->kind == KS_THREADS ||
        most > least * (chart->is_lower_better ? widest_linear_times : widest_linear_rates);
    chart->y_least = least;
    widen(chart, &chart->y_least, &chart->y_most);
    if (chart->is_logarithmic || chart->y_most > most / 2) {
        chart->y_most = most;
    }
    if (copy > chart->y_most) {
        chart->subtitle = ks_join(arena, chart->subtitle, "; ",
                                  ks_arena_format(arena, "copy goes off the scale, up to %s GB/s",
                                                  ks_spell_number(arena, copy)));
    }
}

static void list_charts(struct ks_report *report, const struct ks_experiment *experiment)
{
    for (size_t index = 0; index < experiment->chart_count; index++) {
        *KS_APPEND(report->arena, report->charts, report->chart_count) = experiment->charts[index];
    }
    report->omitted_chart_count += experiment->omitted_chart_count;
}

void ks_report_plan_charts(struct ks_report *report)
{
    for (size_t index = 0; index < report->experiment_count; index++) {
        struct ks_experiment *experiment = report->experiments[index];

        for (size_t position = 0; position < experiment->block_count; position++) {
            struct ks_block *block = experiment->blocks[position];

            chart_each_unit((struct ks_charting){
                .arena = report->arena,
                .experiment = experiment,
                .block = block,
                .varying = block->varying,
                .options = block->options,
                .room = report->chart_count + experiment->chart_count < MOST_CHARTS
                            ? MOST_CHARTS_OF_A_KIND
                            : 0,
            });
        }
        for (size_t position = 0; position < experiment->chart_count; position++) {
            struct ks_chart *chart = experiment->charts[position];

            if (chart->kind == KS_SIZES || chart->kind == KS_THREADS) {
                choose_range(report->arena, experiment, chart);
            }
            if (!chart->is_sequel) {
                ks_chart_finish(report->arena, chart);
            }
        }
        list_charts(report, experiment);
    }
    ks_chart_rooflines(report);
    list_charts(report, &report->rooflines);
}
