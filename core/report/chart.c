/* Which charts suit a block. They are chosen by its columns, never by a workload's name. */
#include "core/report/chart.h"

#include <fnmatch.h>
#include <math.h>

enum {
    MOST_CHARTS_OF_A_KIND = 48, /* for one block */
    MOST_CHARTS = 1000,
    LEAST_SEARCHED_TILES = 4
};

struct ks_value ks_point_rate(const struct ks_point *point)
{
    const double volume = point->gb_per_s * point->microseconds;

    return (struct ks_value){point->gb_per_s, volume / point->high_microseconds,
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
    if (charting->room == 0) {
        experiment->omitted_chart_count++;
    } else {
        charting->room--;
        *KS_APPEND(arena, experiment->charts, experiment->chart_count) = chart;
    }
    return chart;
}

static ks_dimensions keys_like(const struct ks_block *block, const char *pattern)
{
    ks_dimensions found = 0;

    for (size_t dimension = KS_BY_FIRST_KEY; dimension < block->dimension_count; dimension++) {
        found |= fnmatch(pattern, block->keys[dimension], 0) == 0 ? KS_BIT(dimension) : 0;
    }
    return found;
}

static void chart_block(struct ks_charting *charting)
{
    const struct ks_block *block = charting->block;
    const size_t room = charting->room;
    const ks_dimensions tile = keys_like(block, "tile");
    const ks_dimensions schedule = keys_like(block, "schedule") & block->varying;
    const ks_dimensions tiling = keys_like(block, "*tile") | keys_like(block, "policy") | schedule;
    const ks_dimensions threads = keys_like(block, "*.threads") & block->varying;

    if (ks_group_by(charting->arena, charting->points, tile).count >= LEAST_SEARCHED_TILES) {
        ks_chart_ranking(charting, tiling, (size_t)__builtin_ctzll(tile));
        return;
    }

    /* Schedules move different bytes, so only their times can be compared. */
    if (schedule != 0) {
        ks_chart_schedules(charting, tiling & block->varying);
    }
    if ((block->varying & KS_BIT(KS_BY_EXTENT)) != 0) {
        charting->room = room;
        ks_chart_sizes(charting);
    } else if (schedule == 0) {
        ks_chart_rates(charting);
    }

    charting->room = room;
    for (size_t dimension = 0; dimension < block->dimension_count; dimension++) {
        if ((threads & KS_BIT(dimension)) != 0) {
            ks_chart_threads(charting, dimension);
        }
    }
}

/* Gives an experiment's charts against size, or those against threads, one vertical range. */
static void share_axis(const struct ks_experiment *experiment, bool x_is_bytes)
{
    double least = INFINITY;
    double most = 0;

    for (size_t index = 0; index < experiment->chart_count; index++) {
        const struct ks_chart *chart = experiment->charts[index];

        for (size_t line = 0; line < chart->line_count && chart->x_is_bytes == x_is_bytes; line++) {
            for (size_t vertex = 0; vertex < chart->lines[line].vertex_count; vertex++) {
                least = fmin(least, chart->lines[line].vertices[vertex].y.middle);
                most = fmax(most, chart->lines[line].vertices[vertex].y.middle);
            }
        }
    }
    for (size_t index = 0; index < experiment->chart_count; index++) {
        if (experiment->charts[index]->x_is_bytes == x_is_bytes) {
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

        for (size_t block = 0; block < experiment->block_count; block++) {
            struct ks_charting charting = {
                .arena = report->arena,
                .experiment = experiment,
                .block = experiment->blocks[block],
                .points = ks_ok_points(report->arena, experiment->blocks[block]->points),
                .room = total + experiment->chart_count < MOST_CHARTS ? MOST_CHARTS_OF_A_KIND : 0,
            };

            if (charting.points.count > 0) {
                chart_block(&charting);
            }
        }
        share_axis(experiment, true);
        share_axis(experiment, false);
        total += experiment->chart_count;
    }
}
