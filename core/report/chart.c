/* Which charts suit a block. They are chosen by what its keys do (roles.h), never by the name of
 * a workload or a parameter. */
#include "core/report/chart.h"

#include <math.h>

#include "core/report/findings.h"
#include "core/report/rankings.h"

enum {
    MOST_CHARTS_OF_A_KIND = 48, /* for one block */
    MOST_CHARTS = 200           /* some 3 MB */
};

/* Of the largest value to the least. Among times, the lines that matter are the lowest. */
static const double widest_linear_rates = 40;
static const double widest_linear_times = 8;

const char *ks_point_name(const struct ks_charting *charting, const struct ks_point *point,
                          ks_dimensions dimensions)
{
    const char *backend = point->values[KS_BY_BACKEND];
    const char *variant = ks_point_label(charting->arena, charting->block, point,
                                         dimensions & ~KS_BIT(KS_BY_BACKEND), KS_BRIEF);

    return *variant != '\0' ? ks_arena_format(charting->arena, "%s (%s)", backend, variant)
                            : backend;
}

struct ks_value ks_point_time(const struct ks_point *point)
{
    return (struct ks_value){point->microseconds, point->low_microseconds,
                             point->high_microseconds};
}

struct ks_value ks_point_rate(const struct ks_point *point)
{
    const double volume = point->rate * point->microseconds;
    const double scale = point->rate / point->microseconds;

    if (ks_series_unit(point->series) == KS_NANOSECONDS) {
        return (struct ks_value){point->rate, scale * point->low_microseconds,
                                 scale * point->high_microseconds};
    }
    return (struct ks_value){point->rate, volume / point->high_microseconds,
                             volume / point->low_microseconds};
}

struct ks_chart *ks_chart_add(struct ks_charting *charting, const struct ks_point *point,
                              ks_dimensions facets, const char *subject)
{
    struct ks_arena *arena = charting->arena;
    struct ks_experiment *experiment = charting->experiment;
    const struct ks_block *block = charting->block;
    struct ks_chart *chart = KS_NEW(arena, struct ks_chart, 1);

    /* What does not vary is named too, but for the backend, its options and the host. */
    const ks_dimensions constant =
        ~(block->varying | block->options | KS_BIT(KS_BY_BACKEND) | KS_BIT(KS_BY_HOST));
    const char *label = ks_point_label(arena, block, point, facets | constant, KS_FULL);

    chart->title =
        ks_arena_format(arena, "%s%s%s", block->workload, *label != '\0' ? ": " : "", label);
    chart->subtitle = subject;
    if (charting->are_winners) {
        chart->subtitle =
            ks_arena_format(arena, "%s%sthe fastest configuration of each",
                            subject != NULL ? subject : "", subject != NULL ? "; " : "");
    }
    if (charting->room == 0) {
        experiment->omitted_chart_count++;
    } else {
        charting->room--;
        *KS_APPEND(arena, experiment->charts, experiment->chart_count) = chart;
    }
    return chart;
}

struct ks_chart *ks_chart_after(struct ks_chart *full, struct ks_chart *chart)
{
    if (full != NULL) {
        full->sequel = chart;
        chart->is_sequel = true;
    }
    return chart;
}

static void number_parts(struct ks_arena *arena, struct ks_chart *first)
{
    size_t count = 0;
    size_t number = 0;

    for (const struct ks_chart *part = first; part != NULL; part = part->sequel) {
        count++;
    }
    for (struct ks_chart *part = first; part != NULL && count > 1; part = part->sequel) {
        part->title = ks_arena_format(arena, "%s (%zu of %zu)", part->title, ++number, count);
    }
}

/* Then the variant with the higher rate may well be the slower one. */
static bool move_different_bytes(const struct ks_charting *charting)
{
    const struct ks_groups tasks =
        ks_group_by(charting->arena, charting->points, KS_BIT(KS_BY_DTYPE) | KS_BIT(KS_BY_EXTENT));

    for (size_t index = 0; index < tasks.count; index++) {
        const struct ks_points *variants = tasks.items[index];

        for (size_t member = 1; member < variants->count; member++) {
            if (ks_work_differs(variants->items[0], variants->items[member])) {
                return true;
            }
        }
    }
    return false;
}

/* Every point, against whatever varies. */
static void chart_points(const struct ks_charting *charting, const struct ks_roles *roles)
{
    const ks_dimensions schedules = roles->schedules & charting->varying;
    struct ks_charting kind = *charting;

    if (schedules != 0) {
        ks_chart_schedules(&kind, schedules);
    }

    kind = *charting;
    if ((charting->varying & KS_BIT(KS_BY_EXTENT)) != 0) {
        ks_chart_sizes(&kind);
    } else if (schedules == 0) {
        ks_chart_rates(&kind);
    }

    kind = *charting;
    for (size_t dimension = 0; dimension < charting->block->dimension_count; dimension++) {
        if ((roles->threads & charting->varying & KS_BIT(dimension)) != 0) {
            ks_chart_threads(&kind, dimension);
        }
    }
}

/* Sets the rankings' winners beside each other, where all their rivals would be too many. */
static void chart_winners(const struct ks_charting *charting, const struct ks_roles *roles,
                          struct ks_groups rankings)
{
    struct ks_charting winners = *charting;

    winners.points = (struct ks_points){0};
    for (size_t index = 0; index < rankings.count; index++) {
        *KS_APPEND(winners.arena, winners.points.items, winners.points.count) =
            rankings.items[index]->items[0];
    }
    winners.varying &= ~roles->ranked;
    winners.options &= ~roles->ranked;
    winners.are_winners = true;
    winners.is_by_time |= (roles->schedules & roles->ranked) != 0;
    chart_points(&winners, roles);
}

static void chart_block(const struct ks_charting *charting)
{
    const struct ks_roles roles = ks_find_roles(charting->block, charting->points);

    if (roles.ranked == 0) {
        chart_points(charting, &roles);
        return;
    }

    const struct ks_groups rankings = ks_rank(charting, roles.ranked);
    const bool fit_in_charts =
        ks_largest_group(rankings) <= KS_FEW_RIVALS || (roles.ranked & ~roles.threads) == 0;

    /* A single ranking that is shown whole says all that bars of rates would. */
    if (fit_in_charts && (rankings.count > 1 || (roles.schedules | roles.threads) != 0 ||
                          rankings.items[0]->count == 1)) {
        chart_points(charting, &roles);
    } else if (rankings.count > 1) {
        chart_winners(charting, &roles, rankings);
    }
    ks_chart_rankings(charting, &roles, rankings);
}

/* Two units never meet in a chart. */
static void chart_each_unit(struct ks_charting charting)
{
    const struct ks_points points = ks_ok_points(charting.arena, charting.block->points);

    for (charting.unit = 0; charting.unit < KS_UNIT_COUNT; charting.unit++) {
        charting.points = (struct ks_points){0};
        for (size_t index = 0; index < points.count; index++) {
            if (ks_series_unit(points.items[index]->series) == charting.unit) {
                *KS_APPEND(charting.arena, charting.points.items, charting.points.count) =
                    points.items[index];
            }
        }
        if (charting.points.count > 0) {
            charting.is_by_time = charting.unit == KS_GB_PER_S && move_different_bytes(&charting);
            chart_block(&charting);
        }
    }
}

/* ---- The vertical axis --------------------------------------------------------------------- */

/* Widens the range to the chart's lines. The copy counts only as far as it leaves them their room. */
static void widen(const struct ks_chart *chart, double *least, double *most)
{
    double measured = 0;
    double reference = 0;

    for (const struct ks_line *line = chart->lines; line < chart->lines + chart->line_count;
         line++) {
        for (size_t index = 0; index < line->vertex_count; index++) {
            const double y = line->vertices[index].y.middle;

            if (line->is_reference && chart->x_is_bytes) {
                reference = fmax(reference, y);
            } else {
                measured = fmax(measured, y);
                *least = fmin(*least, y);
            }
        }
    }
    *most = fmax(*most, fmax(measured, fmin(reference, KS_FARTHEST_REFERENCE * measured)));
}

static bool share_axis(const struct ks_chart *first, const struct ks_chart *second)
{
    return second->line_count > 0 && !second->has_own_range &&
           first->x_is_bytes == second->x_is_bytes &&
           (!first->x_is_bytes || strcmp(first->y_title, second->y_title) == 0);
}

static void note_lost_copy(struct ks_arena *arena, struct ks_chart *chart)
{
    double copy = 0;

    for (const struct ks_line *line = chart->lines; line < chart->lines + chart->line_count;
         line++) {
        for (size_t index = 0; index < line->vertex_count && line->is_reference; index++) {
            copy = fmax(copy, line->vertices[index].y.middle);
        }
    }
    if (copy > chart->y_most) {
        chart->subtitle =
            ks_arena_format(arena, "%s%scopy goes off the scale, up to %s GB/s",
                            chart->subtitle != NULL ? chart->subtitle : "",
                            chart->subtitle != NULL ? "; " : "", ks_format_number(copy, 3).text);
    }
}

/* An experiment's like charts have one range, but for one that would fill less than half of it. */
static void choose_range(struct ks_arena *arena, const struct ks_experiment *experiment,
                         struct ks_chart *chart)
{
    double least = INFINITY;
    double most = 0;

    for (size_t index = 0; index < experiment->chart_count; index++) {
        if (share_axis(chart, experiment->charts[index])) {
            widen(experiment->charts[index], &least, &most);
        }
    }

    /* Against threads, two logarithmic axes keep the ideal straight. */
    chart->is_logarithmic =
        !chart->x_is_bytes ||
        most > least * (chart->is_lower_better ? widest_linear_times : widest_linear_rates);
    chart->y_least = least;
    widen(chart, &chart->y_least, &chart->y_most);
    if (chart->is_logarithmic || chart->y_most > most / 2) {
        chart->y_most = most;
    }
    if (chart->x_is_bytes) {
        note_lost_copy(arena, chart);
    }
}

void ks_report_plan_charts(struct ks_report *report)
{
    size_t total = 0;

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
                .room = total + experiment->chart_count < MOST_CHARTS ? MOST_CHARTS_OF_A_KIND : 0,
            });
        }
        for (size_t position = 0; position < experiment->chart_count; position++) {
            struct ks_chart *chart = experiment->charts[position];

            if (chart->line_count > 0 && !chart->has_own_range) {
                choose_range(report->arena, experiment, chart);
            }
            if (!chart->is_sequel) {
                number_parts(report->arena, chart);
                ks_find(report->arena, chart);
            }
        }
        total += experiment->chart_count;
    }
    ks_chart_rooflines(report);
}
