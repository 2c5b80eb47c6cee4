/* Which charts suit a block. They are chosen by what its keys do (roles.h), never by the name of
 * a workload or a parameter. */
#include "core/report/chart.h"

#include <math.h>

#include "core/report/rankings.h"

enum {
    MOST_CHARTS_OF_A_KIND = 48, /* for one block */
    MOST_CHARTS = 1000
};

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
    winners.is_by_time = (roles->schedules & roles->ranked) != 0;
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
            chart_block(&charting);
        }
    }
}

/* `unit` is that of a chart against size, or NULL for one against threads. */
static bool is_on_axis(const struct ks_chart *chart, const char *unit)
{
    return chart->x_is_bytes ? unit != NULL && strcmp(chart->y_title, unit) == 0
                             : unit == NULL && !chart->has_own_range;
}

/* Gives an experiment's like charts one vertical range. */
static void share_axis(const struct ks_experiment *experiment, const char *unit)
{
    double least = INFINITY;
    double most = 0;

    for (size_t index = 0; index < experiment->chart_count; index++) {
        const struct ks_chart *chart = experiment->charts[index];

        for (size_t line = 0; line < chart->line_count && is_on_axis(chart, unit); line++) {
            for (size_t vertex = 0; vertex < chart->lines[line].vertex_count; vertex++) {
                least = fmin(least, chart->lines[line].vertices[vertex].y.middle);
                most = fmax(most, chart->lines[line].vertices[vertex].y.middle);
            }
        }
    }
    for (size_t index = 0; index < experiment->chart_count; index++) {
        if (is_on_axis(experiment->charts[index], unit)) {
            experiment->charts[index]->y_least = least;
            experiment->charts[index]->y_most = most;
        }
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
        for (enum ks_unit unit = 0; unit < KS_UNIT_COUNT; unit++) {
            share_axis(experiment, ks_unit_names[unit]);
        }
        share_axis(experiment, NULL);
        total += experiment->chart_count;
    }
    ks_chart_rooflines(report);
}
