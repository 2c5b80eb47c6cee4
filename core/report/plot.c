#include "core/report/plot.h"

#include <ctype.h>
#include <math.h>

/* Lengths are in pixels of the SVG, which the page scales. */
enum {
    WIDTH = 420,
    PLOT_HEIGHT = 210,
    LEFT_MARGIN = 56,
    RIGHT_MARGIN = 24,
    BOTTOM_MARGIN = 42,
    LEGEND_ROW = 17,
    LEGEND_SAMPLE = 36,
    BAR_PITCH = 16,
    LEAST_BAR_ROOM = 150,
    CELL_WIDTH = 36,
    CELL_HEIGHT = 24,
    LONGEST_LABEL = 48, /* characters */
    MOST_X_TICS = 6,
    MOST_VERTICES = 1000, /* of one line: several to a pixel, and gnuplot slows down beyond */
    MOST_MARKERS = 24
};

static const double letter_width = 7.0;
static const double capital_excess = 0.35; /* in letters */
static const double group_gap = 0.5;       /* in bars */
static const double widest_linear_range = 40;

/* A reference this many times the longest bar would squeeze the bars, and is left out. */
static const double farthest_reference = 3;

/* Okabe and Ito's palette, which stays distinct with each kind of colour blindness. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};
static const char *const dashes[KS_LINE_STYLES] = {"solid", "(6,5)", "(9,4,1,4)", "(2,4)"};

/* Filled: circle, square, triangle, diamond, inverted triangle. One less is the hollow one. */
static const int markers[] = {7, 5, 9, 13, 11};

const char *ks_backend_colour(size_t backend)
{
    return backend == KS_NO_BACKEND ? "#666666" : colours[backend % KS_COUNT(colours)];
}

/* ---- Text ---------------------------------------------------------------------------------- */

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

/* The bytes of `text` that are shown. */
static size_t shown_length(const char *text)
{
    size_t length = 0;

    for (size_t count = 0; text[length] != '\0'; length++) {
        if (starts_character(text[length]) && count++ == LONGEST_LABEL) {
            break;
        }
    }
    return length;
}

static double text_width(const char *text)
{
    double letters = 0;

    /* Characters of three bytes or more are mostly East Asian, and twice as wide. Capitals, of which
     * tunables' names are made, are wider too. */
    for (size_t index = shown_length(text); index-- > 0;) {
        letters += starts_character(text[index]) + ((unsigned char)text[index] >= 0xe0);
        letters += isupper((unsigned char)text[index]) || text[index] == '=' ? capital_excess : 0;
    }
    return letters * letter_width;
}

/* Writes the quoted stand-in for `text`. */
static void put_text(struct ks_plot *plot, const char *text)
{
    const size_t length = shown_length(text);

    fprintf(plot->script, "'@%zu@'", plot->text_count);
    *KS_APPEND(plot->report->arena, plot->texts, plot->text_count) = ks_arena_format(
        plot->report->arena, "%.*s%s", (int)length, text, text[length] != '\0' ? "..." : "");
}

static void put_label(struct ks_plot *plot, const char *text)
{
    fputs("set label ", plot->script);
    put_text(plot, text);
}

/* ---- The frame and its legend -------------------------------------------------------------- */

struct entry {
    const char *label;
    const char *stroke; /* gnuplot's words for the sample line */
    const char *marker; /* or NULL */
    double x;
    double y; /* from the top */
};

struct frame {
    struct entry *entries;
    size_t entry_count;
    double width;
    double left;
    double right;
    double bottom;
    double plot_height;
};

static void add_entry(const struct ks_plot *plot, struct frame *frame, struct entry entry)
{
    *KS_APPEND(plot->report->arena, frame->entries, frame->entry_count) = entry;
}

/* Lets the entries flow like words, and returns their height. */
static double place_entries(const struct frame *frame)
{
    double x = 4;
    double y = LEGEND_ROW / 2.0;

    for (size_t index = 0; index < frame->entry_count; index++) {
        struct entry *entry = &frame->entries[index];
        const double width = LEGEND_SAMPLE + 5 + text_width(entry->label);

        if (index > 0 && x + width > frame->width) {
            x = 4;
            y += LEGEND_ROW;
        }
        entry->x = x;
        entry->y = y;
        x += width + 12;
    }
    return frame->entry_count > 0 ? y + LEGEND_ROW : 4;
}

static void start_chart(struct ks_plot *plot, const struct frame *frame)
{
    FILE *script = plot->script;
    const double top = place_entries(frame);
    const double width = frame->width;
    const double height = ceil(top + frame->plot_height + frame->bottom);

    fprintf(script,
            "reset\nset terminal svg size %.0f,%.0f dynamic noenhanced background 'white' "
            "font 'sans-serif,12'\n"
            "unset key\nset lmargin at screen %f\nset rmargin at screen %f\n"
            "set tmargin at screen %f\nset bmargin at screen %f\n",
            width, height, frame->left / width, 1 - frame->right / width, 1 - top / height,
            frame->bottom / height);

    for (size_t index = 0; index < frame->entry_count; index++) {
        const struct entry *entry = &frame->entries[index];
        const double y = 1 - entry->y / height;

        fprintf(script, "set arrow from screen %f,%f to screen %f,%f nohead %s\n", entry->x / width,
                y, (entry->x + LEGEND_SAMPLE) / width, y, entry->stroke);
        if (entry->marker != NULL) {
            fprintf(script, "set label '' at screen %f,%f point %s front\n",
                    (entry->x + LEGEND_SAMPLE / 2.0) / width, y, entry->marker);
        }
        put_label(plot, entry->label);
        fprintf(script, " at screen %f,%f left\n", (entry->x + LEGEND_SAMPLE + 5) / width, y);
    }
}

/* ---- Lines --------------------------------------------------------------------------------- */

/* gnuplot's SVG driver misses a change of dashes alone, so each style has a width of its own. */
static const char *stroke_of(struct ks_arena *arena, const struct ks_line *line, size_t backend)
{
    return ks_arena_format(arena, "linecolor rgb '%s' linewidth %.2f dashtype %s",
                           ks_backend_colour(backend),
                           line->is_reference ? 1.3 : 2 + 0.01 * (double)line->style,
                           line->is_reference ? "(2,5)" : dashes[line->style]);
}

static const char *marker_of(struct ks_arena *arena, const struct ks_line *line)
{
    return ks_arena_format(arena, "linecolor rgb '%s' pointtype %d pointsize 0.8",
                           ks_backend_colour(line->backend),
                           markers[(line->backend + line->style / 2 * 2) % KS_COUNT(markers)] -
                               (int)(line->style % 2));
}

/* The references share one grey entry; their colours say whose they are. */
static void list_lines(const struct ks_plot *plot, const struct ks_chart *chart,
                       struct frame *frame)
{
    struct ks_arena *arena = plot->report->arena;

    for (const struct ks_line *line = chart->lines; line < chart->lines + chart->line_count;
         line++) {
        add_entry(plot, frame,
                  (struct entry){
                      .label = line->label,
                      .stroke = stroke_of(arena, line,
                                          line->is_reference ? KS_NO_BACKEND : line->backend),
                      .marker = line->is_reference ? NULL : marker_of(arena, line),
                  });
        if (line->is_reference) {
            return;
        }
    }
}

/* The least x of any line that is at least `bound`; infinite if there is none. */
static double next_x(const struct ks_chart *chart, double bound)
{
    double least = INFINITY;

    for (size_t index = 0; index < chart->line_count; index++) {
        for (size_t vertex = 0; vertex < chart->lines[index].vertex_count; vertex++) {
            const double x = chart->lines[index].vertices[vertex].x;

            least = x >= bound ? fmin(least, x) : least;
        }
    }
    return least;
}

/* Tics stand at measured values, as many as have room. */
static void put_x_axis(struct ks_plot *plot, const struct ks_chart *chart)
{
    const double least = next_x(chart, 0);
    double most = least;

    for (const struct ks_line *line = chart->lines; line < chart->lines + chart->line_count;
         line++) {
        most = fmax(most, line->vertices[line->vertex_count - 1].x);
    }

    const double span = most > least ? most / least : 2;
    const double padding = pow(span, 0.04);
    const double least_step = pow(span, chart->x_is_bytes ? 0.99 / MOST_X_TICS : 0.07);
    double x = least;

    fprintf(plot->script, "set logscale x 2\nset xrange [%.15e:%.15e]\nset xtics (",
            least / padding, most * padding);
    while (isfinite(x)) {
        fputs(x > least ? ", " : "", plot->script);
        put_text(plot, chart->x_is_bytes ? ks_format_bytes((uint64_t)fmin(x, 0x1p63)).text
                                         : ks_format_number(x, 1).text);
        fprintf(plot->script, " %.15e", x);
        x = next_x(chart, nextafter(x * least_step, INFINITY));
    }
    fputs(") nomirror out scale 0.5,0 offset 0,0.3\nset xlabel ", plot->script);
    put_text(plot, chart->x_title);
    fputs(" offset 0,0.9\n", plot->script);
}

/* gnuplot's own stand at powers of ten alone, which leaves a narrow range with one or none. */
static void put_logarithmic_tics(FILE *script, double least, double most)
{
    const int last = (int)ceil(log10(most));

    for (int power = (int)floor(log10(least)); power <= last && most < 2000 * least; power++) {
        fprintf(script, "set ytics add (2e%d, 5e%d)\n", power, power);
    }
}

static void put_y_axis(struct ks_plot *plot, const struct ks_chart *chart)
{
    FILE *script = plot->script;

    /* Against threads, two logarithmic axes keep the ideal straight. */
    const bool is_logarithmic = (!chart->x_is_bytes && !chart->has_own_range) ||
                                chart->y_most > widest_linear_range * chart->y_least;

    if (is_logarithmic) {
        fprintf(script, "set logscale y\nset yrange [%e:%e]\n", chart->y_least / 1.4,
                chart->y_most * 1.4);
        put_logarithmic_tics(script, chart->y_least, chart->y_most);
    } else {
        fprintf(script, "set yrange [0:%e]\n", chart->y_most * 1.08);
    }
    fputs("set ytics nomirror out scale 0.5,0 offset 0.5,0 format '%g'\n", script);
    put_label(plot, ks_arena_format(plot->report->arena, "%s%s", chart->y_title,
                                    is_logarithmic ? " (log scale)" : ""));
    fputs(" at screen 0.02, graph 0.5 center rotate by 90\n", script);
}

static size_t vertex_stride(const struct ks_line *line)
{
    return 1 + line->vertex_count / MOST_VERTICES;
}

static void put_vertices(FILE *script, const struct ks_line *line)
{
    for (size_t index = 0; index < line->vertex_count; index += vertex_stride(line)) {
        const struct ks_vertex *vertex = &line->vertices[index];

        fprintf(script, "%.15e %e %e %e\n", vertex->x, vertex->y.middle, vertex->y.low,
                vertex->y.high);
    }
}

static void plot_lines(struct ks_plot *plot, const struct ks_chart *chart)
{
    struct ks_arena *arena = plot->report->arena;
    FILE *script = plot->script;
    struct frame frame = {.width = WIDTH,
                          .left = LEFT_MARGIN,
                          .right = RIGHT_MARGIN,
                          .bottom = BOTTOM_MARGIN,
                          .plot_height = PLOT_HEIGHT};

    list_lines(plot, chart, &frame);
    start_chart(plot, &frame);
    put_x_axis(plot, chart);
    put_y_axis(plot, chart);
    for (size_t index = 0; index < chart->line_count; index++) {
        fprintf(script, "$line%zu << END\n", index);
        put_vertices(script, &chart->lines[index]);
        fputs("END\n", script);
    }

    fputs("set border 3 linecolor rgb '#666666'\n"
          "set grid xtics ytics linecolor rgb '#e4e4e4' dashtype solid linetype 1\nplot",
          script);
    for (size_t index = 0; index < chart->line_count; index++) {
        const struct ks_line *line = &chart->lines[index];

        fprintf(script, "%s $line%zu using 1:2 with lines %s", index > 0 ? "," : "", index,
                stroke_of(arena, line, line->backend));
        if (!line->is_reference) {
            fprintf(script,
                    ", $line%zu using 1:3:4 with filledcurves fillstyle transparent solid 0.16 "
                    "noborder linecolor rgb '%s', $line%zu every %zu using 1:2 with points %s",
                    index, ks_backend_colour(line->backend), index,
                    1 + line->vertex_count / vertex_stride(line) / MOST_MARKERS,
                    marker_of(arena, line));
        }
    }
    fputc('\n', script);
}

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
    return bar->reference <= farthest_reference * longest_bar(chart);
}

/* A spread that reaches far beyond all bars is cut. */
static double tip_of(const struct ks_chart *chart, const struct ks_bar *bar)
{
    return fmin(bar->value.high, 1.25 * longest_bar(chart));
}

/* Sizes the frame, and returns the value at its right edge. */
static double frame_bars(const struct ks_plot *plot, const struct ks_chart *chart,
                         struct frame *frame)
{
    struct ks_arena *arena = plot->report->arena;
    bool has_references = false;
    double end = 0;

    for (size_t index = 0; index < chart->bar_count; index++) {
        const struct ks_bar *bar = &chart->bars[index];
        size_t first = 0;

        while (chart->bars[first].backend != bar->backend) {
            first++;
        }
        if (first == index) {
            add_entry(
                plot, frame,
                (struct entry){.label = plot->report->backends[bar->backend],
                               .stroke = ks_arena_format(arena, "linecolor rgb '%s' linewidth 9",
                                                         ks_backend_colour(bar->backend))});
        }

        has_references = has_references || shows_reference(chart, bar);
        end = fmax(end, fmax(tip_of(chart, bar), shows_reference(chart, bar) ? bar->reference : 0));
        frame->left = fmax(frame->left, text_width(bar->label) + 12);
        frame->right = fmax(frame->right, text_width(bar->remark) + 12);
        frame->plot_height += BAR_PITCH * (1 + (index > 0 && bar->starts_group ? group_gap : 0));
    }

    if (has_references) {
        add_entry(plot, frame,
                  (struct entry){.label = "copy", .stroke = "linecolor rgb '#dddddd' linewidth 9"});
    }
    frame->width = ceil(fmax(WIDTH, frame->left + LEAST_BAR_ROOM + frame->right));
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
        put_box(script, bar->reference, y, "#dddddd", 0.7);
    }
    put_box(script, bar->value.middle, y, ks_backend_colour(bar->backend), bar->is_pale ? 0.5 : 1);
    fprintf(script, "set arrow from %e,%f to %e,%f nohead front linecolor rgb '#222222'\n",
            bar->value.low, y, tip_of(chart, bar), y);
    put_label(plot, bar->label);
    fprintf(script, " at 0,%f right offset -0.7,0 front\n", y);
    put_label(plot, bar->remark);
    fprintf(script, " at %e,%f left offset 0.6,0 front\n", tip_of(chart, bar), y);
}

/* Each bar carries its figure, so there is no scale to read. */
static void plot_bars(struct ks_plot *plot, const struct ks_chart *chart)
{
    struct frame frame = {.bottom = 4};
    const double end = frame_bars(plot, chart, &frame);
    double y = 0;

    start_chart(plot, &frame);
    for (size_t index = 0; index < chart->bar_count; index++) {
        y += index == 0 ? 0 : 1 + (chart->bars[index].starts_group ? group_gap : 0);
        put_bar(plot, chart, &chart->bars[index], y);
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
        widest = fmax(widest, text_width(axis->values[index]));
    }
    return widest;
}

static void put_values(struct ks_plot *plot, char name, const struct ks_axis *axis)
{
    fprintf(plot->script, "set %ctics scale 0 (", name);
    for (size_t index = 0; index < axis->count; index++) {
        fputs(index > 0 ? ", " : "", plot->script);
        put_text(plot, axis->values[index]);
        fprintf(plot->script, " %zu", index);
    }
    fputs(")\n", plot->script);
}

/* The faster, the darker. The figure in the cell spares it a scale. */
static void put_cell(struct ks_plot *plot, const struct ks_heat_map *map, size_t column, size_t row)
{
    const double ratio = map->ratios[row * map->across.count + column];
    const double x = (double)column;
    const double y = (double)row;

    if (ratio > 0) {
        const double opacity = fmin(1, 0.06 + 0.94 / (ratio * ratio));

        fprintf(plot->script,
                "set object rectangle from %f,%f to %f,%f back fillcolor rgb '%s' "
                "fillstyle transparent solid %.2f noborder\n",
                x - 0.48, y - 0.46, x + 0.48, y + 0.46, ks_backend_colour(map->backend), opacity);
        put_label(plot, ks_arena_format(plot->report->arena, "%.*f", (ratio < 10) + (ratio < 100),
                                        ratio));
        fprintf(plot->script, " at %f,%f center front textcolor rgb '%s'\n", x, y,
                opacity > 0.65 ? "#ffffff" : "#000000");
    }
}

static void plot_heat_map(struct ks_plot *plot, const struct ks_heat_map *map)
{
    const double cell_width = fmax(CELL_WIDTH, widest_value(&map->across) + 6);
    struct frame frame = {
        .left = widest_value(&map->down) + 34,
        .right = 4,
        .bottom = BOTTOM_MARGIN,
        .plot_height = fmax(CELL_HEIGHT * (double)map->down.count, text_width(map->down.title))};

    frame.width =
        ceil(fmax(WIDTH, frame.left + cell_width * (double)map->across.count + frame.right));
    start_chart(plot, &frame);
    put_values(plot, 'x', &map->across);
    put_values(plot, 'y', &map->down);
    for (size_t cell = 0; cell < map->across.count * map->down.count; cell++) {
        put_cell(plot, map, cell % map->across.count, cell / map->across.count);
    }
    put_label(plot, map->down.title);
    fputs(" at screen 0.02, graph 0.5 center rotate by 90\nset xlabel ", plot->script);
    put_text(plot, map->across.title);
    fprintf(plot->script, " offset 0,0.7\nunset border\nplot [-0.5:%f] [%f:-0.5] -1 with dots\n",
            (double)map->across.count - 0.5, (double)map->down.count - 0.5);
}

void ks_plot_chart(struct ks_plot *plot, const struct ks_chart *chart)
{
    if (chart->heat_map != NULL) {
        plot_heat_map(plot, chart->heat_map);
    } else {
        (chart->line_count > 0 ? plot_lines : plot_bars)(plot, chart);
    }
}
