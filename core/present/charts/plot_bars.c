/* Draws bars and heat maps, and hands the other charts on. */
#include <math.h>

#include "core/present/charts/plot.h"

enum { BAR_PITCH = 16, LEAST_BAR_ROOM = 150, CELL_WIDTH = 36, CELL_HEIGHT = 24 };

static const double group_gap = 0.5;  /* in bars */
static const double bar_reach = 0.42; /* up and down from its middle */
static const char copy_colour[] = "#dddddd";

static void put_box(FILE *script, double left, double right, double y, double reach,
                    const char *colour, double opacity)
{
    fprintf(script,
            "set object rectangle from %e,%f to %e,%f back fillcolor rgb '%s' "
            "fillstyle transparent solid %.2f noborder\n",
            left, y - reach, right, y + reach, colour, opacity);
}

/* ---- Bars ---------------------------------------------------------------------------------- */

static void add_to_legend(struct ks_arena *arena, struct ks_frame *frame, const char *label,
                          const char *colour)
{
    *KS_APPEND(arena, frame->entries, frame->entry_count) = (struct ks_legend_entry){
        label, .stroke = ks_arena_format(arena, "linecolor rgb '%s' linewidth 9", colour)};
}

/* Sizes the frame for the bars' texts, and lists their backends. */
static void frame_bars(struct ks_plot *plot, const struct ks_chart *chart, bool has_references)
{
    struct ks_frame *frame = &plot->frame;
    bool *is_listed = KS_NEW(plot->arena, bool, plot->report->backend_count);

    *frame = (struct ks_frame){.bottom = 4};
    for (size_t index = 0; index < chart->bar_count; index++) {
        const struct ks_bar *bar = &chart->bars[index];

        if (!is_listed[bar->backend]) {
            is_listed[bar->backend] = true;
            add_to_legend(plot->arena, frame, plot->report->backends[bar->backend],
                          ks_backend_colour(bar->backend));
        }
        frame->left = fmax(frame->left, ks_text_width(bar->label) + 12);
        frame->right = fmax(frame->right, ks_text_width(bar->figure) + 12);
        frame->plot_height += BAR_PITCH * (1 + (index > 0 && bar->starts_group ? group_gap : 0));
    }
    if (has_references) {
        add_to_legend(plot->arena, frame, "copy", copy_colour);
    }
    frame->width = ceil(fmax(KS_CHART_WIDTH, frame->left + LEAST_BAR_ROOM + frame->right));
}

/* Returns how far it reaches. A spread that reaches far beyond the longest bar is cut. */
static double put_bar(struct ks_plot *plot, const struct ks_bar *bar, double y, double longest)
{
    FILE *script = plot->script;
    const double pitch = BAR_PITCH / plot->frame.plot_height;
    const double tip = fmin(bar->value.high, 1.25 * longest);
    const bool shows_reference = bar->reference <= KS_FARTHEST_REFERENCE * longest;

    if (shows_reference) {
        put_box(script, 0, bar->reference, y, bar_reach, copy_colour, 0.7);
    }
    put_box(script, 0, bar->value.middle, y, bar_reach, ks_backend_colour(bar->backend),
            bar->is_pale ? 0.5 : 1);
    fprintf(script,
            "set arrow from %e,%f to %e,%f nohead front linecolor rgb '#222222'\n"
            "set label %s at 0,%f right offset -0.7,0 front\n"
            "set label %s at %e,%f left offset 0.6,0 front\n",
            bar->value.low, y, tip, y, ks_plot_text(plot, bar->label), y,
            ks_plot_text(plot, bar->figure), tip, y);
    ks_frame_hint(plot, 0, y * pitch, 1, pitch,
                  ks_join(plot->arena, bar->name != NULL ? bar->name : bar->label, ": ",
                          bar->datum != NULL ? ks_datum_hint(bar->datum) : bar->figure));
    return shows_reference ? fmax(tip, bar->reference) : tip;
}

/* Each bar carries its figure, so there is no scale to read. */
static void plot_bars(struct ks_plot *plot, const struct ks_chart *chart)
{
    double longest = 0;
    double nearest_reference = NAN;
    double end = 0;
    double y = 0;

    for (size_t index = 0; index < chart->bar_count; index++) {
        longest = fmax(longest, chart->bars[index].value.middle);
        nearest_reference = fmin(nearest_reference, chart->bars[index].reference);
    }
    frame_bars(plot, chart, nearest_reference <= KS_FARTHEST_REFERENCE * longest);
    ks_frame_start(plot);
    for (size_t index = 0; index < chart->bar_count; index++) {
        y += index == 0 ? 0 : 1 + (chart->bars[index].starts_group ? group_gap : 0);
        end = fmax(end, put_bar(plot, &chart->bars[index], y, longest));
    }
    fprintf(plot->script,
            "unset xtics\nunset ytics\nset border 2 linecolor rgb '#666666'\n"
            "plot [0:%e] [%f:-0.5] -1 with dots\n",
            end * 1.001, y + 0.5);
}

/* ---- Heat maps ----------------------------------------------------------------------------- */

static double widest_value(const struct ks_axis *axis)
{
    double widest = 0;

    for (size_t index = 0; index < axis->count; index++) {
        widest = fmax(widest, ks_text_width(axis->values[index]));
    }
    return widest;
}

static void put_values(struct ks_plot *plot, char name, const struct ks_axis *axis)
{
    fprintf(plot->script, "set %ctics scale 0 (", name);
    for (size_t index = 0; index < axis->count; index++) {
        fprintf(plot->script, "%s%s %zu", index > 0 ? ", " : "",
                ks_plot_text(plot, axis->values[index]), index);
    }
    fputs(")\n", plot->script);
}

/* A faster cell is darker. Each cell shows its figure, so the map needs no colour scale. */
static void put_cell(struct ks_plot *plot, const struct ks_heat_map *map, size_t column, size_t row)
{
    const double ratio = map->ratios[row * map->across.count + column];
    const double x = (double)column;
    const double y = (double)row;
    const double width = 1 / (double)map->across.count;
    const double height = 1 / (double)map->down.count;

    if (ratio > 0) {
        const double opacity = fmin(1, 0.06 + 0.94 / (ratio * ratio));
        const char *figure =
            ks_arena_format(plot->arena, "%.*f", (ratio < 10) + (ratio < 100), ratio);

        put_box(plot->script, x - 0.48, x + 0.48, y, 0.46, ks_backend_colour(map->backend),
                opacity);
        fprintf(plot->script, "set label %s at %f,%f center front textcolor rgb '%s'\n",
                ks_plot_text(plot, figure), x, y, opacity > 0.65 ? "#ffffff" : "#000000");
        ks_frame_hint(plot, x * width, y * height, width, height,
                      ks_arena_format(plot->arena, "%s=%s, %s=%s: %.2fx the winner's time",
                                      map->down.title, map->down.values[row], map->across.title,
                                      map->across.values[column], ratio));
    }
}

static void plot_heat_map(struct ks_plot *plot, const struct ks_heat_map *map)
{
    const double cell_width = fmax(CELL_WIDTH, widest_value(&map->across) + 6);
    const double left = widest_value(&map->down) + 34;

    plot->frame = (struct ks_frame){
        .width = ceil(fmax(KS_CHART_WIDTH, left + cell_width * (double)map->across.count + 4)),
        .left = left,
        .right = 4,
        .bottom = KS_CHART_BOTTOM_MARGIN,
        .plot_height = fmax(CELL_HEIGHT * (double)map->down.count, ks_text_width(map->down.title))};
    ks_frame_start(plot);
    put_values(plot, 'x', &map->across);
    put_values(plot, 'y', &map->down);
    for (size_t cell = 0; cell < map->across.count * map->down.count; cell++) {
        put_cell(plot, map, cell % map->across.count, cell / map->across.count);
    }
    ks_plot_titles(plot, map->across.title, 0.7, map->down.title);
    fprintf(plot->script, "unset border\nplot [-0.5:%f] [%f:-0.5] -1 with dots\n",
            (double)map->across.count - 0.5, (double)map->down.count - 0.5);
}

void ks_plot_chart(struct ks_plot *plot, const struct ks_chart *chart)
{
    if (chart->kind == KS_HEAT_MAP) {
        plot_heat_map(plot, &chart->heat_map);
    } else {
        (chart->kind == KS_BARS ? plot_bars : ks_plot_lines)(plot, chart);
    }
}
