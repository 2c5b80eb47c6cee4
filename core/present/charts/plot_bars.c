/* Draws bars and heat maps, and hands the other charts on. */
#include <math.h>

#include "core/present/charts/plot.h"

enum { BAR_PITCH = 16, LEAST_BAR_ROOM = 150, CELL_WIDTH = 36, CELL_HEIGHT = 24 };

static const double group_gap = 0.5; /* in bars */
static const char copy_colour[] = "#dddddd";

/* ---- Bars ---------------------------------------------------------------------------------- */

static double longest_bar(const struct ks_chart *chart)
{
    double longest = 0;

    for (size_t index = 0; index < chart->bar_count; index++) {
        longest = fmax(longest, chart->bars[index].value.middle);
    }
    return longest;
}

static bool shows_reference(const struct ks_chart *chart, const struct ks_bar *bar)
{
    return bar->reference <= KS_FARTHEST_REFERENCE * longest_bar(chart);
}

/* A spread that reaches far beyond all bars is cut. */
static double tip_of(const struct ks_chart *chart, const struct ks_bar *bar)
{
    return fmin(bar->value.high, 1.25 * longest_bar(chart));
}

static void add_to_legend(struct ks_arena *arena, struct ks_frame *frame, const char *label,
                          const char *colour)
{
    *KS_APPEND(arena, frame->entries, frame->entry_count) = (struct ks_legend_entry){
        label, .stroke = ks_arena_format(arena, "linecolor rgb '%s' linewidth 9", colour)};
}

/* Sizes the frame, and returns the value at its right edge. */
static double frame_bars(const struct ks_plot *plot, const struct ks_chart *chart,
                         struct ks_frame *frame)
{
    struct ks_arena *arena = plot->arena;
    bool has_references = false;
    double end = 0;

    for (size_t index = 0; index < chart->bar_count; index++) {
        const struct ks_bar *bar = &chart->bars[index];
        size_t first = 0;

        while (chart->bars[first].backend != bar->backend) {
            first++;
        }
        if (first == index) {
            add_to_legend(arena, frame, plot->report->backends[bar->backend],
                          ks_backend_colour(bar->backend));
        }

        has_references = has_references || shows_reference(chart, bar);
        end = fmax(end, fmax(tip_of(chart, bar), shows_reference(chart, bar) ? bar->reference : 0));
        frame->left = fmax(frame->left, ks_text_width(bar->label) + 12);
        frame->right = fmax(frame->right, ks_text_width(bar->figure) + 12);
        frame->plot_height += BAR_PITCH * (1 + (index > 0 && bar->starts_group ? group_gap : 0));
    }

    if (has_references) {
        add_to_legend(arena, frame, "copy", copy_colour);
    }
    frame->width = ceil(fmax(KS_CHART_WIDTH, frame->left + LEAST_BAR_ROOM + frame->right));
    return end;
}

static void put_box(FILE *script, double length, double y, const char *colour, double opacity)
{
    fprintf(script,
            "set object rectangle from 0,%f to %e,%f back fillcolor rgb '%s' "
            "fillstyle transparent solid %.2f noborder\n",
            y - 0.42, length, y + 0.42, colour, opacity);
}

static void put_bar(struct ks_plot *plot, const struct ks_chart *chart, const struct ks_bar *bar,
                    double y)
{
    FILE *script = plot->script;

    if (shows_reference(chart, bar)) {
        put_box(script, bar->reference, y, copy_colour, 0.7);
    }
    put_box(script, bar->value.middle, y, ks_backend_colour(bar->backend), bar->is_pale ? 0.5 : 1);
    fprintf(script, "set arrow from %e,%f to %e,%f nohead front linecolor rgb '#222222'\n",
            bar->value.low, y, tip_of(chart, bar), y);
    ks_plot_label(plot, bar->label);
    fprintf(script, " at 0,%f right offset -0.7,0 front\n", y);
    ks_plot_label(plot, bar->figure);
    fprintf(script, " at %e,%f left offset 0.6,0 front\n", tip_of(chart, bar), y);
}

static const char *bar_hint(struct ks_arena *arena, const struct ks_bar *bar)
{
    return ks_arena_format(arena, "%s: %s", bar->name != NULL ? bar->name : bar->label,
                           bar->datum != NULL ? ks_datum_hint(bar->datum) : bar->figure);
}

/* Each bar carries its figure, so there is no scale to read. */
static void plot_bars(struct ks_plot *plot, const struct ks_chart *chart)
{
    struct ks_frame frame = {.bottom = 4};
    const double end = frame_bars(plot, chart, &frame);
    const double pitch = BAR_PITCH / frame.plot_height;
    double y = 0;

    ks_frame_start(plot, &frame);
    for (size_t index = 0; index < chart->bar_count; index++) {
        y += index == 0 ? 0 : 1 + (chart->bars[index].starts_group ? group_gap : 0);
        put_bar(plot, chart, &chart->bars[index], y);
        ks_frame_hint(plot, &frame, (struct ks_box){0, y * pitch, 1, pitch},
                      bar_hint(plot->arena, &chart->bars[index]));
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
        fputs(index > 0 ? ", " : "", plot->script);
        ks_plot_text(plot, axis->values[index]);
        fprintf(plot->script, " %zu", index);
    }
    fputs(")\n", plot->script);
}

/* A faster cell is darker. Each cell shows its figure, so the map needs no colour scale. */
static void put_cell(struct ks_plot *plot, const struct ks_frame *frame,
                     const struct ks_heat_map *map, size_t column, size_t row)
{
    const double ratio = map->ratios[row * map->across.count + column];
    const double x = (double)column;
    const double y = (double)row;
    const double width = 1 / (double)map->across.count;
    const double height = 1 / (double)map->down.count;

    if (ratio > 0) {
        const double opacity = fmin(1, 0.06 + 0.94 / (ratio * ratio));

        fprintf(plot->script,
                "set object rectangle from %f,%f to %f,%f back fillcolor rgb '%s' "
                "fillstyle transparent solid %.2f noborder\n",
                x - 0.48, y - 0.46, x + 0.48, y + 0.46, ks_backend_colour(map->backend), opacity);
        ks_plot_label(plot,
                      ks_arena_format(plot->arena, "%.*f", (ratio < 10) + (ratio < 100), ratio));
        fprintf(plot->script, " at %f,%f center front textcolor rgb '%s'\n", x, y,
                opacity > 0.65 ? "#ffffff" : "#000000");
        ks_frame_hint(plot, frame, (struct ks_box){x * width, y * height, width, height},
                      ks_arena_format(plot->arena, "%s=%s, %s=%s: %.2fx the winner's time",
                                      map->down.title, map->down.values[row], map->across.title,
                                      map->across.values[column], ratio));
    }
}

static void plot_heat_map(struct ks_plot *plot, const struct ks_heat_map *map)
{
    const double cell_width = fmax(CELL_WIDTH, widest_value(&map->across) + 6);
    struct ks_frame frame = {
        .left = widest_value(&map->down) + 34,
        .right = 4,
        .bottom = KS_CHART_BOTTOM_MARGIN,
        .plot_height = fmax(CELL_HEIGHT * (double)map->down.count, ks_text_width(map->down.title))};

    frame.width = ceil(
        fmax(KS_CHART_WIDTH, frame.left + cell_width * (double)map->across.count + frame.right));
    ks_frame_start(plot, &frame);
    put_values(plot, 'x', &map->across);
    put_values(plot, 'y', &map->down);
    for (size_t cell = 0; cell < map->across.count * map->down.count; cell++) {
        put_cell(plot, &frame, map, cell % map->across.count, cell / map->across.count);
    }
    ks_plot_label(plot, map->down.title);
    fputs(" at screen 0.02, graph 0.5 center rotate by 90\nset xlabel ", plot->script);
    ks_plot_text(plot, map->across.title);
    fprintf(plot->script, " offset 0,0.7\nunset border\nplot [-0.5:%f] [%f:-0.5] -1 with dots\n",
            (double)map->across.count - 0.5, (double)map->down.count - 0.5);
}

void ks_plot_chart(struct ks_plot *plot, const struct ks_chart *chart)
{
    if (chart->heat_map != NULL) {
        plot_heat_map(plot, chart->heat_map);
    } else {
        (chart->line_count > 0 ? ks_plot_lines : plot_bars)(plot, chart);
    }
}
